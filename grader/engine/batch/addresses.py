"""Which addresses of a Dask scheduler are safe to send a course to."""

import re

from grader.model.errors import UsageError
from grader.model.hosts import is_loopback

_HOST = re.compile(r"(?:[a-z]+://)?(?:\[(?P<ipv6>[0-9a-f:]+)\]|(?P<name>[a-z0-9.]+))(?::[0-9]+)?")


def validate(address: str | None, allow_unencrypted: bool) -> None:
    """Raise UsageError unless the values of --cluster and --allow-unencrypted may be used. Nothing is looked up."""
    if not address:
        if allow_unencrypted:
            raise UsageError("--allow-unencrypted has no effect without --cluster.")
    elif not (allow_unencrypted or address.startswith("tls://") or is_loopback(_host_of(address))):
        raise UsageError(
            f"The hidden cases, the reference and the students' work would go to {address} unencrypted, and whoever "
            "can reach that scheduler can run code on it. Give a tls:// address, or one on this machine, such as an "
            "SSH tunnel's. If you trust the whole network, give --allow-unencrypted."
        )


def _host_of(address: str) -> str:
    """Return the address's host; empty if it is not a plain one."""
    found = _HOST.fullmatch(address.lower())
    return (found["ipv6"] or found["name"]) if found else ""
