"""Comparing what code did with what is expected, and saying what went wrong.

Nothing here starts a process, opens a file or reads a clock.
"""
