"""Compares a course's roster with its earlier ones: who has dropped, and who has a new id or name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.intake.roster import name_keys
from grader.model.grouping import group_pairs
from grader.model.normalization import normalize_id
from grader.model.people import NO_ROW, RosterEntry


def merge_with_known(listed: Sequence[RosterEntry], known: Mapping[str, RosterEntry]) -> list[RosterEntry]:
    """Return the `listed` students, and then those of `known` who have dropped.

    Stored work is matched to the roster again whenever that changes. So a student's former ids and names follow their
    current ids, unless another row has them now.
    """
    successors = _find_successors(listed, known)
    earlier = group_pairs((successor, known[key]) for key, successor in successors.items())
    taken = {each for member in listed for text in _labels(member) for each in _forms(text)}
    members = []
    for member in listed:
        former = [text for old in earlier.get(member, ()) for text in _labels(old) if taken.isdisjoint(_forms(text))]
        ids = tuple(dict.fromkeys((*(member.person.ids or [member.course_id]), *former)))
        members.append(replace(member, person=replace(member.person, ids=ids)) if former else member)
    dropped = [known[key] for key in sorted(known.keys() - successors.keys())]
    return [*members, *(replace(each, row=NO_ROW, group="", is_dropped=True) for each in dropped)]


def _find_successors(listed: Sequence[RosterEntry], known: Mapping[str, RosterEntry]) -> dict[str, RosterEntry]:
    """Return the row that each known student has now, by their old course id. One who has dropped has none."""
    successors = {member.course_id: member for member in listed if member.course_id in known}
    by_id = group_pairs((each, member) for member in listed for each in _comparable_ids(member))
    known_by_id = group_pairs((each, member) for member in known.values() for each in _comparable_ids(member))
    newcomers = [member for member in listed if member.course_id not in known]
    by_name = group_pairs((each, member) for member in newcomers for each in name_keys(member.person.name))

    for key in known.keys() - successors.keys():
        old = known[key]
        # An id that several had, like `n/a`, names none of them.
        ids = [each for each in _comparable_ids(old) if len(known_by_id[each]) == 1]
        matches = {new for each in ids for new in by_id.get(each, ()) if _identifies(each, old, new)}
        if not matches and not old.is_dropped:
            namesakes = {new for each in name_keys(old.person.name) for new in by_name.get(each, ())}
            matches = {new for new in namesakes if not (_has_id(old) and _has_id(new))}  # Else they may be two people.
        if len(matches) == 1:
            successors[key] = matches.pop()
    return dict(sorted(successors.items()))


def _identifies(shared_id: str, old: RosterEntry, new: RosterEntry) -> bool:
    """Return whether an id that two rows share makes them one person. A word like `TBD` needs the same name too."""
    if shared_id == normalize_id(old.course_id) or re.search(r"[1-9@]", shared_id):
        return True
    return not name_keys(old.person.name).isdisjoint(name_keys(new.person.name))


def _comparable_ids(member: RosterEntry) -> set[str]:
    """Return the member's ids, with Canvas's set apart: one student's may be another's school id."""
    canvas_id = normalize_id(member.canvas_id)
    ids = map(normalize_id, (member.course_id, *member.person.ids))
    return {f"canvas:{each}" if each == canvas_id else each for each in ids}


def _has_id(member: RosterEntry) -> bool:
    return member.course_id != member.person.name


def _labels(member: RosterEntry) -> list[str]:
    """Return the ids and the name that the member's work may be under."""
    ids = [each for each in member.person.ids if each != member.canvas_id]
    return [each for each in (member.course_id, *ids, member.person.name) if each]


def _forms(text: str) -> set[str]:
    """Return the forms in which an id or a name is looked up."""
    return name_keys(text) if " " in text else {normalize_id(text)}
