"""`grader class`: grading what has changed, then writing everything."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from grader import submission as submissions
from grader.classroom import downloads, marks, outputs, workers
from grader.classroom.downloads import Attempt
from grader.classroom.roster import Roster
from grader.classroom.store import Store, digest, files_below, grader_digest
from grader.classroom.students import Student, enrol
from grader.classroom.uploads import Uploader
from grader.engine import Grader, expand
from grader.engine.grading import Progress
from grader.engine.schedule import cores
from grader.model.assignment import Assignment
from grader.model.errors import UsageError
from grader.model.result import ZERO, Result
from grader.model.submission import Submission
from grader.sandbox import folders


@dataclass(frozen=True)
class Order:
    submissions: Path
    out: Path
    jobs: int | None = None
    roster: Path | None = None
    marks: Path | None = None
    cluster: str | None = None
    isolation: str = "auto"
    column: str | None = None
    upload: str = "total"


def course_files(assignment: Assignment) -> dict[str, bytes]:
    """All that a grade depends on, by its path in a course."""
    references = [assignment.reference / entry.language for entry in assignment.entries]
    cases = files_below(assignment.folder, [assignment.folder])
    return {f"testcases/{assignment.id}/{name}": data for name, data in cases.items()} | files_below(
        assignment.course, references
    )


def run(assignment: Assignment, order: Order, progress: Progress) -> outputs.Summary:
    roster = Roster(order.roster) if order.roster else None
    uploader = Uploader(assignment, roster, order.column, order.upload)
    with ExitStack() as stack:
        scratch = folders.Root()
        stack.callback(scratch.close)
        ours = [path.resolve() for path in (order.out, order.roster, order.marks) if path]
        if order.submissions.resolve().is_relative_to(ours[0] / "students") or order.submissions.resolve() == ours[0]:
            raise UsageError("--out must not be the folder of submissions.")
        download = downloads.read(order.submissions, scratch.path, roster.ids if roster else (), ours)
        warnings = download.warnings
        students = enrol(download, roster, assignment.policy, warnings)
        given = marks.read(order.marks, assignment, students) if order.marks else {}
        store = Store(order.out, assignment.id)
        stack.callback(store.close)
        grading = _Grading(assignment, order, store, stack)
        attempts = list(dict.fromkeys(attempt for student in students for attempt in student.attempts))
        works = {attempt: grading.digest(attempt) for attempt in attempts}
        kept = _keep_marks(store, given, students, works)
        results = grading.results(works, progress)
        rows = list(_rows(assignment, students, results, works, kept, warnings))
        book = outputs.Gradebook(assignment, store, rows, download.platform, warnings)
        return book.write(uploader, order.marks, grading.graded, grading.level)


def _keep_marks(
    store: Store, given: dict[tuple[str, str], marks.Mark | None], students: list[Student], works: dict[Attempt, str]
) -> marks.Marks:
    kept = store.marks()
    current = {student.person.key: " ".join(works[attempt] for attempt in student.attempts) for student in students}
    for key, mark in given.items():
        if not mark:
            kept.pop(key, None)
        elif key not in kept or kept[key][:2] != mark[:2]:
            kept[key] = mark._replace(work=current[key[0]])
    store.keep_marks(kept)
    return kept


class _Grading:
    def __init__(self, assignment: Assignment, order: Order, store: Store, stack: ExitStack) -> None:
        self._assignment, self._order, self._store, self._stack = assignment, order, store, stack
        self._private = [order.submissions.absolute(), order.out.absolute()]
        remote = order.cluster and order.isolation != "auto"  # Then this machine need not have that level.
        self._own = stack.enter_context(
            Grader(assignment, "auto" if remote else order.isolation, private=self._private)
        )
        self.level = order.isolation if remote else str(self._own.builder.level())
        if order.cluster and self.level == "basic":
            raise UsageError(
                "At `basic`, student code could reach the scheduler. Give --isolation namespaces or landlock."
            )
        self._files = course_files(assignment)
        self._setting = digest(self._files, grader_digest(), self.level)
        self.graded = 0

    def _read(self, attempt: Attempt) -> Submission:
        if attempt.lost:
            raise UsageError(attempt.lost)
        return submissions.read_parts(attempt.parts)

    def digest(self, attempt: Attempt) -> str:
        """The same for identical work, whoever handed it in."""
        try:
            submission = self._read(attempt)
        except UsageError as error:
            return digest({}, str(error))
        return digest(submission.files, submission.notes, submission.problem)

    def results(self, works: dict[Attempt, str], progress: Progress) -> dict[str, Result]:
        keys = {work: digest({}, self._setting, work) for work in works.values()}
        results = {work: found for work, key in keys.items() if (found := self._store.result(key))}
        pending = list({work: attempt for attempt, work in works.items() if work not in results}.items())
        if not pending:
            return results
        suite, total = self._own.with_answers(expand(self._assignment)), len(pending)
        self._own.close()
        jobs = self._order.jobs or cores()
        lanes = max(1, jobs // total)
        submit, slots = self._stack.enter_context(
            workers.cluster(self._order.cluster, self._files, suite, self.level)
            if self._order.cluster
            else workers.local(lambda: Grader(self._assignment, self.level, lanes, self._private), suite, jobs, lanes)
        )
        running: dict[Future[Result], str] = {}
        pending.reverse()
        while pending or running:
            room = 2 * slots() - len(running)  # Only so many submissions are in memory at once.
            for work, attempt in [pending.pop() for _ in range(min(room, len(pending)))]:
                try:
                    running[submit(self._read(attempt))] = work
                except UsageError as error:
                    results[work] = self._own.withheld(suite, str(error))
            outputs.prepare()  # While there is nothing to do but wait.
            progress(total - len(pending) - len(running), total)
            for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
                work = running.pop(future)
                try:
                    results[work] = future.result()
                except Exception as error:  # One submission never stops the rest.
                    results[work] = self._own.withheld(suite, f"{type(error).__name__}: {error}")
                self.graded += 1
                if not results[work].withheld:
                    self._store.keep(keys[work], results[work])
        return results


def _rows(
    assignment: Assignment,
    students: list[Student],
    results: dict[str, Result],
    works: dict[Attempt, str],
    kept: marks.Marks,
    warnings: list[str],
) -> Iterator[outputs.Row]:
    spans, given = marks.spans(assignment), dict[str, dict[str, marks.Mark]]()
    keys = {student.person.key for student in students if student.attempts}
    for (key, group), mark in kept.items():
        if key in keys and group in spans and spans[group].least <= mark.score <= spans[group].most:
            given.setdefault(key, {})[group] = mark
        else:
            warnings.append(
                f"The mark of {key} for `{group}` fits no submission or group now. It is kept, but not used."
            )
    shared: dict[Attempt, dict[str, marks.Mark]] = {}  # A mark for one partner holds for the other.
    for student in students:
        for attempt in student.attempts:
            shared.setdefault(attempt, {}).update(given.get(student.person.key, {}))
    for student in students:
        options = []
        for attempt in student.attempts:
            own = {group: mark for group, mark in shared[attempt].items() if spans[group].by_hand} | given.get(
                student.person.key, {}
            )
            late = assignment.policy.penalty(attempt.time, attempt.late, assignment.points)
            result = marks.applied(
                replace(results[works[attempt]], submission=student.person.key, late_penalty=late), own
            )
            remarks = list(student.remarks)
            if attempt.late or assignment.policy.is_late(attempt.time):
                remarks.append(
                    "late (by how much is not known)" if attempt.late and late and assignment.policy.per else "late"
                )
            if shared[attempt].keys() - own.keys():
                remarks.append("a partner has an override")
            if any(works[attempt] not in mark.work for mark in own.values()):
                remarks.append("marked before the submission changed")
            options.append(outputs.Row(student, result, remarks))
        # A result that is withheld might have been the best.
        yield max(reversed(options), key=_standing, default=outputs.Row(student, None, student.remarks))


def _standing(row: outputs.Row) -> tuple[bool, object]:
    assert row.result
    return row.result.withheld, (row.result.score or ZERO) + row.result.bonus - row.result.late_penalty
