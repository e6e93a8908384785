"""Dividing a class among its markers: by section, or else evenly."""

from collections import Counter
from collections.abc import Mapping, Sequence

from grader.model.grouping import group_pairs
from grader.model.normalization import normalize_id
from grader.model.people import Account, Role
from grader.storage.digests import digest


def divide_class(assignment: str, teams: Sequence[Sequence[Account]], staff: Sequence[Account]) -> dict[str, str]:
    """Return the id of each student's marker. A team stays together, and is in its first member's sections.

    Those whose section nobody has go to the TAs who have no section, or else to all TAs.
    """
    tas = [each for each in staff if each.role is Role.TA]
    others = [each for each in tas if not each.sections] or tas

    def candidates(team: Sequence[Account]) -> tuple[str, ...]:
        sections = set(map(normalize_id, team[0].sections))
        by_section = [each for each in staff if not sections.isdisjoint(map(normalize_id, each.sections))]
        return tuple(each.id for each in by_section or others)

    markers: dict[str, str] = {}
    for ids, its_teams in group_pairs((candidates(team), team) for team in teams).items():
        by_first = _divide_evenly(assignment, [team[0].id for team in its_teams], ids) if ids else {}
        markers |= {member.id: by_first[team[0].id] for team in its_teams if ids for member in team}
    return markers


def _divide_evenly(assignment: str, students: Sequence[str], markers: Sequence[str]) -> Mapping[str, str]:
    """Give the markers shares that differ by one at most.

    This is rendezvous hashing with bounded loads, so a straggler moves few others to another share.
    """
    size, extra = divmod(len(students), len(markers))
    loads: Counter[str] = Counter()
    chosen = {}
    for student in sorted(students, key=lambda student: digest({}, assignment, student)):
        limit = size + (sum(load > size for load in loads.values()) < extra)
        free = [marker for marker in markers if loads[marker] < limit]
        chosen[student] = max(free, key=lambda marker: digest({}, assignment, student, marker))
        loads[chosen[student]] += 1
    return chosen
