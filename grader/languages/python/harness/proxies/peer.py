"""One end of a connection. The ends take turns: each message is a request, or the reply to the last open one."""

from __future__ import annotations

import _thread
from sys import getrecursionlimit, setrecursionlimit
from types import ModuleType

from ..values import parse
from . import exceptions
from .channel import dump
from .classes import IMITATED_TYPES
from .codec import MessageDecoder, MessageEncoder
from .guard import Guard
from .objects import TEST_RUNNERS, LocalObjects, RemoteObjects, find_codec_key, find_loaded
from .operations import OPERATIONS, join_fields, join_signature
from .shared import MAX_ITEMS, SharedValues

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, NoReturn

    Reply = tuple[str, Sequence[Any]]

_MAX_DEPTH = 2000  # requests that are open at once
_FRAMES_PER_REQUEST = 12
# Libraries want real objects of theirs for these attributes.
_REBUILT: dict[str, tuple[str, Callable[[Any], object]]] = {
    "__signature__": ("signature", lambda parts: join_signature(*parts)),
    "__dataclass_fields__": ("fields", join_fields),
}
_HARMLESS_CLASSES = (object, type, bool, type(None), ModuleType, *IMITATED_TYPES.values())


class Peer:
    """A subclass says how lines travel, and what the end offers besides its objects."""

    guard: Guard | None = None  # for an end that has secrets
    shares_between_calls = True

    def __init__(self, first_copy_number: int) -> None:
        self.local = LocalObjects(self)
        self.remote = RemoteObjects(self)
        self.shared = SharedValues()
        self.lock = _thread.RLock()
        self.depth = 0  # the requests that are open
        self._copy_number = first_copy_number  # One end's are odd, and the other's even.
        self._is_decoding = False

    def send_line(self, line: str) -> None:
        raise NotImplementedError

    def receive_line(self) -> str:
        raise NotImplementedError

    def fail_on_bad_message(self) -> NoReturn:
        raise NotImplementedError

    def is_own_module(self, name: str) -> bool:
        """Whether a module is this end's own code, and no library that the other end has too."""
        raise NotImplementedError

    def updates(self) -> dict[str, Any]:
        """What has changed around the code since the last message."""
        return {}

    def apply_updates(self, updates: dict[str, Any]) -> None:
        pass

    def on_send(self, values: Sequence[Any]) -> None:
        pass

    def on_receive(self, values: Sequence[Any]) -> None:
        pass

    def is_active(self) -> bool:
        """Whether proxies answer the code that is running now."""
        return True

    def is_proxy(self, value: object) -> bool:
        return id(value) in self.remote.numbers

    def next_copy_number(self) -> int:
        self._copy_number += 2
        return self._copy_number

    def resolve(self, module: str, name: str) -> Any:
        """This end's own of something from a library, or None. An end with secrets takes only harmless classes."""
        if not self.guard:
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

    def split_exception(self, error: BaseException) -> list[Any]:
        return exceptions.split(error)

    def get(self, target: object, name: str) -> Any:
        __tracebackhide__ = True
        if name not in _REBUILT:
            return self.ask("get", target, name)
        op, join = _REBUILT[name]
        try:
            return join(self.ask(op, target))
        except (TypeError, ValueError):
            raise AttributeError(name) from None

    def call(self, function: object, args: Sequence[object], keywords: dict[str, object]) -> Any:
        __tracebackhide__ = True
        return self.ask("call", function, tuple(keywords) or None, *args, *keywords.values())

    def operate(self, name: str, target: object, *args: object) -> Any:
        __tracebackhide__ = True
        if name in ("__exit__", "__aexit__"):  # A traceback does not cross.
            args = (*args[:2], None)
        return self.ask("operate", target, name, *args)

    def ask(self, op: str, *args: object) -> Any:
        """Send a request, and serve the other end's until the reply comes."""
        __tracebackhide__ = True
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
        error: BaseException = reply[0]
        return error

    def answer(self, op: str, args: Sequence[Any]) -> Reply:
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
        return (error,)

    def perform(self, op: str, args: Sequence[Any]) -> Any:
        if op == "await" and len(args) == 1:
            return self.poll_awaitable(args[0])
        if op not in OPERATIONS or not args:
            self.fail_on_bad_message()
        return self.guard.perform(op, *args) if self.guard else OPERATIONS[op](*args)

    def poll_awaitable(self, awaitable: Any) -> tuple[Any, ...]:
        """Its result in a tuple, or an empty one if it needs more time. This end's event loop is held up meanwhile."""
        steps = awaitable.__await__()
        try:
            while steps.send(None) is None:
                pass
        except StopIteration as end:
            return (end.value,)
        raise RuntimeError("a coroutine of the test's that waits for the event loop cannot be awaited through a proxy")

    def send(self, op: str, args: Sequence[Any]) -> None:
        # Too much that is shared is looked at only before and after the outermost call.
        looks = not self._is_decoding and (not self.depth or self.shared.size <= MAX_ITEMS)
        forgotten = [] if self.depth or self.shares_between_calls else self.shared.forget_all()
        if self.guard and looks:
            self.guard.update_views()
        encoder = MessageEncoder(self)
        for number in self.shared.changed() if looks else ():
            encoder.resend(number)
        for value in self.local.contents.changed() if looks else ():
            encoder.send_contents(value)
        self.on_send(args)
        message: dict[str, Any] = {"op": op, "args": encoder.encode_all(args)}
        encoder.keep_identity(args)
        encoder.finish_pending()
        if updates := self.updates():
            message["updates"] = encoder.encode(tuple(updates.items()))
        message |= encoder.finish()
        if looks and self.shared.entries:
            is_over = op in ("return", "raise") and not self.depth and self.shared.size > MAX_ITEMS
            forgotten += self.shared.forget_all() if is_over else self.shared.forget_unused()
        if forgotten:
            message["forget"] = forgotten
        self.send_line(dump(message))

    def receive(self) -> Reply:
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
        decoder = MessageDecoder(self, message)
        op, args = message["op"], decoder.decode_all(message["args"])
        if type(op) is not str or (op in ("return", "raise") and not args):
            raise TypeError("no message")
        if op == "raise" and not issubclass(type(args[0]), BaseException):
            raise TypeError("no exception")
        if "updates" in message:
            self.apply_updates(dict(decoder.decode(message["updates"])))
        for number in message.get("forget", ()):
            if number in self.shared.entries:
                self.shared.forget(number)
        return op, args
