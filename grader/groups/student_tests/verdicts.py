"""Running a student's tests on the reference and on a faulty solution, and judging whether they catch it."""

import posixpath
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from grader.frameworks.framework import Framework, SuiteRun
from grader.groups.context import BuiltSubmission, RunContext
from grader.groups.kind import Case, CaseOutcome
from grader.groups.student_tests.files import ChosenFiles, choose_tests
from grader.judge.crashes import exception_text
from grader.languages.files import files_in
from grader.languages.templates import Template
from grader.model.actions import Execute
from grader.model.assignment import Group, RunSettings
from grader.model.hints import hint_keys_of
from grader.model.observation import Stop
from grader.model.result import PASSED, Feedback, Judgement, Verdict
from grader.model.submission import Submission
from grader.model.suites import Suite, Test, TestOutcome, TestStatus
from grader.model.text import clip, pluralize

MAX_TESTS = 500
# A test that fails by chance must not count, so one that catches a fault is run this often again on both solutions.
_CONFIRMATIONS = 2
_MAX_FLAKY = 3
_MAX_SHOWN = 5


class FaultSpec(NamedTuple):
    """One case: a faulty solution that a student's tests must tell from the reference."""

    solution: Submission
    hint: str
    reference: Submission


class _Validation(NamedTuple):
    """Which of a student's tests pass on a solution that is taken to be right."""

    valid: list[Test]
    left_out: list[str]  # each says of a test or a file why it is left out


def judge(case: Case[FaultSpec | None], patterns: Sequence[str], framework: Framework, ctx: RunContext) -> CaseOutcome:
    """Find the student's test files by `patterns`, run them for this case, and return its outcome."""
    built = ctx.built

    def choose_test_files() -> ChosenFiles:
        return choose_tests(built.submission.files, patterns, framework.suffix, Template(built.assignment, built.entry))

    chosen = built.memoize((case.group.number, "files"), choose_test_files)
    if not chosen.paths:
        reason = f"The submission has no test file named like {' or '.join(patterns)}."
        hint = reason if case.group.hidden else ""
        return CaseOutcome(Judgement(Verdict.WRONG, Feedback(reason, "has no tests"), hint=hint))
    runner = _TestRunner(_as_suite(chosen.paths, built), case.group, built, framework, ctx.slot)
    outcome = _judge_tests(case, runner, built)
    return replace(outcome, notes=(*chosen.notes, *outcome.notes))


def _judge_tests(case: Case[FaultSpec | None], runner: "_TestRunner", built: BuiltSubmission) -> CaseOutcome:
    """Pass the case if a test that passes on the reference fails on its faulty solution.

    A case of a student bundle has no solution, and tries the student's own code.
    """
    if case.spec is None:
        return _judge_on_own_code(runner, built)

    fault = case.spec
    validation = built.memoize(case.group.number, lambda: runner.validate(fault.reference, "a right solution"))
    notes = _left_out_notes(validation.left_out)
    if validation.valid and runner.catches(fault, validation.valid):
        return CaseOutcome(PASSED, notes=notes)
    if not validation.valid:
        reason = "None of your tests passes on a right solution, so none can show that another is wrong."
        hint = reason if case.group.hidden else ""
        return CaseOutcome(Judgement(Verdict.WRONG, Feedback(reason, "has no valid tests"), hint=hint), notes=notes)
    feedback = Feedback("All your tests pass on this faulty solution. Add one that shows its mistake.", case.name)
    return CaseOutcome(Judgement(Verdict.WRONG, feedback, hint_keys_of(Verdict.WRONG)), notes=notes)


def _as_suite(paths: Mapping[str, str], built: BuiltSubmission) -> Suite:
    """Return a student's test files as a suite, rooted at the folder that holds them and the code.

    `paths` maps the path of each chosen file to the one under which it is run.
    """
    submission = built.submission
    # A version that lost may be found by its name, as by a Java compiler.
    names = {posixpath.basename(path) for path in (*paths, *paths.values())} - {"__init__.py"}
    files = {path: data for path, data in submission.files.items() if posixpath.basename(path) not in names}
    files |= {new: submission.files[old] for old, new in paths.items()}
    folders = [posixpath.dirname(path) for path in paths]
    code = Submission("", {path: data for path, data in files.items() if path not in paths.values()})
    if not built.build.problem and (entry := built.language.locate(code, built.entry, built.assignment)):
        folders.append(built.language.source_root(entry.path, built.entry))
    top = posixpath.commonpath(folders)
    if posixpath.basename(top) in ("test", "tests"):
        top = posixpath.dirname(top)
    prefix = f"{top}/" if top else ""
    return Suite(tuple(path.removeprefix(prefix) for path in paths.values()), files_in(Submission("", files), prefix))


def _left_out_notes(reasons: Sequence[str]) -> tuple[str, ...]:
    """Return one-line notes on the first few tests that were left out, and a count of the rest."""
    rest = len(reasons) - _MAX_SHOWN
    more = [f"{pluralize(rest, 'more test')} left out."] if rest > 0 else []
    return (*(" ".join(f"Left out: {reason}".split()) for reason in reasons[:_MAX_SHOWN]), *more)


def _judge_on_own_code(runner: "_TestRunner", built: BuiltSubmission) -> CaseOutcome:
    """Pass if the student has tests, and all of them pass on their own code. This is for `grader check`."""
    if built.build.problem:
        return CaseOutcome(Judgement(Verdict.NOT_BUILT, Feedback(built.build.problem)))
    validation = runner.validate(built.submission, "your own code")
    passing = f"{pluralize(len(validation.valid), 'test')} of yours passed on your own code"
    names = f": {clip(', '.join(_short_name(test) for test in validation.valid), 600)}" if validation.valid else ""
    note = f"{passing}{names}. When you hand in, they earn points for each of the course's faulty solutions they catch."
    if validation.valid and not validation.left_out:
        return CaseOutcome(PASSED, notes=(note,))
    advice = "Fix your code, or the test. A test that fails on a right solution is left out."
    reason = "\n".join(validation.left_out[:_MAX_SHOWN]) or "Your file has no test."
    return CaseOutcome(Judgement(Verdict.WRONG, Feedback(reason, "fails its own tests", advice=advice)), notes=(note,))


def _short_name(test: Test) -> str:
    return clip(test.name, 200)


class _TestRunner:
    """Runs one student's tests on any of the course's solutions."""

    def __init__(self, suite: Suite, group: Group, built: BuiltSubmission, framework: Framework, slot: int) -> None:
        self._runner = built.suite_runner(framework)
        self._suite = suite
        self._limits = group.limits
        self._built = built
        self._slot = slot

    def _open_run(self, solution: Submission) -> closing[SuiteRun]:
        """Open a run of the student's tests on that solution."""
        built = self._built
        located = built.language.locate(solution, built.entry, built.assignment)
        assert located
        settings = RunSettings(self._limits, hidden=True)
        return closing(self._runner.solution_run(self._suite, solution, located.path, settings, self._slot))

    def validate(self, solution: Submission, solution_name: str) -> _Validation:
        """Run each test on a right solution, and sort them into valid ones and those to leave out."""
        validation = _Validation([], [])
        timeouts = 0
        with self._open_run(solution) as run:
            collection = run.collect()
            validation.left_out.extend(
                f"a test file cannot be loaded.\n{self._describe_failure(each)}" for each in collection.errors
            )
            for test in collection.tests[:MAX_TESTS]:
                test = test._replace(time=0)  # The assignment's limit holds, whatever the test asks for.
                if timeouts == self._limits.timeouts:
                    validation.left_out.append(
                        f"`{_short_name(test)}` and all after it, as {pluralize(timeouts, 'test')} ran out of time."
                    )
                    break
                outcome = run.run(test)
                if outcome.code.stop in (Stop.TIME, Stop.WALL):
                    timeouts += 1
                if outcome.status is TestStatus.PASSED:
                    validation.valid.append(test)
                elif outcome.status is TestStatus.FAILED:
                    validation.left_out.append(
                        f"`{_short_name(test)}` fails on {solution_name}.\n{self._describe_failure(outcome)}"
                    )
        if len(collection.tests) > MAX_TESTS:
            validation.left_out.append(f"all but the first {MAX_TESTS} tests.")
        return validation

    def _describe_failure(self, outcome: TestOutcome) -> str:
        """Return the failed statements of a student's test and the reason, with no line of the solution."""
        if outcome.code.stop:
            reason = self._built.crash_explainer.judge(Execute(""), outcome.code, self._limits).feedback.reason
        elif outcome.missing:
            reason = f"The solution has no `{outcome.missing}`."
        elif outcome.code.raised:
            reason = exception_text(outcome.code.raised)
        else:
            reason = f"{outcome.error}: {outcome.message}" if outcome.error else outcome.message
        return " → ".join([*(statement.quote() for statement in outcome.statements), clip(reason, 600)])

    def catches(self, fault: FaultSpec, tests: Sequence[Test]) -> bool:
        """Return whether one of the tests fails on the faulty solution, and does so again when it is confirmed."""
        pending = iter(tests)
        for _ in range(_MAX_FLAKY):
            with self._open_run(fault.solution) as run:
                test = next((test for test in pending if run.run(test).status is TestStatus.FAILED), None)
            if not test:
                return False
            if all(self._tells_apart(test, fault) for _ in range(_CONFIRMATIONS)):
                return True
        return False

    def _tells_apart(self, test: Test, fault: FaultSpec) -> bool:
        """Return whether a fresh run of the test passes on the reference and fails on the faulty solution."""
        for solution, wanted in ((fault.reference, TestStatus.PASSED), (fault.solution, TestStatus.FAILED)):
            with self._open_run(solution) as run:
                if run.run(test).status is not wanted:
                    return False
        return True
