"""Grading submissions against one assignment."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from grader import assignment as assignments
from grader import submission as submissions
from grader.authorcode.client import AuthorCode
from grader.engine import answers, scoring
from grader.engine.building import Builder, Program
from grader.engine.diagnosis import diagnosed
from grader.engine.evidence import with_evidence
from grader.engine.schedule import Finding, cores, run_groups
from grader.engine.shrinking import is_worth_shrinking, shrunk
from grader.engine.suite import Planned, Suite, expand
from grader.model.assignment import Assignment, Group
from grader.model.errors import CodeTimeout, GraderError, Where
from grader.model.result import Feedback, Judgement, Result, Verdict
from grader.model.submission import Submission

Progress = Callable[[int, int], None]
Partial = Callable[[Callable[[], Result]], None]  # After each case, it may ask for the result so far.
_MOST_NOTES = 40
_MOST_SHRUNK = 3


def grade(assignment: str | os.PathLike[str], submission: str | os.PathLike[str], isolation: str = "auto") -> Result:
    """Grade a folder, file or archive against an assignment, given by its id or its folder."""
    loaded = assignments.load(assignments.find(os.fspath(assignment)))
    private = [Path(submission).absolute().parent]
    with closing(AuthorCode.of(loaded)), Grader(loaded, isolation, private=private) as grader:
        return grader.grade(grader.read(Path(submission)), expand(loaded), evidence=True)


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
        self.builder = Builder(assignment, level, private, user)
        self._lanes = lanes or cores()
        self._reference: Program | None = None  # in a sandbox of its own, to take turns with a submission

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
        return submissions.read(
            path, exclude=[self.assignment.folder.parent, self.assignment.reference.parent, *without]
        )

    def with_answers(self, suite: Suite) -> Suite:
        return answers.with_answers(suite, self.builder, self._lanes)

    def grade(
        self,
        submission: Submission,
        suite: Suite,
        progress: Progress | None = None,
        partial: Partial | None = None,
        *,
        evidence: bool = False,
    ) -> Result:
        """Always gives a result, unless the assignment itself is at fault. `evidence` gathers it for manual items."""
        found = self.builder.locate(submission)
        notes = [*suite.notes, *submission.notes, *(found[1].notes if found else ())]
        blank = replace(self._blank(suite), submission=submission.name, language=found[0].language if found else None)
        try:
            suite = self.with_answers(suite) if found else suite
            program = self.builder.build(submission, *found) if found else None
            blank = replace(
                blank, isolation=str(self.builder.level()), sources=program.build.sources if program else {}
            )
            notes += program.build.notes if program else ()
            if program and not program.build.problem:
                findings: dict[str, Finding] = {}

                def tick(done: int, total: int) -> None:
                    if progress:
                        progress(done, total)
                    if partial:
                        partial(lambda: replace(blank, cases=tuple(scoring.entries(suite, program, findings))))

                self._run(suite, program, findings, tick)
                cases = scoring.entries(suite, program, findings)
                notes += scoring.notes(suite, program)
            else:
                problem = program.build.problem if program else submission.problem or self.not_found(submission)
                cases = scoring.all_alike(suite, Verdict.NOT_BUILT, problem)
            if evidence:
                runnable = program if program and not program.build.problem else None
                cases = list(with_evidence(cases, suite, self.builder, submission, runnable))
        except (GraderError, OSError) as error:
            self.close()
            cases = scoring.all_alike(suite, Verdict.GRADER_ERROR, str(error))
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES} more notes like these."]
        return replace(blank, cases=tuple(cases), notes=tuple(notes))

    def _blank(self, suite: Suite) -> Result:
        level = str(self.builder.isolation.level or "none")
        return Result(self.assignment.id, self.assignment.title, "", None, level, (), unseen=suite.unseen)

    def withheld(self, suite: Suite, reason: str) -> Result:
        return replace(self._blank(suite), cases=tuple(scoring.all_alike(suite, Verdict.GRADER_ERROR, reason)))

    def not_found(self, submission: Submission) -> str:
        lacks = f"The submission has no {' or '.join(entry.file for entry in self.assignment.entries)}."
        if names := list(submission.files):
            return f"{lacks} It holds: {', '.join(names[:12])}{', …' * (len(names) > 12)}."
        return " ".join([lacks, *(submission.notes[:3] or ["It holds no source files; compiled ones do not count."])])

    def _run(self, suite: Suite, program: Program, findings: dict[str, Finding], progress: Progress) -> None:
        cancelled = program.runner.sandbox.cancelled
        total, done = len(suite.cases), count(1)

        def run(group: Group, planned: Planned, lane: int) -> Finding:
            try:
                finding = program.attempt(planned.case, lane, group.hidden)
                return diagnosed(finding, planned.case, program, lane, group.hidden) if suite.explains else finding
            except (GraderError, OSError) as error:
                if cancelled.is_set() or isinstance(error, CodeTimeout):
                    raise
                return Finding(Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "the sandbox failed")))

        # Every public case is over before a hidden one starts, so nothing that a hidden case learns can reach one.
        for hidden in (False, True):
            groups = [(group, cases) for group, cases in suite.groups if group.hidden is hidden]
            run_groups(groups, run, findings, self._lanes, cancelled, lambda: progress(next(done), total))
            if suite.explains and not self.assignment.frozen:
                self._shrink([planned for _, cases in groups for planned in cases], findings, program, hidden)

    def _shrink(self, cases: list[Planned], findings: dict[str, Finding], program: Program, hidden: bool) -> None:
        """The first generated case for each of the first few causes."""
        firsts: dict[str, Planned] = {}
        for planned in cases:
            if is_worth_shrinking(planned, findings[planned.key]):
                firsts.setdefault(findings[planned.key].judgement.feedback.cause, planned)
        for planned in list(firsts.values())[:_MOST_SHRUNK]:
            findings[planned.key] = shrunk(
                planned, findings[planned.key], program, self._second_opinion, self.builder.code, hidden
            )

    def _second_opinion(self) -> Program:
        if not self._reference:
            builder = Builder(
                self.assignment, self.builder.level(), self.builder.isolation.private, self.builder.isolation.user
            )
            try:
                self._reference = answers.build_reference(builder, Where(str(self.assignment.folder)))
            except BaseException:
                builder.close()
                raise
        return self._reference
