"""The pytest plugin that collects a suite once, and then runs the tests that the grader asks for, in forks."""

import os
import random
import re
import subprocess
import sys
import traceback
import unittest
from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import suppress
from os import getpid
from pathlib import Path
from typing import Any, NoReturn

import pytest
from _pytest.capture import DontReadFromInput
from _pytest.mark import deselect_by_keyword

from ..adjustments import ADJUSTMENTS
from ..case_exit import end_case
from ..proxies.channel import Channel
from ..streams import take_channel
from ..suite_requests import SuiteRequest
from . import reports
from .configuration import configure, find_settings, silence_reporter
from .deferred_errors import DeferredError, ErrorDeferrer, Failure, Unavailable, raise_if_unavailable
from .files import SuiteFiles
from .gradescope import GradescopeUtils, fill_submission_folder, is_for_leaderboard
from .unittests import TestModule, is_only_a_helper

if sys.platform != "win32":
    from ..forks import fork_for_each_case, is_fork_safe

_MISSING_NAME = {
    ImportError: r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'",
    AttributeError: r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'",
}


class SuitePlugin(ABC):
    """Collects a suite, and then runs tests on request. A subclass says how they reach the code under test."""

    finder: Any  # for the modules of the code under test

    def __init__(self, files_type: type[SuiteFiles]) -> None:
        """Read the grader's request: the suite, and the fields of the setup for this kind of run."""
        self.channel = Channel(*take_channel())
        suite_fields, self.setup_fields = self.channel.receive_value()
        self.suite = suite = SuiteRequest(*suite_fields)
        self.files = files_type(suite.suite_files)
        self.is_collecting = True
        self._pid = getpid()  # of the process that may talk to the grader
        self._gradescope = GradescopeUtils(suite.submitted)
        self._deferrer = ErrorDeferrer(self._describe, self._fail_here)
        self._skipped_files: list[str] = []
        self._import_errors: list[Failure] = []
        self._streams = sys.stdout, sys.stderr
        # These are about the running test.
        self._status = "passed"
        self._failure: Failure | None = None
        self._last_error: BaseException | None = None

        sys.argv = [suite.modules[suite.entry][1]]
        sys.dont_write_bytecode = True
        ADJUSTMENTS["random"](random)

    @abstractmethod
    def blame_code(self, error: BaseException) -> Failure:
        """Return the report's members that tie an exception to the code under test, or nothing."""

    @abstractmethod
    def is_students(self, value: object) -> bool:
        """Return whether a function or class that a test file holds comes from the code under test."""

    @abstractmethod
    def end_collection(self) -> None:
        """Get ready for the tests, now that the suite has been imported."""

    @abstractmethod
    def begin_test(self, request: dict[str, Any]) -> None:
        """Prepare for the test that the grader's `request` names."""

    @abstractmethod
    def observations(self) -> dict[str, Any]:
        """Return what this kind of run has seen so far, as members for the list of tests or a test's report."""

    def serve(self) -> NoReturn:
        """Run pytest on the suite with this plugin. If it returns, report why the tests could not be run."""
        self._gradescope.install()
        fill_submission_folder(self.files, self.suite.autograder_files)
        _imitate_other_runners(self.suite, self.files)
        if self.suite.is_lenient:
            self._deferrer.install(self.files)
        try:
            settings = find_settings(self.suite, self.files)
            if self.suite.is_listing:
                sys.addaudithook(self.files.record_use)
            config = configure(self.suite, self.files, settings, self)
            config.hook.pytest_cmdline_main(config=config)
        except BaseException as error:
            self._note_import_error(error)
        self.abort(self._import_errors[0] if self._import_errors else {"message": "pytest did not run the tests."})

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, None, None]:
        """Put the finder of the code's modules first again, and block input as pytest does."""
        sys.meta_path.remove(self.finder)  # pytest has put its own finder first.
        sys.meta_path.insert(0, self.finder)
        if not {"-s", "--capture=no"} & set(early_config.getini("addopts")):
            sys.stdin = DontReadFromInput()  # type: ignore[abstract,unused-ignore]
        return (yield)

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> TestModule:
        return TestModule.from_parent(parent, path=module_path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[pytest.Item] | None:
        """Keep pytest from collecting the code's own functions and classes, or a missing name."""
        return [] if type(obj) is Unavailable or self.is_students(obj) else None

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[Any]) -> None:
        """Record an error that was raised while a test file was collected."""
        if isinstance(node, pytest.Collector) and call.excinfo:
            self._note_import_error(call.excinfo.value, self.files.path_of(node.path))

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        """Record a test file that is skipped as a whole."""
        report = yield
        if report.skipped:
            self._skipped_files.append(self.files.path_of(collector.path))
        return report

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """Record an error that stops pytest itself, such as a `SystemExit` in an import."""
        self._note_import_error(excinfo.value)

    def _note_import_error(self, error: BaseException, file: str = "") -> None:
        """Record an exception that stopped the import of a test file or, with no `file`, of the whole suite."""
        self._import_errors.append(self._describe(reports.root_cause(error)) | {"file": file})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> NoReturn:
        """Replace pytest's loop: send the list of tests, then run and report each one that is requested."""
        silence_reporter(session.config)
        items = {reports.id_of(item, self.files): item for item in session.items}
        selected = [item for item in items.values() if self.suite.is_listing or not reports.has_no_variant(item)]
        session.config.option.keyword = self.suite.select  # Only now, as a selected test may build on any other.
        deselect_by_keyword(selected, session.config)
        self.is_collecting = False
        self.end_collection()
        collected = {
            "collected": list(items),
            "selected": [reports.id_of(item, self.files) for item in selected],
            "tests": [reports.describe_test(item, self.files) for item in selected if self.suite.is_listing],
            "errors": self._import_errors,
            "skipped": self._skipped_files,
            "deferred": self._deferrer.failures,
        }
        self._send_and_fork(collected)
        while "run" in (request := self.channel.receive_value()):
            self.begin_test(request)
            self._run(items[request["run"]], items.get(request["next"]))
            self._report({"status": self._status, **(self._failure or {})})
        end_case()

    def _send_and_fork(self, collected: dict[str, Any]) -> None:
        """Send the list of tests, and return in a fresh fork for each test.

        Where a fork would not be a complete copy, return at once, so that this process runs one test itself.
        """
        forks = sys.platform != "win32" and hasattr(os, "fork") and is_fork_safe(self.channel.descriptors)
        self.channel.send_value(collected | self._flush_and_observe() | {"forks": forks})
        if sys.platform != "win32" and forks:
            self.channel.send(fork_for_each_case().decode().rstrip())
            self._pid = getpid()

    def _run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        """Run a test. The fixtures that it shares with the `following` one stay set up."""
        self._status, self._failure, self._gradescope.score = "passed", None, None
        if is_for_leaderboard(getattr(item, "obj", None)) and not following:
            self._status = "disabled"
            return
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:  # Like `KeyboardInterrupt`, on which pytest gives up.
            self._fail(self._describe(error))
        if self._failure:
            is_helper = self.suite.is_listing and self._last_error and is_only_a_helper(item, self._last_error)
            self._status = "disabled" if is_helper else "failed"
        elif self._status == "skipped" and reports.is_marked_to_skip(item):
            self._status = "disabled"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        """Fail a test that refers to a name whose definition failed during the import."""
        if self._deferrer.failures:
            parameters = item.callspec.params if hasattr(item, "callspec") else {}
            raise_if_unavailable(getattr(item, "obj", None), getattr(item, "cls", None), parameters)

    @pytest.hookimpl(tryfirst=True, wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, Any, Any]:
        """Save the exception of a failed phase, for `pytest_runtest_logreport` to describe."""
        report = yield
        if report.failed and not self._failure:
            self._last_error = call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Record the final result of a phase or subtest, after any retries by other plugins."""
        if report.failed and not self._failure:
            self._fail(self._describe(self._last_error or AssertionError(str(report.longrepr))))
        elif report.skipped and not hasattr(report, "context"):  # A subtest has a context.
            self._status = "skipped"

    def _describe(self, error: BaseException) -> Failure:
        """Return the report's members for an exception: where the test was, and the code's part in it."""
        if isinstance(error, DeferredError):
            return error.failure
        described = reports.describe_error(error, self.files)
        if isinstance(error, ImportError) and error.__context__:  # A test may reword it.
            return described | (self._blame_code(error.__context__) or self._blame_code(error))
        return described | self._blame_code(error)

    def _blame_code(self, error: BaseException) -> Failure:
        """Return `blame_code(error)` or, if that is empty, any name that the error says a module of the code lacks."""
        found = type(error) in _MISSING_NAME and re.match(_MISSING_NAME[type(error)], str(error))
        missing = {"missing": found["name"]} if found and found["module"] in self.suite.modules else {}
        return self.blame_code(error) or missing

    def _fail(self, failure: Failure) -> None:
        """Fail the running test, whatever it does next. Its first failure counts."""
        if not self.is_collecting:
            self._failure = self._failure or failure

    def _fail_here(self, failure: Failure) -> None:
        """Fail the running test with a deferred failure, located at the statement that is running now."""
        self._fail(failure | {"places": self._places() or failure["places"]})

    def _places(self) -> list[list[Any]]:
        """Return the file, line and source of the suite's statements on the current call stack."""
        return reports.places(traceback.extract_stack(), self.files)

    def abort(self, failure: Failure) -> NoReturn:
        """Fail the running test or the import at once, and end this process."""
        self._report({"status": "failed", "places": self._places(), **(self._failure or failure), "is_last": True})
        self.channel.receive()
        end_case()

    def _report(self, members: dict[str, Any]) -> None:
        """Send the grader the running test's report, with these members. A fork made by the test exits instead."""
        report = {"score": self._gradescope.score, **self._flush_and_observe(), **members}
        if not self.is_own_process():  # A process that the test forked has come back from it too.
            os._exit(0)
        self.channel.send_value({"report": report})

    def is_own_process(self) -> bool:
        """Return whether this process may talk to the grader, and is not one that a test has forked."""
        return getpid() == self._pid

    def _flush_and_observe(self) -> dict[str, Any]:
        """Flush what has been printed. Return `observations`, with the suite's files and folders that were used."""
        for stream in self._streams:
            with suppress(OSError, ValueError):  # The code may have closed it.
                stream.flush()
        return {"used": list(self.files.used), "listed": list(self.files.listed), **self.observations()}


def _imitate_other_runners(suite: SuiteRequest, files: SuiteFiles) -> None:
    """Give a suite what it may count on from `python -m pytest`, `python -m unittest`, or being run as a script."""
    sys.path.insert(0, files.work)
    sys.path += dict.fromkeys(os.path.dirname(os.path.abspath(path)) for path in suite.paths)
    vars(unittest)["main"] = lambda *args, **keywords: None  # A file may call it with no `if __name__`.
    sys.modules["subprocess32"] = subprocess  # Suites from Python 2 import this backport.
