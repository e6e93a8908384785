"""Running an evidence function inside the worker, and the `Probe` that the function is given."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.hooks import locations
from grader.hooks.messages import MAX_DETAIL_LENGTH, CallRequest, HookFailure, ScriptRequest
from grader.model import wire
from grader.model.api import Api
from grader.model.checkers import Run
from grader.model.result import Evidence, Picture
from grader.model.text import clip

MAX_ITEMS = 10_000


@dataclass(eq=False, repr=False)
class Probe:
    """Gives a function in evidence.py a submission's files, and runs the student's code for it in the sandbox."""

    files: Mapping[str, bytes]
    data: Path
    _folder: Path
    _api: Api
    _ask_grader: Callable[[CallRequest | ScriptRequest], Run]

    def call(self, name: str, /, **args: Any) -> Run:
        """Call a function of `api` in a fresh process."""
        parameters = self._api.functions[name].parameters
        ordered = {each.name: args[each.name] for each in parameters if each.name in args or not each.default}
        return self._ask_grader(CallRequest(locations.of_caller(self._folder), name, wire.encode(ordered)))

    def script(self, name: str, stdin: str = "") -> Run:
        """Run a Python file of the assignment beside a Python submission.

        Its global `load_submission()` loads the student's whole file, and returns the module and the exceptions of the
        statements that failed.
        """
        source = (self._folder / name).read_text(encoding="utf-8")
        compile(source, self._folder / name, "exec")  # A syntax error is the author's, and is raised to them.
        return self._ask_grader(ScriptRequest(locations.of_caller(self._folder), source, str(stdin)))


def gather(function: Callable[[Probe], Iterable[object]], probe: Probe) -> list[Evidence | Picture | HookFailure]:
    """Call an evidence function, and return what it yields, followed by its exception if it raises one."""
    items: list[Evidence | Picture | HookFailure] = []
    try:
        for item in function(probe):
            if len(items) == MAX_ITEMS:
                raise ValueError(f"it yields more than {MAX_ITEMS:,} items")
            items.append(_plain_copy(item))
    except BaseException as error:
        items.append(locations.describe_error(probe._folder, error))
    return items


def _plain_copy(item: object) -> Evidence | Picture:
    """Copy an item without objects of the author's classes, which the grader could not unpickle."""
    if isinstance(item, Evidence):
        holds = None if item.holds is None else bool(item.holds)
        return Evidence(str(item.name), holds, clip(str(item.detail), MAX_DETAIL_LENGTH))
    if isinstance(item, Picture):
        return Picture(str(item.name), str(item.svg))
    raise TypeError("it must yield grader.Evidence or grader.Picture")
