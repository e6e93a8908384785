"""Grading submissions against one assignment, stage by stage: locate, build, run, score, and gather evidence."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader import assignment as assignments
from grader import submission as submissions
from grader.engine import answers, scores
from grader.engine.builder import Builder
from grader.engine.cache.results import Built, CacheMiss, Keys, ResultCache
from grader.engine.case_runner import CaseRunner
from grader.engine.evidence import gather_evidence
from grader.engine.options import DEFAULT_OPTIONS, GradingOptions
from grader.engine.parallel import SlotCount
from grader.engine.plan import Plan, make_plan
from grader.engine.solutions import build_reference
from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, LoadedAssignment
from grader.hooks.client import Hooks
from grader.model.assignment import Group
from grader.model.budget import Budget
from grader.model.errors import GraderError, Location
from grader.model.result import Evidence, Picture, Result, Verdict
from grader.model.submission import Submission
from grader.model.text import pluralize
from grader.sandbox import cores

ProgressCallback = Callable[[int, int], None]  # is told how many cases are done, and of how many
PartialResultCallback = Callable[[Callable[[], Result]], None]  # After each case, it may ask for the result so far.
_MAX_NOTES = 40
_MAX_LISTED = 12
_STOPPED = "It stopped at the first failure: this is not the whole grade."


def grade(assignment: str | os.PathLike[str], submission: str | os.PathLike[str], isolation: str = "auto") -> Result:
    """Grade a folder, file or archive against an assignment, given by its id or its folder."""
    loaded = assignments.load(assignments.find(os.fspath(assignment)))
    private = [Path(submission).absolute().parent]
    with closing(Hooks.of(loaded)), Grader(loaded, isolation, private=private) as grader:
        return grader.grade(grader.read(Path(submission)), grader.plan(), GradingOptions(evidence=True))


class Grader:
    """Keeps its sandboxes warm from one submission to the next."""

    def __init__(
        self,
        assignment: LoadedAssignment,
        level: str = "auto",
        slots: int = 0,
        private: Iterable[Path] = (),
        user: int | None = None,
    ) -> None:
        self.assignment = assignment
        self.slots = SlotCount(slots or cores.count())
        self.builder = Builder(assignment, level, private, user, self.slots.count)
        self._reference: BuiltSubmission | None = None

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

    def with_answers(self, plan: Plan, cases: Iterable[Case[Any]] | None = None) -> Plan:
        """With the reference's answers to these cases, or to all."""
        return answers.with_answers(plan, plan.cases if cases is None else cases, self.builder, self.slots)

    def grade(
        self,
        submission: Submission,
        plan: Plan,
        options: GradingOptions = DEFAULT_OPTIONS,
        progress: ProgressCallback | None = None,
        partial: PartialResultCallback | None = None,
        cache: ResultCache | None = None,
    ) -> Result:
        """Always gives a result, unless the assignment itself is at fault."""
        cache = cache or ResultCache(Keys(), {})
        found = self.builder.locate(submission)
        summary = (
            Built(found[0].language, (*submission.notes, *found[1].notes)) if found else Built(None, submission.notes)
        )
        try:
            built = None
            if found:
                plan = self.with_answers(plan, (case for case in plan.cases if not cache.has(case)))
                built = replace(self.builder.build(submission, *found), budget=Budget())
                build = built.build
                notes = (*summary.notes, *build.notes)
                summary = Built(summary.language, notes, build.sources, build.problem, build.staff_notes)
            else:
                summary = summary._replace(problem=submission.problem or self.explain_missing_entry(submission))
            self.builder.level()
            cache.keep_built(summary)
            if summary.problem:
                has_use = not all(case.kind.needs.entry for case in plan.cases)
                built = self.builder.build_without_entry(submission, summary.problem) if has_use else None
            result = self._run(
                summary, CaseRunner(plan, built, options, self.slots, self._own_reference, cache), progress, partial
            )
            if options.evidence:
                result = self._with_evidence(result, plan, submission, None if summary.problem else built, cache)
        except (GraderError, OSError) as error:
            self.close()
            result = _not_run(self._blank(plan, summary), plan, Verdict.GRADER_ERROR, str(error))
        return _with_few_notes(replace(result, submission=submission.name))

    def grade_from_cache(self, plan: Plan, options: GradingOptions, cache: ResultCache) -> Result | None:
        """What `grade` would give, if nothing has to be run for that."""
        if not (summary := cache.built()):
            return None
        try:
            result = self._run(
                summary, CaseRunner(plan, None, options, SlotCount(1), self._own_reference, cache), None, None
            )
            if options.evidence:
                result = self._with_evidence(result, plan, None, None, cache)
        except CacheMiss:
            return None
        return _with_few_notes(result)

    def withheld_result(self, plan: Plan, reason: str) -> Result:
        """The result of a submission that the grader failed on."""
        return _not_run(self._blank(plan, Built()), plan, Verdict.GRADER_ERROR, reason)

    def unstarted_result(self, plan: Plan) -> Result:
        """The result of a submission of which no case has been run yet."""
        return scores.score(self._blank(plan, Built()), plan, {})

    def explain_missing_entry(self, submission: Submission) -> str:
        """Why no entry was located."""
        lacks = f"The submission has no {' or '.join(entry.file for entry in self.assignment.entries)}."
        names = list(submission.files)
        if len(names) > _MAX_LISTED:
            names[_MAX_LISTED:] = ["…"]
        if names:
            return f"{lacks} It holds: {', '.join(names)}."
        return " ".join([lacks, *(submission.notes[:3] or ["It holds no source files; compiled ones do not count."])])

    def _blank(self, plan: Plan, summary: Built) -> Result:
        level = str(self.builder.isolation.level or "none")
        blank = Result(self.assignment.id, self.assignment.title, "", summary.language, level, (), unseen=plan.unseen)
        return replace(
            blank, notes=(*plan.notes, *summary.notes), staff_notes=summary.staff_notes, sources=summary.sources
        )

    def _run(
        self, summary: Built, run: CaseRunner, progress: ProgressCallback | None, partial: PartialResultCallback | None
    ) -> Result:
        plan = run.plan
        result = self._blank(plan, summary)
        otherwise = scores.NOT_REACHED
        if summary.problem:  # The student's own tests, and a suite's tests of other files, may still earn points.
            run.plan = plan._replace(cases=tuple(case for case in plan.cases if not case.kind.needs.entry))
            otherwise = scores.not_run(Verdict.NOT_BUILT, summary.problem)

        def so_far() -> Result:
            return scores.score(result, plan, run.outcomes, otherwise)

        def tick() -> None:
            if progress:
                progress(len(run.outcomes), len(plan.cases))
            if partial:
                partial(so_far)

        run.run(tick)
        run.plan = run.plan._replace(cases=tuple(case for case in run.plan.cases if case.key in run.outcomes))
        notes = (*result.notes, *scores.notes(run.plan, run.outcomes))
        if len(run.plan.cases) < len(plan.cases) and not summary.problem:
            plan = run.plan
            notes += (_STOPPED,)
        return replace(so_far(), notes=notes)

    def _with_evidence(
        self,
        result: Result,
        plan: Plan,
        submission: Submission | None,
        built: BuiltSubmission | None,
        cache: ResultCache,
    ) -> Result:
        """A group's evidence goes to its first entry. Without the submission, it must be in `cache`."""

        def evidence(group: Group) -> list[Evidence | Picture]:
            if not group.manual or not group.manual.evidence:
                return []
            if (items := cache.evidence(group)) is None:
                if submission is None:
                    raise CacheMiss
                items = gather_evidence(group.manual.evidence, submission, built, self.builder.hooks, group.limits)
                cache.keep_evidence(group, items)
            return items

        groups = {(group.name, group.hidden): group for group, _ in plan.groups}
        cases = []
        for case in result.cases:
            group = groups.pop((case.group, case.hidden), None)
            cases.append(case.with_evidence(evidence(group)) if group else case)
        return replace(result, cases=tuple(cases))

    def _own_reference(self) -> BuiltSubmission:
        """The reference, in a sandbox of its own."""
        if not self._reference:
            isolation = self.builder.isolation
            builder = Builder(self.assignment, self.builder.level(), isolation.private, isolation.user)
            try:
                self._reference = build_reference(builder, Location(str(self.assignment.folder)))
            except BaseException:
                builder.close()
                raise
        return self._reference


def _not_run(result: Result, plan: Plan, verdict: Verdict, reason: str) -> Result:
    return scores.score(result, plan, {}, scores.not_run(verdict, reason))


def _with_few_notes(result: Result) -> Result:
    if len(result.notes) <= _MAX_NOTES:
        return result
    rest = f"… and {pluralize(len(result.notes) - _MAX_NOTES, 'more note')}."
    return replace(result, notes=(*result.notes[:_MAX_NOTES], rest))
