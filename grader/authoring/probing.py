"""Putting made-up answers to an assignment's cases, without running anything."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from grader.engine import Suite
from grader.judge import Judge
from grader.model.assignment import Case, Step, Worth
from grader.model.observation import Observation, Outcome
from grader.model.result import ZERO, Judgement, Verdict
from grader.model.values import Foreign, Kind, Ref, ValueType, misfit, show

_SCALARS: dict[Kind, list[Any]] = {
    Kind.BOOL: [False, True],
    Kind.INT: [0, 1, -987654321, 10**30],
    Kind.FLOAT: [0.0, 1.0, -9e99, float("nan")],
    Kind.STR: ["", "junk", "Ü #\0\n"],
    Kind.OBJECT: [Foreign("an object")],
    Kind.ANY: [None, 0, "junk", [], {"junk": [1]}],
}
_OUTPUTS = ("", "junk\n", "0\n-1 9e99\n\n\0Ü\n")


def junk(declared: ValueType) -> list[Any]:
    """Values of the right type, and of no sense."""
    inner = [junk(item) for item in declared.items]
    match declared.kind:
        case Kind.OPTIONAL:
            return [None, *inner[0]]
        case Kind.LIST:
            return [[], *([each] for each in inner[0]), inner[0] * 2]
        case Kind.SET:
            return [set(), *({each} for each in inner[0] if not isinstance(each, list | set | dict))]
        case Kind.DICT:
            return [{}, *({key: each} for key in inner[0][1:3] for each in inner[1] if not isinstance(key, set))]
        case Kind.TUPLE if declared.open_ended:
            return [(), *((each,) for each in inner[0]), tuple(inner[0] * 2)]
        case Kind.TUPLE:
            return [tuple(values[at % len(values)] for values in inner) for at in range(4)]
    return _SCALARS.get(declared.kind, [None])


def _outcome(step: Step, returned: Any, stdout: str = "") -> Outcome:
    after = {name: None if isinstance(step.args[name], Ref) else step.args[name] for name in step.watched}
    status = None if step.signature else 0
    return Outcome(returned, stdout=stdout, exit_code=status, after=after, files=dict.fromkeys(step.writes, stdout))


def checker_faults(suite: Suite, judge: Judge) -> dict[str, str]:
    """What is wrong with each checker; empty text if nothing is."""
    verdicts: dict[str, list[tuple[str, Judgement]]] = {}
    for planned in suite.cases:
        for step in planned.case.steps:
            if step.check and len(verdicts.setdefault(step.check, [])) < 200:
                verdicts[step.check] += _fed_junk(planned.case, step, judge)
    faults = {}
    for name, tried in verdicts.items():
        crashes = [f"On {what}: {said.reason}" for what, (verdict, said) in tried if verdict is Verdict.GRADER_ERROR]
        gullible = all(verdict is Verdict.PASSED for _, (verdict, _) in tried)
        faults[name] = crashes[0] if crashes else f"It accepts anything, even {tried[-1][0]}." if gullible else ""
    return faults


def _fed_junk(case: Case, step: Step, judge: Judge) -> Iterator[tuple[str, Judgement]]:
    declared = dict(step.signature.parameters if step.signature else ())
    args = {name: junk(declared[name])[-1] if isinstance(value, Ref) else value for name, value in step.args.items()}
    bare = Step(step.where, step.signature, args=args, stdin=step.stdin, argv=step.argv, check=step.check)
    bare = replace(
        bare, writes=dict.fromkeys(step.writes), asks_reference=step.asks_reference, reference=step.reference
    )
    returns = step.signature and step.signature.returns.kind is not Kind.NONE
    answers = (
        [(value, "") for value in junk(step.signature.returns)]
        if step.signature and returns
        else [(None, text) for text in _OUTPUTS]
    )
    for value, text in answers:
        seen = Observation((_outcome(bare, value, text),))
        yield (
            f"the result {show(value, 60)}" if returns else f"the output {show(text)}",
            judge.case(replace(case, steps=(bare,)), seen),
        )


def best_constant(suite: Suite, judge: Judge) -> tuple[Fraction, list[str]]:
    """The points of a submission whose functions ignore the problem, and what they return."""
    steps = [step for planned in suite.cases for step in planned.case.steps]
    options = {step.title: _constants(step, steps) for step in {step.title: step for step in steps}.values()}
    chosen = {name: each[0] for name, each in options.items()}

    def points(choice: dict[str, Any]) -> Fraction:
        total = ZERO
        for group, cases in suite.groups:
            passed = [planned.share for planned in cases if _passes(planned.case, choice, judge)]
            if group.worth is Worth.POINTS and (len(passed) == len(cases) or not group.all_or_nothing):
                total += group.amount * sum(passed)
        return total

    for name, candidates in options.items():
        chosen = max((chosen | {name: each} for each in candidates), key=points) if candidates[1:] else chosen
    shown = [
        f"{name}: {'its arguments' if value is ... else show(value, 40)}"
        for name, value in chosen.items()
        if value is not None
    ]
    return points(chosen), shown


def _constants(step: Step, steps: list[Step]) -> list[Any]:
    """The commonest expected answers, the emptiest values, and `...` for a list of the arguments."""
    same = [each for each in steps if each.title == step.title]
    if not step.signature:
        return [
            text
            for text, _ in Counter(
                each.stdout or (each.reference and each.reference.stdout) or "" for each in same
            ).most_common(2)
        ]
    expected = [each.returns[0] if each.returns else each.reference and each.reference.returned for each in same]
    common = Counter(map(repr, expected)).most_common(2)
    values = [next(value for value in expected if repr(value) == text) for text, _ in common] + junk(
        step.signature.returns
    )[:2]
    fitting = [value for value in values if not misfit(value, step.signature.returns)]
    return [*fitting, *[...] * (step.signature.returns.kind is Kind.LIST)]


def _passes(case: Case, choice: dict[str, Any], judge: Judge) -> bool:
    outcomes = [
        _outcome(step, list(step.args.values()) if choice[step.title] is ... else choice[step.title])
        if step.signature
        else _outcome(step, None, choice[step.title])
        for step in case.steps
    ]
    return judge.case(case, Observation(tuple(outcomes))).verdict is Verdict.PASSED
