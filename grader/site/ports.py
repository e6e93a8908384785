"""The socket that the site listens on."""

import socket
from contextlib import suppress
from pathlib import Path

from grader.model.course import Course
from grader.model.errors import UsageError
from grader.model.hosts import is_loopback
from grader.site.address import USUAL_PORT, Address
from grader.site.folders import state_folder
from grader.storage.output_files import write_file

_LAST_ADDRESS = "address"


def listen(course: Course, host: str, port: int | None) -> tuple[socket.socket, str]:
    """Return a listening socket, and its own address. Only a site with an https `url` may listen beyond loopback."""
    public = Address(course.url) if course.url else None
    if not is_loopback(host) and not (public and public.is_https):
        raise UsageError(
            f"On {host}, links and work could be read on the network. "
            "Put the site behind a proxy with TLS, and give that https address as `url` in course.yaml."
        )
    if port is None:
        port = public.port if public and not public.is_https else USUAL_PORT
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}. Give another --port.") from None
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    if is_loopback(host):
        write_file(state_folder(course.folder) / _LAST_ADDRESS, url.encode(), durable=False)
    return listener, url


def local_url(course: Path) -> str:
    """Return the address of a site that has no `url`: where it last listened, or else where it will by default."""
    with suppress(OSError):
        return (state_folder(course) / _LAST_ADDRESS).read_text("ascii")
    return f"http://127.0.0.1:{USUAL_PORT}"
