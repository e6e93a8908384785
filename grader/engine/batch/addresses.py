"""Which addresses of a Dask scheduler are safe to send a course to."""

import ipaddress
import re

from grader.model.errors import UsageError

_HOST = re.compile(r"(?:[a-z]+://)?(?:\[(?P<ipv6>[0-9a-f:]+)\]|(?P<name>[a-z0-9.]+))(?::[0-9]+)?")


def validate(address: str | None, allow_unencrypted: bool) -> None:
    """Raise UsageError unless the values of --cluster and --allow-unencrypted may be used. Nothing is looked up."""
    if not address:
        if allow_unencrypted:
            raise UsageError("--allow-unencrypted has no effect without --cluster.")
    elif not (allow_unencrypted or address.startswith("tls://") or _is_loopback(address)):
        raise UsageError(
            f"The hidden cases, the reference and the students' work would go to {address} unencrypted, and whoever "
            "can reach that scheduler can run code on it. Give a tls:// address, or one on this machine, such as an "
            "SSH tunnel's. If you trust the whole network, give --allow-unencrypted."
        )


def _is_loopback(address: str) -> bool:
    """Return whether the address literally names this machine. No host name is resolved."""
    if not (found := _HOST.fullmatch(address.lower())):
        return False
    host = found["ipv6"] or found["name"]
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
