"""Which held cases a mark settles. A mark names them by id, so it covers no other case and no other submission."""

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


def settling(mark: Mark, cases: Collection[str], earlier: Mark | None) -> Mark:
    """Return the mark for these held cases. What the `earlier` mark of its item decided about others still stands."""
    held = {*cases, *(earlier.held if earlier else ())}
    accepted = set(earlier.accepted if earlier else ()).difference(cases)
    if mark.scale and mark.scale.kind is ItemKind.HELD and mark.score == ACCEPT:
        accepted.update(cases)
    return replace(mark, held=tuple(sorted(held)), accepted=tuple(sorted(accepted)))


def apply(result: Result, positions: Mapping[str, int], marks: Mapping[Item, Mark]) -> Result:
    """Return the result with the held cases that the marks accept or reject. `positions` is by their ids."""
    for item, mark in marks.items():
        if item.kind is ItemKind.HELD and (cases := positions.keys() & mark.held):
            result = holds.decide(result, {positions[case]: case in mark.accepted for case in cases})
            if mark.comment:
                result = replace(result, notes=(*result.notes, f"Staff, about the held cases: {mark.comment}"))
    return result


def overridden(result: Result, positions: Mapping[str, int], marks: Mapping[Item, Mark]) -> set[int]:
    """Return the positions of the cases that are still held, but that an override of their group settles."""
    return {
        positions[case]
        for item, mark in marks.items()
        if item.kind is ItemKind.OVERRIDE
        for case in positions.keys() & mark.held
        if result.cases[positions[case]].is_held and result.cases[positions[case]].group == item.group
    }
