"""Landlock: which files a child may use, and that it may not signal or trace any process but its own."""

import os
import stat
import sys

from . import linux

assert sys.platform == "linux"

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_MAKE_DEVICES = 1 << 6 | 1 << 11
_SCOPES = 3  # abstract sockets and signals
READ, LIST, DEVICE = _EXECUTE | _READ_FILE | _READ_DIR, _READ_DIR, _READ_FILE | _WRITE_FILE | _TRUNCATE
WRITE = ~_MAKE_DEVICES
# The first version that can allow moving a file between folders, refuse truncation, and refuse signals.
MOVES_FROM, TRUNCATION_FROM, SIGNALS_FROM = 2, 3, 6


def version() -> int:
    """Return the kernel's Landlock ABI version, or 0 if it has no Landlock."""
    try:
        return linux.syscall("landlock_create_ruleset", None, 0, 1)
    except OSError:
        return 0


def create_ruleset(abi: int, rules: list[tuple[str, int]]) -> int:
    """Return the descriptor of a Landlock ruleset that allows only `rules`, each a path and its rights.

    The network is left to the system-call filter, which allows no socket at all.
    """
    handled = (1 << {1: 13, 2: 14}.get(abi, 15)) - 1
    attributes = linux.words(handled, 0, _SCOPES) if abi >= SIGNALS_FROM else linux.words(handled)
    descriptor = linux.syscall("landlock_create_ruleset", attributes, len(attributes), 0)
    for path, rights in rules:
        try:
            target = os.open(path, linux.O_PATH | os.O_NOFOLLOW)
        except (FileNotFoundError, PermissionError):
            continue
        mode = os.fstat(target).st_mode
        rights &= handled if stat.S_ISDIR(mode) else handled & (DEVICE | _EXECUTE)
        if not stat.S_ISLNK(mode):
            linux.syscall("landlock_add_rule", descriptor, 1, linux.words(rights, target), 0)
        os.close(target)
    return descriptor


def restrict_self(ruleset: int) -> None:
    """Confine this process, and all that it starts, to a ruleset from `create_ruleset`."""
    linux.syscall("landlock_restrict_self", ruleset, 0)
