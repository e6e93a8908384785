"""Collects a suite once, and runs its tests in forks. A test that may have left a trace is the last of its fork."""

import importlib
import os
import random
import sys
import traceback
import unittest
from collections.abc import Generator
from typing import Any, NoReturn

import pytest

from ..adjustments import ADJUSTMENTS, GENERATORS, Adjuster
from ..cells import leave_out
from ..ending import end_case
from ..errors import describe
from ..importing import USUAL_RECURSION_LIMIT, Importer
from ..standins.channel import Channel
from ..streams import take_channel
from . import reports
from .configuration import configure, silence_reporter
from .connection import Connection
from .files import Files
from .gradescope import Gradescope
from .modules import StandInModules, load_only_own_files
from .order import Order
from .running import Running
from .traces import Traces
from .unavailable import Unavailable, use_those_named_by

if sys.platform != "win32":
    from ..forks import fork_for_each_case

_LONGEST_OUTPUT = 4000


def serve() -> None:
    channel = Channel(*take_channel())
    Host(Order(**channel.receive_value()), channel).run()


class Host:
    """A pytest plugin."""

    def __init__(self, order: Order, channel: Channel) -> None:
        self._order = order
        self._channel = channel
        self._files = Files(order.own_files)
        self._gradescope = Gradescope(order.submitted)
        self._failure: dict[str, Any] | None = None
        self._is_skipped = False
        self._is_interrupted = False
        self._printed = ""
        self._skipped_files: list[str] = []
        self._import_errors: list[dict[str, Any]] = []

        sys.argv = [order.modules[order.entry][1]]
        ADJUSTMENTS["random"](random)
        self._connection = Connection(order, channel, self._files, self._abort)
        self._modules = StandInModules(order, self._connection, self._files)
        self._importer = Importer(order.stage, "for-calls") if order.stage else None

    def run(self) -> None:
        sys.dont_write_bytecode = True
        sys.addaudithook(self._files.notice)
        self._gradescope.install()
        # A file may call it without asking whether it is run as a script.
        vars(unittest)["main"] = lambda *args, **keywords: None
        load_only_own_files(self._files)
        if self._importer:
            leave_out(self._importer, self._order.loading)
            self._importer.forget_namesakes()
            self._importer.install()
            sys.setrecursionlimit(USUAL_RECURSION_LIMIT)
        else:
            sys.meta_path.insert(0, Adjuster(ADJUSTMENTS | {"numpy.random": self._watch_numpy}, self._files.root))
            self._modules.install()
            if not self._order.is_students:
                Running(self._connection, self._files).install()
        try:
            config = configure(self._order, self._files, self)
            config.hook.pytest_cmdline_main(config=config)
        except BaseException as error:
            self._note_import_error(error)
        self._abort(self._import_errors[0] if self._import_errors else {"message": "pytest did not run the tests."})

    def _watch_numpy(self, module: Any) -> None:
        self._connection.patches.watch_seed("numpy", module, module.get_state)

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        parser.addini("timeout", "the time limit of each test")

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "timeout(seconds): the test's time limit")

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        """pytest has put its own finder first."""
        first: Any = self._importer or self._modules
        sys.meta_path.remove(first)
        sys.meta_path.insert(0, first)
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[pytest.Item] | None:
        is_students = self._connection.is_stand_in(obj) or type(obj) is Unavailable
        return [] if is_students else None

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            self._note_import_error(call.excinfo.value, node.nodeid.partition("::")[0])

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self._skipped_files.append(report.nodeid.partition("::")[0])

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """A `SystemExit` in an import ends up here."""
        self._note_import_error(excinfo.value)

    def _note_import_error(self, error: BaseException, file: str = "") -> None:
        blamed, self._connection.last_error_at = self._connection.last_error_at, None
        self._import_errors.append(self._describe(reports.root_cause(error)) | {"file": file, "blamed": blamed})

    @pytest.fixture
    def student(self) -> object:
        return importlib.import_module(self._order.entry)

    def pytest_runtestloop(self, session: pytest.Session) -> NoReturn:
        self._connection.is_collecting = False
        silence_reporter(session.config)
        collected = {
            "collected": [reports.describe_test(item, self._files) for item in session.items],
            "errors": self._import_errors,
            "skipped": self._skipped_files,
            "deferred": self._connection.first_deferred,
            "stars": self._connection.stars,
            "uses": sorted(self._connection.uses),
            "used": sorted(self._files.used),
        }
        self._channel.send_value(collected)
        items = {item.nodeid: item for item in session.items}
        is_trusted = not (self._importer or self._order.is_students)
        traces = Traces(session.items, self._connection) if is_trusted else None
        go_back = self._connection.mark()
        states = [(generator, generator.getstate()) for generator in GENERATORS]
        if sys.platform != "win32" and hasattr(os, "fork"):
            sys.stdout.flush()
            self._channel.send(fork_for_each_case().decode().rstrip())
        while True:
            request = self._channel.receive_value()
            self._connection.permitted = request["permitted"]
            members = self._run(items[request["run"]])
            if not (traces and traces.are_none()) or self._is_interrupted:
                self._end_with(members)
            self._report(members | {"is_reusable": True})
            go_back()
            for generator, state in states:
                generator.setstate(state)

    def _run(self, item: pytest.Item) -> dict[str, Any]:
        """Returns the members of its report."""
        self._failure, self._is_skipped, self._printed, self._gradescope.score = None, False, "", None
        if self._connection.first_deferred:
            parameters = item.callspec.params if hasattr(item, "callspec") else {}
            use_those_named_by(getattr(item, "function", None), getattr(item, "cls", None), parameters)
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        except BaseException as error:  # Like `KeyboardInterrupt`, on which pytest gives up.
            self._failure = self._failure or self._describe(error)
            self._is_interrupted = True
        status = "failed" if self._failure else "skipped" if self._is_skipped else "passed"
        return {"status": status, **(self._failure or {})}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, Any, Any]:
        """This hears of each phase, and of each subtest."""
        report = yield
        if report.failed and not self._failure:
            error = call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr))
            self._failure = self._describe(error)
        self._is_skipped |= report.skipped
        self._printed = report.capstdout or self._printed
        return report

    def _describe(self, error: BaseException) -> dict[str, Any]:
        described = reports.describe_error(error, self._files)
        if self._importer:
            account = describe(error, self._importer.root)
            return described if account.endswith('"frames":[]}') else described | {"raised": account}
        cause = error.__context__
        if isinstance(error, ImportError) and cause and self._connection.about(cause):  # A test may reword it.
            error = cause
        return described | self._connection.about(error)

    def _abort(self, members: dict[str, Any]) -> NoReturn:
        places = reports.places(traceback.extract_stack(), self._files)
        self._end_with({"status": "failed", "places": places, **(self._failure or members)})

    def _end_with(self, members: dict[str, Any]) -> NoReturn:
        self._report(members)
        self._channel.receive()
        end_case()

    def _report(self, members: dict[str, Any]) -> None:
        connection = self._connection
        report = {
            "score": self._gradescope.score,
            "printed": self._printed[-_LONGEST_OUTPUT:],
            "explanations": list(dict.fromkeys(connection.explanations))[-2:],
            "subject": connection.last_called,
            "uses": list(connection.uses),
            "used": list(self._files.used),
        }
        self._channel.send_value({"report": report | members})
