"""Workers for each assignment that is in use. They grade only by files that load, and that the reference passes."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field

from grader import assignment as assignments
from grader import submission as submissions
from grader.engine.batch.pool import GradingTask, TaskResult
from grader.engine.batch.runner import Batch, BatchOptions
from grader.engine.cache.records import RecordStore
from grader.engine.plan import check_held_back, resolve_points
from grader.gradebook.output_dir import STATE, make_private_folder
from grader.gradebook.submissions import work_digest
from grader.groups.kind import GradesOtherFiles
from grader.hooks.client import Hooks
from grader.model.course import Course
from grader.model.errors import GraderError, UsageError
from grader.site.folders import assignment_version, state_folder
from grader.site.grading.messages import GradingSettings

_MAX_IDLE = 2  # assignments whose workers are kept, so that the next upload finds them ready
_RETRY_SECONDS = 15  # after the machine's fault, such as a full disk


class AssignmentGrader:
    """One version of an assignment, with its workers."""

    def __init__(self, course: Course, name: str, settings: GradingSettings) -> None:
        """Load the assignment, start its workers, and grade its reference. Raise UsageError if it is broken."""
        with ExitStack() as stack:
            loaded = assignments.load(course.folder / "testcases" / name)
            stack.callback(Hooks.of(loaded).close)
            self.assignment = resolve_points(loaded)
            self.cache = RecordStore(make_private_folder(make_private_folder(course.out / name) / STATE))
            private = [course.out, *course.sheets.values()]
            options = BatchOptions(settings.isolation, settings.jobs, settings.cluster, private)
            self.batch = stack.enter_context(closing(Batch(self.assignment, options, self.cache, lambda text: None)))
            check_held_back(self.batch.plan)
            self.pool = stack.enter_context(closing(self.batch.open_pool()))
            self._grade_reference(RecordStore(state_folder(course.folder) / "references" / name))
            self.close = stack.pop_all().close

    def _grade_reference(self, cache: RecordStore) -> None:
        """Raise UsageError if the course's own solution loses points, as then a case is wrong."""
        others = {group.name for group in self.assignment.groups if isinstance(group.kind, GradesOtherFiles)}
        folders = (self.assignment.reference / entry.language for entry in self.assignment.entries)
        for folder in (each for each in folders if each.is_dir()):
            reference = submissions.read(folder)
            key = work_digest(reference.files)
            result, records = self.batch.task_result(self.pool.submit(GradingTask(key, reference, cache.read(key))))
            for case in result.cases:
                if case.failed and case.score < case.max_score and case.group not in others:
                    raise UsageError(f"The reference fails `{case.group}`, so nobody is graded.\n{case.message}")
            cache.replace(key, records)

    def submit(self, task: GradingTask) -> Future[TaskResult]:
        while not self.pool.updates.empty():  # Only whole results are used.
            self.pool.updates.get()
        return self.pool.submit(task)


@dataclass
class _Entry:
    version: str  # of the assignment's files
    starting: Future[AssignmentGrader]
    started: float = field(default_factory=time.monotonic)
    last_used: float = field(default_factory=time.monotonic)
    grader: AssignmentGrader | None = None  # once it is ready
    retry_at: float | None = None  # once it has failed


class Graders:
    """Starts an assignment's workers when they are first wanted, and anew whenever its files change."""

    def __init__(self, settings: GradingSettings, wake: Callable[[], None]) -> None:
        """`wake` is called, in another thread, when a grader has become ready or has failed."""
        self._settings, self._wake = settings, wake
        self._executor = ThreadPoolExecutor(2)
        self._entries: dict[str, _Entry] = {}
        self.problems: dict[str, str] = {}  # by assignment

    def get(self, course: Course, name: str) -> AssignmentGrader | None:
        """Return an assignment's grader; None while that is starting, or the assignment is broken."""
        entry = self._entries.get(name)
        if not entry or (entry.retry_at is not None and time.monotonic() > entry.retry_at):
            entry = self._start(course, name)
        entry.last_used = time.monotonic()
        return entry.grader

    def is_current(self, name: str, grader: AssignmentGrader) -> bool:
        """Return whether the grader's files were unchanged at the last `update`."""
        return name in self._entries and self._entries[name].grader is grader

    def update(self, course: Course, busy: Collection[str]) -> None:
        """Take up the graders that are ready, restart those whose files have changed, and stop surplus idle ones."""
        for name, entry in list(self._entries.items()):
            if not entry.starting.done():
                continue
            if name not in course.policies:
                self.stop(name)
            elif entry.version != assignment_version(course.folder, name):
                self._start(course, name)
            elif not entry.grader and entry.retry_at is None:
                self._take_up(name, entry)
        idle = [name for name, entry in self._entries.items() if entry.grader and name not in busy]
        for name in sorted(idle, key=lambda name: self._entries[name].last_used)[:-_MAX_IDLE]:
            self.stop(name)

    def _start(self, course: Course, name: str) -> _Entry:
        self._close(name)
        version = assignment_version(course.folder, name)
        starting = self._executor.submit(AssignmentGrader, course, name, self._settings)
        starting.add_done_callback(lambda _: self._wake())
        self._entries[name] = _Entry(version, starting)
        return self._entries[name]

    def _take_up(self, name: str, entry: _Entry) -> None:
        if not (error := entry.starting.exception()):
            entry.grader = entry.starting.result()
            self.problems.pop(name, None)
            return
        is_expected = isinstance(error, (UsageError, GraderError, OSError))
        self.problems[name] = str(error) if is_expected else f"The grader failed: {type(error).__name__}: {error}"
        # A slow reference must not be graded over and over.
        entry.retry_at = time.monotonic() + max(_RETRY_SECONDS, 4 * (time.monotonic() - entry.started))

    def stop(self, name: str) -> None:
        """End an assignment's workers, with their tasks."""
        self._close(name)
        self.problems.pop(name, None)

    def _close(self, name: str) -> None:
        if (entry := self._entries.pop(name, None)) and entry.starting.done():
            with suppress(Exception):  # It may never have started, or its cluster may be gone.
                entry.starting.result().close()

    def close(self) -> None:
        for name in list(self._entries):
            self.stop(name)
