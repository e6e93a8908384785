"""Matches a download's people to the roster, where the two may number students differently."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from grader import platforms
from grader.intake.roster import Roster
from grader.model.attempts import FOLDER, SITE
from grader.model.normalization import compact_name, normalize_id
from grader.model.people import NO_ROW, Person, RosterEntry
from grader.platforms.canvas import Canvas


class RosterMatcher:
    """Finds a download's people on the roster.

    Canvas's numbers look like a school's, so one student's may be another's id. Such a match needs more evidence.
    """

    def __init__(self, roster: Roster, platform: str, people: Collection[Person], warnings: list[str]) -> None:
        """Index the roster, and judge from all the download's `people` whether its ids are Canvas's."""
        self._roster = roster
        self._platform = platform
        self._is_platforms_sheet = roster.platform is not None and roster.platform.name == platform
        self._warnings = warnings
        self._name_counts = Counter(compact_name(person.name) for person in people if person.name)
        self._by_canvas_id = {normalize_id(member.canvas_id): member for member in roster.members if member.canvas_id}
        self._by_number = self._by_canvas_id if platform == Canvas.name else {}
        if self._is_platforms_sheet and platform != Canvas.name:
            self._by_number = {normalize_id(each.person.ids[0]): each for each in roster.members if each.row != NO_ROW}
        self._has_canvas_numbers = platform == Canvas.name and self._ids_are_canvas_ids(people)

    def find(self, person: Person) -> RosterEntry | None:
        """Return the person's row. If only an ambiguous id leads to one, warn and return None."""
        if self._platform == SITE:
            return self._roster.with_course_id(person.key)
        known = self._without_private_ids(person)
        if person.ids and (member := self._by_number.get(normalize_id(person.ids[0]))):
            return member

        ambiguous = [each for each in known.ids if self.is_ambiguous(each, person)]
        ids = tuple(each for each in known.ids if each not in ambiguous)
        known = replace(known, key=known.name if known.key in ambiguous else known.key, ids=ids)
        has_namesakes = self._name_counts[compact_name(person.name)] > 1
        member = self._roster.find(known, has_namesakes, surname_first=self._platform == Canvas.name)
        if member and not self._has_other_number(person, member):
            return member
        if ambiguous and not (self._platform == Canvas.name and self._by_canvas_id):
            self._warn_unmatched(person, ambiguous[0])
        return None

    def is_ambiguous(self, text: str, person: Person) -> bool:
        """Whether the roster has the id `text`, but perhaps for somebody other than `person`."""
        holders = self._roster.with_id(text)
        if not holders:
            return False
        if self._platform == Canvas.name and text in person.ids[:1]:
            is_confirmed = self._has_canvas_numbers or all(names_agree(person, each) for each in holders)
            return len(holders) > 1 or not is_confirmed or any(each.canvas_id for each in holders)
        in_canvas = self._by_canvas_id.get(normalize_id(text))
        return bool(in_canvas and (len(holders) > 1 or (person.name and not names_agree(person, in_canvas))))

    def _ids_are_canvas_ids(self, people: Collection[Person]) -> bool:
        """Whether the roster's ids are Canvas's: most lead to the same name or, without names, all lead to a row."""
        holders = [(person, self._roster.with_id(person.ids[0])) for person in people]
        if not any(name_words(member.person.name) for member in self._roster.members):
            return all(members for _, members in holders)
        agreeing = [person for person, members in holders if any(names_agree(person, each) for each in members)]
        return 2 * len(agreeing) > len(people)

    def _has_other_number(self, person: Person, member: RosterEntry) -> bool:
        """Whether the platform gives the person and the roster's member different numbers, so they are two people."""
        if self._platform == Canvas.name:
            return bool(member.canvas_id)  # It would have been found by that.
        if not (self._is_platforms_sheet and person.has_numeric_id):
            return False
        return member.row != NO_ROW or not names_agree(person, member)

    def _without_private_ids(self, person: Person) -> Person:
        """Drop the ids that could only match somebody else's, because one side numbers students for itself."""
        if self._platform == FOLDER or self._is_platforms_sheet:
            return person
        source = platforms.gradebook_named(self._platform)
        if source and source.has_private_ids:
            return Person(person.name, person.name)
        if self._roster.platform and self._roster.platform.has_private_ids:
            addresses = tuple(each for each in person.ids if "@" in each)
            return replace(person, key=person.name, ids=addresses)
        return person

    def _warn_unmatched(self, person: Person, text: str) -> None:
        """Warn that the person was not matched by the id `text`, which may be somebody else's."""
        rows = " or ".join(f"row {member.row + 1}" for member in self._roster.with_id(text))
        if self._platform == Canvas.name:
            cause = f"`{text}` is their Canvas id, and may be another student's id on the roster"
            advice = "If that column holds Canvas's ids, rename it to `canvas_user_id`."
        else:
            cause = f"their id `{text}` may be another student's Canvas id"
            advice = "Give a roster without Canvas's ids, or name their work after their login."
        self._warnings.append(f"{person.key} was not matched to the roster's {rows}: {cause}. {advice}")


def names_agree(person: Person, member: RosterEntry) -> bool:
    """Whether two words of the member's name, or its only one, are in the person's, which Canvas runs together."""
    words = name_words(member.person.name)
    whole = "".join(name_words(person.name))
    is_their_group = bool(member.group) and compact_name(member.group) == compact_name(person.name)
    return is_their_group or (bool(words) and sum(word in whole for word in words) >= min(len(words), 2))


def name_words(name: str) -> list[str]:
    """Return a name's words in letters without accents, and without initials."""
    parts = unicodedata.normalize("NFKD", name).replace(",", " ").replace("-", " ").split()
    words = ["".join(filter(str.isalpha, part)).casefold() for part in parts]
    return [word for word in words if len(word) > 1 or not word.isascii()]
