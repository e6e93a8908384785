"""Which tests of an assignment's suites are hidden."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from grader.model.suites import Test
from grader.visibility.results import VISIBILITIES, VISIBLE, latest_visibility
from grader.visibility.sources import SuiteSources
from grader.visibility.units import COMPUTED_MARK, Unit

TestKey = tuple[str, str]


class GroupTests(NamedTuple):
    tests: Sequence[Test]
    is_hidden: bool
    has_select: bool


class VisibilitySplit(NamedTuple):
    """All the tests of an assignment. None is on both sides."""

    public: dict[TestKey, Test]
    hidden: dict[TestKey, Test]
    hidden_by_sharing: list[Test]  # hidden only because they share a function with a hidden test


def key_of(test: Test) -> TestKey:
    """Return what identifies a test across groups: its id and its file."""
    return test.id, test.where.file


def split_tests(groups: Sequence[GroupTests], sources: SuiteSources) -> VisibilitySplit:
    """Return the public tests and the hidden ones.

    A test is hidden if it is marked so, or a hidden group has it. But a hidden group without `select` that has all of
    a public group's tests only runs them again.
    """
    all_tests = {key_of(test): test for group in groups for test in group.tests}
    public_groups = [set(map(key_of, group.tests)) for group in groups if not group.is_hidden]
    hidden = {key_of(test) for group in groups for test in group.tests if visibility_of(test, sources) != VISIBLE}
    for group in groups:
        if group.is_hidden:
            keys = set(map(key_of, group.tests))
            hidden |= keys.difference(*(each for each in public_groups if each <= keys and not group.has_select))
    by_sharing = _sharing_a_function(all_tests, hidden, sources)
    hidden |= by_sharing
    return VisibilitySplit(
        {key: test for key, test in all_tests.items() if key not in hidden},
        {key: test for key, test in all_tests.items() if key in hidden},
        [test for key, test in all_tests.items() if key in by_sharing],
    )


def _sharing_a_function(all_tests: dict[TestKey, Test], hidden: set[TestKey], sources: SuiteSources) -> set[TestKey]:
    """Return the public tests whose function is cut because a hidden test has it too, as with `parametrize`.

    A class with no public test is cut as a whole, so a function that it only inherits may stay for other classes.
    """
    sites = {key: sources.locate(test) for key, test in all_tests.items()}
    mixed = {unit for key, site in sites.items() if key not in hidden for unit in site.container.with_ancestors()}
    users: defaultdict[Unit, set[TestKey]] = defaultdict(set)
    for key, site in sites.items():
        for unit in site.definition:
            users[unit].add(key)
    cut: set[Unit] = set()
    for site in (sites[key] for key in hidden):
        cut.update(unit for unit in site.definition if site.container in mixed or unit.parent is site.container)
    return {key for unit in cut for key in users[unit]} - hidden


def visibility_of(test: Test, sources: SuiteSources) -> str:
    """Return the visibility that a test or its class is marked with. A computed mark counts as `hidden`."""
    site = sources.locate(test)
    units = (*site.definition, *site.container.with_ancestors())
    marks = [unit.mark for unit in units if is_marked(unit) and unit.mark != COMPUTED_MARK]
    return latest_visibility(marks) if marks or not test.is_secret else VISIBILITIES[-1]


def is_marked(unit: Unit) -> bool:
    """Return whether a unit has a visibility mark other than `visible`."""
    return unit.mark not in ("", VISIBLE)
