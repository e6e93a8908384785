"""`grader verify`: the proof that an assignment's cases tell right from wrong."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from grader import submission as submissions
from grader.authoring import probing, tolerances
from grader.engine import Grader, Suite
from grader.model.errors import CodeTimeout, GraderError, suggest
from grader.model.result import Part, Result, Verdict
from grader.model.submission import Build
from grader.model.text import count, decode, points
from grader.reports.causes import failures


class Standing(Enum):
    HOLDS = "✓"
    WARNING = "!"
    FAILS = "✗"


class Claim(NamedTuple):
    standing: Standing
    text: str
    detail: str = ""


def claim(text: str, fault: str) -> Claim:
    return Claim(Standing.FAILS if fault else Standing.HOLDS, text, fault)


def verify(grader: Grader, suite: Suite) -> Iterator[Claim]:
    assignment = grader.assignment
    languages = [entry.language for entry in assignment.entries]
    for warning in (*assignment.warnings, *suite.warnings):
        yield Claim(Standing.WARNING, str(warning))
    if not any((assignment.reference / language).is_dir() for language in languages):
        yield claim("There is a reference", f"Put a solution in {assignment.reference / languages[0]}.")
    for language in languages:
        if (folder := assignment.reference / language).is_dir():
            yield from _reference(grader, suite, folder)
        else:
            yield Claim(Standing.WARNING, f"There is no {language} reference, so nothing shows that it can pass")
        if (folder := assignment.template / language).is_dir():
            yield _template(_grade(grader, suite, folder), language)
    for where, expected in tolerances.passed_by_zero(suite).items():
        advice = "Use a `relative` tolerance, like `tolerance: {relative: 1e-6}`."
        yield Claim(Standing.WARNING, f"{where}: 0 passes for {expected}, as it is within the tolerance", advice)
    try:
        yield from _made_up_answers(grader, suite)
    except CodeTimeout as error:
        yield claim("The checkers finish on made-up answers", str(error))
    for folder in sorted(filter(Path.is_dir, (assignment.reference / "faulty").glob("[!._]*"))):
        yield _faulty(grader, suite, folder)


def _made_up_answers(grader: Grader, suite: Suite) -> Iterator[Claim]:
    judge = grader.builder.judge(Build())
    for name, fault in probing.checker_faults(suite, judge).items():
        yield claim(
            f"The checker `{name}` rejects junk without crashing", fault and f"{fault} Make it return a reason."
        )
    earned, constants = probing.best_constant(suite, judge)
    most = grader.assignment.automatic_points
    advice = (
        f"{'; '.join(constants)}. Pair opposite cases in `steps`, or use `all_or_nothing`." if earned * 5 > most else ""
    )
    yield Claim(
        Standing.WARNING if advice else Standing.HOLDS,
        f"A constant answer earns {points(earned)} of {float(most):g}",
        advice,
    )


def _grade(grader: Grader, suite: Suite, folder: Path) -> Result:
    result = grader.grade(submissions.read(folder), replace(suite, explains=False))
    for case in result.cases:
        if case.verdict is Verdict.GRADER_ERROR and case.feedback.cause != "a checker failed":
            raise GraderError(case.message)
    return result


def _reference(grader: Grader, suite: Suite, folder: Path) -> Iterator[Claim]:
    first, second = _grade(grader, suite, folder), _grade(grader, suite, folder)
    name, found = f"The {folder.name} reference", failures(first)
    yield claim(
        f"{name} earns all automatic points",
        f"{found[0].title}\n{found[0].message}\nMend it, or the case." if found else "",
    )
    if first.notes:
        yield Claim(Standing.WARNING, f"{name} gets notes", "\n".join(first.notes))
    limits = {
        (group.name, planned.name): planned.case.limits.time for group, cases in suite.groups for planned in cases
    }
    used = [
        (min(one.cpu_seconds or 0, other.cpu_seconds or 0) / limits[one.group, one.name], one)
        for one, other in zip(first.cases, second.cases, strict=True)
        if (one.group, one.name) in limits
    ]
    share, slowest = max(used, key=lambda each: each[0], default=(0, None))
    fault = (
        f"`{slowest.name}` in `{slowest.group}` is the slowest. Raise `limits.time`."
        if slowest and share > 1 / 3
        else ""
    )
    yield claim(f"{name} stays within a third of its time limits ({share:.0%} at most)", fault)
    pairs = zip(first.cases, second.cases, strict=True)
    unsteady = [one for one, other in pairs if (one.verdict, one.message) != (other.verdict, other.message)]
    fault = f"`{unsteady[0].name}` came out differently. Remove what depends on time or chance." if unsteady else ""
    yield claim(f"{name} gets the same result twice", fault)


def _template(result: Result, language: str) -> Claim:
    earning = dict.fromkeys(case.group for case in result.part(Part.AUTOMATIC) if case.score > 0)
    fault = f"It earns points in: {', '.join(earning)}. Make its functions raise, or make a rule a `penalty`."
    return claim(f"The {language} template earns nothing", fault if earning else "")


def _faulty(grader: Grader, suite: Suite, folder: Path) -> Claim:
    text, listing = f"faulty/{folder.name}", folder / "fails.txt"
    named = (
        [line.strip() for line in decode(listing.read_bytes()).split("\n") if line.strip()] if listing.is_file() else []
    )
    if not named:
        return claim(f"{text} names the groups that it fails", f"List them in {listing}, one a line.")
    known = {group.name.casefold(): group.name for group, _ in suite.groups}
    if unknown := [name for name in named if name.casefold() not in known]:
        return claim(
            f"{text} names real groups", f"There is no group `{unknown[0]}`. {suggest(unknown[0], known.values())}"
        )
    named = [known[name.casefold()] for name in named]
    result = _grade(
        grader, replace(suite, groups=tuple(each for each in suite.groups if each[0].name in named)), folder
    )
    if unbuilt := [case for case in result.cases if case.verdict is Verdict.NOT_BUILT]:
        return claim(f"{text} can be run", unbuilt[0].message)
    missed = [
        name
        for name in named
        if all(c.verdict in (Verdict.PASSED, Verdict.PENDING) for c in result.cases if c.group == name)
    ]
    fault = f"It passes {count(len(missed), 'group')}: {', '.join(missed)}. Add a case that shows its fault."
    return claim(f"{text} fails {', '.join(named)}", fault if missed else "")
