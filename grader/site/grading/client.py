"""The server's end of the grading process, which it starts again whenever that ends."""

import asyncio
import json
import logging
from contextlib import suppress
from weakref import WeakValueDictionary

from grader.gradebook.tables import encode
from grader.site.commands import child_environment, python_command
from grader.site.grading.messages import EVERY_ASSIGNMENT, GradingSettings, RegradeOrder, Report
from grader.storage.serialization import from_data

_RESTART_SECONDS = 2
_STOP_SECONDS = 10
_MAX_REPORT = 2**24  # bytes
_log = logging.getLogger(__name__)


class GradingClient:
    def __init__(self, settings: GradingSettings) -> None:
        self._settings = settings
        self._process: asyncio.subprocess.Process | None = None
        self._events: WeakValueDictionary[tuple[str, int], asyncio.Event] = WeakValueDictionary()
        self.report = Report()

    async def run(self) -> None:
        """Keep the process running, and follow its reports, until cancelled."""
        while True:
            try:
                await self._run_once()
                cause = "The grading process has ended"
            except OSError as error:
                cause = f"The grading process does not start: {error}"
            self._take(Report({EVERY_ASSIGNMENT: f"{cause}. It is being started again."}))
            await asyncio.sleep(_RESTART_SECONDS)

    async def _run_once(self) -> None:
        process = self._process = await asyncio.create_subprocess_exec(
            *python_command("grader.site.grading", encode(self._settings)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=child_environment(),
            limit=_MAX_REPORT,
            start_new_session=True,  # Ctrl-C is for the server, which then closes the input.
        )
        assert process.stdin and process.stdout
        try:
            async for line in process.stdout:
                with suppress(ValueError):  # A kill may have cut it short.
                    self._take(from_data(Report, json.loads(line)))
        finally:
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), _STOP_SECONDS)
            except TimeoutError:
                process.kill()

    def _take(self, report: Report) -> None:
        for name, problem in report.problems.items():
            if self.report.problems.get(name) != problem:
                _log.warning("Grading%s is paused: %s", f" of {name}" if name else "", problem)
        self.report = report
        for key in report.graded:
            if event := self._events.pop(key, None):
                event.set()

    def wake(self) -> None:
        """Say that the gradebook has changed."""
        self._send("")

    def order_regrade(self, order: RegradeOrder) -> bool:
        """Pass an order on, and return whether there is a process to take it."""
        return self._send(encode(order))

    def _send(self, line: str) -> bool:
        if not self._process or not self._process.stdin or self._process.stdin.is_closing():
            return False
        self._process.stdin.write(f"{line}\n".encode())
        return True

    def when_graded(self, assignment: str, number: int) -> asyncio.Event:
        """Return an event that is set if this upload gets its result from now on."""
        return self._events.setdefault((assignment, number), asyncio.Event())
