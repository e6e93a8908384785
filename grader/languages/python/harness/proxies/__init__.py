"""Proxies: two Python processes that use each other's objects. See docs/contributors/protocol.md.

One end runs tests (`caller`), and the other runs the code under test (`callee`). Both are a `Peer`. Plain data crosses
as copies (`copies`, `arrays`), which are kept in sync (`shared`). Any other object crosses as a number (`objects`), for
which the receiver makes a proxy (`classes`).

This code avoids the built-ins that tests like to replace with mocks, such as `open`, `print`, `sorted` and `max`.
"""
