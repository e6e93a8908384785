"""Grading submissions against one assignment."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from grader import assignment as assignments
from grader import submission as submissions
from grader.engine import scoring
from grader.engine.schedule import Finding, cores, run_groups, side_by_side
from grader.engine.suite import Planned, Suite, expand
from grader.judge import Judge, judge_rule
from grader.languages import Located, Runner, language_of
from grader.model.assignment import Assignment, Case, Entry, Group, Worth
from grader.model.errors import AuthorError, GraderError, Problem
from grader.model.observation import Observation
from grader.model.result import CaseResult, Feedback, Judgement, Result, Verdict
from grader.model.submission import Build, Submission
from grader.sandbox import Isolation, Level, Needs, Sandbox

Progress = Callable[[int, int], None]
_MOST_NOTES = 40


def grade(assignment: str | os.PathLike[str], submission: str | os.PathLike[str], isolation: str = "auto") -> Result:
    """Grade a folder, file or archive against an assignment, given by its id or its folder."""
    with Grader(
        assignments.load(assignments.find(os.fspath(assignment))),
        isolation,
        private=[Path(submission).absolute().parent],
    ) as grader:
        return grader.grade(grader.read(Path(submission)), expand(grader.assignment))


class Grader:
    """Keeps its sandboxes warm from one submission to the next."""

    def __init__(
        self, assignment: Assignment, level: str = "auto", lanes: int = 0, private: Iterable[Path] = ()
    ) -> None:
        self.assignment = assignment
        self._isolation = Isolation(
            level=None if level == "auto" else Level(level),
            private=(assignment.course, assignment.folder, *private),
            capacity=_capacity(assignment),
        )
        self._lanes = lanes or cores()
        self._runners: dict[str, Runner] = {}
        code = assignments.AuthorCode(assignment.folder)
        steps = [step for group in assignment.groups for case in group.cases for step in case.steps if step.check]
        self._checkers = {step.check: code.function("checks.py", step.check, step.where) for step in steps}

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._runners:
            self._runners.popitem()[1].close()

    def read(self, path: Path) -> Submission:
        """A submission, without the answers that lie inside it if it is the course's own folder."""
        return submissions.read(path, exclude=[self.assignment.folder.parent, self.assignment.reference.parent])

    def locate(self, submission: Submission) -> tuple[Entry, Located] | None:
        found = [
            (entry, language_of(entry).locate(submission, entry, self.assignment)) for entry in self.assignment.entries
        ]
        ranked = sorted(((entry, located) for entry, located in found if located), key=lambda each: each[1].rank)
        if len(ranked) < 2:
            return ranked[0] if ranked else None
        (entry, best), (_, other) = ranked[:2]
        why = "it matches the assignment better" if best.rank < other.rank else "its language is listed first"
        return entry, best._replace(notes=(*best.notes, f"{best.path} was graded, not {other.path}: {why}."))

    def runner(self, entry: Entry) -> Runner:
        if entry.language not in self._runners:
            self._runners[entry.language] = runner = language_of(entry).runner(self.assignment, entry, self._isolation)
            self._isolation = self._isolation._replace(level=runner.sandbox.level())
        return self._runners[entry.language]

    def level(self) -> Level:
        """The level at which this grader runs code, found by trying."""
        if not self._runners:
            with closing(Sandbox(Needs({}), self._isolation)) as sandbox:
                self._isolation = self._isolation._replace(level=sandbox.level())
        assert self._isolation.level
        return self._isolation.level

    def judge(self, build: Build) -> Judge:
        return Judge(self._checkers, self.assignment.folder / "data", build, self._isolation.level is not Level.BASIC)

    def with_answers(self, suite: Suite) -> Suite:
        """The suite with what the reference does, in each step that asks for that and does not have it yet."""
        asking = [planned for planned in suite.cases if _lacks_answers(planned.case)]
        if not asking:
            return suite
        runner, build = self._build_reference(asking[0].case)
        answered: dict[str, Case] = {}
        problems: dict[object, Problem] = {}

        def answer(planned: Planned, lane: int) -> None:
            case = planned.case
            if case.where not in problems:
                try:
                    answered[planned.key] = self.answered(case, runner.run(case, lane, False), build)
                except AuthorError as error:
                    problems[case.where] = error.problems[0]

        side_by_side(asking, answer, self._lanes, runner.sandbox.cancelled)
        if problems:
            raise AuthorError(problems.values())
        return suite.with_cases(lambda planned: planned._replace(case=answered.get(planned.key, planned.case)))

    def answered(self, case: Case, seen: Observation, build: Build) -> Case:
        steps = zip(case.steps, seen.outcomes, strict=False)
        kept = [
            replace(step, reference=outcome) if step.oracle or step.asks_reference else step for step, outcome in steps
        ]
        case = replace(case, steps=(*kept, *case.steps[len(kept) :]))
        unchecked = replace(case, steps=tuple(replace(step, check="") for step in case.steps))
        verdict, feedback = self.judge(build).case(unchecked, seen)
        if verdict is not Verdict.PASSED:
            message = feedback.message.replace("\n", "\n    ")
            raise AuthorError([Problem(case.where, f"The reference fails this case. Mend one of them.\n    {message}")])
        return case

    def _build_reference(self, asking: Case) -> tuple[Runner, Build]:
        folders = [self.assignment.reference / entry.language for entry in self.assignment.entries]
        for folder in filter(Path.is_dir, folders):
            if found := self.locate(reference := submissions.read(folder)):
                runner = self.runner(found[0])
                build = runner.build(reference, found[1].path)
                if build.problem:
                    raise AuthorError(
                        [Problem(asking.where, f"The reference in {folder} does not build: {build.problem}")]
                    )
                return runner, build
        text = f"This case asks for the reference's answer. Put a solution in {folders[0]}."
        raise AuthorError([Problem(asking.where, text)])

    def grade(self, submission: Submission, suite: Suite, progress: Progress | None = None) -> Result:
        """Always gives a result, unless the assignment itself is at fault."""
        found = self.locate(submission)
        notes = [*suite.notes, *submission.notes, *(found[1].notes if found else ())]
        try:
            if found:
                cases = self._grade(submission, self.with_answers(suite), *found, notes, progress)
            else:
                self.level()
                cases = _all_alike(suite, Verdict.NOT_BUILT, submission.problem or self._not_found(submission))
        except (GraderError, OSError) as error:
            self.close()
            cases = _all_alike(suite, Verdict.GRADER_ERROR, str(error))
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES} more notes like these."]
        language = found[0].language if found else None
        return Result(
            self.assignment.id,
            self.assignment.title,
            submission.name,
            language,
            str(self._isolation.level or Level.BASIC),
            tuple(cases),
            tuple(notes),
        )

    def _not_found(self, submission: Submission) -> str:
        wanted = " or ".join(entry.file for entry in self.assignment.entries)
        names = list(submission.files)
        held = f"It holds: {', '.join(names[:12])}{', …' * (len(names) > 12)}." if names else "It holds no files."
        return " ".join(
            [f"The submission has no {wanted}.", *([held] if names or not submission.notes else submission.notes[:3])]
        )

    def _grade(
        self,
        submission: Submission,
        suite: Suite,
        entry: Entry,
        located: Located,
        notes: list[str],
        progress: Progress | None,
    ) -> list[CaseResult]:
        runner = self.runner(entry)
        build = runner.build(submission, located.path)
        notes += build.notes
        if build.problem:
            return _all_alike(suite, Verdict.NOT_BUILT, build.problem)
        judge = self.judge(build)
        total, done = len(suite.cases), iter(range(1, 2**63))

        def run(group: Group, planned: Planned, lane: int) -> Finding:
            try:
                seen = runner.run(planned.case, lane, group.hidden)
            except (GraderError, OSError) as error:
                if runner.sandbox.cancelled.is_set():
                    raise
                return Finding(Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "the sandbox failed")))
            return Finding(judge.case(planned.case, seen), seen.cpu_seconds)

        findings = run_groups(
            suite.groups,
            run,
            self._lanes,
            runner.sandbox.cancelled,
            lambda: progress(next(done), total) if progress else None,
        )
        cases = []
        for group, planned in suite.groups:
            if group.manual:
                cases.append(scoring.pending(group))
            elif group.rule:
                applies = group.rule.language in ("", entry.language)
                judgement = judge_rule(group.rule, build, submission.files) if applies else Judgement(Verdict.PASSED)
                if group.worth is not Worth.NOTE:
                    cases += scoring.score(group, [(group.name, Fraction(1), group.hint, Finding(judgement))])
                elif judgement.verdict is not Verdict.PASSED:
                    said = judgement.feedback
                    notes.append(
                        " ".join(
                            [
                                f"{group.name} (no points lost): {group.hint or said.reason}",
                                *(f"({w})" for w in said.lines[:5]),
                            ]
                        )
                    )
            else:
                cases += scoring.score(
                    group, [(p.name, p.share, _hint(p.case, findings[p.key]), findings[p.key]) for p in planned]
                )
        return cases


def _capacity(assignment: Assignment) -> int:
    """Room for what the most generous case may write, and for what is put there before it starts."""
    limits = [assignment.limits, *(case.limits for group in assignment.groups for case in group.cases)]
    data = sum((assignment.folder / name).stat().st_size for name in assignment.files)
    return max(each.disk + each.output for each in limits) + data + 64 * 2**20


def _hint(case: Case, finding: Finding) -> str:
    return case.steps[finding.judgement.feedback.step].hint or case.hint


def _lacks_answers(case: Case) -> bool:
    return any((step.oracle or step.asks_reference) and not step.reference for step in case.steps)


def _all_alike(suite: Suite, verdict: Verdict, reason: str) -> list[CaseResult]:
    finding = Finding(Judgement(verdict, Feedback(reason, verdict.words)))
    cases = []
    for group, planned in suite.groups:
        if group.manual:
            cases.append(scoring.pending(group))
        elif group.worth is not Worth.NOTE:
            entries = [(each.name, each.share, "", finding) for each in planned]
            cases += scoring.score(group, entries or [(group.name, Fraction(1), "", finding)])
    return cases
