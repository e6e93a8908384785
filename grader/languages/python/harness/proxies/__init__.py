"""Proxies: two Python processes that use each other's objects. See docs/protocol.md.

One end runs tests (`caller`), and the other runs the code under test (`callee`). Most of the code is the same on both.
Like the rest of the harness, it avoids heavy imports. It also avoids what tests like to replace with mocks, such as
`open`, `print`, `sorted` and `max`.
"""
