"""What a test process says once it has imported a suite, and finding the reference's tests among its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from grader.frameworks.pytest import outcomes
from grader.frameworks.pytest.info import PytestInfo
from grader.frameworks.pytest.outcomes import PytestOutcome
from grader.model.suites import After, CollectedSuite, Suite, Test, TestStatus

_NOT_FOUND = "The list of tests is made from values in your code. With yours, this test is not in it."


class ImportedSuite:
    """The tests that a process has collected. Making one may raise any of `replies.PARSE_ERRORS`.

    `errors` are by the file that failed to import, or "" for the whole suite.
    """

    def __init__(self, suite: Suite, members: dict[str, Any]) -> None:
        self._all = [str(each) for each in members["collected"]]
        self._selected = [str(each) for each in members["selected"]]
        self.errors = {str(dict(each)["file"]): outcomes.parse_outcome(each) for each in members["errors"]}
        self._deferred = {str(name): outcomes.parse_outcome(each) for name, each in members["deferred"].items()}
        self.info = PytestInfo(ids=self._selected, stars=members.get("stars", {}), uses=list(members.get("uses", ())))
        self.collection = CollectedSuite(
            tests=tuple(map(outcomes.parse_test, members["tests"])),
            errors=tuple(self.errors.values()),
            info=self.info,
            used_files=frozenset(map(str, members["used"])),
            skipped_files=tuple(map(str, members["skipped"])),
            listed_folders=frozenset(map(str, members["listed"])),
        )
        reference = suite.info_as(PytestInfo) or self.info
        self._collected_ids = _match(reference.ids, self._selected)
        self._extras = _assign_extras(set(self._collected_ids.values()), self._selected, suite.counted)

    @classmethod
    def failed(cls, suite: Suite, outcome: PytestOutcome) -> "ImportedSuite":
        """Return one with no tests, for a process that did not get as far as listing them."""
        lists = ("collected", "selected", "errors", "tests", "used", "skipped", "listed")
        imported = cls(suite, {"deferred": {}, **dict.fromkeys(lists, ())})
        imported.errors = {"": outcome}
        imported.collection = CollectedSuite(errors=(outcome,))
        return imported

    def collected_id(self, test: Test) -> str | None:
        return self._collected_ids.get(test.id)

    def extras(self, test: Test) -> list[str]:
        """Return the tests that only this code has, and that count as a part of `test`."""
        return self._extras.get(test.id, [])

    def sequence(self, collected_id: str, after: After) -> Iterator[tuple[str, str | None]]:
        """Return the tests that one builds on and then itself, each with the one that follows it."""
        earlier = [] if after is After.NONE else self._all[: self._all.index(collected_id)]
        ids = [*(each for each in earlier if after is After.SUITE or _file(each) == _file(collected_id)), collected_id]
        return zip_longest(ids, ids[1:])

    def why_missing(self, test: Test) -> PytestOutcome:
        causes = [self.errors.get(test.where.file), self.errors.get(test.file)]
        causes += [self._deferred.get(name) for name in _function(test.name).split("::")]
        if not any(_function(each) == _function(test.id) for each in self._selected):
            causes += self._deferred.values()
        causes += self.errors.values()
        return next(filter(None, causes), PytestOutcome(TestStatus.FAILED, message=_NOT_FOUND))


def _match(known: Iterable[str], own: list[str]) -> dict[str, str]:
    """Return the own id of each of the reference's tests that is there.

    An id may show the code's own objects, so variants of one function whose ids differ go by their order.
    """
    known = list(known)
    same = set(known).intersection(own)
    matched = {each: each for each in same}
    others = _by_function(each for each in own if each not in same)
    for function, ids in _by_function(each for each in known if each not in same).items():
        matched |= zip(ids, others[function], strict=False)
    return matched


def _assign_extras(matched: set[str], own: list[str], counted: tuple[str, ...]) -> dict[str, list[str]]:
    """Return the tests that the reference lacks, by the last counted test of their function, or else of their file."""
    last = {key(each): each for key in (_file, _function) for each in counted}
    extras = defaultdict(list)
    for each in own:
        if each not in matched and (owner := last.get(_function(each)) or last.get(_file(each))):
            extras[owner].append(each)
    return dict(extras)


def _file(test_id: str) -> str:
    return test_id.partition("::")[0]


def _function(test_id: str) -> str:
    return test_id.partition("[")[0]


def _by_function(ids: Iterable[str]) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for each in ids:
        found[_function(each)].append(each)
    return found
