"""Running a student's tests on solutions."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import NamedTuple

from grader.frameworks.framework import Framework, SuiteRun
from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, CaseOutcome
from grader.groups.student_tests import Fault, StudentTestsKind
from grader.groups.student_tests.locating import Chosen, choose_tests
from grader.groups.suites.judging import quote
from grader.judge.crashes import exception_text
from grader.languages.files import below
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
_MAX_UNSTEADY = 3
_MAX_SHOWN = 5


class _Survey(NamedTuple):
    """What the tests do on a solution that is taken to be right."""

    valid: list[Test]
    faults: list[str]  # each says of a test or a file why it is left out


def judge(case: Case[Fault | None], built: BuiltSubmission, slot: int) -> CaseOutcome:
    kind = case.kind
    assert isinstance(kind, StudentTestsKind)
    chosen = built.memoize((case.group.number, "files"), lambda: _choose(kind, built))
    if not chosen.paths:
        reason = f"The submission has no test file named like {' or '.join(kind.patterns)}."
        hint = reason if case.group.hidden else ""
        return CaseOutcome(Judgement(Verdict.WRONG, Feedback(reason, "has no tests"), hint=hint))
    outcome = _judge_tests(
        case, _Trials(_as_suite(chosen.paths, built), case.group, built, kind.framework, slot), built
    )
    return replace(outcome, notes=(*chosen.notes, *outcome.notes))


def _choose(kind: StudentTestsKind, built: BuiltSubmission) -> Chosen:
    template = Template(built.assignment, built.entry)
    return choose_tests(built.submission.files, kind.patterns, kind.framework.suffix, template)


def _judge_tests(case: Case[Fault | None], trials: "_Trials", built: BuiltSubmission) -> CaseOutcome:
    if case.spec is None:
        return _on_own_code(trials, built)

    fault = case.spec
    survey = built.memoize(case.group.number, lambda: trials.survey(fault.reference, "a right solution"))
    notes = _notes(survey.faults)
    if survey.valid and trials.catch(fault, survey.valid):
        return CaseOutcome(PASSED, notes=notes)
    if not survey.valid:
        reason = "None of your tests passes on a right solution, so none can show that another is wrong."
        hint = reason if case.group.hidden else ""
        return CaseOutcome(Judgement(Verdict.WRONG, Feedback(reason, "has no valid tests"), hint=hint), notes=notes)
    feedback = Feedback("All your tests pass on this faulty solution. Add one that shows its mistake.", case.name)
    return CaseOutcome(Judgement(Verdict.WRONG, feedback, hint_keys_of(Verdict.WRONG)), notes=notes)


def _as_suite(paths: Mapping[str, str], built: BuiltSubmission) -> Suite:
    """The tests run in the folder that holds them and the code, as they did for the student."""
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
    return Suite(tuple(path.removeprefix(prefix) for path in paths.values()), below(Submission("", files), prefix))


def _notes(faults: Sequence[str]) -> tuple[str, ...]:
    rest = len(faults) - _MAX_SHOWN
    more = [f"{pluralize(rest, 'more test')} left out."] if rest > 0 else []
    return (*(" ".join(f"Left out: {fault}".split()) for fault in faults[:_MAX_SHOWN]), *more)


def _on_own_code(trials: "_Trials", built: BuiltSubmission) -> CaseOutcome:
    if built.build.problem:
        return CaseOutcome(Judgement(Verdict.NOT_BUILT, Feedback(built.build.problem)))
    survey = trials.survey(built.submission, "your own code")
    passing = f"{pluralize(len(survey.valid), 'test')} of yours passed on your own code"
    names = f": {clip(', '.join(_name(test) for test in survey.valid), 600)}" if survey.valid else ""
    note = f"{passing}{names}. When you hand in, they earn points for each of the course's faulty solutions they catch."
    if survey.valid and not survey.faults:
        return CaseOutcome(PASSED, notes=(note,))
    advice = "Fix your code, or the test. A test that fails on a right solution is left out."
    reason = "\n".join(survey.faults[:_MAX_SHOWN]) or "Your file has no test."
    return CaseOutcome(Judgement(Verdict.WRONG, Feedback(reason, "fails its own tests", advice=advice)), notes=(note,))


def _name(test: Test) -> str:
    return clip(test.name, 200)


class _Trials:
    def __init__(self, suite: Suite, group: Group, built: BuiltSubmission, framework: Framework, slot: int) -> None:
        self._runner = built.suite_runner(framework)
        self._suite = suite
        self._limits = group.limits
        self._built = built
        self._slot = slot

    @contextmanager
    def _on(self, solution: Submission) -> Iterator[SuiteRun]:
        built = self._built
        located = built.language.locate(solution, built.entry, built.assignment)
        assert located
        conditions = RunSettings(self._limits, hidden=True)
        with closing(self._runner.solution_run(self._suite, solution, located.path, conditions, self._slot)) as run:
            yield run

    def survey(self, solution: Submission, called: str) -> _Survey:
        survey = _Survey([], [])
        time_outs = 0
        with self._on(solution) as run:
            collection = run.collect()
            survey.faults.extend(f"a test file cannot be loaded.\n{self._why(each)}" for each in collection.errors)
            for test in collection.tests[:MAX_TESTS]:
                test = test._replace(time=0)  # The assignment's limit holds, whatever the test asks for.
                if time_outs == self._limits.timeouts:
                    survey.faults.append(
                        f"`{_name(test)}` and all after it, as {pluralize(time_outs, 'test')} ran out of time."
                    )
                    break
                outcome = run.run(test)
                time_outs += outcome.code.stop in (Stop.TIME, Stop.WALL)
                if outcome.status is TestStatus.PASSED:
                    survey.valid.append(test)
                elif outcome.status is TestStatus.FAILED:
                    survey.faults.append(f"`{_name(test)}` fails on {called}.\n{self._why(outcome)}")
        if len(collection.tests) > MAX_TESTS:
            survey.faults.append(f"all but the first {MAX_TESTS} tests.")
        return survey

    def _why(self, outcome: TestOutcome) -> str:
        """It has none of the solution's lines."""
        if outcome.code.stop:
            reason = self._built.crash_explainer.judge(Execute(""), outcome.code, self._limits).feedback.reason
        elif outcome.missing:
            reason = f"The solution has no `{outcome.missing}`."
        elif outcome.code.raised:
            reason = exception_text(outcome.code.raised)
        else:
            reason = f"{outcome.error}: {outcome.message}" if outcome.error else outcome.message
        return " → ".join([*map(quote, outcome.statements), clip(reason, 600)])

    def catch(self, fault: Fault, tests: Sequence[Test]) -> bool:
        """Whether one of the tests fails on the faulty solution, every time."""
        pending = iter(tests)
        for _ in range(_MAX_UNSTEADY):
            with self._on(fault.solution) as run:
                test = next((test for test in pending if run.run(test).status is TestStatus.FAILED), None)
            if not test:
                return False
            if all(self._tells_apart(test, fault) for _ in range(_CONFIRMATIONS)):
                return True
        return False

    def _tells_apart(self, test: Test, fault: Fault) -> bool:
        for solution, wanted in ((fault.reference, TestStatus.PASSED), (fault.solution, TestStatus.FAILED)):
            with self._on(solution) as run:
                if run.run(test).status is not wanted:
                    return False
        return True
