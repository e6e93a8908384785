"""Where the site is reached. A token may travel only over HTTPS, or within one machine."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from grader.model.errors import UsageError
from grader.model.hosts import is_loopback

USUAL_PORT = 8780
SIGN_IN_PATH = "/sign-in"
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    url: str  # without a slash at the end

    def __post_init__(self) -> None:
        if not self.is_https and not (self.url.lower().startswith("http://") and is_loopback(self.host)):
            raise UsageError(f"Links and work would travel to {self.url} unencrypted. The site needs an https address.")

    @property
    def is_https(self) -> bool:
        return urlsplit(self.url).scheme == "https"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int:
        parts = urlsplit(self.url)
        return parts.port or _DEFAULT_PORTS[parts.scheme]

    @property
    def root(self) -> str:
        """The path that every route starts with; empty unless the site shares its host."""
        return urlsplit(self.url).path

    @property
    def origin(self) -> str:
        """The address as a browser gives it in the header `Origin`."""
        scheme = urlsplit(self.url).scheme
        port = "" if self.port == _DEFAULT_PORTS[scheme] else f":{self.port}"
        return f"{scheme}://{f'[{self.host}]' if ':' in self.host else self.host}{port}"

    def link(self, token: str) -> str:
        """Return a personal link. A browser sends no fragment, so no proxy can log the token."""
        return f"{self.url}{SIGN_IN_PATH}#{token}"


def parse_link(link: str) -> tuple[Address, str]:
    """Return the site and the token of a personal link. Raise UsageError, without the token, if it is none."""
    url, separator, token = link.strip().strip("<>").partition(f"{SIGN_IN_PATH}#")
    try:
        if separator and token.isascii() and token.isprintable() and token and (address := Address(url)).port:
            return address, token
    except ValueError:
        pass
    raise UsageError(f"That is not a whole personal link. Yours looks like https://HOST{SIGN_IN_PATH}#CODE.")
