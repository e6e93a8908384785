"""Dividing a class among its markers."""

from collections import Counter

import pytest

from grader.model.people import Account, Role
from grader.site.shares import divide_class


def students(count, *sections):
    return [[Account(f"s{number}{''.join(sections)}", "", "", Role.STUDENT, sections)] for number in range(count)]


def marker(name, *sections, role=Role.TA):
    return Account(name, name, "", role, sections)


@pytest.mark.parametrize("count", [1, 7, 250])
def test_shares_differ_by_one_at_most_and_an_instructor_has_none(count):
    staff = [*map(marker, "abcdef"), marker("irma", role=Role.INSTRUCTOR)]
    sizes = Counter(divide_class("hw1", students(count), staff).values())
    assert sorted(sizes[name] for name in "abcdef") == sorted(len(range(start, count, 6)) for start in range(6))


def test_a_section_goes_to_its_markers_and_the_rest_to_those_without_one():
    teams = [*students(4, "001"), *students(3, "002")]
    markers = divide_class("hw1", teams, [marker("a", "1"), marker("b", "001"), marker("c")])
    assert Counter((key[-3:], name) for key, name in markers.items()) == {
        ("001", "a"): 2,
        ("001", "b"): 2,
        ("002", "c"): 3,
    }


def test_a_team_across_sections_has_one_marker():
    team = students(1, "001")[0] + students(1, "002")[0]
    assert set(divide_class("hw1", [team], [marker("a", "001"), marker("b", "002")]).values()) == {"a"}


def test_a_straggler_moves_few_others():
    staff = list(map(marker, "abcdef"))
    before, after = (divide_class("hw1", students(count), staff) for count in (249, 250))
    assert sum(before[key] != after[key] for key in before) < 10
