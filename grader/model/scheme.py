"""All that the gradebook needs to know of an assignment."""

from collections.abc import Mapping
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from grader.model.policy import Policy
from grader.model.result import RubricLine


class ItemKind(StrEnum):
    MANUAL = "manual"
    OVERRIDE = "override"  # of an automatic group
    LATE_PENALTY = "late penalty"
    HELD = "held"  # a decision about held cases


class Scale(NamedTuple):
    """What a score means. A mark counts only while its item has the scale on which it was given."""

    kind: ItemKind
    maximum: Fraction


class Item(NamedTuple):
    """Something that takes a mark: a manual group, an automatic group, the late penalty, or the held cases."""

    name: str  # what a sheet's `group` column calls it
    group: str
    kind: ItemKind
    minimum: Fraction
    maximum: Fraction
    task: str = ""  # for whoever marks it
    rubric: tuple[RubricLine, ...] = ()

    @property
    def scale(self) -> Scale:
        return Scale(self.kind, self.maximum)

    @property
    def needs_reason(self) -> bool:
        """Whether its mark replaces a score of the grader's, and so must have a comment."""
        return self.kind in (ItemKind.OVERRIDE, ItemKind.LATE_PENALTY)


class Scheme(NamedTuple):
    id: str
    title: str
    points: Fraction
    automatic_points: Fraction
    policy: Policy
    items: Mapping[str, Item]  # by name
