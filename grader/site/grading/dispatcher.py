"""Grading the queue. An upload leaves it only when its result is on disk, so a kill or a full disk loses nothing."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from grader.course.refresh import refresh_course
from grader.engine.batch.pool import GradingTask, TaskResult
from grader.gradebook.class_store import StoredSubmission
from grader.gradebook.database import now
from grader.gradebook.site_records import Outcome, Upload, costs_no_attempt
from grader.gradebook.tables import store_as_blob
from grader.model.attempts import Attempt
from grader.model.errors import GraderError, UsageError
from grader.model.policy import NEVER
from grader.model.result import Result
from grader.model.submission import Submission, missing_files
from grader.site.grading.class_runs import ClassRuns
from grader.site.grading.graders import AssignmentGrader, Graders
from grader.site.grading.messages import EVERY_ASSIGNMENT, GradingSettings, RegradeOrder, Report
from grader.site.schedule import open_assignments
from grader.site.state import Site


class _Task(NamedTuple):
    grader: AssignmentGrader
    future: Future[TaskResult]
    notes: tuple[str, ...]  # for the result


class Dispatcher:
    def __init__(self, site: Site, settings: GradingSettings, wake: Callable[[], None]) -> None:
        """`wake` is called, in any thread, when `step` has something to do."""
        self._site, self._wake = site, wake
        self._graders = Graders(settings, wake)
        self._class_runs = ClassRuns(site, settings, wake)
        self._tasks: dict[Upload, _Task] = {}
        self._retried: set[Upload] = set()
        self._warmed_up = ""
        self._followed = 0  # the last `settings_version` that the classes were brought in line with

    def order_regrade(self, order: RegradeOrder) -> None:
        self._class_runs.orders[order.assignment] = order

    def step(self) -> Report:
        """Store the results that have come, start what is waiting, and return the state of things. It does not wait."""
        graded: list[Upload] = []
        problems = {}
        try:
            # A result counts only if the files are found unchanged after it has come.
            finished = [upload for upload, task in self._tasks.items() if task.future.done()]
            self._site.refresh()
            self._graders.update(self._site.course, {upload.assignment for upload in self._site.waiting()})
            graded = self._store_results(finished)
            self._site.refresh()
            self._start_tasks()
            self._follow_settings()
            self._start_class_run()
            self._warm_up()
        except (GraderError, UsageError, OSError) as error:
            problems[EVERY_ASSIGNMENT] = str(error)
        return Report(
            problems=problems | self._graders.problems,
            running=self._class_runs.running,
            runs=dict(self._class_runs.results),
            graded=tuple((upload.assignment, upload.number) for upload in graded),
        )

    def _store_results(self, finished: list[Upload]) -> list[Upload]:
        """Store the valid results of these uploads, and return those. If that fails, the next step tries again."""
        results = {upload: valid for upload in finished if (valid := self._valid_result(upload))}
        site = self._site
        if results:
            with site.database.transaction():
                for upload, (result, _) in results.items():
                    task = self._tasks[upload]
                    name = store_as_blob(site.database, replace(result, notes=(*result.notes, *task.notes)))
                    outcome = Outcome(name, costs_no_attempt(result), task.grader.batch.plan.tests_visibility)
                    site.outcomes.put(upload.assignment, str(upload.number), outcome)
        for upload, (_, records) in results.items():
            task = self._tasks.pop(upload)
            if not upload.is_check:
                with suppress(GraderError):  # Without them, the class's run grades the upload once more.
                    task.grader.cache.replace(_cache_key(upload), records)
        return list(results)

    def _valid_result(self, upload: Upload) -> TaskResult | None:
        """Return a finished task's result, or else put its upload back in the queue.

        That is for a result of outdated files, and once for a fault of the machine, after which the workers restart.
        """
        task = self._tasks.pop(upload)
        if not self._graders.is_current(upload.assignment, task.grader):
            return None
        result = task.grader.batch.task_result(task.future)
        if _is_machine_fault(result.result) and upload not in self._retried:
            self._retried.add(upload)
            self._graders.stop(upload.assignment)
            return None
        self._tasks[upload] = task
        return result

    def _start_tasks(self) -> None:
        """Give the workers the oldest uploads, each with one more in hand so that none is idle between two."""
        capacity: dict[AssignmentGrader, int] = {}
        for upload in self._site.waiting():
            if upload in self._tasks or not (grader := self._graders.get(self._site.course, upload.assignment)):
                continue
            if grader not in capacity:
                capacity[grader] = 2 * grader.pool.capacity()
            if len(self._tasks) >= capacity[grader]:
                break
            self._tasks[upload] = self._submit(grader, upload)

    def _submit(self, grader: AssignmentGrader, upload: Upload) -> _Task:
        submission = Submission("", self._site.files.read(upload.work), upload.notes)
        key = _cache_key(upload)
        future = grader.submit(
            GradingTask(key, submission, {} if upload.is_check else grader.cache.read(key), upload.is_check)
        )
        future.add_done_callback(lambda _: self._wake())
        missing = missing_files(grader.assignment.handin.files, submission.files) if upload.is_check else []
        return _Task(grader, future, (f"This has no {', '.join(missing)}, which you must hand in.",) if missing else ())

    def _follow_settings(self) -> None:
        """Bring the graded classes and their sheets in line with the course's files, if those have changed."""
        site = self._site
        if self._followed != site.settings_version and not site.problems:
            self._followed = site.settings_version  # A failure must not stop the queue at every step.
            site.records.sync()
            refresh_course(site.records)

    def _start_class_run(self) -> None:
        """Start one class's run, if the queue has no more hand-ins for it and its assignment is sound."""
        busy = {upload.assignment for upload in self._site.waiting() if not upload.is_check}
        for name in self._class_runs.due():
            if name not in busy and self._graders.get(self._site.course, name):
                self._class_runs.start(name)
                return

    def _warm_up(self) -> None:
        """Start the workers of the assignment that is due next, before its first upload."""
        policies, time = self._site.course.policies, now()
        name = next((each for each in open_assignments(self._site, time) if (policies[each].due or NEVER) > time), "")
        if name and name != self._warmed_up:
            self._graders.get(self._site.course, name)
        self._warmed_up = name

    def close(self) -> None:
        self._class_runs.close()
        self._graders.close()


def _cache_key(upload: Upload) -> str:
    """Return the key under which `grader class` will look for the upload's cached cases."""
    return StoredSubmission(Attempt(()), upload.work, upload.notes).cache_key


def _is_machine_fault(result: Result) -> bool:
    return result.withheld and not any(case.feedback.by_author for case in result.cases)
