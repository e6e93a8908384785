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
    """Return the result without the holds that the marks settle. `positions` are its held cases', by id.

    A decision accepts or rejects its cases. An override skips those of its group that no decision covers.
    """
    overridden = set()
    for item, mark in marks.items():
        settled = {positions[case]: case in mark.accepted for case in positions.keys() & mark.held}
        if item.kind is ItemKind.OVERRIDE:
            overridden |= {position for position in settled if result.cases[position].group == item.group}
        elif item.kind is ItemKind.HELD and settled:
            result = holds.decide(result, settled)
            if mark.comment:
                result = replace(result, notes=(*result.notes, f"Staff, about the held cases: {mark.comment}"))
    return holds.skip_held_cases(result, {position for position in overridden if result.cases[position].is_held})
