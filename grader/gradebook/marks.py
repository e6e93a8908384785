"""What can be marked in an assignment, and what a mark does to a result."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from grader.gradebook.book import Mark
from grader.model.assignment import Assignment, Group, ScoringMode
from grader.model.result import ZERO, CaseResult, Feedback, Part, Result, RubricLine, Verdict, sum_scores
from grader.model.scheme import Item, ItemKind, Scheme
from grader.model.text import format_points, format_signed_points

LATE_PENALTY = "late penalty"
EARLIER_ATTEMPT = "earlier attempt"
HELD_CASES = "held cases"
ACCEPT, REJECT = Fraction(1), ZERO  # the scores of a mark for the held cases
DECISIONS = {"accept": ACCEPT, "reject": REJECT}
OVERRIDE_ENTRY = "Changed by staff"


def scheme_of(assignment: Assignment) -> Scheme:
    return Scheme(
        id=assignment.id,
        title=assignment.title,
        points=assignment.points,
        automatic_points=assignment.automatic_points,
        policy=assignment.policy,
        items=items(assignment),
    )


def items(assignment: Assignment) -> dict[str, Item]:
    """Return the assignment's items by name.

    A group that is in both YAML files is one item. If it is manual in one and automatic in the other, it is two: the
    manual part has the group's name, and the other part is `NAME (automatic)`.
    """
    manual: dict[str, list[Group]] = {}
    automatic: dict[str, list[Group]] = {}
    for group in assignment.groups:
        if group.manual:
            manual.setdefault(group.name, []).append(group)
        elif group.scoring_mode is not ScoringMode.NOTE:
            automatic.setdefault(group.name, []).append(group)

    found = [Item(LATE_PENALTY, "", ItemKind.LATE_PENALTY, ZERO, assignment.points)]
    for name, groups in automatic.items():
        label = f"{name} (automatic)" if name in manual else name
        found.append(_item(label, ItemKind.OVERRIDE, groups))
    for name, groups in manual.items():
        found.append(_item(name, ItemKind.MANUAL, groups))
    for allowance in assignment.allowances:
        found.append(Item(allowance.name, allowance.name, ItemKind.OVERRIDE, -allowance.cost, ZERO))
    if assignment.policy.limits_attempts:
        most = sum((item.maximum for item in found if item.kind is ItemKind.OVERRIDE), ZERO)
        found.append(Item(EARLIER_ATTEMPT, EARLIER_ATTEMPT, ItemKind.OVERRIDE, ZERO, most))
    name = HELD_CASES
    while any(item.name == name for item in found):
        name += " (audit)"
    found.append(Item(name, "", ItemKind.HELD, REJECT, ACCEPT))
    return {item.name: item for item in found}


def _item(name: str, kind: ItemKind, groups: list[Group]) -> Item:
    penalties = sum((group.amount for group in groups if group.scoring_mode is ScoringMode.PENALTY), ZERO)
    maximum = sum((group.amount for group in groups if group.scoring_mode is not ScoringMode.PENALTY), ZERO)
    manual = [group.manual for group in groups if group.manual]
    task = " ".join(item.task for item in manual).strip()
    rubric = {line.text: line for item in manual for line in item.rubric}
    return Item(name, groups[0].name, kind, -penalties, maximum, task, tuple(rubric.values()))


def entries(result: Result, item: Item) -> list[CaseResult]:
    """Return the item's entries in a result to which no mark has been applied."""
    return [case for case in result.cases if _belongs(case, item)]


def _belongs(case: CaseResult, item: Item) -> bool:
    is_manual = case.verdict is Verdict.PENDING
    return case.group == item.group and is_manual == (item.kind is ItemKind.MANUAL)


def replaced_score(result: Result, item: Item) -> Fraction | None:
    """Return the grader's own score for an automatic item, or None if it failed."""
    if item.kind is ItemKind.LATE_PENALTY:
        return result.late_penalty
    cases = entries(result, item)
    if any(case.verdict is Verdict.GRADER_ERROR for case in cases):
        return None
    return sum_scores(cases)


def apply(result: Result, marks: dict[Item, Mark], lines: Mapping[Item, tuple[RubricLine, ...]]) -> Result:
    """Return `result` with these marks and their rubrics' lines. Each must be one that its item accepts."""
    # Manual entries are recognised by being pending, so they are filled in last.
    for item, mark in marks.items():
        if item.kind is ItemKind.LATE_PENALTY:
            note = f"The late penalty was set by staff: {mark.comment}"
            result = replace(result, late_penalty=mark.score, notes=(*result.notes, note))
        elif item.kind is ItemKind.OVERRIDE:
            result = _override(result, item, mark)
    for item, mark in marks.items():
        if item.kind is ItemKind.MANUAL:
            result = _fill_in(result, item, mark, lines.get(item, ()))
    return result


def _fill_in(result: Result, item: Item, mark: Mark, lines: tuple[RubricLine, ...]) -> Result:
    """A group that is manual in both files has two entries. They are filled in turn, a bonus last."""
    cases = list(result.cases)
    positions = [index for index, case in enumerate(cases) if _belongs(case, item)]
    positions.sort(key=lambda index: cases[index].part is Part.BONUS)
    remaining = mark.score
    comment = mark.comment
    for index in positions:
        case = cases[index]
        score = min(remaining, case.max_score)
        verdict = Verdict.PASSED if score == case.max_score else Verdict.WRONG
        said = "\n".join([*(f"{format_signed_points(line.points)} {line.text}" for line in lines), comment]).strip()
        case = replace(case, feedback=Feedback(said), comment=comment, rubric=lines, is_marked=True)
        cases[index] = replace(case, verdict=verdict, score=score)
        remaining -= score
        comment, lines = "", ()
    return replace(result, cases=tuple(cases))


def _override(result: Result, item: Item, mark: Mark) -> Result:
    """The group's cases stay as they were, and one more entry makes up the difference."""
    cases = list(result.cases)
    positions = [index for index, case in enumerate(cases) if _belongs(case, item)]
    for index in positions:
        if cases[index].verdict is Verdict.GRADER_ERROR:
            cases[index] = replace(cases[index], verdict=Verdict.SKIPPED)
    text = f"Set to {format_points(mark.score)} by staff: {mark.comment}"
    entry = CaseResult(
        group=item.group,
        name=OVERRIDE_ENTRY,
        hidden=False,
        verdict=Verdict.PASSED,
        score=mark.score - sum_scores(entries(result, item)),
        max_score=ZERO,
        feedback=Feedback(text),
        part=cases[positions[0]].part if positions else Part.AUTOMATIC,
        comment=text,
        is_override=True,
    )
    cases.insert(positions[-1] + 1 if positions else len(cases), entry)  # An allowance may have no entry.
    return replace(result, cases=tuple(cases))


def score_text(mark: Mark) -> str:
    """Return a mark's score as a marker types it."""
    if mark.scale and mark.scale.kind is ItemKind.HELD:
        return "accept" if mark.score == ACCEPT else "reject"
    return format_points(mark.score)


def describe(mark: Mark) -> str:
    """Return a mark as messages show it: `4.5 of 5 ("Tidy")`."""
    text = score_text(mark)
    if mark.scale and mark.scale.maximum and mark.scale.kind in (ItemKind.MANUAL, ItemKind.OVERRIDE):
        text += f" of {format_points(mark.scale.maximum)}"
    if mark.comment:
        text += f' ("{mark.comment}")'
    return text
