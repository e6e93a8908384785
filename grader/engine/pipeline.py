"""Grading submissions against one assignment, stage by stage: locate, build, run, score, and gather evidence."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader import assignment as assignments
from grader import submission as submissions
from grader.engine import scores
from grader.engine.answers import add_answers
from grader.engine.builder import Builder
from grader.engine.cache.results import BuildRecord, CacheKeys, CacheMiss, ResultCache
from grader.engine.case_runner import CaseRunner
from grader.engine.evidence import gather_evidence
from grader.engine.options import DEFAULT_OPTIONS, GradingOptions
from grader.engine.plan import Plan, make_plan
from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, LoadedAssignment
from grader.hooks.client import Hooks
from grader.model.budget import Budget
from grader.model.errors import GraderError, Location
from grader.model.result import Result, Verdict
from grader.model.submission import Submission
from grader.model.text import pluralize
from grader.sandbox import cores

ProgressCallback = Callable[[int, int], None]  # is told how many cases are done, and of how many
PartialResultCallback = Callable[[Callable[[], Result]], None]  # After each case, it may ask for the result so far.
_MAX_NOTES = 40
_MAX_LISTED_FILES = 12
_STOPPED_NOTE = "It stopped at the first failure: this is not the whole grade."


def grade(assignment: str | os.PathLike[str], submission: str | os.PathLike[str], isolation: str = "auto") -> Result:
    """Grade a folder, file or archive against an assignment, given by its id or its folder."""
    loaded = assignments.load(assignments.find(os.fspath(assignment)))
    private = [Path(submission).absolute().parent]
    with closing(Hooks.of(loaded)), Grader(loaded, isolation, private=private) as grader:
        return grader.grade(grader.read(Path(submission)), grader.plan(), GradingOptions(evidence=True))


class Grader(AbstractContextManager["Grader"]):
    """Grades submissions to one assignment, and keeps its sandboxes warm from one to the next.

    `level` is the isolation level. `slots` is how many cases run at once, by default one for each core. Student code
    cannot read the `private` folders, and runs as the user id `user` if that is given.
    """

    def __init__(
        self,
        assignment: LoadedAssignment,
        level: str = "auto",
        slots: int = 0,
        private: Iterable[Path] = (),
        user: int | None = None,
    ) -> None:
        self.assignment = assignment
        self.slots = slots or cores.count()  # Another thread may raise it while cases run.
        self.builder = Builder(assignment, level, private, user, self.slots)
        self._reference: BuiltSubmission | None = None

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.builder.close()
        if self._reference:
            self._reference.runner.close()
            self._reference = None

    def read(self, path: Path, without: Iterable[Path] = ()) -> Submission:
        """Read the submission at `path`, leaving out `without`, and the course's cases and solutions if it has them."""
        answer_folders = [self.assignment.folder.parent, self.assignment.reference.parent]
        return submissions.read(path, exclude=[*answer_folders, *without])

    def plan(self) -> Plan:
        """List all of the assignment's cases. Raise `AuthorError` if it has mistakes."""
        return make_plan(self.assignment, self.builder)

    def with_answers(self, plan: Plan, cases: Iterable[Case[Any]] | None = None) -> Plan:
        """Return the plan with the reference's answers to these cases, or to all. Raise `ReferenceFails`."""
        return add_answers(plan, plan.cases if cases is None else cases, self.builder, self.slots)

    def grade(
        self,
        submission: Submission,
        plan: Plan,
        options: GradingOptions = DEFAULT_OPTIONS,
        progress: ProgressCallback | None = None,
        partial: PartialResultCallback | None = None,
        cache: ResultCache | None = None,
    ) -> Result:
        """Locate the submission's entry, build it, run the plan's cases that are not in `cache`, and score them.

        A failure of the grader gives a result without a score. Only a mistake in the assignment is raised.
        """
        cache = cache or ResultCache(CacheKeys(), {})
        found = self.builder.locate(submission)
        if found:
            summary = BuildRecord(found.entry.language, (*submission.notes, *found.notes))
        else:
            problem = submission.problem or self.explain_missing_entry(submission)
            summary = BuildRecord(None, submission.notes, problem=problem)
        try:
            built = None
            if found:
                plan = self.with_answers(plan, (case for case in plan.cases if not cache.has(case)))
                built = replace(self.builder.build(found), budget=Budget())
                build = built.build
                notes = (*summary.notes, *build.notes)
                summary = BuildRecord(
                    found.entry.language, notes, build.sources, build.problem, build.staff_notes, build.is_partial
                )
            self.builder.level()
            cache.put_build(summary)
            if summary.problem and not all(case.kind.needs.entry for case in plan.cases):
                built = self.builder.build_without_entry(submission, summary.problem)
            result = self._run_and_score(plan, summary, built, options, cache, progress, partial)
            if options.evidence:
                result = self._add_evidence(result, plan, submission, None if summary.problem else built, cache)
        except (GraderError, OSError) as error:
            self.close()
            result = self.withheld_result(plan, str(error), summary)
        return _limit_notes(replace(result, submission=submission.name))

    def grade_from_cache(self, plan: Plan, options: GradingOptions, cache: ResultCache) -> Result | None:
        """Return the result that `grade` would give, or None if that takes running something that is not cached."""
        if not (summary := cache.get_build()):
            return None
        try:
            result = self._run_and_score(plan, summary, None, options, cache)
            if options.evidence:
                result = self._add_evidence(result, plan, None, None, cache)
        except CacheMiss:
            return None
        return _limit_notes(result)

    def withheld_result(self, plan: Plan, reason: str, summary: BuildRecord | None = None) -> Result:
        """Return a result without a score, for a submission on which the grader failed for `reason`."""
        outcome = scores.not_run_outcome(Verdict.GRADER_ERROR, reason)
        return scores.score(self._empty_result(plan, summary or BuildRecord()), plan, {}, default=outcome)

    def unstarted_result(self, plan: Plan) -> Result:
        """Return the result of a submission of which no case has been run yet."""
        return scores.score(self._empty_result(plan, BuildRecord()), plan, {})

    def explain_missing_entry(self, submission: Submission) -> str:
        """Return the message for a submission without an entry file, which lists the files that it does hold."""
        missing = f"The submission has no {' or '.join(entry.file for entry in self.assignment.entries)}."
        names = list(submission.files)
        if len(names) > _MAX_LISTED_FILES:
            names[_MAX_LISTED_FILES:] = ["…"]
        if names:
            return f"{missing} It holds: {', '.join(names)}."
        reasons = " ".join(submission.notes[:3]) or "It holds no source files; compiled ones do not count."
        return f"{missing} {reasons}"

    def _empty_result(self, plan: Plan, summary: BuildRecord) -> Result:
        """Return a result that has the notes and sources of the build, but no cases yet."""
        level = str(self.builder.isolation.level or "none")
        empty = Result(self.assignment.id, self.assignment.title, "", summary.language, level, (), unseen=plan.unseen)
        notes = (*plan.notes, *summary.notes)
        return replace(
            empty,
            notes=notes,
            staff_notes=summary.staff_notes,
            sources=summary.sources,
            is_partly_built=summary.is_partial,
        )

    def _run_and_score(
        self,
        plan: Plan,
        summary: BuildRecord,
        built: BuiltSubmission | None,
        options: GradingOptions,
        cache: ResultCache,
        progress: ProgressCallback | None = None,
        partial: PartialResultCallback | None = None,
    ) -> Result:
        """Run the cases, and return the scored result. Without `built`, raise `CacheMiss` for an uncached case."""
        empty = self._empty_result(plan, summary)
        runnable, default = plan, scores.NOT_REACHED
        if summary.problem:  # The student's own tests, and a suite's tests of other files, may still earn points.
            runnable = plan.with_cases(case for case in plan.cases if not case.kind.needs.entry)
            default = scores.not_run_outcome(Verdict.NOT_BUILT, summary.problem)
        runner = CaseRunner(
            runnable, built, options, lambda: self.slots if built else 1, self._separate_reference, cache
        )

        def report_progress() -> None:
            """Tell the callbacks how many cases are done, and how to get the result so far."""
            if progress:
                progress(len(runner.outcomes), len(plan.cases))
            if partial:
                partial(lambda: scores.score(empty, plan, runner.outcomes, default))

        runner.run(report_progress)
        finished = plan.with_cases(case for case in plan.cases if case.key in runner.outcomes)
        notes = (*empty.notes, *scores.collect_notes(finished, runner.outcomes))
        if len(finished.cases) < len(plan.cases) and not summary.problem:
            return scores.score(replace(empty, notes=(*notes, _STOPPED_NOTE)), finished, runner.outcomes)
        return scores.score(replace(empty, notes=notes), plan, runner.outcomes, default)

    def _add_evidence(
        self,
        result: Result,
        plan: Plan,
        submission: Submission | None,
        built: BuiltSubmission | None,
        cache: ResultCache,
    ) -> Result:
        """Attach each manual item's evidence to its entry. Without `submission`, raise `CacheMiss` unless cached."""
        groups = {(group.name, group.hidden): group for group in plan.groups if group.manual}
        entries = []
        for entry in result.cases:
            group = groups.get((entry.group, entry.hidden))
            if entry.verdict is Verdict.PENDING and group and group.manual and group.manual.evidence:
                items = cache.get_evidence(group)
                if items is None:
                    if submission is None:
                        raise CacheMiss
                    items = gather_evidence(group.manual.evidence, submission, built, self.builder.hooks, group.limits)
                    cache.put_evidence(group, items)
                entry = entry.with_evidence(items)
            entries.append(entry)
        return replace(result, cases=tuple(entries))

    def _separate_reference(self) -> BuiltSubmission:
        """Return the reference, built on first use in a sandbox of its own, so that it can run beside a submission."""
        if not self._reference:
            isolation = self.builder.isolation
            builder = Builder(self.assignment, self.builder.level(), isolation.private, isolation.user)
            try:
                self._reference = builder.build_reference(Location(str(self.assignment.folder)))
            except BaseException:
                builder.close()
                raise
        return self._reference


def _limit_notes(result: Result) -> Result:
    """Return the result with only its first notes, and one more that counts the rest."""
    if len(result.notes) <= _MAX_NOTES:
        return result
    rest = f"… and {pluralize(len(result.notes) - _MAX_NOTES, 'more note')}."
    return replace(result, notes=(*result.notes[:_MAX_NOTES], rest))
