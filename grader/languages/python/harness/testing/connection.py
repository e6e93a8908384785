"""The test process's connection to the code under test, which goes through the grader."""

import dis
import importlib
import os
import sys
from collections.abc import Callable, Sequence
from traceback import walk_stack
from types import ModuleType
from typing import Any, NoReturn

from ..proxies.caller import Caller
from ..proxies.channel import Channel
from ..proxies.classes import name_of
from ..proxies.patch_applier import AlarmExpired
from ..proxies.peer import Peer
from ..suite_requests import PLAIN_IMPORT, ProxySetup, SuiteRequest
from ..values import parse, quote
from .patches import PatchTracker
from .redirects import Redirects
from .shared_files import SharedFiles

_PRINTED, _STOP = '{"printed":', '{"stop":'
Abort = Callable[[dict[str, Any]], NoReturn]


class CodeConnection(Caller):
    """The tests' end in a test process. `abort` ends the test at once, with these members in its report."""

    def __init__(
        self, suite: SuiteRequest, setup: ProxySetup, channel: Channel, files: SharedFiles, abort: Abort
    ) -> None:
        super().__init__(setup.permitted, is_guarded=not setup.tests_are_students)
        self.is_collecting = True
        self.stars = dict(setup.stars or {})
        self.has_foreign_data = False  # Bytes or files have come that could be a pickle.
        self.abort = abort
        self.suite = suite
        self.setup = setup
        self._channel = channel
        self.files = files
        self._redirects = Redirects()
        self._our_root = quote(files.root)[1:-1]  # as it stands in JSON
        self._their_root = quote(setup.their_root)[1:-1]
        self.patches = PatchTracker(lambda name: not self.is_own_module(name) and not name.startswith("_pytest"))

    def fail(self, reason: str) -> NoReturn:
        self.abort({"message": reason})

    def fail_on_bad_message(self) -> NoReturn:
        self.abort({"stop": "memory" if isinstance(sys.exception(), MemoryError) else "garbled"})

    def send_line(self, line: str) -> None:
        """Send a line, with the code's scratch folder in place of this process's in its paths."""
        self._channel.send(line.replace(self._our_root, self._their_root))

    def receive_line(self) -> str:
        """Return the code's next message, with its paths translated. Pass on any output that precedes it."""
        line = self._channel.receive()
        if line.startswith(_PRINTED):
            texts = parse(line.replace(self._their_root, self._our_root))["printed"]
            self.on_receive(texts)
            self._redirects.write_printed(texts)
            line = self._channel.receive()
        if line.startswith(_STOP):
            self.abort({})  # The grader knows why.
        return line.replace(self._their_root, self._our_root)

    def is_own_module(self, name: str) -> bool:
        """Return whether a module is the suite's or the code's, and not a library."""
        module = sys.modules.get(name)
        if type(module) is not ModuleType:
            return True
        file = vars(module).get("__file__") or ""
        return file.startswith(self.files.root) or not (file == "" or os.path.isabs(file))

    def on_send(self, values: Sequence[Any]) -> None:
        self.files.share_named_files(values)

    def on_receive(self, values: Sequence[Any]) -> None:
        """Note bytes, which could be a pickle, and texts that name the suite's data files."""
        self.has_foreign_data |= not {bytes, bytearray}.isdisjoint(map(type, values))
        self.files.note_received(values)

    def updates(self) -> dict[str, Any]:
        """Return the patches, streams and files that the test has changed since the last message."""
        updates = self.patches.updates(is_outermost=not self.depth)
        if streams := self._redirects.changes():
            updates["streams"] = streams
        self.files.share_named_files(sys.argv)
        if changes := self.files.folder.changes():
            updates["files"] = tuple(changes)
        return updates

    def apply_updates(self, updates: dict[str, Any]) -> None:
        """Pass on the code's output, and write its changed files. Abort if the reference overwrites the suite's."""
        for number, text in updates.get("written", ()):
            self._redirects.write_redirected(number, text)
        if changes := updates.get("files"):
            for name, _, _ in changes:
                if self.files.is_leftover(name) and self.suite.is_listing and not self.setup.tests_are_students:
                    self.abort({"leftover": name.removeprefix("work/")})
            self.files.folder.apply(changes)

    def note_import(self, module: str) -> None:
        """Record that the entry is imported with no input patched in, so statements that read input are left out."""
        if module == self.suite.entry and not self.patches.has_patched_input():
            self.uses.add(PLAIN_IMPORT)

    def is_active(self) -> bool:
        """Return False while pytest itself inspects a test file, so that the code can add no test or fixture."""
        callers = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe()))
        return not self.is_collecting or any(map(self.files.is_own, callers))

    def get(self, target: object, name: str) -> Any:
        """Return a remote attribute. pytest finds none while it collects, and `import *` only the reference's."""
        if not self.is_active():
            raise AttributeError(name)
        if isinstance(target, ModuleType) and _is_importing_all():
            return self._get_for_star(target, name)
        return super().get(target, name)

    def _get_for_star(self, module: ModuleType, name: str) -> Any:
        """Return an attribute during `from module import *`, which gives only the reference's names.

        Otherwise the code could replace the test's own names. Libraries are imported here, not proxied.
        """
        if name == "__all__":
            present = dict(self.ask("public names", module))
            names = self.stars.setdefault(module.__name__, present if self.setup.stars is None else {})
            return [each for each in names if names[each] or each in present]
        names = self.stars[module.__name__]
        return importlib.import_module(names[name]) if names.get(name) else super().get(module, name)

    def exception_to_raise(self, op: str, args: Sequence[Any], reply: Sequence[Any]) -> BaseException:
        """Return the code's exception. If it says that the test's alarm has expired, first call the test's handler."""
        if name_of(type(reply[0])) == AlarmExpired.__name__:
            self.patches.ring_alarm()
        return super().exception_to_raise(op, args, reply)

    def operate(self, name: str, target: object, *args: object) -> Any:
        if self.setup.tests_are_students:  # A solution may see what a student's test expects.
            return Peer.operate(self, name, target, *args)
        return super().operate(name, target, *args)

    def call(self, function: Any, args: Sequence[object], keywords: dict[str, object]) -> Any:
        """Call a remote object. Fail the test for a local subclass of a proxy class, which cannot be instantiated."""
        if not self.is_proxy(function):
            self.fail(f"The test's class `{function.__name__}` inherits from a class of the code under test.")
        return super().call(function, args, keywords)


def _is_importing_all() -> bool:
    """Return whether the attribute that is being fetched is for a `from module import *`."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("harness."):
        frame = frame.f_back
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("IMPORT_STAR", "CALL_INTRINSIC_1")
