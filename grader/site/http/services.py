"""What the site's handlers share for as long as it runs."""

import asyncio
import contextvars
import threading
from collections import Counter
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar

from grader.model.course import Course
from grader.sandbox import folders
from grader.site.address import Address
from grader.site.commands import CommandResult
from grader.site.grading.client import GradingClient
from grader.site.grading.messages import GradingSettings, Order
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

    def __init__(self, course: Course, commit_lock: threading.Lock) -> None:
        """Threads with the same `commit_lock` take turns. SQLite alone lets a run of commits starve a reader."""
        self.site = Site(course)
        self._commit_lock = commit_lock
        self._executor = ThreadPoolExecutor(1)

    async def read(self, function: Callable[[Site], T]) -> T:
        """Return what `function` makes of the site as it is now."""

        def call() -> T:
            with self._commit_lock:
                self.site.refresh()
                return function(self.site)

        return await self._run(call)

    async def write(self, function: Callable[[Site], T]) -> T:
        """Like `read`, in one transaction. It returns only once that is on disk."""

        def call() -> T:
            with ExitStack() as after_commit, self.site.database.transaction():
                self.site.refresh()
                result = function(self.site)
                after_commit.enter_context(self._commit_lock)
            return result

        return await self._run(call)

    async def _run(self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._executor.submit(contextvars.copy_context().run, function))

    def close(self) -> None:
        self._executor.shutdown()


class Services:
    def __init__(
        self,
        course: Course,
        address: Address,
        settings: GradingSettings,
        sign_on: SingleSignOn | None,
        mailer: Mailer | None,
    ) -> None:
        self.folder, self.address, self.sign_on, self.mailer = course.folder, address, sign_on, mailer
        # With three threads, a student's page waits neither for a write nor for a staff page about a whole class.
        commit_lock = threading.Lock()
        self.pages, self.writes = SiteThread(course, commit_lock), SiteThread(course, commit_lock)
        self.staff_pages = SiteThread(course, threading.Lock())
        self.grading = GradingClient(settings)
        self.handouts = Handouts(course.folder)
        self.open_classes = OpenClasses()
        self.releases: dict[str, CommandResult] = {}  # each assignment's last `grader release`
        self.scratch = folders.TempRoot()

        self.student_requests = RateLimit(600, 60)
        self.student_changes = RateLimit(30, 60)
        self.mails_to_one, self.mails_to_all = RateLimit(3, 3600), RateLimit(500, 3600)
        self.open_uploads: Counter[str] = Counter()  # by student
        self.unpacking = asyncio.Semaphore(2)
        self._tasks: set[asyncio.Task[None]] = set()

    async def write(self, function: Callable[[Site], T]) -> T:
        """Change the gradebook, and tell the grading process."""
        result = await self.writes.write(function)
        self.grading.send(Order())
        return result

    def run_in_background(self, coroutine: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(coroutine))
        task.add_done_callback(self._tasks.discard)

    def close(self) -> None:
        for each in (self.pages, self.writes, self.staff_pages, self.open_classes, self.scratch):
            each.close()
