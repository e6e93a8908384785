"""Answers the requests of one instance."""

import os
import sys
from types import MethodType

from . import values
from .cells import apply_skips
from .errors import MissingName, encode_error
from .hints import Any
from .importer import RECURSION_LIMIT, USUAL_RECURSION_LIMIT, Importer
from .interactive import Prompt
from .members import Members, attribute
from .streams import KEYBOARD, take_channel

Request = dict[str, Any]

_read, _write, _exit, _getpid = os.read, os.write, os._exit, os.getpid  # Student code may replace them.


class Session:
    """Loads the staged code, and answers the grader's requests on it, one line each."""

    def __init__(self, stage: str, program: str = "for-calls") -> None:
        self.requests, self.replies = take_channel()
        self.streams = sys.stdout, sys.stderr
        self.pid = _getpid()
        self.importer = Importer(stage, program)
        self.importer.forget_shadowed_modules()
        self.importer.install()
        self.handles = values.Handles()
        self.prompt: Prompt | None = None

    def serve(self) -> None:
        self.send(self.load(self.receive()))
        while True:
            self.send(self.perform(self.receive()))

    def receive(self) -> Request:
        """Return the next request, or exit if the grader is gone. A `proxies` request takes the session over."""
        parts: list[bytes] = []
        while not parts or not parts[-1].endswith(b"\n"):
            parts.append(_read(self.requests, 2**16))
            if not parts[-1]:  # The grader is gone.
                _exit(0)
        line, _, rest = b"".join(parts).decode().partition("\n")
        request: Request = values.parse(line)
        if request["op"] == "proxies":  # It has no reply, so a test's first request may have come with it.
            self.serve_proxies(request, rest.encode())
        return request

    def serve_proxies(self, request: Request, unread: bytes) -> None:
        """Serve a test's proxies from now on, starting with any messages in `unread`. Never returns."""
        from .proxies.callee import Callee
        from .proxies.channel import Channel

        if "skip" in request:  # Otherwise the code has been loaded.
            apply_skips(self.importer, request)
        if request["usual_recursion"] and sys.getrecursionlimit() == RECURSION_LIMIT:
            sys.setrecursionlimit(USUAL_RECURSION_LIMIT)
        channel = Channel(self.requests, self.replies, unread)
        callee = Callee(self.importer, channel, request["guarded"], request["setup"])
        callee.variables = request.get("variables", {})
        if hasattr(self, "members"):  # These are for the `student` fixture.
            self.handles = callee.tables.local
            callee.services |= {"entry": lambda: self.members.modules[""], "evaluate": self.evaluate_line}
        callee.serve()

    def evaluate_line(self, line: str) -> object:
        """Do the `set`, `get` or `call` of a request in JSON, and return the value itself, without encoding it."""
        request = values.parse(line)
        return self.evaluate(request, values.decode(request.get("args", []), self.handles))

    def send(self, members: str) -> None:
        """Flush what the code has printed, and send a reply: a JSON object with these members."""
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

    def load(self, request: Request) -> str:
        """Import the code as a `load` request says, and return the JSON members of the reply."""
        apply_skips(self.importer, request, self.send if request["trace"] else None)
        if request["trace"]:
            self.importer.announce = self.announce_and_wait if request["trace"] == "wait" else self.announce
            KEYBOARD.on_read = self.refuse_input
            self.announce_and_wait("", 0)
        try:
            self.members = Members(self.importer)
        except BaseException as error:
            return encode_error(error, self.importer.root)
        return '"returned":null'

    def announce(self, module: str, index: int) -> None:
        """Tell the grader which top-level statement is about to run."""
        self.send(f'"at":[{values.quote(module)},{index}]')

    def announce_and_wait(self, module: str, index: int) -> None:
        """Block until the grader acknowledges, so that it can attribute a limit to the statement that passed it."""
        self.announce(module, index)
        _read(self.requests, 1)

    def refuse_input(self) -> None:
        """Report that the code read input while loading, and exit."""
        # Not an exception, which a loop with a bare `except` would swallow until the time limit.
        self.send('"raised":{"names":["EOFError"],"text":"input","frames":[]}')
        _exit(0)

    def perform(self, request: Request) -> str:
        """Carry out one request, and return the JSON members of the reply."""
        if request["op"] == "execute":
            return self.execute(request)
        args = None
        classes = request.get("classes", ())
        try:
            args = values.decode(request.get("args", []), self.handles)
            result = self.evaluate(request, args)
            reply = f'"returned":{values.encode(result, self.handles, classes)}'
            if request.get("keep"):
                reply += f',"kept":{self.handles.number(result)}'
        except BaseException as error:
            reply = encode_error(error, self.importer.root)
        if watch := request.get("watch"):
            after = [values.encode(args[index] if args else None, self.handles, classes) for index in watch]
            reply += f',"after":[{",".join(after)}]'
        return reply

    def execute(self, request: Request) -> str:
        """Run a doctest's statement at this session's prompt, and return the JSON members of the reply."""
        if self.prompt is None:
            self.prompt = Prompt(vars(self.members.modules[""]), request["main"], self.importer.root)
        return self.prompt.execute(request["source"])

    def evaluate(self, request: Request, args: list[Any]) -> object:
        """Do the `read`, `set`, `get` or `call` of a request with its decoded `args`, and return the value."""
        op = request["op"]
        if op == "read":
            return args[0]
        name = request["name"].rpartition(".")[2]
        if request["on"] is None:
            owner = self.members.owner(request["module"], request["name"])
        else:
            owner = self.handles.objects[request["on"]]
        if op == "set":
            setattr(owner, name, args[0])
            return None
        found = attribute(owner, name)
        return self.call(found, request, args) if op == "call" else _not_a_method(found, name)

    def call(self, function: object, request: Request, args: list[Any]) -> object:
        """Type the request's input, and call `function`. The last of `args` are the keyword arguments."""
        if function is None:
            raise MissingName
        if not callable(function):
            raise MissingName(f"`{request['name']}` is not a function. Does a variable have the same name?")
        if request["stdin"]:
            KEYBOARD.type(request["stdin"].encode(errors="replace"))
        positional = len(args) - len(request["keywords"])
        keywords = dict(zip(request["keywords"], args[positional:], strict=True))
        return function(*args[:positional], **keywords)


def _not_a_method(value: object, name: str) -> object:
    """Return an attribute's value. Raise `MissingName` if it is a method."""
    if type(value) is MethodType:
        raise MissingName(
            f"`{name}` is a method, but it must be an attribute. Put `@property` above it, or store a value."
        )
    return value
