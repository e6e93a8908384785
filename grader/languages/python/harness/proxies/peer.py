"""One end of a connection. The ends take turns: each message is a request, or the reply to the last open one."""

import _thread
from abc import abstractmethod
from collections.abc import Callable, Sequence
from sys import getrecursionlimit, setrecursionlimit
from types import ModuleType
from typing import Any, NoReturn

from ..values import parse
from .channel import dump
from .classes import IMITATED_TYPES
from .codec import MessageDecoder, MessageEncoder
from .endpoint import Endpoint
from .guard import Guard
from .objects import TEST_RUNNERS, LocalObjects, ObjectTables, RemoteObjects, find_codec_key, find_loaded
from .operations import OPERATIONS, join_fields, join_signature
from .shared import MAX_ITEMS, SharedValues

__tracebackhide__ = True  # pytest leaves this file out of the tracebacks that it shows.

Reply = tuple[str, Sequence[Any]]

_MAX_DEPTH = 2000  # requests that are open at once
_FRAMES_PER_REQUEST = 12
# Libraries want real objects of theirs for these attributes.
_REBUILT: dict[str, tuple[str, Callable[[Any], object]]] = {
    "__signature__": ("signature", join_signature),
    "__dataclass_fields__": ("fields", join_fields),
}
_HARMLESS_CLASSES = (object, type, bool, type(None), ModuleType, *IMITATED_TYPES.values())


class Peer(Endpoint):
    """Sends, receives and serves messages. A subclass says how lines travel, and what else the end offers."""

    shares_between_calls = True  # Otherwise mutable copies stay in sync for one call only.

    def __init__(self, holds_code: bool, is_guarded: bool) -> None:
        self.tables = ObjectTables(LocalObjects(self), RemoteObjects(self), SharedValues(int(holds_code)))
        self.holds_code = holds_code
        self.is_guarded = is_guarded
        self.guard = Guard(self, self.tables, opens_modules=holds_code) if is_guarded else None
        self.lock = _thread.RLock()
        self.depth = 0  # the number of requests that await a reply
        self._is_decoding = False

    @abstractmethod
    def send_line(self, line: str) -> None: ...

    @abstractmethod
    def receive_line(self) -> str: ...

    @abstractmethod
    def fail_on_bad_message(self) -> NoReturn: ...

    def updates(self) -> dict[str, Any]:
        """Return what has changed in this process since the last message: files, patches, streams and the like."""
        return {}

    def apply_updates(self, updates: dict[str, Any]) -> None:
        """Repeat in this process the changes that the other end has reported."""

    def is_proxy(self, value: object) -> bool:
        return id(value) in self.tables.remote.numbers

    def resolve(self, module: str, name: str) -> Any:
        """Return this end's copy of a library's object, or None. A guarded end accepts only harmless classes."""
        if not self.is_guarded:
            try:
                __import__(module)
            except Exception:
                return None
            return find_loaded(module, name)
        found = find_loaded(module, name) or (IMITATED_TYPES.get(name) if module == "builtins" else None)
        if not isinstance(found, type) or self.is_own_module(module):
            return None
        if issubclass(found, BaseException):
            from_a_runner = any(str(base.__module__).partition(".")[0] in TEST_RUNNERS for base in found.__mro__)
            return None if from_a_runner else found
        is_library_tuple = issubclass(found, tuple) and hasattr(found, "_make")
        return found if found in _HARMLESS_CLASSES or find_codec_key(found) or is_library_tuple else None

    def get(self, target: object, name: str) -> Any:
        """Return a remote attribute. A signature and a dataclass's fields are rebuilt here as real objects."""
        if name not in _REBUILT:
            return self.ask("get", target, name)
        op, join = _REBUILT[name]
        try:
            return join(self.ask(op, target))
        except (TypeError, ValueError):
            raise AttributeError(name) from None

    def ask(self, op: str, *args: object) -> Any:
        """Send a request, and serve the other end's until the reply comes. Return its value, or raise its error."""
        with self.lock:
            self.send(op, args)
            self.depth += 1
            try:
                kind, values = self.receive()
                while kind not in ("return", "raise"):
                    reply = self.answer(kind, values)
                    del values  # What nothing holds need not stay shared.
                    self.send(*reply)
                    del reply
                    kind, values = self.receive()
            finally:
                self.depth -= 1
        if kind == "return":
            return values[0]
        raise self.exception_to_raise(op, args, values)

    def exception_to_raise(self, op: str, args: Sequence[Any], reply: Sequence[Any]) -> BaseException:
        """Return the exception to raise here, given the other end's `raise` reply to a request."""
        error: BaseException = reply[0]
        return error

    def answer(self, op: str, args: Sequence[Any]) -> Reply:
        """Perform a request of the other end's, and return the reply: `return` or `raise`, with its values."""
        # Recursion through both ends must reach as deep as it would in one process.
        is_nested = self.depth > 0
        if is_nested:
            setrecursionlimit(getrecursionlimit() + _FRAMES_PER_REQUEST)
        self.depth += 1
        try:
            if self.depth > _MAX_DEPTH:
                raise RecursionError("maximum recursion depth exceeded")
            return "return", (self.perform(op, args),)
        except BaseException as error:
            return "raise", self.exception_to_send(error)
        finally:
            self.depth -= 1
            if is_nested:
                setrecursionlimit(getrecursionlimit() - _FRAMES_PER_REQUEST)

    def exception_to_send(self, error: BaseException) -> Sequence[Any]:
        """Return the values of the `raise` reply for an exception that a request has raised."""
        return (error,)

    def perform(self, op: str, args: Sequence[Any]) -> Any:
        """Run one operation on a local object, through the guard if there is one, and return its result."""
        if op == "await" and len(args) == 1:
            return _run_to_end(args[0])
        if op not in OPERATIONS or not args:
            self.fail_on_bad_message()
        return self.guard.perform(op, *args) if self.guard else OPERATIONS[op](*args)

    def send(self, op: str, args: Sequence[Any]) -> None:
        """Send one message. It also carries the changes to shared values, and this end's `updates`."""
        shared = self.tables.shared
        # If too much is shared, it is compared only before and after the outermost call.
        syncs = not self._is_decoding and (not self.depth or shared.size <= MAX_ITEMS)
        forgotten = [] if self.depth or self.shares_between_calls else shared.forget_all()
        encoder = MessageEncoder(self, self.tables, args)
        if syncs:
            if self.guard:
                self.guard.update_views()
            encoder.add_changed_values()
        self.on_send(args)
        message: dict[str, Any] = {"op": op, "args": encoder.encode_all(args)}
        encoder.finish_pending()
        if updates := self.updates():
            message["updates"] = encoder.encode(tuple(updates.items()))
        message |= encoder.finish()
        if syncs and shared.entries:
            ends_large_call = op in ("return", "raise") and not self.depth and shared.size > MAX_ITEMS
            forgotten += shared.forget_all() if ends_large_call else shared.forget_unused()
        if forgotten:
            message["forget"] = forgotten
        self.send_line(dump(message))

    def receive(self) -> Reply:
        """Wait for the next message, apply the changes that it carries, and return its operation and values."""
        line = self.receive_line()
        # Hashing a proxy for a set asks the other end, while the set is only half filled.
        was_decoding, self._is_decoding = self._is_decoding, True
        try:
            message = self._decode(parse(line))
            if self.guard and not was_decoding:
                self.guard.apply_views()
            return message
        except Exception:
            self.fail_on_bad_message()
        finally:
            self._is_decoding = was_decoding

    def _decode(self, message: dict[str, Any]) -> Reply:
        """Validate a parsed message, apply its updates, and return its operation and decoded values."""
        decoder = MessageDecoder(self, self.tables, message)
        op, args = message["op"], decoder.decode_all(message["args"])
        if type(op) is not str or (op in ("return", "raise") and not args):
            raise TypeError("no message")
        if op == "raise" and not issubclass(type(args[0]), BaseException):
            raise TypeError("no exception")
        if "updates" in message:
            self.apply_updates(dict(decoder.decode(message["updates"])))
        for number in message.get("forget", ()):
            if number in self.tables.shared.entries:
                self.tables.shared.forget(number)
        return op, args


def _run_to_end(awaitable: Any) -> tuple[Any]:
    """Run a test's awaitable that the code awaits, and return its result in a tuple. This blocks the event loop."""
    steps = awaitable.__await__()
    try:
        while steps.send(None) is None:
            pass
    except StopIteration as end:
        return (end.value,)
    raise RuntimeError("a coroutine of the test's that waits for the event loop cannot be awaited through a proxy")
