"""Judging what the steps of a case did against what is expected of them."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, Self

from grader.groups.cases import exits
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.context import BuiltSubmission
from grader.hooks.client import Hooks
from grader.judge import dialogues
from grader.judge.compare import WRONG_VALUE, check_type, compare_values
from grader.judge.crashes import CrashExplainer, exception_text, quote_frames
from grader.judge.exceptions import is_expected, name_in_language
from grader.judge.output import last_output, mentions_failure
from grader.judge.texts import Difference, check_match, compare_texts, excerpt, output_lines
from grader.model.actions import FAILS_HERE, Call, Get, RunProgram
from grader.model.api import bare_name
from grader.model.assignment import EXACT, Limits
from grader.model.checkers import CheckerFailed, Run
from grader.model.matches import MatchKind, TextMatch
from grader.model.observation import Answer, Frame, Observation, StepOutcome, Stop
from grader.model.result import PASSED, Feedback, Judgement, Verdict
from grader.model.text import clip
from grader.model.values import ANY, TypeKind, find_type_mismatch, show

_MAX_EARLIER_STEPS = 8  # that a message shows


def checker_failed(error: CheckerFailed) -> Judgement:
    """Return the `grader_error` for a checker or an allowance that crashed, or returned nonsense."""
    return Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "a checker failed", by_author=True))


def as_run(step: ScriptStep, outcome: StepOutcome, hooks: Hooks) -> Run:
    """Convert a step and its outcome to the `Run` that checkers and allowances are given."""
    return Run(
        data=hooks.data,
        args={**step.args, **outcome.before},
        returned=outcome.returned,
        stdin=step.input,
        argv=step.action.argv if isinstance(step.action, RunProgram) else (),
        stdout="".join(f"{line}\n" for line in output_lines(outcome.stdout)),
        stderr=outcome.stderr,
        exit_code=outcome.exit_code,
        files=dict(outcome.files),
        raised=outcome.raised.names[0] if outcome.raised else "",
        message=outcome.raised.text if outcome.raised else "",
    )


class ScriptJudge(NamedTuple):
    """Judges the observed steps of a case. It runs no student code, but may call the assignment's checkers."""

    hooks: Hooks
    crashes: CrashExplainer

    @classmethod
    def of(cls, built: BuiltSubmission) -> Self:
        """Return the judge whose messages quote this submission's code."""
        return cls(built.hooks, built.crash_explainer)

    def judge(self, script: Script, limits: Limits, observation: Observation, answer: Answer) -> Judgement:
        """Judge each observed step. Return the judgement of the first that earns the least, or a pass if all pass."""
        if observation.failed_early:
            return self.crashes.judge_early(observation, limits)
        worst = PASSED
        for index, outcome in enumerate(observation.outcomes):
            step_judge = _StepJudge(self, script.steps[: index + 1], outcome, answer[index] if answer else None)
            try:
                failure = step_judge.judge(limits)
            except CheckerFailed as error:
                return checker_failed(error)
            if failure and (worst is PASSED or failure.credit < worst.credit):
                worst = failure
                if not failure.credit:
                    break
        return worst


class _StepJudge:
    """Judges the last of `steps`. Each `_check` method returns the step's failure, or None if it finds no fault."""

    def __init__(
        self, judge: ScriptJudge, steps: tuple[ScriptStep, ...], outcome: StepOutcome, reference: StepOutcome | None
    ) -> None:
        self.hooks, self.crashes = judge
        self.earlier, self.step = steps[:-1], steps[-1]
        self.action = self.step.action
        self.outcome = outcome
        self.reference = reference
        self.expected = self.step.expected_given(reference)
        self.result_name = self.action.describe() if isinstance(self.action, Get) else "result"
        self.deviation = dialogues.find_deviation(self.expected.dialogue, outcome, self.hooks.search)

    def judge(self, limits: Limits) -> Judgement | None:
        """Return how the step failed or why it is held, with the calls that led to it; None if it passed."""
        failure = self._check_ending(limits)
        if not failure:
            failure = self._check_expectations()
            credit = failure.credit if failure else Fraction(1)
            failure = exits.hold_if_in_doubt(self.step, self.outcome, self.reference, credit) or failure
        if not failure:
            return None
        feedback = self.crashes.with_definition(self.action, failure.feedback)
        subject = feedback.subject or self.action.title
        feedback = feedback._replace(call=self._describe_steps(), subject=subject, step=len(self.earlier))
        return replace(failure, feedback=feedback)

    def _check_ending(self, limits: Limits) -> Judgement | None:
        """Check that the step could start, kept to its dialogue, and did not crash or end the course's driver."""
        if self.outcome.stop is Stop.NO_RECEIVER:
            return self._explain_no_receiver()
        if failure := exits.check_driver(self.step, self.outcome, self.reference, self.crashes.build):
            return failure
        if self.deviation and self.deviation.replies != len(self.outcome.replies):  # It came before any crash.
            return self.deviation.judgement
        if failure := self._check_crash(limits):
            return failure
        if self.deviation:
            return self.deviation.judgement
        if self.outcome.is_waiting and (self.expected.exit_code is not None or self.expected.writes):
            return dialogues.STILL_WAITS.to_judgement()
        return None

    def _check_expectations(self) -> Judgement | None:
        """Check everything that the step expects, and return the first failure."""
        expected, outcome = self.expected, self.outcome
        return (
            self._check_result()
            # A failing driver's last lines say more than a difference in its output does.
            or (self._check_exit_status() if expected.exit_code == 0 else None)
            or self._check_raises()
            or self._check_arguments()
            or self._check_output(expected.stdout, outcome.stdout, "the output")
            or self._check_output(expected.stderr, outcome.stderr, "the error output")
            or self._check_files()
            or self._check_exit_status()
            or self._check_with_checker()
            or self._check_leak()
        )

    def _explain_no_receiver(self) -> Judgement:
        """Return the failure of a step that uses an object, where the earlier step that should make it gave None."""
        action = self.action
        assert isinstance(action, Call | Get)
        maker = [step for step in self.earlier if step.name == action.receiver][-1].action
        none = self.crashes.terms.none
        reason = f"`{maker.describe(60)}` gave {none} in place of an object, so there is no `{action.describe(60)}`."
        failure = Difference(reason, f"returns {none}").to_judgement(subject=maker.title)
        return replace(failure, feedback=self.crashes.with_definition(maker, failure.feedback))

    def _check_crash(self, limits: Limits) -> Judgement | None:
        """Check that the step was not stopped, and had no exception or exit status that it does not expect."""
        expected, outcome = self.expected, self.outcome
        is_surprise = outcome.raised and not (expected.raises and is_expected(outcome.raised, expected.raises))
        has_failed = outcome.exit_code and expected.exit_code is None and not expected.oracle
        if not (outcome.stop or is_surprise or has_failed):
            return None
        return self.crashes.judge(self.action, outcome, limits, name_in_language(expected.raises, self.crashes.terms))

    def _check_result(self) -> Judgement | None:
        """Check the result's type, and its value if one is expected.

        A result that nothing uses may be anything: a `push` that returns its stack has made no mistake.
        """
        expected, returned, declared = self.expected, self.outcome.returned, self.action.result_type
        is_used = (self.step.name or expected.checker) and declared.kind not in (TypeKind.NONE, TypeKind.ANY)
        if expected.raises or not (expected.has_returns or is_used):
            return None
        api = self.hooks.api
        found = check_type(returned, declared, api, self.result_name)
        if not found and expected.has_returns:
            found = compare_values(expected.returns, returned, declared, expected.tolerance, api, self.result_name)
        if not found:
            return None
        shown: dict[str, Any] = {"got": self._show(returned)}
        if expected.has_returns:
            shown["expected"] = self._show(expected.returns)
        if returned is None and isinstance(self.action, Call):
            return self._explain_none(shown)
        return found.to_judgement(is_vague=found.mistake == WRONG_VALUE, **shown)

    def _explain_none(self, shown: dict[str, Any]) -> Judgement:
        """Return the failure of a call that gave None, with the `Feedback` fields `shown`. It may point at a print."""
        terms, build = self.crashes.terms, self.crashes.build
        printed = output_lines(self.outcome.stdout)
        if not printed:
            reason = f"It returned {terms.none}. {terms.returned_none}"
            return Difference(reason, f"returns {terms.none}").to_judgement(**shown)
        candidates = (printed[-1], "\n".join(printed)) if self.expected.has_returns else ()
        is_right = any(_text_spells_value(text, self.expected.returns) for text in candidates)
        what = "the right answer" if is_right else "something"
        reason = f"It printed {what} but returned {terms.none}. {terms.printed_instead}"
        found = Difference(reason, "prints instead of returning")
        name = bare_name(self.action.title)
        prints = [use for use in build.uses if name in use.inside and terms.print_calls.intersection(use.names)]
        trace = quote_frames([Frame(use.where, name) for use in prints[-1:]], build)
        return found.to_judgement(printed=excerpt(self.outcome.stdout), **shown, **trace)

    def _check_raises(self) -> Judgement | None:
        """Check that an expected exception was raised, with the right message. `_check_crash` checks its class."""
        raised, message = self.outcome.raised, self.expected.message
        if self.expected.raises and not raised:
            name = name_in_language(self.expected.raises, self.crashes.terms)
            missing = Difference(f"It must raise {name} here.", f"does not raise {name}")
            return missing.to_judgement(got=self._show(self.outcome.returned))
        if raised and message and (found := check_match(message, raised.text, "the message", self.hooks.search)):
            found = found._replace(reason=f"It raised {exception_text(raised)}\n{found.reason}")
            return found.to_judgement(**quote_frames(raised.frames[-1:], self.crashes.build))
        return None

    def _check_arguments(self) -> Judgement | None:
        """Check that the call changed no argument that it must not, and left the others as the reference does."""
        if not isinstance(self.action, Call):
            return None
        types, after, api = self.action.signature.types, self.outcome.after, self.hooks.api
        before = {**self.action.args, **self.outcome.before}
        for name in self.expected.unchanged:
            exact = types[name] if types[name].classes else ANY  # Under `float`, an int would stand for an equal float.
            # A generator may leave out an argument that has a default.
            if name in before and compare_values(before[name], after[name], exact, EXACT, api):
                reason = f"It changed its argument `{name}` to {show(after[name])}. Work on a copy instead."
                return Difference(reason, "changes its argument").to_judgement()
        for name, value in self.expected.leaves.items():
            if compare_values(value, after[name], types[name], self.expected.tolerance, api):
                reason = f"Afterwards `{name}` is {show(after[name])}, but it must be {show(value)}."
                return Difference(reason, f"leaves `{name}` wrong").to_judgement()
        return None

    def _check_output(self, match: TextMatch | None, got: str, subject: str) -> Judgement | None:
        """Check the printed text `got` against `match`, if there is one. `subject` names it, like "the output".

        If a program's output reports a failed test, the feedback shows that part, and not the first lines.
        """
        if not match or not (found := check_match(match, got, subject, self.hooks.search)):
            return None
        printed = excerpt(got)
        is_report = isinstance(self.action, RunProgram) and not mentions_failure(match.text)
        if is_report and (mentions_failure(self.outcome.stdout) or mentions_failure(self.outcome.stderr)):
            printed = last_output(self.outcome) or printed
        expected = excerpt(match.text) if match.kind in (MatchKind.TEXT, MatchKind.TOKENS) else ""
        return found.to_judgement(is_vague=True, expected=expected, printed=printed)

    def _check_files(self) -> Judgement | None:
        """Check that the program wrote each file under `writes`, with the expected text."""
        for name, match in self.expected.writes.items():
            if name not in self.outcome.files:
                return Difference(f"It did not write the file {name}.", f"does not write {name}").to_judgement()
            if match and (found := check_match(match, self.outcome.files[name], name, self.hooks.search)):
                return found.to_judgement(is_vague=True)
        return None

    def _check_exit_status(self) -> Judgement | None:
        """Check the program's exit status, if the step expects one."""
        wanted, got = self.expected.exit_code, self.outcome.exit_code
        if wanted == "nonzero" and not got:
            reason = "It ended with exit status 0, which means success. Here it must end with another."
        elif wanted not in (None, "nonzero", got):
            reason = f"It ended with exit status {got}, not {wanted}."
        else:
            return None
        return Difference(reason, "wrong exit status").to_judgement(is_vague=True, printed=last_output(self.outcome))

    def _check_leak(self) -> Judgement | None:
        """Check that a program under `memcheck` freed all its memory."""
        leak = self.outcome.leak
        if not self.expected.memcheck or not leak:
            return None
        return Difference(leak.text, "leaks memory").to_judgement(**quote_frames(leak.frames, self.crashes.build))

    def _check_with_checker(self) -> Judgement | None:
        """Call the step's checker, if it has one, and turn its fault into a failure with its credit and hint."""
        name, step, outcome = self.expected.checker, self.step, self.outcome
        if not name:
            return None
        if mistyped := self._find_mistyped_argument():
            return mistyped.to_judgement()
        reference = self.reference if self.expected.checker_takes_reference else None
        references_run = as_run(step, reference, self.hooks) if reference else None
        fault = self.hooks.check(name, as_run(step, outcome, self.hooks), references_run)
        if fault is None:
            return None
        found = Difference(fault.reason, fault.cause or f"fails {name}")
        if fault.expected is not None and (text := compare_texts(fault.expected, outcome.stdout)):
            found = Difference(f"{fault.reason} {text.reason}".lstrip(), fault.cause or text.mistake, text.is_near_miss)
        found = found._replace(reason=clip(found.reason, 3000))
        failure = found.to_judgement(is_vague=not fault.cause, **self._describe_run(fault.at))
        failure = replace(failure, credit=Fraction(fault.credit).limit_denominator(10**6))
        return failure if fault.hint is None else replace(failure, hint=fault.hint, hint_keys=())

    def _find_mistyped_argument(self) -> Difference | None:
        """Describe an attribute of the wrong type in an argument from an earlier step, which could crash a checker."""
        types = self.action.signature.types if isinstance(self.action, Call) else {}
        for name, value in self.outcome.before.items():
            is_meant = find_type_mismatch(value, types[name])  # A case may pass on a None, or a result of type `Any`.
            if not is_meant and (found := check_type(value, types[name], self.hooks.api, name)):
                return found
        return None

    def _describe_run(self, at: int | None) -> dict[str, Any]:
        """Return the `Feedback` fields to show beside a checker's reason. `at` is the list item that it points at."""
        outcome = self.outcome
        if outcome.raised:
            return {"advice": f"It raised {exception_text(outcome.raised)}"}
        if self.action.result_type.kind is TypeKind.NONE:
            return {"printed": excerpt(outcome.stdout)}
        path = _path_around(outcome.returned, at)
        marked = " → ".join(f"[{item}]" if is_broken else item for item, is_broken in path)
        return {"got": marked or self._show(outcome.returned), "path": path}

    def _describe_steps(self) -> str:
        """Format the failed step as code, below the steps before it, or describe the run of a program."""
        if isinstance(self.action, RunProgram):
            return self._describe_program(self.action)
        calls = ["…"] if len(self.earlier) > _MAX_EARLIER_STEPS else []
        calls += [step.describe(200) for step in self.earlier[-_MAX_EARLIER_STEPS:]]
        return "\n".join([*calls, self.step.describe() + (FAILS_HERE if calls else "")])

    def _describe_program(self, run: RunProgram) -> str:
        """Describe a run of the program, with its command line and its input, or its dialogue up to the failure."""
        given = run.describe_input()
        if replies := self.outcome.replies[: self.deviation.replies if self.deviation else None]:
            given = f"what was typed in « »\n{dialogues.transcript(run.typed or (), replies)}"
        if run.argv and (self.crashes.command or run.command):
            return f"$ {run.command_line(self.crashes.command)}" + (f"\nwith {given}" if given else "")
        return f"{replace(run, typed=None).describe()}, with {given}" if replies else run.describe()

    def _show(self, value: object) -> str:
        """Format a value, with the student's language's word for None."""
        return self.crashes.terms.none if value is None else show(value)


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
