"""Grading submissions against one assignment."""

import os
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from grader import assignment as assignments
from grader import submission as submissions
from grader.engine import answers, scoring
from grader.engine.building import Builder, Program
from grader.engine.diagnosis import diagnosed
from grader.engine.schedule import Finding, cores, run_groups
from grader.engine.suite import Planned, Suite, expand
from grader.model.assignment import Assignment, Group
from grader.model.errors import GraderError
from grader.model.result import Feedback, Judgement, Result, Verdict
from grader.model.submission import Submission

Progress = Callable[[int, int], None]
_MOST_NOTES = 40


def grade(assignment: str | os.PathLike[str], submission: str | os.PathLike[str], isolation: str = "auto") -> Result:
    """Grade a folder, file or archive against an assignment, given by its id or its folder."""
    loaded = assignments.load(assignments.find(os.fspath(assignment)))
    with Grader(loaded, isolation, private=[Path(submission).absolute().parent]) as grader:
        return grader.grade(grader.read(Path(submission)), expand(loaded))


class Grader:
    """Keeps its sandboxes warm from one submission to the next."""

    def __init__(
        self, assignment: Assignment, level: str = "auto", lanes: int = 0, private: Iterable[Path] = ()
    ) -> None:
        self.assignment = assignment
        self.builder = Builder(assignment, level, private)
        self._lanes = lanes or cores()

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.builder.close()

    def read(self, path: Path) -> Submission:
        """A submission, without the answers that lie inside it if it is the course's own folder."""
        return submissions.read(path, exclude=[self.assignment.folder.parent, self.assignment.reference.parent])

    def with_answers(self, suite: Suite) -> Suite:
        return answers.with_answers(suite, self.builder, self._lanes)

    def grade(self, submission: Submission, suite: Suite, progress: Progress | None = None) -> Result:
        """Always gives a result, unless the assignment itself is at fault."""
        found = self.builder.locate(submission)
        notes = [*suite.notes, *submission.notes, *(found[1].notes if found else ())]
        try:
            suite = self.with_answers(suite) if found else suite
            program = self.builder.build(submission, *found) if found else None
            self.builder.level()
            notes += program.build.notes if program else ()
            if program and not program.build.problem:
                cases = scoring.entries(suite, program, self._run(suite, program, progress))
                notes += scoring.notes(suite, program)
            else:
                problem = program.build.problem if program else submission.problem or self._not_found(submission)
                cases = scoring.all_alike(suite, Verdict.NOT_BUILT, problem)
        except (GraderError, OSError) as error:
            self.close()
            cases = scoring.all_alike(suite, Verdict.GRADER_ERROR, str(error))
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES} more notes like these."]
        return Result(
            assignment=self.assignment.id,
            title=self.assignment.title,
            submission=submission.name,
            language=found[0].language if found else None,
            isolation=str(self.builder.isolation.level or "none"),
            cases=tuple(cases),
            notes=tuple(notes),
        )

    def _not_found(self, submission: Submission) -> str:
        lacks = f"The submission has no {' or '.join(entry.file for entry in self.assignment.entries)}."
        if names := list(submission.files):
            return f"{lacks} It holds: {', '.join(names[:12])}{', …' * (len(names) > 12)}."
        return " ".join([lacks, *(submission.notes[:3] or ["It holds no files."])])

    def _run(self, suite: Suite, program: Program, progress: Progress | None) -> dict[str, Finding]:
        cancelled = program.runner.sandbox.cancelled
        total, done = len(suite.cases), count(1)

        def run(group: Group, planned: Planned, lane: int) -> Finding:
            try:
                finding = program.attempt(planned.case, lane, group.hidden)
                return diagnosed(finding, planned.case, program, lane, group.hidden)
            except (GraderError, OSError) as error:
                if cancelled.is_set():
                    raise
                return Finding(Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "the sandbox failed")))

        def tick() -> None:
            if progress:
                progress(next(done), total)

        return run_groups(suite.groups, run, self._lanes, cancelled, tick)
