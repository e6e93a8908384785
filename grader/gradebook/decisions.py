"""Applying staff's decisions to held cases. A mark names its cases by id, so it covers no other case or submission."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from grader.gradebook.book import Mark
from grader.gradebook.marks import ACCEPT
from grader.model import holds
from grader.model.result import Result
from grader.model.scheme import Item, ItemKind
from grader.storage.digests import digest


def held_positions(result: Result, work: str) -> dict[str, int]:
    """Return the position of each held case in a result without marks, by the case's id.

    `work` is the digest of the submission. An id stays the same when other cases come and go.
    """
    positions = {}
    repeats: Counter[tuple[str, bool, str]] = Counter()
    for position, case in enumerate(result.cases if result.held else ()):
        name = case.group, case.hidden, case.name
        repeats[name] += 1
        if case.is_held:  # The letter keeps a spreadsheet from taking the id for a number.
            positions["h" + digest({}, work, name, repeats[name])[:11]] = position
    return positions


def with_settled_cases(mark: Mark, cases: Collection[str], earlier: Mark | None) -> Mark:
    """Return `mark` with the ids in `cases` recorded as settled, and as accepted if the mark accepts them.

    What `earlier`, the previous mark of the same item, decided about other cases is carried over.
    """
    held = {*cases, *(earlier.held if earlier else ())}
    accepted = set(earlier.accepted if earlier else ()).difference(cases)
    if mark.scale and mark.scale.kind is ItemKind.HELD and mark.score == ACCEPT:
        accepted.update(cases)
    return replace(mark, held=tuple(sorted(held)), accepted=tuple(sorted(accepted)))


def apply_decisions(result: Result, positions: Mapping[str, int], marks: Mapping[Item, Mark]) -> Result:
    """Return the result with its held cases accepted or rejected as the marks say. `positions` is by case id."""
    for item, mark in marks.items():
        cases = positions.keys() & mark.held
        if item.kind is ItemKind.HELD and cases:
            result = holds.decide(result, {positions[case]: case in mark.accepted for case in cases})
            if mark.comment:
                result = replace(result, notes=(*result.notes, f"Staff, about the held cases: {mark.comment}"))
    return result


def overridden_positions(result: Result, positions: Mapping[str, int], marks: Mapping[Item, Mark]) -> set[int]:
    """Return the positions of the cases that are still held, but that an override of their group settles."""
    overridden = set()
    for item, mark in marks.items():
        for case_id in positions.keys() & mark.held:
            case = result.cases[positions[case_id]]
            if item.kind is ItemKind.OVERRIDE and case.is_held and case.group == item.group:
                overridden.add(positions[case_id])
    return overridden
