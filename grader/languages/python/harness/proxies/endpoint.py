"""The interface of one end of a connection, on which proxies, the codec and the guard depend."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

__tracebackhide__ = True  # pytest leaves this file out of the tracebacks that it shows.


class Endpoint(ABC):
    holds_code: bool  # If not, it runs the tests.
    is_guarded: bool  # It has secrets: a test's expected values, or a solution's source.

    @abstractmethod
    def ask(self, op: str, *args: object) -> Any:
        """Send a request and return its result, serving the other end's requests until that arrives."""

    @abstractmethod
    def get(self, target: object, name: str) -> Any:
        """Return an attribute of the remote object behind the proxy `target`."""

    def call(self, function: object, args: Sequence[object], keywords: dict[str, object]) -> Any:
        """Call the remote object behind the proxy `function`."""
        return self.ask("call", function, tuple(keywords) or None, *args, *keywords.values())

    def operate(self, name: str, target: object, *args: object) -> Any:
        """Call a special method, such as `__add__`, of the remote object behind the proxy `target`."""
        if name in ("__exit__", "__aexit__"):  # A traceback does not cross.
            args = (*args[:2], None)
        return self.ask("operate", target, name, *args)

    @abstractmethod
    def is_proxy(self, value: object) -> bool: ...

    @abstractmethod
    def is_own_module(self, name: str) -> bool:
        """Return whether a module is this end's own code, and not a library that the other end has too."""

    @abstractmethod
    def resolve(self, module: str, name: str) -> Any:
        """Return this end's copy of a library's class, function or module, or None if a proxy must be used."""

    def is_active(self) -> bool:
        """Return whether proxies forward the requests of the code that is running now."""
        return True

    def on_send(self, values: Sequence[Any]) -> None:  # noqa: B027
        """Inspect values that are about to be sent."""

    def on_receive(self, values: Sequence[Any]) -> None:  # noqa: B027
        """Inspect values that have arrived."""
