"""Judging what a script did."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from grader.groups.cases import exits
from grader.groups.cases import expectations as expect
from grader.groups.cases.call_history import describe_call
from grader.groups.cases.expectations import Expectation
from grader.groups.cases.failure import StepFailure
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.context import SharedHooks
from grader.judge import dialogues
from grader.judge.compare import WRONG_VALUE, check_type, compare_values
from grader.judge.crashes import CrashExplainer, exception_text, quote_frame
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


def _failure(found: Difference, **parts: Any) -> StepFailure:
    return StepFailure(Feedback(found.reason, found.mistake, **parts), is_near_miss=found.is_near_miss)


def _text_failure(found: Difference, **parts: Any) -> StepFailure:
    return _failure(found, is_vague=not found.is_near_miss, **parts)


def checker_failed(error: CheckerFailed) -> Judgement:
    return Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "a checker failed", by_author=True))


def as_run(step: ScriptStep, outcome: StepOutcome, checks: SharedHooks) -> Run:
    """What the assignment's own code is told of a step."""
    action = step.action
    return Run(
        data=checks.data,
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
    checks: SharedHooks
    accidents: CrashExplainer

    def judge(self, script: Script, limits: Limits, observation: Observation, answer: Answer) -> Judgement:
        """The verdict is that of the first step that earns the least."""
        if observation.failed_early:
            judgement = self.accidents.judge_early(observation, limits)
            return replace(judgement, hint_keys=general_hint_keys(judgement.verdict))
        worst = PASSED
        for index, outcome in enumerate(observation.outcomes):
            try:
                failure = self._step(script, index, limits, outcome, answer[index] if answer else None)
            except CheckerFailed as error:
                return checker_failed(error)
            if failure and (worst is PASSED or failure.credit < worst.credit):
                worst = self._judgement(script, index, failure, outcome)
                if not failure.credit:
                    break
        return worst

    def _judgement(self, script: Script, index: int, failure: StepFailure, outcome: StepOutcome) -> Judgement:
        step = script.steps[index]
        call = describe_call(script, index, outcome, failure.replies, self.accidents.command)
        feedback = self.accidents.with_definition(step.action, failure.feedback)
        feedback = feedback._replace(call=call, subject=feedback.subject or step.action.title, step=index)
        return Judgement(failure.verdict, feedback, _hint_keys(failure), failure.credit, failure.hint or "")

    def _step(
        self, script: Script, index: int, limits: Limits, outcome: StepOutcome, reference: StepOutcome | None
    ) -> StepFailure | None:
        step = script.steps[index]
        if outcome.stop is Stop.NO_RECEIVER:
            return self._no_receiver(script, index)
        if failure := exits.check_driver(step, outcome, reference, self.accidents.build):
            return failure
        departure = self._departure(step, outcome)
        if departure and departure.replies != len(outcome.replies):  # It came before any accident.
            return departure
        if failure := self._accident(step, limits, outcome):
            if outcome.stop is Stop.MISSING:
                return failure._replace(has_run=False)
            return failure
        if departure:
            return departure
        expectations = step.expectations_given(reference)
        if outcome.is_waiting and any(isinstance(each, expect.Exits | expect.Writes) for each in expectations):
            return _failure(dialogues.STILL_WAITS)
        if failure := self._wrong_type(step, expectations, outcome):
            return failure
        if outcome.exit_code and any(isinstance(each, expect.Exits) and each.code == 0 for each in expectations):
            return _exits(0, outcome)  # A driver's last lines say more than a difference in its output does.
        for expectation in expectations:
            if failure := self._unmet(expectation, step, outcome, reference):
                return exits.hold_if_in_doubt(step, outcome, reference, failure.credit) or failure
        return exits.hold_if_in_doubt(step, outcome, reference, Fraction(1))

    def _departure(self, step: ScriptStep, outcome: StepOutcome) -> StepFailure | None:
        converses = step.find(expect.Converses)
        found = converses and outcome.replies and dialogues.find_deviation(converses.turns, outcome, self.checks.search)
        if not found:
            return None
        is_vague = found.is_about_text and not found.difference.is_near_miss
        return _failure(found.difference, expected=found.expected, is_vague=is_vague)._replace(replies=found.replies)

    def _no_receiver(self, script: Script, index: int) -> StepFailure:
        action = script.steps[index].action
        assert isinstance(action, Call | Get)
        maker = [step for step in script.steps[:index] if step.name == action.receiver][-1].action
        none = self.accidents.terms.none
        reason = f"`{maker.describe(60)}` gave {none} in place of an object, so there is no `{action.describe(60)}`."
        feedback = Feedback(reason, f"returns {none}", subject=maker.title)
        return StepFailure(self.accidents.with_definition(maker, feedback))

    def _accident(self, step: ScriptStep, limits: Limits, outcome: StepOutcome) -> StepFailure | None:
        raises = step.find(expect.Raises)
        is_surprise = outcome.raised and not (raises and is_expected(outcome.raised, raises.name))
        has_failed = outcome.exit_code and not (step.find(expect.Exits) or step.find(expect.Oracle))
        if not (outcome.stop or is_surprise or has_failed):
            return None
        must_raise = name_in_language(raises.name, self.accidents.terms) if raises else ""
        judgement = self.accidents.judge(step.action, outcome, limits, must_raise)
        return StepFailure(judgement.feedback, judgement.verdict)

    def _wrong_type(
        self, step: ScriptStep, expectations: tuple[Expectation, ...], outcome: StepOutcome
    ) -> StepFailure | None:
        """What nothing looks at may be anything: a `push` that returns its stack has made no mistake."""
        declared = step.action.result_type
        expected = next((each for each in expectations if isinstance(each, expect.Returns)), None)
        is_used = (step.name or step.find(expect.Checker)) and declared.kind not in (TypeKind.NONE, TypeKind.ANY)
        if step.find(expect.Raises) or not (expected or is_used):
            return None
        found = check_type(outcome.returned, declared, self.checks.api, _result_name(step))
        return self._wrong_result(found, step, expected, outcome) if found else None

    def _unmet(
        self, expectation: Expectation, step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None
    ) -> StepFailure | None:
        match expectation:
            case expect.Raises():
                return self._raises(expectation, outcome)
            case expect.Returns(value, tolerance):
                declared = step.action.result_type
                found = compare_values(
                    value, outcome.returned, declared, tolerance, self.checks.api, _result_name(step)
                )
                return self._wrong_result(found, step, expectation, outcome) if found else None
            case expect.Unchanged() | expect.Leaves():
                assert isinstance(step.action, Call)
                return self._argument(expectation, step.action, outcome)
            case expect.Prints(match):
                return self._text(match, outcome.stdout, "the output", step, outcome)
            case expect.PrintsError(match):
                return self._text(match, outcome.stderr, "the error output", step, outcome)
            case expect.Writes():
                return self._writes(expectation, outcome)
            case expect.Exits(code):
                return _exits(code, outcome)
            case expect.Frees() if outcome.leak:
                trace = tuple(quote_frame(frame, self.accidents.build) for frame in outcome.leak.frames)
                lines = tuple(frame.where for frame in outcome.leak.frames[-1:])
                return StepFailure(Feedback(outcome.leak.text, "leaks memory", trace=trace, lines=lines))
            case expect.Checker():
                return self._check(expectation, step, outcome, reference)
        return None

    def _raises(self, expectation: expect.Raises, outcome: StepOutcome) -> StepFailure | None:
        name = name_in_language(expectation.name, self.accidents.terms)
        if not outcome.raised:
            got = self._show(outcome.returned)
            return StepFailure(Feedback(f"It must raise {name} here.", f"does not raise {name}", got=got))
        if not expectation.message:
            return None
        found = check_match(expectation.message, outcome.raised.text, "the message", self.checks.search)
        if not found:
            return None
        reason = f"It raised {exception_text(outcome.raised)}\n{found.reason}"
        frames = outcome.raised.frames[-1:]
        trace = tuple(quote_frame(frame, self.accidents.build) for frame in frames)
        return _failure(found._replace(reason=reason), trace=trace, lines=tuple(frame.where for frame in frames))

    def _wrong_result(
        self, found: Difference, step: ScriptStep, expected: expect.Returns | None, outcome: StepOutcome
    ) -> StepFailure:
        shown = self._show(expected.value) if expected else ""
        failure = _failure(
            found, expected=shown, got=self._show(outcome.returned), is_vague=found.mistake == WRONG_VALUE
        )
        if outcome.returned is None and isinstance(step.action, Call):
            return StepFailure(self._returned_none(step.action, expected, outcome, failure.feedback))
        return failure

    def _returned_none(
        self, call: Call, expected: expect.Returns | None, outcome: StepOutcome, feedback: Feedback
    ) -> Feedback:
        terms, build = self.accidents.terms, self.accidents.build
        printed = output_lines(outcome.stdout)
        if not printed:
            reason = f"It returned {terms.none}. {terms.returned_none}"
            return feedback._replace(reason=reason, mistake=f"returns {terms.none}")
        is_right = expected and (_spells(printed[-1], expected.value) or _spells("\n".join(printed), expected.value))
        what = "the right answer" if is_right else "something"
        name = bare_name(call.title)
        prints = [use for use in build.uses if name in use.inside and terms.print_calls.intersection(use.names)]
        return feedback._replace(
            reason=f"It printed {what} but returned {terms.none}. {terms.printed_instead}",
            mistake="prints instead of returning",
            printed=excerpt(outcome.stdout),
            trace=tuple(quote_frame(Frame(use.where, name), build) for use in prints[-1:]),
            lines=tuple(use.where for use in prints[-1:]),
        )

    def _argument(
        self, expectation: expect.Unchanged | expect.Leaves, call: Call, outcome: StepOutcome
    ) -> StepFailure | None:
        name = expectation.argument
        if name not in call.args:  # It has a default, and the generator left it out.
            return None
        declared = call.signature.types[name]
        left = outcome.after[name]
        if isinstance(expectation, expect.Leaves):
            if compare_values(expectation.value, left, declared, expectation.tolerance, self.checks.api):
                reason = f"Afterwards `{name}` is {show(left)}, but it must be {show(expectation.value)}."
                return StepFailure(Feedback(reason, f"leaves `{name}` wrong"))
            return None
        exact = declared if declared.classes else ANY  # Under `float`, an int would stand for an equal float.
        if compare_values(outcome.before.get(name, call.args[name]), left, exact, EXACT, self.checks.api):
            reason = f"It changed its argument `{name}` to {show(left)}. Work on a copy instead."
            return StepFailure(Feedback(reason, "changes its argument"))
        return None

    def _text(
        self, match: TextMatch, got: str, subject: str, step: ScriptStep, outcome: StepOutcome
    ) -> StepFailure | None:
        found = check_match(match, got, subject, self.checks.search)
        if not found:
            return None
        is_whole = match.kind in (MatchKind.TEXT, MatchKind.TOKENS)
        printed = excerpt(got)
        is_report = isinstance(step.action, RunProgram) and not mentions_failure(match.text)
        if is_report and (mentions_failure(outcome.stdout) or mentions_failure(outcome.stderr)):
            printed = last_output(outcome) or printed
        return _text_failure(found, expected=excerpt(match.text) if is_whole else "", printed=printed)

    def _writes(self, expectation: expect.Writes, outcome: StepOutcome) -> StepFailure | None:
        name = expectation.file
        if name not in outcome.files:
            return StepFailure(Feedback(f"It did not write the file {name}.", f"does not write {name}"))
        found = expectation.match and check_match(expectation.match, outcome.files[name], name, self.checks.search)
        return _text_failure(found) if found else None

    def _check(
        self, checker: expect.Checker, step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None
    ) -> StepFailure | None:
        if found := self._broken_argument(step, outcome):
            return _failure(found)
        references_run = as_run(step, reference, self.checks) if checker.takes_reference and reference else None
        fault = self.checks.check(checker.name, as_run(step, outcome, self.checks), references_run)
        if fault is None:
            return None
        found = Difference(fault.reason, fault.cause or f"fails {checker.name}")
        if fault.expected is not None and (text := compare_texts(fault.expected, outcome.stdout)):
            found = Difference(f"{fault.reason} {text.reason}".lstrip(), fault.cause or text.mistake, text.is_near_miss)
        parts = self._what_it_did(step, outcome, fault)
        is_vague = not (fault.cause or found.is_near_miss)
        failure = _failure(found._replace(reason=clip(found.reason, 3000)), is_vague=is_vague, **parts)
        return failure._replace(credit=Fraction(fault.credit).limit_denominator(10**6), hint=fault.hint)

    def _broken_argument(self, step: ScriptStep, outcome: StepOutcome) -> Difference | None:
        """An attribute of the wrong type in an earlier step's object, which a checker could crash on."""
        types = step.action.signature.types if isinstance(step.action, Call) else {}
        for name, value in outcome.before.items():
            is_meant = find_type_mismatch(value, types[name])  # A case may pass on a None, or a result of type `Any`.
            if not is_meant and (found := check_type(value, types[name], self.checks.api, name)):
                return found
        return None

    def _what_it_did(self, step: ScriptStep, outcome: StepOutcome, fault: Fault) -> dict[str, Any]:
        """The parts of the feedback that a checker's reason goes on from."""
        if outcome.raised:
            return {"advice": f"It raised {exception_text(outcome.raised)}"}
        if step.action.result_type.kind is TypeKind.NONE:
            return {"printed": excerpt(outcome.stdout)}
        path = _path(outcome.returned, fault.at)
        marked = " → ".join(f"[{item}]" if is_broken else item for item, is_broken in path)
        return {"got": marked or self._show(outcome.returned), "path": path}

    def _show(self, value: object) -> str:
        return self.accidents.terms.none if value is None else show(value)


def _hint_keys(failure: StepFailure) -> tuple[str, ...]:
    if failure.hint is not None:
        return ()
    return (
        hint_keys_of(failure.verdict, failure.is_near_miss) if failure.has_run else general_hint_keys(failure.verdict)
    )


def _result_name(step: ScriptStep) -> str:
    return step.action.describe() if isinstance(step.action, Get) else "result"


def _exits(code: int | None, outcome: StepOutcome) -> StepFailure | None:
    if code is None and not outcome.exit_code:
        reason = "It ended with exit status 0, which means success. Here it must end with another."
    elif code is not None and code != outcome.exit_code:
        reason = f"It ended with exit status {outcome.exit_code}, not {code}."
    else:
        return None
    return StepFailure(Feedback(reason, "wrong exit status", printed=last_output(outcome), is_vague=True))


def _path(value: Any, at: int | None) -> tuple[tuple[str, bool], ...]:
    """The part of a list around the step to item `at`, with that step as one piece."""
    if at is None or not isinstance(value, list) or not 0 <= at < len(value):
        return ()

    def items(start: int, end: int) -> list[str]:
        return [_item(each) for each in value[max(start, 0) : max(end, 0)]]

    before = items(at - 4, at - 1)
    if at > 4:
        before.insert(0, "…")
    after = items(at + 1, at + 4)
    if at + 4 < len(value):
        after.append(f"… {len(value):,} in all")
    broken = " → ".join(items(at - 1, at + 1))
    return (*((each, False) for each in before), (broken, True), *((each, False) for each in after))


def _item(value: object) -> str:
    is_word = isinstance(value, str) and value.isalnum() and len(value) < 40
    return str(value) if is_word else show(value, 40)


def _spells(text: str, value: object) -> bool:
    """Whether printed text is `value`, however a language orders and quotes it."""

    def pieces(shown: str) -> list[str]:
        return sorted("".join(c if c.isalnum() or c in "-." else " " for c in shown.casefold()).split())

    return pieces(text[:10_000]) == pieces(show(value, 10_000))
