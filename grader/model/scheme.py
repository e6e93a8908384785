"""All that the gradebook needs to know of an assignment."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook import marks
from grader.gradebook.marks import Item
from grader.model.assignment import Assignment
from grader.model.policy import Policy


class Scheme(NamedTuple):
    id: str
    title: str
    points: Fraction
    automatic_points: Fraction
    policy: Policy
    items: Mapping[str, Item]  # by name


def scheme_of(assignment: Assignment) -> Scheme:
    points = assignment.points, assignment.automatic_points
    return Scheme(assignment.id, assignment.title, *points, assignment.policy, marks.items(assignment))
