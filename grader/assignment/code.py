"""The Python files of an assignment: its checkers and generators."""

import inspect
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.assignment.nodes import Slip
from grader.model.errors import Where, suggest
from grader.model.text import decode

_IMPORTING = threading.RLock()


class AuthorCode:
    """Loads each file when one of its functions is first asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: dict[str, ModuleType] = {}

    def function(self, file: str, name: str, where: Where) -> Callable[..., Any]:
        if not (self._folder / file).is_file():
            raise Slip(where, f"`{name}` must be a function in {file}, but there is no such file beside this one.")
        with _IMPORTING:
            if file not in self._modules:
                self._modules[file] = self._load(self._folder / file)
        module = self._modules[file]
        found: Callable[..., Any] | None = getattr(module, name, None)
        if not callable(found):
            own = [key for key, value in vars(module).items() if inspect.isfunction(value) and key[0] != "_"]
            raise Slip(where, f"{file} has no function `{name}`. {suggest(name, own)}")
        return found

    def _load(self, path: Path) -> ModuleType:
        module = ModuleType(f"_assignment_{id(self)}_{path.stem}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module  # Dataclasses look their module up.
        known, writes_bytecode = set(sys.modules), sys.dont_write_bytecode
        sys.path.insert(0, str(self._folder))
        sys.dont_write_bytecode = True
        try:
            exec(compile(decode(path.read_bytes()), str(path), "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise Slip(blame(error, path), f"This file does not load: {type(error).__name__}: {error}") from None
        finally:
            sys.path.remove(str(self._folder))
            sys.dont_write_bytecode = writes_bytecode
            # Another assignment may have a neighbour of the same name.
            for name in set(sys.modules) - known:
                if Path(getattr(sys.modules[name], "__file__", None) or "/").parent == self._folder:
                    del sys.modules[name]
        return module


def blame(error: BaseException, path: Path) -> Where:
    """The last line of `path` that `error` passed through."""
    line = (error.lineno or 0) if isinstance(error, SyntaxError) else 0
    trace = error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == str(path):
            line = trace.tb_lineno
        trace = trace.tb_next
    return Where(str(path), line)
