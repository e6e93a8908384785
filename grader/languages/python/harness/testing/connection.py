"""The test process's connection to the code under test, which goes through the grader."""

import dis
import importlib
import os
import sys
from collections.abc import Callable, Sequence
from types import FrameType, ModuleType
from typing import Any, NoReturn

from ..standins.caller import Caller
from ..standins.channel import Channel
from ..values import parse, quote
from .files import Files
from .order import Order
from .patches import Patches
from .unavailable import Unavailable

_PRINTED, _STOP = '{"printed":', '{"stop":'
Abort = Callable[[dict[str, Any]], NoReturn]


class Connection(Caller):
    """`abort` ends the test at once, with these members in its report."""

    def __init__(self, order: Order, channel: Channel, files: Files, abort: Abort) -> None:
        super().__init__(order.permitted)
        if order.is_students:
            self.guard = None
        self.is_collecting = True
        self.last_error_at: list[Any] | None = None  # the statement of the import that the code last failed
        self.stars = dict(order.stars or {})
        self.first_deferred: dict[str, Any] | None = None
        self.missing: dict[int, str] = {}  # by the id of an `AttributeError`, the name that a module lacks
        self.has_foreign_data = False  # Bytes or files have come that could be a pickle.
        self.abort = abort
        self._order = order
        self._channel = channel
        self._files = files
        self._our_root = quote(files.root)[1:-1]  # as it stands in JSON
        self._their_root = quote(order.their_root)[1:-1]
        self._imports = 0
        self.patches = Patches(lambda name: not self.is_own_module(name) and not name.startswith("_pytest"))

    def fail(self, reason: str) -> NoReturn:
        self.abort({"message": reason})

    def fail_on_nonsense(self) -> NoReturn:
        self.abort({"stop": "memory" if isinstance(sys.exception(), MemoryError) else "garbled"})

    def send_line(self, line: str) -> None:
        self._channel.send(line.replace(self._our_root, self._their_root))

    def receive_line(self) -> str:
        line = self._channel.receive()
        if line.startswith(_PRINTED):
            texts = parse(line.replace(self._their_root, self._our_root))["printed"]
            self.notice_received(texts)
            for stream, text in zip((sys.stdout, sys.stderr), texts, strict=True):
                if text:
                    stream.write(text)
            line = self._channel.receive()
        if line.startswith(_STOP):
            self.abort({})  # The grader knows why.
        return line.replace(self._their_root, self._our_root)

    def is_own_module(self, name: str) -> bool:
        module = sys.modules.get(name)
        if type(module) is not ModuleType:
            return True
        file = vars(module).get("__file__") or ""
        return file.startswith(self._files.root) or not (file == "" or os.path.isabs(file))

    def notice_sent(self, values: Sequence[Any]) -> None:
        self._files.hand_over(values)

    def notice_received(self, values: Sequence[Any]) -> None:
        self.has_foreign_data |= not {bytes, bytearray}.isdisjoint(map(type, values))
        self._files.note_received(values)

    def news(self) -> dict[str, Any]:
        news = self.patches.news(is_outermost=not self.depth)
        self._files.hand_over(sys.argv)
        if changes := self._files.folder.changes():
            news["files"] = tuple(changes)
        return news

    def take_news(self, news: dict[str, Any]) -> None:
        is_reference = self._order.permitted is None and not self._order.is_students
        for name, _, _ in news["files"] if is_reference else ():
            if self._files.is_private(os.path.join(self._files.root, name)):  # Every student would pass by it.
                self.fail(f"It writes {name.removeprefix('work/')}, which the tests have too. Remove the tests' copy.")
        self._files.folder.apply(news["files"])

    def surroundings(self) -> object:
        """Differs from what it was if a test has left a patch in place, imported, or touched files or variables."""
        return self.patches.state(), self._files.state(), self._imports

    def mark(self) -> Callable[[], None]:
        """Returns a function that makes the connection as it is now, for a new instance of the code."""
        parts = [self, self.ours, self.theirs, self.shared, self.patches, self._files]
        states = [_copy_of_state(vars(part)) for part in parts]

        def go_back() -> None:
            for part, state in zip(parts, states, strict=True):
                vars(part).update(_copy_of_state(state))

        return go_back

    def note_import(self, module: str) -> None:
        """Without input, a statement that asks for some is a mistake, and is left out."""
        self._imports += 1
        if module == self._order.entry and not self.patches.supply_input():
            self.uses.add("plain import")

    def is_open(self) -> bool:
        """pytest looks through a test file's names for tests and fixtures. The code under test has no say in that."""
        return not self.is_collecting or self._statement() is not None

    def _statement(self) -> list[Any] | None:
        """The file and line of the suite's statement that is running."""
        frame: FrameType | None = sys._getframe()
        while frame and not self._files.is_own(frame.f_code.co_filename):
            frame = frame.f_back
        return [self._files.name_of(frame.f_code.co_filename), frame.f_lineno] if frame else None

    def get(self, target: object, name: str) -> Any:
        __tracebackhide__ = True
        if not self.is_open():
            raise AttributeError(name)
        if isinstance(target, ModuleType) and _is_importing_all():
            return self._get_for_star(target, name)
        return super().get(target, name)

    def _get_for_star(self, module: ModuleType, name: str) -> Any:
        """`import *` gives the reference's names, or the code could replace the test's. Libraries are the test's."""
        __tracebackhide__ = True
        if module.__name__ not in self.stars:
            is_trusted = self._order.stars is None
            self.stars[module.__name__] = dict(self.ask("public names", module)) if is_trusted else {}
        names = self.stars[module.__name__]
        if name == "__all__":
            return list(names)
        return importlib.import_module(names[name]) if names.get(name) else super().get(module, name)

    def ask(self, op: str, *args: Any) -> Any:
        __tracebackhide__ = True
        if self.is_collecting and (blocked := [arg for arg in args if type(arg) is Unavailable]):
            return blocked[0]
        try:
            return super().ask(op, *args)
        except BaseException as error:
            is_lookup = op == "get" and isinstance(error, AttributeError)
            if is_lookup and args[1].startswith("_"):  # Libraries look for all sorts of those.
                raise
            if is_lookup and isinstance(args[0], ModuleType):
                if f"{args[0].__name__}.{args[1]}" in self._order.modules:  # Python goes on to import it.
                    raise
                self.missing[id(error)] = args[1]
                self.ours.number(error)  # This keeps it alive, and so its id its own.
            if not self.is_collecting or not self.about(error):
                raise
            self.last_error_at = self._statement()
            if self._order.deferred is not None and self.last_error_at not in self._order.deferred:
                raise
            return self._defer(self.about(error))

    def about(self, error: BaseException) -> dict[str, Any]:
        """The members of a report, if the code under test has raised `error`."""
        if id(error) in self.missing:
            return {"missing": self.missing[id(error)]}
        if type(error) is StopIteration and self.patches.has_supplied_input:
            self.explanations.append("It asked for more input than the test gives.")
        return {"raised": self.accounts[id(error)]} if id(error) in self.accounts else {}

    def _defer(self, members: dict[str, Any]) -> Unavailable:
        def use() -> None:
            if not self.is_collecting:
                self.abort(members)

        self.first_deferred = self.first_deferred or members
        return Unavailable(use)

    def check_sendable(self, value: Any) -> None:
        if type(value) is Unavailable:
            bool(value)

    def call(self, function: Any, args: Sequence[object], keywords: dict[str, object]) -> Any:
        __tracebackhide__ = True
        if not self.is_stand_in(function):
            needs = f"The test's class `{function.__name__}` inherits from a class of the code under test"
            self.abort({"needs": needs})
        return super().call(function, args, keywords)


def _copy_of_state(members: dict[str, Any]) -> dict[str, Any]:
    return {name: value.copy() if type(value) in (list, dict, set) else value for name, value in members.items()}


def _is_importing_all() -> bool:
    """Whether the code that has asked a stand-in for an attribute is a `from m import *`."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("harness."):
        frame = frame.f_back
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("IMPORT_STAR", "CALL_INTRINSIC_1")
