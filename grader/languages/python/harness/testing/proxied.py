"""A run through proxies: the code under test is in another sandbox, and cannot reach the tests."""

import importlib
import sys
from pathlib import Path
from time import monotonic
from typing import Any

import pytest

from ..adjustments import ADJUSTMENTS, AdjustingFinder
from ..errors import has_frames
from ..suite_requests import AUDIT_FACTOR, ProxySetup
from . import clocks
from .connection import CodeConnection
from .deferred_errors import Failure
from .forwarder import ExecutionForwarder
from .plugin import SuitePlugin
from .proxy_modules import ProxyModules, SolutionModules, load_only_own_files
from .shared_files import SharedFiles


class ProxyPlugin(SuitePlugin):
    """Runs tests whose imports of the code under test give proxies."""

    files: SharedFiles

    def __init__(self) -> None:
        super().__init__(SharedFiles)
        suite, setup, files = self.suite, ProxySetup(*self.setup_fields), self.files
        self._test_started = monotonic()
        if suite.discounts_time:
            clocks.discount(self._time_lost_to_proxies)
        self._connection = CodeConnection(suite, setup, self.channel, files, self.abort)

        sys.addaudithook(files.folder.notice)
        load_only_own_files(files)
        sys.meta_path.insert(0, AdjustingFinder(ADJUSTMENTS | {"numpy.random": self._watch_numpy}, files.root))
        self.finder = (SolutionModules if setup.tests_are_students else ProxyModules)(self._connection)
        self.finder.install()
        if not setup.tests_are_students:
            ExecutionForwarder(self._connection).install()
            for path in (Path(name) for name in suite.suite_files if name.endswith(".py")):
                self._connection.patches.watch_assignments(path.read_text(errors="replace"))
            clocks.replace_alarm(self._connection.patches.set_alarm)

    def _watch_numpy(self, module: Any) -> None:
        """Have seeds of `numpy.random` reach the code under test. Called when that module is imported."""
        self._connection.patches.watch_seed("numpy", module, module.get_state)

    def _time_lost_to_proxies(self) -> float:
        """Return the seconds to hide from the test's clocks, so that they run `AUDIT_FACTOR` times slower."""
        return (monotonic() - self._test_started) * (1 - 1 / AUDIT_FACTOR)

    @pytest.fixture
    def student(self) -> object:
        """The `student` fixture: the proxy for the entry's module."""
        return importlib.import_module(self.suite.entry)

    def is_students(self, value: object) -> bool:
        return self._connection.is_proxy(value)

    def end_collection(self) -> None:
        self._connection.is_collecting = False

    def begin_test(self, request: dict[str, Any]) -> None:
        self._test_started = monotonic()
        self._connection.permitted = request["permitted"]

    def observations(self) -> dict[str, Any]:
        explanations = list(dict.fromkeys(self._connection.explanations))[-2:]
        return {"explanations": explanations, "uses": list(self._connection.uses), "stars": self._connection.stars}

    def blame_code(self, error: BaseException) -> Failure:
        report = self._connection.error_reports.get(id(error), "")
        return {"raised": report} if has_frames(report) else {}
