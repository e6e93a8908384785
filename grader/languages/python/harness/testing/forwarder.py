"""The other ways in which a test runs code: each is sent to the student's process, or refused.

Nothing here may import from `__future__`, as code that is run through `exec` would inherit that.
"""

import builtins
import doctest
import inspect
import io
import marshal
import os
import runpy
import subprocess
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from .connection import CodeConnection
from .redirects import writes_to

_STARTS_PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.startfile")


class ExecutionForwarder:
    """Sends a test's `subprocess`, `runpy`, `exec`, `eval` and `doctest` to the process of the code under test."""

    def __init__(self, connection: CodeConnection) -> None:
        self._connection = connection
        self._files = connection.files
        self._example_namespaces: dict[int, dict[str, Any]] = {}  # of the doctests that may run, by id

    def install(self) -> None:
        """Patch those functions, and add an audit hook that refuses any other way to run the code here."""
        self._forward_programs()
        self._forward_source()
        self._forward_doctests()
        for name in ("run_path", "run_module"):
            setattr(runpy, name, self._forwarding_runpy(name))
        for name in ("exec", "eval"):
            setattr(builtins, name, self._forwarding_code(name))
        sys.addaudithook(self._audit_hook)

    def _audit_hook(self, event: str, args: tuple[Any, ...]) -> None:
        """Fail the test if it runs the code's files, a program or a pickle in this process. Note changed variables."""
        if event == "open":
            self._check_open(args[0])
        elif event == "exec":
            file = getattr(args[0], "co_filename", "<>")
            if file.startswith("<doctest") or (not file.startswith("<") and self._files.is_foreign(file)):
                self._refuse("runs the student's code in its own process, where the audit allows none")
        elif event in ("os.putenv", "os.unsetenv"):
            self._connection.patches.notice_variable(os.fsdecode(args[0]))
        elif event in _STARTS_PROGRAMS:
            self._refuse("starts a program in some other way than with `subprocess`")
        elif event == "ctypes.dlopen" and args[0] and os.sep in str(args[0]) and self._files.is_foreign(args[0]):
            self._refuse("loads a library from the submission")
        elif event == "pickle.find_class" and self._connection.has_foreign_data:
            self._refuse("loads a pickle that may come from the code under test")

    def _check_open(self, path: Any) -> None:
        """Fail the test if the code has led it to open a private data file. Note a file that the code wrote."""
        if isinstance(path, int) or not self._files.name_of(path):
            return
        path = os.fsdecode(path)
        if self._files.is_foreign(path):
            self._connection.has_foreign_data = True
        elif self._files.is_private(path) and not path.endswith(".py"):
            is_called_back = self._connection.depth > 1
            if is_called_back or self._files.was_named(path):
                self._connection.fail("Your code led the test to one of the test's own files.")

    def _refuse(self, what: str) -> None:
        """Fail the test for something that the audit cannot allow. `what` continues "The test …"."""
        self._connection.fail(f"The test {what}.")

    def _forward_programs(self) -> None:
        """Patch `subprocess.Popen` and `os.system` to start programs in the code's sandbox."""
        start, names = self._start_process, list(inspect.signature(subprocess.Popen).parameters)

        class Popen:
            def __new__(cls, *args: Any, **options: Any) -> Any:
                return start(dict(zip(names, args, strict=False)) | options)

            def __class_getitem__(cls, item: object) -> type:
                return cls

        subprocess.Popen = Popen  # type: ignore[misc]
        os.system = lambda command: _wait_status(subprocess.call(command, shell=True))

    def _start_process(self, options: dict[str, Any]) -> Any:
        """Start a program in the code's sandbox, given `Popen`'s arguments by name, and return the proxy for it."""
        files = []
        for option in ("stdin", "stdout", "stderr"):
            stream = options.get(option)
            if writes_to(stream, 1) or writes_to(stream, 2):
                del options[option]
            elif isinstance(stream, io.IOBase) and not self._connection.is_proxy(stream):
                path = getattr(stream, "name", None)
                if not isinstance(path, str):
                    self._refuse("gives a program a file that has no name")
                stream.flush()
                files.append((option, os.path.abspath(str(path)), "r" if option == "stdin" else "a"))
                del options[option]
        if options.get("env") is not None:
            options["env"] = dict(options["env"])
        args = options.pop("args")
        return self._connection.ask("start", args, options, tuple(files))

    def _forward_source(self) -> None:
        """Patch `inspect.getsourcelines` to fetch a proxy's source from the other end."""
        own_source_lines = inspect.getsourcelines

        def getsourcelines(target: Any) -> tuple[list[str], int]:
            if not self._connection.is_proxy(target):
                return own_source_lines(target)
            text, first = self._connection.ask("source", target)
            return str(text).splitlines(keepends=True), first

        inspect.getsourcelines = getsourcelines  # type: ignore[assignment]

    def _forward_doctests(self) -> None:
        """Patch `doctest` to run the examples in the code's docstrings remotely. Their output is checked here."""
        own_find = doctest.DocTestFinder.find
        signature = inspect.signature(own_find)

        def find(*args: Any, **keywords: Any) -> list[doctest.DocTest]:
            """Replace `DocTestFinder.find`: give a proxy's examples only names that the code may see."""
            given = signature.bind(*args, **keywords).arguments
            if not self._connection.is_proxy(given["obj"]):
                return own_find(**given)
            if (names := given.get("globs")) is None:
                module = inspect.getmodule(given["obj"]) if given.get("module") is None else given["module"]
                names = module.__dict__ if self._connection.is_proxy(module) else {}  # The code could name any module.
            given.update(
                globs=self._visible_names(names), extraglobs=self._visible_names(given.get("extraglobs") or {})
            )
            tests = own_find(**given)
            self._example_namespaces |= {id(test.globs): test.globs for test in tests}
            return tests

        doctest.DocTestFinder.find = find  # type: ignore[method-assign]
        vars(doctest)["exec"] = self._run_example

    def _visible_names(self, names: dict[str, Any]) -> dict[str, Any]:
        """Return the names that a test gives to doctests. Of its own `globals()`, the code sees only the proxies."""
        is_globals = "__builtins__" in names
        return {name: value for name, value in names.items() if not is_globals or self._connection.is_proxy(value)}

    def _run_example(self, code: CodeType, namespace: dict[str, Any]) -> None:
        """Run a doctest's example in the code's process, in place of `exec`. Fail for an example of the test's own."""
        if id(namespace) not in self._example_namespaces:  # Such an example may hold what the test expects.
            self._refuse("has doctest examples of its own, which the audit cannot run")
        self._connection.ask("example", marshal.dumps(code), namespace, None)

    def _forwarding_runpy(self, name: str) -> Callable[..., Any]:
        """Return a replacement for that function of `runpy`, which runs the code's files on the other end."""
        original = getattr(runpy, name)

        def run(target: Any, *args: Any, **keywords: Any) -> Any:
            """Replace the function of `runpy`: run a file of the suite's here, and anything else remotely."""
            if name == "run_path":
                if not self._files.is_foreign(target):
                    return original(target, *args, **keywords)
                target = os.path.abspath(target)
            return self._connection.ask("run", name, (target, *args), keywords)

        return run

    def _forwarding_code(self, name: str) -> Callable[..., Any]:
        """Return a replacement for `exec` or `eval`, which runs source that may be the student's remotely."""
        original = getattr(builtins, name)

        def run(source: Any, /, globals: Any = None, locals: Any = None, **keywords: Any) -> Any:
            """Replace `exec` or `eval`: run a library's source or a test's literal here, and any other remotely."""
            caller = sys._getframe(1)
            if globals is None:
                globals, locals = caller.f_globals, caller.f_locals if locals is None else locals
            if not self._files.is_own(caller.f_code.co_filename) or _is_literal_of(caller, source):
                return original(source, globals, locals, **keywords)
            if not isinstance(source, CodeType):
                source = compile(source.lstrip() if name == "eval" else source, "<string>", name, dont_inherit=True)
            if not _names_used(source):  # Like `2 * (3 + 4)`. It may be how the test finds what to expect.
                return original(source, {})
            if globals is caller.f_globals:
                return self._run_among_globals(source, caller)
            return self._connection.ask("execute", marshal.dumps(source), globals, locals)

        return run

    def _run_among_globals(self, code: CodeType, caller: FrameType) -> Any:
        """Run code remotely for a bare `exec` or `eval`, and copy its new names to the caller's globals.

        The code sees only the test's proxies, and can replace none of its names.
        """
        known = {**caller.f_globals, **caller.f_locals}
        namespace = {name: known[name] for name in _names_used(code) if self._connection.is_proxy(known.get(name))}
        namespace["__name__"] = caller.f_globals["__name__"]
        result = self._connection.ask("execute", marshal.dumps(code), namespace, None)
        for name, value in namespace.items():
            is_pytests = name.startswith(("_", "pytest", "setup", "teardown", "setUp", "tearDown"))
            if name not in known and name not in vars(builtins) and not is_pytests:
                caller.f_globals[name] = value
        return result


def _wait_status(code: int) -> int:
    """Convert a return code of `subprocess` to the status that `os.system` gives."""
    if sys.platform == "win32":
        return code
    return code << 8 if code >= 0 else -code


def _names_used(code: CodeType) -> set[str]:
    """Return the global and attribute names in a code object, nested ones included."""
    inner = [_names_used(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*inner)


def _is_literal_of(caller: FrameType, source: object) -> bool:
    """Return whether `source` is a string literal of the function that `caller` is running."""
    return type(source) is str and any(source is constant for constant in caller.f_code.co_consts)
