"""Grading submissions against one assignment, stage by stage: locate, build, run, score, and gather evidence."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from grader import assignment as assignments
from grader import submission as submissions
from grader.authorcode.client import AuthorCode
from grader.drivers.context import Program
from grader.drivers.driver import driver_of
from grader.engine import answers, scoring
from grader.engine.building import Builder
from grader.engine.options import DEFAULT_OPTIONS, Options
from grader.engine.plan import Plan, make_plan
from grader.engine.running import Run
from grader.engine.solutions import build_reference
from grader.model.assignment import Assignment
from grader.model.errors import GraderError, Where
from grader.model.result import Result, Verdict
from grader.model.submission import Submission
from grader.sandbox import cores

Progress = Callable[[int, int], None]  # is told how many cases are done, and of how many
Partial = Callable[[Callable[[], Result]], None]  # After each case, it may ask for the result so far.
_MOST_NOTES = 40
_MOST_LISTED = 12


def grade(assignment: str | os.PathLike[str], submission: str | os.PathLike[str], isolation: str = "auto") -> Result:
    """Grade a folder, file or archive against an assignment, given by its id or its folder."""
    loaded = assignments.load(assignments.find(os.fspath(assignment)))
    private = [Path(submission).absolute().parent]
    with closing(AuthorCode.of(loaded)), Grader(loaded, isolation, private=private) as grader:
        return grader.grade(grader.read(Path(submission)), grader.plan(), Options(evidence=True))


class Grader:
    """Keeps its sandboxes warm from one submission to the next."""

    def __init__(
        self,
        assignment: Assignment,
        level: str = "auto",
        lanes: int = 0,
        private: Iterable[Path] = (),
        user: int | None = None,
    ) -> None:
        self.assignment = assignment
        self._lanes = lanes or cores.count()
        self.builder = Builder(assignment, level, private, user, self._lanes)
        self._reference: Program | None = None

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.builder.close()
        if self._reference:
            self._reference.runner.close()
            self._reference = None

    def read(self, path: Path, without: Iterable[Path] = ()) -> Submission:
        """A submission, without the answers that lie inside it if it is the course's own folder."""
        answer_folders = [self.assignment.folder.parent, self.assignment.reference.parent]
        return submissions.read(path, exclude=[*answer_folders, *without])

    def plan(self) -> Plan:
        return make_plan(self.assignment, self.builder)

    def with_answers(self, plan: Plan) -> Plan:
        return answers.with_answers(plan, self.builder, self._lanes)

    def grade(
        self,
        submission: Submission,
        plan: Plan,
        options: Options = DEFAULT_OPTIONS,
        progress: Progress | None = None,
        partial: Partial | None = None,
    ) -> Result:
        """Always gives a result, unless the assignment itself is at fault."""
        found = self.builder.locate(submission)
        result = replace(self._blank(plan), submission=submission.name, notes=(*plan.notes, *submission.notes))
        if found:
            entry, located = found
            result = replace(result, language=entry.language, notes=(*result.notes, *located.notes))
        try:
            program = None
            if found:
                plan = self.with_answers(plan)
                program = self.builder.build(submission, *found)
                result = replace(result, sources=program.build.sources, notes=(*result.notes, *program.build.notes))
            result = replace(result, isolation=str(self.builder.level()))
            if program and not program.build.problem:
                result = self._run(
                    result, Run(plan, program, options, self._lanes, self._own_reference), progress, partial
                )
            else:
                problem = program.build.problem if program else submission.problem or self.not_found(submission)
                result, program = self._without_code(result, plan, submission, problem, options), None
            if options.evidence:
                result = self._with_evidence(result, plan, submission, program)
        except (GraderError, OSError) as error:
            self.close()
            result = _not_run(result, plan, Verdict.GRADER_ERROR, str(error))
        return _with_few_notes(result)

    def withheld(self, plan: Plan, reason: str) -> Result:
        """The result of a submission that the grader failed on."""
        return _not_run(self._blank(plan), plan, Verdict.GRADER_ERROR, reason)

    def not_reached(self, plan: Plan) -> Result:
        """The result of a submission of which no case has been run yet."""
        return replace(self._blank(plan), cases=tuple(scoring.entries(plan, {})))

    def not_found(self, submission: Submission) -> str:
        """Why no entry was located."""
        lacks = f"The submission has no {' or '.join(entry.file for entry in self.assignment.entries)}."
        names = list(submission.files)
        if len(names) > _MOST_LISTED:
            names[_MOST_LISTED:] = ["…"]
        if names:
            return f"{lacks} It holds: {', '.join(names)}."
        return " ".join([lacks, *(submission.notes[:3] or ["It holds no source files; compiled ones do not count."])])

    def _blank(self, plan: Plan) -> Result:
        level = str(self.builder.isolation.level or "none")
        return Result(self.assignment.id, self.assignment.title, "", None, level, (), unseen=plan.unseen)

    def _run(self, result: Result, run: Run, progress: Progress | None, partial: Partial | None) -> Result:
        done = count(1)

        def so_far() -> Result:
            return replace(result, cases=tuple(scoring.entries(run.plan, run.findings)))

        def tick() -> None:
            if progress:
                progress(next(done), len(run.plan.cases))
            if partial:
                partial(so_far)

        run.run(tick)
        return replace(so_far(), notes=(*result.notes, *scoring.notes(run.plan, run.findings)))

    def _without_code(
        self, result: Result, plan: Plan, submission: Submission, problem: str, options: Options
    ) -> Result:
        """The result of a submission that cannot be run. Its own tests may still earn points."""
        run = None
        if others := tuple(case for case in plan.cases if not case.driver.grades_the_code):
            program = self.builder.unbuilt(submission, problem)
            run = Run(plan._replace(cases=others), program, options, self._lanes, self._own_reference)
            run.run(lambda: None)
        cases = scoring.entries(plan, run.findings if run else {}, scoring.not_run(Verdict.NOT_BUILT, problem))
        notes = scoring.notes(run.plan, run.findings) if run else ()
        return replace(result, cases=tuple(cases), notes=(*result.notes, *notes))

    def _with_evidence(self, result: Result, plan: Plan, submission: Submission, program: Program | None) -> Result:
        """A group's evidence goes to its first entry."""
        groups = {(group.name, group.hidden): group for group, _ in plan.groups}
        cases = []
        for case in result.cases:
            if group := groups.pop((case.group, case.hidden), None):
                case = case.with_evidence(driver_of(group).evidence(group, submission, program, self.builder.checks))
            cases.append(case)
        return replace(result, cases=tuple(cases))

    def _own_reference(self) -> Program:
        """The reference, in a sandbox of its own."""
        if not self._reference:
            isolation = self.builder.isolation
            builder = Builder(self.assignment, self.builder.level(), isolation.private, isolation.user)
            try:
                self._reference = build_reference(builder, Where(str(self.assignment.folder)))
            except BaseException:
                builder.close()
                raise
        return self._reference


def _not_run(result: Result, plan: Plan, verdict: Verdict, reason: str) -> Result:
    return replace(result, cases=tuple(scoring.entries(plan, {}, scoring.not_run(verdict, reason))))


def _with_few_notes(result: Result) -> Result:
    if len(result.notes) <= _MOST_NOTES:
        return result
    rest = f"There are {len(result.notes) - _MOST_NOTES} more notes like these."
    return replace(result, notes=(*result.notes[:_MOST_NOTES], rest))
