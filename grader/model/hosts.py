"""Telling this machine from others, to which nothing may travel unencrypted."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Return whether a host literally names this machine. No name is resolved."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
