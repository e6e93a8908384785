"""Choosing the marking page's port. A browser keeps unsaved changes by port, so a class returns to its own."""

import socket
from pathlib import Path

from grader.gradebook.output_dir import STATE
from grader.model.errors import UsageError
from grader.storage.output_files import write_file

_USUAL_PORT = 8750
_MAX_REMEMBERED = 10  # Several servers may share a class.


def earlier_ports(out: Path) -> list[int]:
    """Return the ports that the class has had, the latest first."""
    try:
        ports = map(int, (out / STATE / "ports").read_bytes().split())
        return [port for port in ports if 0 < port < 2**16]
    except (OSError, ValueError):
        return []


def listen(out: Path, port: int | None) -> socket.socket:
    """Listen on loopback at `port`, or else at the first that is free: an earlier one, the usual one, or any."""
    earlier = earlier_ports(out)
    for wanted in [*earlier, _USUAL_PORT, 0] if port is None else [port]:
        try:
            listener = socket.create_server(("127.0.0.1", wanted))
        except OSError as error:
            cause = error.strerror
            continue
        ports = list(dict.fromkeys([listener.getsockname()[1], *earlier]))[:_MAX_REMEMBERED]
        write_file(out / STATE / "ports", " ".join(map(str, ports)).encode())
        return listener
    raise UsageError(f"Cannot listen on port {wanted}: {cause}. Give another --port.")
