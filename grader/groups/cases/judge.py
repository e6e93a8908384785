"""Judging what the steps of a case did against their expectations."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, Self

from grader.groups.cases import exits
from grader.groups.cases import expectations as expect
from grader.groups.cases.expectations import Expectation
from grader.groups.cases.failure import StepFailure, describe_call
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.context import BuiltSubmission, SharedHooks
from grader.judge import dialogues
from grader.judge.compare import WRONG_VALUE, check_type, compare_values
from grader.judge.crashes import CrashExplainer, exception_text, with_trace
from grader.judge.exceptions import is_expected, name_in_language
from grader.judge.output import last_output, mentions_failure
from grader.judge.texts import Difference, check_match, compare_texts, excerpt, output_lines
from grader.model.actions import Call, Get, RunProgram
from grader.model.api import bare_name
from grader.model.assignment import EXACT, Limits
from grader.model.checkers import CheckerFailed, Fault, Run
from grader.model.hints import general_hint_keys, hint_keys_of
from grader.model.matches import MatchKind, TextMatch
from grader.model.observation import Answer, Frame, Observation, StepOutcome, Stop
from grader.model.result import PASSED, Feedback, Judgement, Verdict
from grader.model.text import clip
from grader.model.values import ANY, TypeKind, find_type_mismatch, show


def _failure_from(found: Difference, **parts: Any) -> StepFailure:
    """Turn a difference into a `wrong` step. `parts` are further fields of its `Feedback`."""
    return StepFailure(Feedback(found.reason, found.mistake, **parts), is_near_miss=found.is_near_miss)


def _text_failure(found: Difference, **parts: Any) -> StepFailure:
    """Turn a difference in text into a `wrong` step, whose kind of mistake is vague unless it is a near miss."""
    return _failure_from(found, is_vague=not found.is_near_miss, **parts)


def checker_failed(error: CheckerFailed) -> Judgement:
    """Return the `grader_error` for a checker or an allowance that crashed, or returned nonsense."""
    return Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "a checker failed", by_author=True))


def as_run(step: ScriptStep, outcome: StepOutcome, hooks: SharedHooks) -> Run:
    """Convert a step and its outcome to the `Run` that checkers and allowances are given."""
    action = step.action
    return Run(
        data=hooks.data,
        args={**action.args, **outcome.before} if isinstance(action, Call) else {},
        returned=outcome.returned,
        stdin=step.input,
        argv=action.argv if isinstance(action, RunProgram) else (),
        stdout="".join(f"{line}\n" for line in output_lines(outcome.stdout)),
        stderr=outcome.stderr,
        exit_code=outcome.exit_code,
        files=dict(outcome.files),
        raised=outcome.raised.names[0] if outcome.raised else "",
        message=outcome.raised.text if outcome.raised else "",
    )


class ScriptJudge(NamedTuple):
    """Judges the observed steps of a case. It runs no student code, but may call the assignment's checkers."""

    hooks: SharedHooks
    crashes: CrashExplainer

    @classmethod
    def of(cls, built: BuiltSubmission) -> Self:
        return cls(built.hooks, built.crash_explainer)

    def judge(self, script: Script, limits: Limits, observation: Observation, answer: Answer) -> Judgement:
        """Judge each observed step. Return the judgement of the first that earns the least, or a pass if all pass."""
        if observation.failed_early:
            judgement = self.crashes.judge_early(observation, limits)
            return replace(judgement, hint_keys=general_hint_keys(judgement.verdict))
        worst = PASSED
        for index, outcome in enumerate(observation.outcomes):
            try:
                failure = self._judge_step(script, index, limits, outcome, answer[index] if answer else None)
            except CheckerFailed as error:
                return checker_failed(error)
            if failure and (worst is PASSED or failure.credit < worst.credit):
                worst = self._to_judgement(script, index, failure, outcome)
                if not failure.credit:
                    break
        return worst

    def _to_judgement(self, script: Script, index: int, failure: StepFailure, outcome: StepOutcome) -> Judgement:
        """Turn the failure of step `index` into the case's judgement, adding the calls that led to it."""
        step = script.steps[index]
        call = describe_call(script, index, outcome, failure.replies, self.crashes.command)
        feedback = self.crashes.with_definition(step.action, failure.feedback)
        feedback = feedback._replace(call=call, subject=feedback.subject or step.action.title, step=index)
        return Judgement(failure.verdict, feedback, _hint_keys(failure), failure.credit, failure.hint or "")

    def _judge_step(
        self, script: Script, index: int, limits: Limits, outcome: StepOutcome, reference: StepOutcome | None
    ) -> StepFailure | None:
        """Return how step `index` failed, or why it is held; None if it passed.

        It checks the course's driver, the dialogue, crashes and the result's type, and then each expectation.
        """
        step = script.steps[index]
        if outcome.stop is Stop.NO_RECEIVER:
            return self._explain_no_receiver(script, index)
        if failure := exits.check_driver(step, outcome, reference, self.crashes.build):
            return failure
        deviation = self._check_dialogue(step, outcome)
        if deviation and deviation.replies != len(outcome.replies):  # It came before any crash.
            return deviation
        if failure := self._check_crash(step, limits, outcome):
            return failure._replace(has_run=outcome.stop is not Stop.MISSING)
        if deviation:
            return deviation
        expectations = step.expectations_given(reference)
        if outcome.is_waiting and any(isinstance(each, expect.Exits | expect.Writes) for each in expectations):
            return _failure_from(dialogues.STILL_WAITS)
        if failure := self._check_result_type(step, expectations, outcome):
            return failure
        if outcome.exit_code and any(isinstance(each, expect.Exits) and each.code == 0 for each in expectations):
            # A driver's last lines say more than a difference in its output does.
            return _check_exit_status(0, outcome)
        for expectation in expectations:
            if failure := self._check_expectation(expectation, step, outcome, reference):
                return exits.hold_if_in_doubt(step, outcome, reference, failure.credit) or failure
        return exits.hold_if_in_doubt(step, outcome, reference, Fraction(1))

    def _check_dialogue(self, step: ScriptStep, outcome: StepOutcome) -> StepFailure | None:
        """Return a failure if the step has a dialogue, and the program deviated from it."""
        converses = step.find(expect.Converses)
        if not converses or not outcome.replies:
            return None
        found = dialogues.find_deviation(converses.turns, outcome, self.hooks.search)
        if not found:
            return None
        is_vague = found.is_about_text and not found.difference.is_near_miss
        return _failure_from(found.difference, expected=found.expected, is_vague=is_vague)._replace(
            replies=found.replies
        )

    def _explain_no_receiver(self, script: Script, index: int) -> StepFailure:
        """Return the failure of a step that uses an object, where the earlier step that should make it gave None."""
        action = script.steps[index].action
        assert isinstance(action, Call | Get)
        maker = [step for step in script.steps[:index] if step.name == action.receiver][-1].action
        none = self.crashes.terms.none
        reason = f"`{maker.describe(60)}` gave {none} in place of an object, so there is no `{action.describe(60)}`."
        feedback = Feedback(reason, f"returns {none}", subject=maker.title)
        return StepFailure(self.crashes.with_definition(maker, feedback))

    def _check_crash(self, step: ScriptStep, limits: Limits, outcome: StepOutcome) -> StepFailure | None:
        """Return a failure if the step was stopped, or had an exception or an exit status that it does not expect."""
        raises = step.find(expect.Raises)
        is_surprise = outcome.raised and not (raises and is_expected(outcome.raised, raises.name))
        has_failed = outcome.exit_code and not (step.find(expect.Exits) or step.find(expect.Oracle))
        if not (outcome.stop or is_surprise or has_failed):
            return None
        must_raise = name_in_language(raises.name, self.crashes.terms) if raises else ""
        judgement = self.crashes.judge(step.action, outcome, limits, must_raise)
        return StepFailure(judgement.feedback, judgement.verdict)

    def _check_result_type(
        self, step: ScriptStep, expectations: tuple[Expectation, ...], outcome: StepOutcome
    ) -> StepFailure | None:
        """Return a failure if the result is not of its declared type.

        A result that nothing uses may be anything: a `push` that returns its stack has made no mistake.
        """
        declared = step.action.result_type
        expected = next((each for each in expectations if isinstance(each, expect.Returns)), None)
        is_used = (step.name or step.find(expect.Checker)) and declared.kind not in (TypeKind.NONE, TypeKind.ANY)
        if step.find(expect.Raises) or not (expected or is_used):
            return None
        found = check_type(outcome.returned, declared, self.hooks.api, _result_name(step))
        return self._explain_wrong_result(found, step, expected, outcome) if found else None

    def _check_expectation(
        self, expectation: Expectation, step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None
    ) -> StepFailure | None:
        """Return a failure if the outcome does not meet this one expectation."""
        match expectation:
            case expect.Raises():
                return self._check_raises(expectation, outcome)
            case expect.Returns(value, tolerance):
                declared = step.action.result_type
                found = compare_values(value, outcome.returned, declared, tolerance, self.hooks.api, _result_name(step))
                return self._explain_wrong_result(found, step, expectation, outcome) if found else None
            case expect.Unchanged() | expect.Leaves():
                assert isinstance(step.action, Call)
                return self._check_argument(expectation, step.action, outcome)
            case expect.Prints(match):
                return self._check_output(match, outcome.stdout, "the output", step, outcome)
            case expect.PrintsError(match):
                return self._check_output(match, outcome.stderr, "the error output", step, outcome)
            case expect.Writes():
                return self._check_file(expectation, outcome)
            case expect.Exits(code):
                return _check_exit_status(code, outcome)
            case expect.Frees() if outcome.leak:
                feedback = Feedback(outcome.leak.text, "leaks memory")
                return StepFailure(with_trace(feedback, outcome.leak.frames, self.crashes.build))
            case expect.Checker():
                return self._run_checker(expectation, step, outcome, reference)
        return None

    def _check_raises(self, expectation: expect.Raises, outcome: StepOutcome) -> StepFailure | None:
        """Return a failure if nothing was raised, or the message is wrong. `_check_crash` has checked the class."""
        name = name_in_language(expectation.name, self.crashes.terms)
        if not outcome.raised:
            got = self._show(outcome.returned)
            return StepFailure(Feedback(f"It must raise {name} here.", f"does not raise {name}", got=got))
        if not expectation.message:
            return None
        found = check_match(expectation.message, outcome.raised.text, "the message", self.hooks.search)
        if not found:
            return None
        reason = f"It raised {exception_text(outcome.raised)}\n{found.reason}"
        feedback = with_trace(Feedback(reason, found.mistake), outcome.raised.frames[-1:], self.crashes.build)
        return StepFailure(feedback, is_near_miss=found.is_near_miss)

    def _explain_wrong_result(
        self, found: Difference, step: ScriptStep, expected: expect.Returns | None, outcome: StepOutcome
    ) -> StepFailure:
        """Return the failure for a wrong result, with the expected and the returned values."""
        shown = self._show(expected.value) if expected else ""
        failure = _failure_from(
            found, expected=shown, got=self._show(outcome.returned), is_vague=found.mistake == WRONG_VALUE
        )
        if outcome.returned is None and isinstance(step.action, Call):
            return StepFailure(self._explain_none(step.action, expected, outcome, failure.feedback))
        return failure

    def _explain_none(
        self, call: Call, expected: expect.Returns | None, outcome: StepOutcome, feedback: Feedback
    ) -> Feedback:
        """Reword the feedback for a call that returned None. If it printed instead, point at its last print."""
        terms, build = self.crashes.terms, self.crashes.build
        printed = output_lines(outcome.stdout)
        if not printed:
            reason = f"It returned {terms.none}. {terms.returned_none}"
            return feedback._replace(reason=reason, mistake=f"returns {terms.none}")
        candidates = (printed[-1], "\n".join(printed))
        is_right = expected and any(_text_spells_value(text, expected.value) for text in candidates)
        what = "the right answer" if is_right else "something"
        name = bare_name(call.title)
        prints = [use for use in build.uses if name in use.inside and terms.print_calls.intersection(use.names)]
        reason = f"It printed {what} but returned {terms.none}. {terms.printed_instead}"
        feedback = feedback._replace(
            reason=reason, mistake="prints instead of returning", printed=excerpt(outcome.stdout)
        )
        return with_trace(feedback, [Frame(use.where, name) for use in prints[-1:]], build)

    def _check_argument(
        self, expectation: expect.Unchanged | expect.Leaves, call: Call, outcome: StepOutcome
    ) -> StepFailure | None:
        """Return a failure if the call changed an argument that it must not, or left it with a wrong value."""
        name = expectation.argument
        if name not in call.args:  # It has a default, and the generator left it out.
            return None
        declared = call.signature.types[name]
        left = outcome.after[name]
        if isinstance(expectation, expect.Leaves):
            if compare_values(expectation.value, left, declared, expectation.tolerance, self.hooks.api):
                reason = f"Afterwards `{name}` is {show(left)}, but it must be {show(expectation.value)}."
                return StepFailure(Feedback(reason, f"leaves `{name}` wrong"))
            return None
        exact = declared if declared.classes else ANY  # Under `float`, an int would stand for an equal float.
        if compare_values(outcome.before.get(name, call.args[name]), left, exact, EXACT, self.hooks.api):
            reason = f"It changed its argument `{name}` to {show(left)}. Work on a copy instead."
            return StepFailure(Feedback(reason, "changes its argument"))
        return None

    def _check_output(
        self, match: TextMatch, got: str, subject: str, step: ScriptStep, outcome: StepOutcome
    ) -> StepFailure | None:
        """Return a failure if the printed text `got` does not match. `subject` names it, like "the output".

        If a program's output reports a failed test, the feedback shows that part, and not the first lines.
        """
        found = check_match(match, got, subject, self.hooks.search)
        if not found:
            return None
        is_whole = match.kind in (MatchKind.TEXT, MatchKind.TOKENS)
        printed = excerpt(got)
        is_report = isinstance(step.action, RunProgram) and not mentions_failure(match.text)
        if is_report and (mentions_failure(outcome.stdout) or mentions_failure(outcome.stderr)):
            printed = last_output(outcome) or printed
        return _text_failure(found, expected=excerpt(match.text) if is_whole else "", printed=printed)

    def _check_file(self, expectation: expect.Writes, outcome: StepOutcome) -> StepFailure | None:
        """Return a failure if the program did not write the file, or wrote the wrong text."""
        name = expectation.file
        if name not in outcome.files:
            return StepFailure(Feedback(f"It did not write the file {name}.", f"does not write {name}"))
        if not expectation.match:
            return None
        found = check_match(expectation.match, outcome.files[name], name, self.hooks.search)
        return _text_failure(found) if found else None

    def _run_checker(
        self, checker: expect.Checker, step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None
    ) -> StepFailure | None:
        """Call the step's checker, and turn its fault into a failure with its credit and hint; None if it passes."""
        if found := self._find_mistyped_argument(step, outcome):
            return _failure_from(found)
        references_run = as_run(step, reference, self.hooks) if checker.takes_reference and reference else None
        fault = self.hooks.check(checker.name, as_run(step, outcome, self.hooks), references_run)
        if fault is None:
            return None
        found = Difference(fault.reason, fault.cause or f"fails {checker.name}")
        if fault.expected is not None and (text := compare_texts(fault.expected, outcome.stdout)):
            found = Difference(f"{fault.reason} {text.reason}".lstrip(), fault.cause or text.mistake, text.is_near_miss)
        parts = self._describe_run(step, outcome, fault)
        is_vague = not (fault.cause or found.is_near_miss)
        failure = _failure_from(found._replace(reason=clip(found.reason, 3000)), is_vague=is_vague, **parts)
        return failure._replace(credit=Fraction(fault.credit).limit_denominator(10**6), hint=fault.hint)

    def _find_mistyped_argument(self, step: ScriptStep, outcome: StepOutcome) -> Difference | None:
        """Describe an attribute of the wrong type in an argument from an earlier step, which could crash a checker."""
        types = step.action.signature.types if isinstance(step.action, Call) else {}
        for name, value in outcome.before.items():
            is_meant = find_type_mismatch(value, types[name])  # A case may pass on a None, or a result of type `Any`.
            if not is_meant and (found := check_type(value, types[name], self.hooks.api, name)):
                return found
        return None

    def _describe_run(self, step: ScriptStep, outcome: StepOutcome, fault: Fault) -> dict[str, Any]:
        """Return the `Feedback` fields to show beside a checker's reason: the exception, the output or the result."""
        if outcome.raised:
            return {"advice": f"It raised {exception_text(outcome.raised)}"}
        if step.action.result_type.kind is TypeKind.NONE:
            return {"printed": excerpt(outcome.stdout)}
        path = _path_around(outcome.returned, fault.at)
        marked = " → ".join(f"[{item}]" if is_broken else item for item, is_broken in path)
        return {"got": marked or self._show(outcome.returned), "path": path}

    def _show(self, value: object) -> str:
        """Format a value, with the student's language's word for None."""
        return self.crashes.terms.none if value is None else show(value)


def _hint_keys(failure: StepFailure) -> tuple[str, ...]:
    """Return the keys under which to look up a failure's hint; none if its checker gave a hint of its own."""
    if failure.hint is not None:
        return ()
    if not failure.has_run:
        return general_hint_keys(failure.verdict)
    return hint_keys_of(failure.verdict, failure.is_near_miss)


def _result_name(step: ScriptStep) -> str:
    """Return what messages call a step's result: the attribute's name for a `get`, and otherwise "result"."""
    return step.action.describe() if isinstance(step.action, Get) else "result"


def _check_exit_status(code: int | None, outcome: StepOutcome) -> StepFailure | None:
    """Return a failure if the exit status is not `code`. A `code` of None stands for any but 0."""
    if code is None and not outcome.exit_code:
        reason = "It ended with exit status 0, which means success. Here it must end with another."
    elif code is not None and code != outcome.exit_code:
        reason = f"It ended with exit status {outcome.exit_code}, not {code}."
    else:
        return None
    return StepFailure(Feedback(reason, "wrong exit status", printed=last_output(outcome), is_vague=True))


def _path_around(value: Any, at: int | None) -> tuple[tuple[str, bool], ...]:
    """Return the items of a list around index `at` as (text, is_broken). The step to `at` is one piece: "a → b"."""
    if at is None or not isinstance(value, list) or not 0 <= at < len(value):
        return ()

    def items(start: int, end: int) -> list[str]:
        return [_show_path_item(each) for each in value[max(start, 0) : max(end, 0)]]

    before = items(at - 4, at - 1)
    if at > 4:
        before.insert(0, "…")
    after = items(at + 1, at + 4)
    if at + 4 < len(value):
        after.append(f"… {len(value):,} in all")
    broken = " → ".join(items(at - 1, at + 1))
    return (*((each, False) for each in before), (broken, True), *((each, False) for each in after))


def _show_path_item(value: object) -> str:
    """Format an item of a path: a short word as it is, and anything else as a value."""
    is_word = isinstance(value, str) and value.isalnum() and len(value) < 40
    return str(value) if is_word else show(value, 40)


def _text_spells_value(text: str, value: object) -> bool:
    """Return whether printed text has the same words and numbers as `value`, in any order and punctuation."""

    def pieces(shown: str) -> list[str]:
        return sorted("".join(c if c.isalnum() or c in "-." else " " for c in shown.casefold()).split())

    return pieces(text[:10_000]) == pieces(show(value, 10_000))
