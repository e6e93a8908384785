"""Judging what one case did."""

import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.judge import accidents
from grader.judge.compare import difference, lines_of, text_difference, wrong_type
from grader.judge.exceptions import is_expected, usual_name
from grader.model.assignment import EXACT, Case, Step
from grader.model.checking import CheckerFailed, Fault, Run
from grader.model.observation import Frame, Observation, Outcome
from grader.model.result import Feedback, Judgement, Verdict
from grader.model.submission import Build
from grader.model.text import clip
from grader.model.values import ANY, NONE, Kind, Ref, Signature, show

Checker = Callable[[str, Run, Run | None], Fault | None]  # takes a checker's name, the run and the reference's run
PASSED = Judgement(Verdict.PASSED)


class Judge:
    def __init__(self, checker: Checker, data: Path, build: Build, confined: bool) -> None:
        self._checker, self._data, self._build, self._confined = checker, data, build, confined
        self._is_java = any(name.endswith(".java") for name in list(build.sources)[:1])

    def case(self, case: Case, observation: Observation) -> Judgement:
        if observation.before:
            return self._before(case, observation)
        named: dict[str, Any] = {}
        for index, (step, outcome) in enumerate(zip(case.steps, observation.outcomes, strict=False)):
            args = {key: named[value.name] if isinstance(value, Ref) else value for key, value in step.args.items()}
            try:
                verdict, feedback = self._step(case, step, args, outcome)
            except CheckerFailed as error:
                return Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "a checker failed"))
            if verdict is not Verdict.PASSED:
                earlier = [each.describe(200) for each in case.steps[:index]]
                calls = [*(["…"] if index > 8 else []), *earlier[-8:], step.describe()]
                cause = f"{step.title}: {feedback.cause}"
                return Judgement(verdict, feedback._replace(call="\n".join(calls), cause=cause, step=index))
            named |= {ref.name: outcome.after[key] for key in outcome.after if isinstance(ref := step.args[key], Ref)}
            named[step.bind] = outcome.returned
        return PASSED

    def _before(self, case: Case, observation: Observation) -> Judgement:
        name = observation.before.removesuffix("()")
        step = Step(case.where, Signature(name, (), NONE))
        verdict, feedback = accidents.accident(step, observation.outcomes[0], case.limits, self._build, self._confined)
        call = f"{observation.before}, before the first call"
        return Judgement(verdict, feedback._replace(call=call, cause=f"{name}: {feedback.cause}"))

    def _step(self, case: Case, step: Step, args: dict[str, Any], outcome: Outcome) -> Judgement:
        raised_as_asked = outcome.raised and is_expected(outcome.raised, step.raises)
        if step.raises and not raised_as_asked:
            step = replace(step, raises=usual_name(step.raises, self._is_java))
        any_status = step.exit_code is not None or step.must_fail or step.oracle
        if outcome.stop or (outcome.raised and not raised_as_asked) or (outcome.exit_code and not any_status):
            verdict, said = accidents.accident(step, outcome, case.limits, self._build, self._confined)
            return Judgement(verdict, self._locate(step, said))
        feedback = (
            self._result(step, outcome)
            or _effects(step, args, outcome)
            or (self._check(step, args, outcome) if step.check else None)
        )
        return Judgement(Verdict.WRONG, self._locate(step, feedback)) if feedback else PASSED

    def _locate(self, step: Step, feedback: Feedback) -> Feedback:
        where = accidents.definition(step.title, self._build)
        if not where or feedback.trace:
            return feedback
        return feedback._replace(trace=(accidents.quote(Frame(where, ""), self._build),), lines=(where,))

    def _result(self, step: Step, outcome: Outcome) -> Feedback | None:
        if not step.signature or outcome.raised:
            return None
        declared, got = step.signature.returns, outcome.returned
        if step.raises:
            return Feedback(f"It must raise {step.raises} here.", f"does not raise {step.raises}", got=show(got))
        from_reference = step.oracle and step.reference and declared.kind not in (Kind.NONE, Kind.OBJECT)
        expected = (step.reference.returned,) if from_reference and step.reference else step.returns
        # What nothing looks at may be anything: a `push` that returns its stack has made no mistake.
        if not expected and (declared.kind is Kind.NONE or not (step.check or step.bind)):
            return None
        found = wrong_type(got, declared) if expected or declared.kind is not Kind.ANY else None
        found = found or (difference(expected[0], got, declared, step.tolerance) if expected else None)
        if not found:
            return None
        feedback = Feedback(*found, expected=show(expected[0]) if expected else "", got=show(got))
        return self._returned_nothing(step, outcome, expected, feedback) if got is None else feedback

    def _returned_nothing(
        self, step: Step, outcome: Outcome, expected: tuple[Any, ...], feedback: Feedback
    ) -> Feedback:
        printed, nothing = lines_of(outcome.stdout), "null" if self._is_java else "None"
        feedback = feedback._replace(got=nothing)
        if not printed:
            return feedback._replace(
                reason=f"It returned {nothing}. Every path through the function must return a result.",
                cause="returns None",
            )
        right = expected and any(_spells(line, expected[0]) for line in (printed[-1], "\n".join(printed)))
        name = step.title.rpartition(".")[2]
        prints = [
            use for use in self._build.uses if {"print", ".println", ".print"} & set(use.names) and name in use.inside
        ]
        return feedback._replace(
            reason=f"It printed {'the right answer' if right else 'something'} but returned {nothing}. Use `return`.",
            cause="prints instead of returning",
            printed=excerpt(outcome.stdout),
            trace=tuple(accidents.quote(Frame(use.where, name), self._build) for use in prints[-1:]),
            lines=tuple(use.where for use in prints[-1:]),
        )

    def _check(self, step: Step, args: dict[str, Any], outcome: Outcome) -> Feedback | None:
        reference = self._run(step, args, step.reference) if step.asks_reference and step.reference else None
        fault = self._checker(step.check, self._run(step, args, outcome), reference)
        if fault is None:
            return None
        reason, cause = fault.reason, fault.cause or f"fails {step.check}"
        if fault.expected is not None and (found := text_difference(fault.expected, outcome.stdout)):
            reason, cause = f"{reason} {found.reason}".lstrip(), fault.cause or found.cause
        returns = step.signature and step.signature.returns.kind is not Kind.NONE
        if not returns:
            return Feedback(clip(reason, 3000), cause, printed=excerpt(outcome.stdout))
        path = _path(outcome.returned, fault.at)
        got = " → ".join(f"[{item}]" if broken else item for item, broken in path) or show(outcome.returned)
        return Feedback(clip(reason, 3000), cause, got=got, path=path)

    def _run(self, step: Step, args: dict[str, Any], outcome: Outcome) -> Run:
        return Run(
            data=self._data,
            args=copy.deepcopy(args),
            returned=copy.deepcopy(outcome.returned),
            stdin=step.stdin,
            argv=step.argv,
            stdout="".join(f"{line}\n" for line in lines_of(outcome.stdout)),
            stderr=outcome.stderr,
            exit_code=outcome.exit_code,
            files=dict(outcome.files),
        )


def _effects(step: Step, args: dict[str, Any], outcome: Outcome) -> Feedback | None:
    """All but the result: arguments, output, files and exit status."""
    for name in step.unchanged:
        if difference(args[name], outcome.after[name], ANY, EXACT):
            reason = f"It changed its argument `{name}` to {show(outcome.after[name])}. Work on a copy instead."
            return Feedback(reason, "changes its argument")
    oracle = step.reference if step.oracle else None
    for name, declared in step.signature.parameters if step.signature and oracle else ():
        if oracle and step.acts_in_place and name in oracle.after:
            wanted, left = oracle.after[name], outcome.after[name]
            if difference(wanted, left, declared, step.tolerance):
                return Feedback(
                    f"Afterwards `{name}` is {show(left)}, but it must be {show(wanted)}.", f"leaves `{name}` wrong"
                )
    prints_answer = not step.signature or step.signature.returns.kind is Kind.NONE
    stdout = oracle.stdout if oracle and prints_answer and step.stdout is None else step.stdout
    if stdout is not None and (found := text_difference(stdout, outcome.stdout)):
        return Feedback(*found, expected=excerpt(stdout), printed=excerpt(outcome.stdout))
    for name, text in step.writes.items():
        if name not in outcome.files:
            return Feedback(f"It did not write the file {name}.", f"does not write {name}")
        text = oracle.files.get(name) if oracle and text is None else text
        if text is not None and (found := text_difference(text, outcome.files[name], name)):
            return Feedback(*found)
    if step.must_fail and not outcome.exit_code:
        return Feedback("It ended with exit status 0, which says that all went well.", "wrong exit status")
    status = None if step.must_fail else oracle.exit_code if oracle and step.exit_code is None else step.exit_code
    if status is not None and status != outcome.exit_code:
        return Feedback(f"It ended with exit status {outcome.exit_code}, not {status}.", "wrong exit status")
    return None


def excerpt(text: str, most: int = 12) -> str:
    lines = lines_of(text)
    rest = [f"… {len(lines):,} lines in all"] if len(lines) > most else []
    return "\n".join([clip(line, 160) for line in lines[:most]] + rest)


def _path(value: Any, at: int | None) -> tuple[tuple[str, bool], ...]:
    """The part of a list around the step to item `at`, with that step as one piece."""
    if at is None or not isinstance(value, list) or not 0 <= at < len(value):
        return ()

    def items(start: int, end: int) -> list[str]:
        return [
            each if isinstance(each, str) and each.isalnum() and len(each) < 40 else show(each, 40)
            for each in value[max(start, 0) : max(end, 0)]
        ]

    before = ["…"] * (at > 4) + items(at - 4, at - 1)
    after = items(at + 1, at + 4) + [f"… {len(value):,} in all"] * (at + 4 < len(value))
    return (
        *((each, False) for each in before),
        (" → ".join(items(at - 1, at + 1)), True),
        *((each, False) for each in after),
    )


def _spells(text: str, value: object) -> bool:
    """Whether printed text is `value`, however a language orders and quotes it."""

    def pieces(shown: str) -> list[str]:
        return sorted("".join(c if c.isalnum() or c in "-." else " " for c in shown.casefold()).split())

    return pieces(text[:10_000]) == pieces(show(value, 10_000))
