"""What can be marked in an assignment, and what a mark does to a result."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from grader.gradebook.book import Mark
from grader.model.assignment import Assignment, Group, ScoringMode
from grader.model.grouping import group_pairs
from grader.model.policy import Policy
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
    """Extract what the gradebook needs from an assignment: its points, its policy and its markable items."""
    items = _list_items(assignment)
    scheme = Scheme(assignment.id, assignment.title, assignment.points, assignment.automatic_points, Policy(), items)
    return with_policy(scheme, assignment.policy)


def with_policy(scheme: Scheme, policy: Policy) -> Scheme:
    """Return the scheme with this policy, and with an item for an earlier attempt's score if that may count."""
    items = dict(scheme.items)
    if (policy.limits_attempts or policy.closes is not None) and EARLIER_ATTEMPT not in items:
        automatic_maximum = sum((item.maximum for item in items.values() if item.kind is ItemKind.OVERRIDE), ZERO)
        items[EARLIER_ATTEMPT] = Item(EARLIER_ATTEMPT, EARLIER_ATTEMPT, ItemKind.OVERRIDE, ZERO, automatic_maximum)
    return scheme._replace(policy=policy, items=items)


def _list_items(assignment: Assignment) -> dict[str, Item]:
    """Return the assignment's items by name.

    A group that is in both YAML files is one item. If it is manual in one and automatic in the other, it is two: the
    manual part has the group's name, and the other part is `NAME (automatic)`.
    """
    scored = [group for group in assignment.groups if group.scoring_mode is not ScoringMode.NOTE]
    automatic = group_pairs((group.name, group) for group in scored if not group.manual)
    manual = group_pairs((group.name, group) for group in assignment.groups if group.manual)

    found = [Item(LATE_PENALTY, "", ItemKind.LATE_PENALTY, ZERO, assignment.points)]
    for name, groups in automatic.items():
        label = f"{name} (automatic)" if name in manual else name
        found.append(_item_for_groups(label, ItemKind.OVERRIDE, groups))
    for name, groups in manual.items():
        found.append(_item_for_groups(name, ItemKind.MANUAL, groups))
    for allowance in assignment.allowances:
        found.append(Item(allowance.name, allowance.name, ItemKind.OVERRIDE, -allowance.cost, ZERO))
    name = HELD_CASES
    while any(item.name == name for item in found):
        name += " (audit)"
    found.append(Item(name, "", ItemKind.HELD, REJECT, ACCEPT))
    return {item.name: item for item in found}


def _item_for_groups(name: str, kind: ItemKind, groups: list[Group]) -> Item:
    """Combine the groups of one name into an item whose range runs from their penalties to their points."""
    penalties = sum((group.amount for group in groups if group.scoring_mode is ScoringMode.PENALTY), ZERO)
    maximum = sum((group.amount for group in groups if group.scoring_mode is not ScoringMode.PENALTY), ZERO)
    manual = [group.manual for group in groups if group.manual]
    task = " ".join(item.task for item in manual).strip()
    rubric = {line.text: line for item in manual for line in item.rubric}
    return Item(name, groups[0].name, kind, -penalties, maximum, task, tuple(rubric.values()))


def item_cases(result: Result, item: Item) -> list[CaseResult]:
    """Return the entries of `result.cases` that the item covers. The result must have no marks yet."""
    return [case for case in result.cases if _belongs_to(case, item)]


def _belongs_to(case: CaseResult, item: Item) -> bool:
    """Return whether an unmarked case is of the item's group, and manual exactly if the item is."""
    is_manual = case.verdict is Verdict.PENDING
    return case.group == item.group and is_manual == (item.kind is ItemKind.MANUAL)


def automatic_score(result: Result, item: Item) -> Fraction | None:
    """Return the score that an override of the item would replace, or None if the grader failed on it."""
    if item.kind is ItemKind.LATE_PENALTY:
        return result.late_penalty
    cases = item_cases(result, item)
    if any(case.verdict is Verdict.GRADER_ERROR for case in cases):
        return None
    return sum_scores(cases)


def apply_marks(result: Result, marks: dict[Item, Mark], lines: Mapping[Item, tuple[RubricLine, ...]]) -> Result:
    """Return `result` with the marks applied. Each must be valid for its item. `lines` are the ticked rubric lines."""
    # Manual entries are recognised by being pending, so they are filled in last.
    for item, mark in marks.items():
        if item.kind is ItemKind.LATE_PENALTY:
            note = f"The late penalty was set by staff: {mark.comment}"
            result = replace(result, late_penalty=mark.score, notes=(*result.notes, note))
        elif item.kind is ItemKind.OVERRIDE:
            result = _apply_override(result, item, mark)
    for item, mark in marks.items():
        if item.kind is ItemKind.MANUAL:
            result = _apply_manual_mark(result, item, mark, lines.get(item, ()))
    return result


def _apply_manual_mark(result: Result, item: Item, mark: Mark, lines: tuple[RubricLine, ...]) -> Result:
    """Return `result` with the item's pending entries scored by the mark.

    A group that is manual in both YAML files has two entries. The score fills them in turn, a bonus last, and the first
    gets the comment and the rubric lines.
    """
    cases = list(result.cases)
    positions = [index for index, case in enumerate(cases) if _belongs_to(case, item)]
    positions.sort(key=lambda index: cases[index].part is Part.BONUS)
    remaining = mark.score
    comment = mark.comment
    for index in positions:
        case = cases[index]
        score = min(remaining, case.max_score)
        verdict = Verdict.PASSED if score == case.max_score else Verdict.WRONG
        line_texts = [f"{format_signed_points(line.points)} {line.text}" for line in lines]
        message = "\n".join([*line_texts, comment]).strip()
        case = replace(case, feedback=Feedback(message), comment=comment, rubric=lines, is_marked=True)
        cases[index] = replace(case, verdict=verdict, score=score)
        remaining -= score
        comment, lines = "", ()
    return replace(result, cases=tuple(cases))


def _apply_override(result: Result, item: Item, mark: Mark) -> Result:
    """Return `result` with one more entry, which brings the item's total to the mark's score.

    The group's cases keep their scores. Those on which the grader failed become skipped, so that there is a total.
    """
    cases = list(result.cases)
    positions = [index for index, case in enumerate(cases) if _belongs_to(case, item)]
    for index in positions:
        if cases[index].verdict is Verdict.GRADER_ERROR:
            cases[index] = replace(cases[index], verdict=Verdict.SKIPPED)
    text = f"Set to {format_points(mark.score)} by staff: {mark.comment}"
    entry = CaseResult(
        group=item.group,
        name=OVERRIDE_ENTRY,
        hidden=False,
        verdict=Verdict.PASSED,
        score=mark.score - sum_scores(item_cases(result, item)),
        max_score=ZERO,
        feedback=Feedback(text),
        part=cases[positions[0]].part if positions else Part.AUTOMATIC,
        comment=text,
        is_override=True,
    )
    cases.insert(positions[-1] + 1 if positions else len(cases), entry)  # An allowance may have no entry.
    return replace(result, cases=tuple(cases))


def format_score(mark: Mark) -> str:
    """Return a mark's score as a marker types it."""
    if mark.scale and mark.scale.kind is ItemKind.HELD:
        return "accept" if mark.score == ACCEPT else "reject"
    return format_points(mark.score)


def describe_mark(mark: Mark | None) -> str:
    """Return a mark as messages show it: `4.5 of 5 ("Tidy")`, or `none`."""
    if not mark:
        return "none"
    text = format_score(mark)
    if mark.scale and mark.scale.maximum and mark.scale.kind in (ItemKind.MANUAL, ItemKind.OVERRIDE):
        text += f" of {format_points(mark.scale.maximum)}"
    if mark.comment:
        text += f' ("{mark.comment}")'
    return text
