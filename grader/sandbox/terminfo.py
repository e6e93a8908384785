"""The kind of terminal that programs are told they have: a dumb one, on which `clear` succeeds and prints nothing."""

import struct

COLUMNS, LINES = 80, 24
_MAGIC, _ABSENT = 0o432, -1


def _description() -> bytes:
    """Return a compiled terminfo entry, as in term(5). The system's own `dumb` has no `clear`."""
    names = b"dumb|-\0\0"  # The numbers must start at an even offset.
    numbers = (COLUMNS, _ABSENT, LINES)
    table = b"\r\0"
    strings = (_ABSENT, _ABSENT, 0, _ABSENT, _ABSENT, 1)  # offsets in the table, of `cr` and `clear`
    header = struct.pack("<6h", _MAGIC, len(names), 0, len(numbers), len(strings), len(table))
    return header + names + struct.pack("<9h", *numbers, *strings) + table


ENVIRONMENT = {"TERM": "dumb", "TERMINFO": f"hex:{_description().hex()}"}
