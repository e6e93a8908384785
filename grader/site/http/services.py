"""What the site's handlers share for as long as it runs."""

import asyncio
import contextvars
import threading
from collections import Counter
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

from grader.sandbox import folders
from grader.site.address import Address
from grader.site.commands import CommandResult
from grader.site.errors import Refusal
from grader.site.grading.client import GradingClient
from grader.site.grading.messages import GradingSettings
from grader.site.handouts import Handouts
from grader.site.http.limits import RateLimit
from grader.site.http.open_classes import OpenClasses
from grader.site.mail import Mailer
from grader.site.state import Site

T = TypeVar("T")


@dataclass(frozen=True)
class SingleSignOn:
    header: str
    secret: str = field(repr=False)  # that shows a request to come from the proxy


class SiteThread:
    """A `Site` with a thread of its own, so that waiting for the disk never blocks the event loop."""

    def __init__(self, folder: Path, turns: AbstractContextManager[object] | None = None) -> None:
        """Threads with the same lock as `turns` alternate. SQLite alone lets a run of commits starve a reader."""
        self._site = Site(folder)
        self._turns = turns or nullcontext()
        self._executor = ThreadPoolExecutor(1)

    async def read(self, function: Callable[[Site], T]) -> T:
        """Return what `function` makes of the site as it is now."""

        def call() -> T:
            with self._turns, self._site.database.snapshot():
                self._site.refresh()
                return function(self._site)

        return await self._run(call)

    async def write(self, function: Callable[[Site], T]) -> T:
        """Like `read`, in one transaction. It returns only once that is on disk."""

        def call() -> T:
            # The turn starts after the wait for other processes' writes, and before SQLite can shut readers out.
            with ExitStack() as until_committed, self._site.database.transaction():
                until_committed.enter_context(self._turns)
                self._site.refresh()
                return function(self._site)

        return await self._run(call)

    async def _run(self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._executor.submit(contextvars.copy_context().run, function))

    def close(self) -> None:
        self._executor.shutdown()


class Services:
    def __init__(
        self,
        folder: Path,
        address: Address,
        settings: GradingSettings,
        sign_on: SingleSignOn | None,
        mailer: Mailer | None,
    ) -> None:
        self.folder, self.address, self.sign_on, self.mailer = folder, address, sign_on, mailer
        # A student's page never waits for slow work, such as a page about a whole class.
        turns = threading.Lock()
        self.quick, self._writer, self.slow = SiteThread(folder, turns), SiteThread(folder, turns), SiteThread(folder)
        self.grading = GradingClient(settings)
        self.handouts = Handouts(folder)
        self.open_classes = OpenClasses()
        self.releases: dict[str, CommandResult] = {}  # each assignment's last `grader release`
        self.scratch = folders.TempRoot()

        self._pages, self._costly_requests = RateLimit(600, 60), RateLimit(30, 60)
        self.mails_to_one, self.mails_to_all = RateLimit(3, 3600), RateLimit(500, 3600)
        self.open_uploads: Counter[str] = Counter()  # by student
        self.unpacking = asyncio.Semaphore(2)
        self._tasks: set[asyncio.Task[None]] = set()

    async def write(self, function: Callable[[Site], T]) -> T:
        """Change the gradebook, and tell the grading process."""
        result = await self._writer.write(function)
        self.grading.wake()
        return result

    def count_request(self, student: str, is_costly: bool) -> None:
        """Refuse a student's request if they have made too many. Forms, uploads and downloads are costly."""
        if not (self._costly_requests if is_costly else self._pages).take(student):
            raise Refusal("You have sent too many requests. Wait a minute.", HTTPStatus.TOO_MANY_REQUESTS)

    def run_in_background(self, coroutine: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(coroutine))
        task.add_done_callback(self._tasks.discard)

    def close(self) -> None:
        for each in (self.quick, self._writer, self.slow, self.open_classes, self.scratch):
            each.close()
