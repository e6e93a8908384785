"""The tests that a test process has collected, and how they correspond to the reference's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile, zip_longest
from typing import Any

from grader.frameworks.pytest import outcomes
from grader.frameworks.pytest.info import PytestInfo
from grader.frameworks.pytest.outcomes import PytestOutcome
from grader.model.suites import After, CollectedSuite, Suite, Test, TestStatus

_NOT_FOUND = "The list of tests is made from values in your code. With yours, this test is not in it."


class ImportedSuite:
    """The tests that a process has listed in a message with these `members`, or else the `failure` that stopped it.

    Making one may raise any of `replies.PARSE_ERRORS`.
    """

    def __init__(self, suite: Suite, members: dict[str, Any], failure: PytestOutcome | None = None) -> None:
        self.failure = failure
        members = defaultdict(dict, members)
        self._all = [str(each) for each in members["collected"]]
        self._selected = [str(each) for each in members["selected"]]
        self._errors = {str(dict(each)["file"]): outcomes.parse_outcome(each) for each in members["errors"]}
        self._deferred = {str(name): outcomes.parse_outcome(each) for name, each in members["deferred"].items()}
        self.info = PytestInfo(ids=self._selected, stars=members["stars"], uses=sorted(members["uses"]))
        self.collection = CollectedSuite(
            tests=tuple(map(outcomes.parse_test, members["tests"])),
            errors=(failure,) if failure else tuple(self._errors.values()),
            info=self.info,
            used_files=frozenset(map(str, members["used"])),
            skipped_files=tuple(map(str, members["skipped"])),
            listed_folders=frozenset(map(str, members["listed"])),
        )
        reference = suite.info_as(PytestInfo) or self.info
        self._collected_ids = _match_ids(reference.ids, self._selected)
        self._extras = _assign_extras(set(self._collected_ids.values()), self._selected, suite.counted)

    def collected_id(self, test: Test) -> str | None:
        """Return the id that one of the reference's tests has in this process, or None if it is missing here."""
        return self._collected_ids.get(test.id)

    def extras(self, test: Test) -> list[str]:
        """Return the ids of tests that pytest collects on the submission only, such as more parametrized variants.

        They have no case of their own, so they are run as a part of `test`.
        """
        return self._extras.get(test.id, [])

    def sequence(self, collected_id: str, after: After) -> Iterator[tuple[str, str | None]]:
        """Return the ids to run for a test: those that it builds on, then its own. Each is paired with the next."""
        earlier = [] if after is After.NONE else list(takewhile(collected_id.__ne__, self._all))
        if after is After.FILE:
            earlier = [each for each in earlier if _file_of(each) == _file_of(collected_id)]
        ids = [*earlier, collected_id]
        return zip_longest(ids, ids[1:])

    def why_missing(self, test: Test) -> PytestOutcome:
        """Return the failure that best explains why one of the reference's tests was not collected here."""
        causes = [self.failure, self._errors.get(test.where.file), self._errors.get(test.file)]
        causes += [self._deferred.get(name) for name in _function_of(test.name).split("::")]
        if not any(_function_of(each) == _function_of(test.id) for each in self._selected):
            causes += self._deferred.values()
        causes += self._errors.values()
        return next(filter(None, causes), PytestOutcome(TestStatus.FAILED, message=_NOT_FOUND))


def _match_ids(known: list[str], own: list[str]) -> dict[str, str]:
    """Map each of the reference's test ids, `known`, to its counterpart among this code's ids, `own`.

    An id may show the code's own objects, so variants of one function whose ids differ are matched by their order.
    """
    same = set(known).intersection(own)
    matched = {each: each for each in same}
    others = _group_by_function(each for each in own if each not in same)
    for function, ids in _group_by_function(each for each in known if each not in same).items():
        matched |= zip(ids, others[function], strict=False)
    return matched


def _assign_extras(matched: set[str], own: list[str], counted: tuple[str, ...]) -> dict[str, list[str]]:
    """Map counted tests to the ids in `own` that the reference lacks.

    Each such id goes to the last counted test of its function, or else of its file.
    """
    last = {key(each): each for key in (_file_of, _function_of) for each in counted}
    extras = defaultdict(list)
    for each in own:
        owner = last.get(_function_of(each)) or last.get(_file_of(each))
        if owner and each not in matched:
            extras[owner].append(each)
    return dict(extras)


def _file_of(test_id: str) -> str:
    return test_id.partition("::")[0]


def _function_of(test_id: str) -> str:
    return test_id.partition("[")[0]


def _group_by_function(ids: Iterable[str]) -> defaultdict[str, list[str]]:
    """Return these test ids by the id of their function, which is without any parameters in brackets."""
    found = defaultdict(list)
    for each in ids:
        found[_function_of(each)].append(each)
    return found
