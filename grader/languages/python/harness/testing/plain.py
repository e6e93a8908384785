"""The plain run: real pytest, with the real code under test in the same process."""

import os
import sys
import traceback
from types import FunctionType, ModuleType
from typing import Any

import pytest

from ..adjustments import ADJUSTMENTS, AdjustingFinder, child_environment
from ..errors import encode_error, has_frames
from ..suite_requests import SUBMISSION_FOLDER, PlainSetup
from . import reports
from .deferred_errors import Failure
from .files import SuiteFiles
from .plain_modules import PlainModules
from .plugin import SuitePlugin

_NO_INPUT = "pytest: reading from stdin"
_END_OF_INPUT = EOFError("EOF when reading a line")


class PlainPlugin(SuitePlugin):
    """Runs tests that import the code under test into their own process."""

    finder: PlainModules

    def __init__(self) -> None:
        super().__init__(SuiteFiles)
        suite, setup, files = self.suite, PlainSetup(*self.setup_fields), self.files
        files.remove_autoloaded(keep=[file for _, file in suite.modules.values()])
        self._not_students = frozenset([*suite.suite_files, *setup.provided])
        compiled, copied = os.path.join(setup.stage, "code"), os.path.join(files.root, SUBMISSION_FOLDER)
        self._code_folders = (compiled, files.work, copied)
        self._waiting = None

        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]  # The grader shows it after a crash too.
        sys.meta_path.insert(0, AdjustingFinder(ADJUSTMENTS, files.root))
        self.finder = PlainModules(suite, setup, files)
        self.finder.install()
        os.environ.update(child_environment(os.environ, setup.stage, self.finder.packages))
        if suite.discounts_time:
            from . import clocks

            self._waiting = clocks.WaitCounter(self._ask_time_used)
            clocks.discount(self._waiting.total)

    def _ask_time_used(self) -> float | None:
        """Ask the grader for the seconds that this test has computed and slept. None in a test's own fork."""
        if not self.is_own_process():
            return None
        self.channel.send_value({"time_used": None})
        return float(self.channel.receive_value())

    @pytest.fixture
    def student(self) -> ModuleType:
        """The `student` fixture: the entry's module."""
        return self.finder.import_entry_leniently()

    def is_students(self, value: object) -> bool:
        return issubclass(type(value), type | FunctionType) and self.finder.is_students(value.__module__)

    def end_collection(self) -> None:
        self.finder.end_collection()

    def begin_test(self, request: dict[str, Any]) -> None:
        if self._waiting:
            self._waiting.begin_test()

    def observations(self) -> dict[str, Any]:
        return {"was_lenient": self.finder.has_been_lenient}

    def blame_code(self, error: BaseException) -> Failure:
        """Return the report's members if the code raised `error` or lacks a name, and nothing if the test did."""
        if isinstance(error, OSError) and str(error).startswith(_NO_INPUT):
            error = _END_OF_INPUT.with_traceback(error.__traceback__)
        candidates = [encode_error(error, folder, self._not_students) for folder in self._code_folders]
        if report := next(filter(has_frames, candidates), ""):
            return {} if self._is_tests_assertion(error) else {"raised": report, **_explain_mocked_input(error)}
        if isinstance(error, SyntaxError) and error.filename and self.files.is_foreign(error.filename):
            return {"raised": candidates[1]}
        if isinstance(error, MemoryError | SystemExit):
            return {"raised": candidates[0]}
        return {"missing": name} if (name := self._missing_name(error)) else {}

    def _is_tests_assertion(self, error: BaseException) -> bool:
        """Return whether the code has only passed on the failure of a function that the test gave it."""
        files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
        frames = [file for file in files if file.startswith(self._code_folders)]
        return reports.is_assertion(error) and self.files.is_own(frames[-1])

    def _missing_name(self, error: BaseException) -> str:
        """Return the name that a test has not found in a module of the code under test, if that is the error."""
        if isinstance(error, AttributeError) and type(error.obj) is ModuleType:
            return str(error.name) if self.finder.is_students(error.obj.__name__) else ""
        if type(error) is NameError and not self.suite.is_listing:  # The reference's `import *` gave it.
            return error.name or ""
        return ""


def _explain_mocked_input(error: BaseException) -> Failure:
    """Return an explanation if `error` is the `StopIteration` of a mocked `input` that ran out."""
    lines = [frame.line or "" for frame in traceback.extract_tb(error.__traceback__)]
    ran_out = type(error) is StopIteration and any("input(" in line for line in lines)
    return {"explanations": ["It asked for more input than the test gives."]} if ran_out else {}
