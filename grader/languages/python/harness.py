"""Runs beside a student's Python code: loads it, calls it, and sends back plain data.

It uses the standard library only, and imports all that it needs before a student's folder is on the path.
"""

import _sitebuiltins
import builtins
import collections
import io
import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, ModuleType
    from typing import Any

RECURSION_LIMIT = 100_000
MOST_ITEMS, MOST_CHARACTERS, DEEPEST = 500_000, 6_000_000, 100
_DICTS = (dict, collections.defaultdict, collections.OrderedDict, collections.Counter)
_ALWAYS_LOADED = {"abc", "builtins", "codecs", "encodings", "io", "marshal", "os", "stat", "sys", "time", "__main__"}
_PIPE_CAPACITY = 4096  # on every system
_BINARY = getattr(os, "O_BINARY", 0)
_read, _write, _exit, _getpid = os.read, os.write, os._exit, os.getpid


class _Grammar:
    """The settings that the C scanner asks for; the `json` package itself would make every fork dearer."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float, parse_int, parse_constant = float, int, float


try:
    import _json

    _scan: "Any" = _json.make_scanner(_Grammar)  # type: ignore[arg-type]
    _quote: "Callable[[str], str]" = _json.encode_basestring_ascii
except (ImportError, AttributeError, TypeError):  # The module is private, so any release of Python may change it.
    import json

    _scan, _quote = json.JSONDecoder().raw_decode, json.dumps

vars(builtins).update(exit=_sitebuiltins.Quitter("exit", "Ctrl-D"), quit=_sitebuiltins.Quitter("quit", "Ctrl-D"))


class TooLarge(Exception):
    pass


class Encoder:
    """Writes a value as JSON. It goes by exact types, so no method of a student's class is ever called."""

    def __init__(self) -> None:
        self.items, self.characters = MOST_ITEMS, MOST_CHARACTERS
        self.path: list[int] = []

    def encode(self, value: "Any") -> str:
        kind = type(value)
        if kind is bool or value is None:
            return "null" if value is None else "true" if value else "false"
        if kind is int:
            return str(value) if value.bit_length() < 64 else f'{{"int":"{self._spend(f"{value:x}")}"}}'
        if kind is float:
            return repr(value) if value - value == 0 else f'{{"float":"{value!r}"}}'
        if kind is str:
            return _quote(self._spend(value))
        if kind is list:
            return self._members(value, value, self.encode)
        if kind is tuple or (kind.__bases__ == (tuple,) and "_fields" in vars(kind)):
            return f'{{"tuple":{self._members(value, tuple.__iter__(value), self.encode)}}}'
        if kind is set or kind is frozenset:
            return f'{{"set":{self._members(value, value, self.encode)}}}'
        if any(kind is each for each in _DICTS):
            return f'{{"dict":{self._members(value, value.items(), self._pair)}}}'
        if any(base is getattr(sys.modules.get("numpy"), "generic", None) for base in kind.__mro__):
            return self.encode(float(value) if type(value.item()) is kind else value.item())
        return foreign(f"an object of the class {kind.__name__}")

    def _pair(self, pair: "tuple[Any, Any]") -> str:
        return f"[{self.encode(pair[0])},{self.encode(pair[1])}]"

    def _spend(self, text: str) -> str:
        self.characters -= len(text)
        if self.characters < 0:
            raise TooLarge
        return text

    def _members(self, holder: "Any", members: "Any", encode: "Callable[[Any], str]") -> str:
        self.items -= len(holder)
        if self.items < 0:
            raise TooLarge
        if id(holder) in self.path:
            raise TooLarge(f"a {type(holder).__name__} that contains itself")
        if len(self.path) >= DEEPEST:
            raise TooLarge(f"a value nested more than {DEEPEST} deep")
        self.path.append(id(holder))
        text = ",".join([encode(member) for member in members])
        self.path.pop()
        return f"[{text}]"


def foreign(description: str) -> str:
    return f'{{"foreign":{_quote(description)}}}'


def plain(value: object) -> str:
    try:
        return Encoder().encode(value)
    except TooLarge as error:
        return foreign(str(error) or "a value too large to compare")


class Keyboard(io.RawIOBase):
    """Standard input during calls. It is one object throughout, as a module may keep it."""

    source: int | None = None  # what descriptor 0 is a copy of; student code may close that one
    spill_file = ""  # for input that no pipe would hold
    on_read: "Callable[[], None] | None" = None

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: "Any") -> int:
        if self.on_read:
            self.on_read()
        data = b"" if self.source is None else _read(self.source, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def type(self, data: bytes) -> None:
        """Put `data` on descriptor 0, after what has not been read yet."""
        if self.source is not None:
            with open(self.source, "rb", buffering=0) as unread:
                data = unread.readall() + data
        if len(data) <= _PIPE_CAPACITY:  # Opened again as /dev/stdin, only a pipe keeps its position.
            self.source, writer = os.pipe()
            _write(writer, data)
            os.close(writer)
        else:
            with open(self.spill_file, "wb") as file:
                file.write(data)
            self.source = os.open(file.name, os.O_RDONLY | _BINARY)
        if self.source == 0:  # Student code had closed that descriptor.
            self.source = os.dup(0)
        os.dup2(self.source, 0)


# Made before the fork. Each page that a child touches is copied, and that is most of what a small case costs.
_KEYBOARD = Keyboard()
_TYPING = io.TextIOWrapper(io.BufferedReader(_KEYBOARD), "utf-8")


class Loader(SourceFileLoader):
    """Runs a module as the grader prepared it, one statement at a time. Its base class serves the module's data."""

    def __init__(self, name: str, path: str, importer: "Importer") -> None:
        super().__init__(name, path)
        self.importer = importer

    def exec_module(self, module: "ModuleType") -> None:
        name, importer = self.name, self.importer
        for index, statement in enumerate(importer.modules[name][1]):
            if (name, index) not in importer.skipped:
                if importer.announce:
                    importer.announce(name, index)
                exec(statement, vars(module))
        if importer.announce:
            importer.announce(name, -1)


class Importer:
    """Finds the student's modules, and the library modules that need adjusting."""

    def __init__(self, root: str, modules: "dict[str, tuple[str, list[CodeType]]]") -> None:
        self.root, self.modules = root, modules
        self.work = os.getcwd()  # `__file__` is the copy here, so what is written beside it is the case's own.
        self.skipped: set[tuple[str, int]] = set()
        self.announce: Callable[[str, int], None] | None = None

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> ModuleSpec | None:
        if name in self.modules:
            return self._own(name)
        return self._adjusted(name, path) if name in ADJUSTMENTS else None

    def _own(self, name: str) -> ModuleSpec:
        file = self.modules[name][0].replace("/", os.sep)
        origin = self.work + os.sep + file
        spec = ModuleSpec(name, Loader(name, origin, self), origin=origin)
        spec.has_location = True
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(self.root + os.sep + file)]
        return spec

    def _adjusted(self, name: str, path: "Any") -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path)
        if spec and not spec.origin.startswith(self.root):
            execute = spec.loader.exec_module

            def execute_and_adjust(module: "ModuleType") -> None:
                execute(module)
                try:  # noqa: SIM105
                    ADJUSTMENTS[name](module)
                except AttributeError:  # They use private names, and the module is of more use unadjusted than lost.
                    pass

            spec.loader.exec_module = execute_and_adjust
        return spec  # type: ignore[no-any-return]

    def new_module(self, name: str, called: str) -> "ModuleType":
        spec = self._own(name)
        module = sys.modules[called] = type(sys)(called)
        module.__file__ = spec.origin
        module.__loader__ = spec.loader
        if called != "__main__":
            module.__spec__ = spec
            module.__package__ = spec.parent
        return module


def _seed_random(random: "Any") -> None:
    """Whatever asks the system for a seed gets the next of a fixed series."""
    seeds, seed_with = random.Random(1), random.Random.seed

    def seed(self: object, a: object = None, version: int = 2) -> None:
        seed_with(self, seeds.getrandbits(64) if a is None else a, version)

    def reseed_child() -> None:
        seeds.seed(seeds.getrandbits(64))
        random.seed()

    random.Random.seed = seed
    random.seed = random.seed.__self__.seed
    random.seed(0)
    if sys.platform != "win32":
        os.register_at_fork(after_in_parent=seeds.random, after_in_child=reseed_child)


def _seed_numpy(bit_generator: "Any") -> None:
    import random

    bit_generator.randbits = random.Random(2).getrandbits


def _make_semaphores_in_memory(synchronize: "Any") -> None:
    """Named semaphores live in /dev/shm, which the whole machine shares. Forked processes need no name."""
    real, kept = synchronize._multiprocessing.SemLock, []

    def make(kind: int, value: int, most: int, name: str, unlink: bool) -> object:
        try:
            return real(kind, value, most, name, unlink)
        except PermissionError:
            import ctypes
            import mmap

            kept.append(mmap.mmap(-1, 64))
            address = ctypes.addressof(ctypes.c_char.from_buffer(kept[-1]))
            ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
            return real._rebuild(address, kind, most, None)

    synchronize._multiprocessing = type("Semaphores", (), {"SemLock": make})


# Applied to a library module when student code first imports it.
ADJUSTMENTS: "dict[str, Callable[[Any], object]]" = {"random": _seed_random, "numpy.random.bit_generator": _seed_numpy}
if sys.platform == "linux":
    ADJUSTMENTS |= {
        "multiprocessing": lambda module: vars(module.context._default_context).update(
            _default_context=module.get_context("fork")
        ),
        "multiprocessing.heap": lambda module: module.Arena._dir_candidates.clear(),
        "multiprocessing.synchronize": _make_semaphores_in_memory,
    }
# A pool with a worker for each core would pass the limit on processes on some machines and not on others.
vars(os).update(dict.fromkeys({"cpu_count", "process_cpu_count"} & vars(os).keys(), lambda: 2))


def enter(stage: str, kind: str) -> tuple[Importer, str]:
    """Put the staged code on the path. Returns its importer, and the name of the entry module."""
    packed = os.open(stage + os.sep + kind, os.O_RDONLY | _BINARY)
    entry, modules, packages = marshal.loads(os.read(packed, os.fstat(packed).st_size))
    os.close(packed)
    importer = Importer(stage + os.sep + "code", modules)
    for name in modules:  # The harness keeps the modules that it has; the student gets their own.
        if name not in _ALWAYS_LOADED and kind != "for-scripts":  # A script may have put a stand-in there.
            sys.modules.pop(name, None)
    sys.meta_path.insert(0, importer)
    sys.path[:] = [importer.root, *sys.path, *packages]
    sys.argv = [modules[entry][0]]
    sys.dont_write_bytecode = True
    sys.setrecursionlimit(RECURSION_LIMIT)
    return importer, entry


def describe(error: BaseException, root: str) -> str:
    """The members of a reply that tell of an exception, with the student's own frames only."""
    frames: dict[tuple[str, int, str], None] = {}
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        if code.co_filename.startswith(root):
            frame = code.co_filename[len(root) + 1 :].replace(os.sep, "/"), trace.tb_lineno or 0, code.co_name
            frames.pop(frame, None)  # Recursion shows each line once.
            frames[frame] = None
        trace = trace.tb_next
    try:
        text = str(error)[:2000]
    except BaseException:
        text = ""
    for folder in (root + os.sep, os.environ.get("HOME", root) + os.sep):  # They differ from run to run.
        text = text.replace(folder, "")
    names = [kind.__name__ for kind in type(error).__mro__]
    raised = (
        f'"raised":{{"names":{plain(names)},"text":{plain(text)},"frames":{plain([list(f) for f in frames][-8:])}}}'
    )
    if isinstance(error, SystemExit):
        return f'"stop":"exited",{raised}'
    return f'"stop":"memory",{raised}' if isinstance(error, MemoryError) else raised


class Session:
    """Answers the requests of one case."""

    def __init__(self, stage: str) -> None:
        self.requests, self.replies = os.dup(0), os.dup(1)
        for number, path, flags in ((0, os.devnull, os.O_RDONLY), (1, "../stdout", os.O_WRONLY | os.O_APPEND)):
            os.dup2(descriptor := os.open(path, flags | _BINARY), number)
            os.close(descriptor)
        sys.stdin = sys.__stdin__ = _TYPING  # type: ignore[misc]
        _KEYBOARD.spill_file = os.path.dirname(os.getcwd()) + os.sep + "stdin"
        self.streams, self.pid = (sys.stdout, sys.stderr), _getpid()
        self.importer, self.entry = enter(stage, "for-calls")
        self.named: dict[str, Any] = {}

    def serve(self) -> None:
        parts = []
        while part := _read(self.requests, 2**16):
            parts.append(part)
            if part.endswith(b"\n"):
                request = _scan(b"".join(parts).decode(), 0)[0]
                parts.clear()
                self.reply(self.load(request["skip"], request["trace"]) if "load" in request else self.call(request))
        _exit(0)

    def reply(self, members: str) -> None:
        for stream in (sys.stdout, *self.streams):
            try:  # noqa: SIM105
                stream.flush()
            except Exception:
                pass
        if _getpid() != self.pid:  # A process that the student's code forked has come back from the call too.
            _exit(0)
        data = memoryview(f"{{{members}}}\n".encode())
        while data:
            data = data[_write(self.replies, data) :]

    def load(self, skip: "list[list[Any]]", trace: str) -> str:
        self.importer.skipped = {(module, index) for module, index in skip}
        if trace:
            self.importer.announce = self._announce_and_wait if trace == "wait" else self._announce
            _KEYBOARD.on_read = self._refuse_input
            self._announce_and_wait("", 0)
        try:
            self.module = self.importer.new_module(self.entry, self.entry)
            self.module.__loader__.exec_module(self.module)  # type: ignore[union-attr]
        except BaseException as error:
            return describe(error, self.importer.root)
        return '"returned":null'

    def _announce(self, module: str, index: int) -> None:
        self.reply(f'"at":[{_quote(module)},{index}]')

    def _announce_and_wait(self, module: str, index: int) -> None:
        """Block until the grader acknowledges, so that it can attribute a limit to the statement that passed it."""
        self._announce(module, index)
        _read(self.requests, 1)

    def _refuse_input(self) -> None:
        # Not an exception, which a loop with a bare `except` would swallow until the time limit.
        self.reply('"raised":{"names":["EOFError"],"text":"input","frames":[]}')
        _exit(0)

    def call(self, request: "dict[str, Any]") -> str:
        if request["stdin"]:
            _KEYBOARD.type(request["stdin"].encode(errors="replace"))
        args = [self.decode(arg) for arg in request["args"]]
        try:
            function = self.find(request["call"], request["on"])
            if not callable(function):
                detail = f"`{request['call']}` is not a function. Does a variable have the same name?"
                return f'"stop":"missing","detail":{plain("" if function is None else detail)}'
            returned = self.named[request["as"]] = function(*args)
            members = f'"returned":{plain(returned)}'
        except BaseException as error:
            members = describe(error, self.importer.root)
        return f'{members},"after":[{",".join([plain(args[index]) for index in request["watch"]])}]'

    def find(self, name: str, receiver: str) -> "Any":
        """A method, a name of the module, or a static method of the class that is named after the module."""
        owner, _, name = name.rpartition(".")
        if owner:
            return getattr(self.named[receiver], name, None)
        names = vars(self.module)
        return names[name] if name in names else getattr(names.get(self.entry[:1].upper() + self.entry[1:]), name, None)

    def decode(self, data: "Any", hashable: bool = False) -> "Any":
        if type(data) is list:
            return [self.decode(item) for item in data]
        if type(data) is not dict:
            return data
        ((tag, inner),) = data.items()
        if tag == "tuple":
            return tuple([self.decode(item, hashable) for item in inner])
        if tag == "set":
            return (frozenset if hashable else set)([self.decode(item, True) for item in inner])
        if tag == "dict":
            return {self.decode(key, True): self.decode(item) for key, item in inner}
        if tag == "ref":
            return self.named[inner]
        return io.StringIO(inner) if tag == "input" else int(inner, 16) if tag == "int" else float(inner)


def run_program(stage: str, argv: list[str]) -> None:
    importer, entry = enter(stage, "for-runs")
    module = importer.new_module(entry, "__main__")
    _, statements = importer.modules.pop(entry)
    sys.argv += argv
    try:
        for statement in statements:
            exec(statement, vars(module))
    except SystemExit:
        raise
    except BaseException as error:
        _write(2, f"\x1euncaught {{{describe(error, importer.root)}}}\n".encode())
        sys.exit(1)


def run_script(stage: str) -> None:
    def load_submission() -> "tuple[ModuleType, list[BaseException]]":
        importer, entry = enter(stage, "for-scripts")
        module, failures = importer.new_module(entry, entry), []
        for statement in importer.modules[entry][1]:
            try:
                exec(statement, vars(module))
            except BaseException as error:
                failures.append(error)
        return module, failures

    with open(stage + os.sep + "script", "rb") as file:
        script = marshal.loads(file.read())
    exec(script, {"__name__": "__main__", "load_submission": load_submission})


def main(argv: list[str]) -> None:
    if argv[0] == "run":
        run_program(argv[1], argv[2:])
    elif argv[0] == "script":
        run_script(argv[1])
    else:
        Session(argv[1]).serve()
