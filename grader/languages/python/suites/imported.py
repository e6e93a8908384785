"""What a test process says once it has imported a suite, and finding the reference's tests among its own."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from grader.languages.python.suites import reading
from grader.languages.python.suites.subject import Modules
from grader.model.suites import Collection, Status, Test, TestOutcome

_NOT_FOUND = "The list of tests is made from values in your code. With yours, this test is not in it."


class Imported:
    """Making one may raise any of `replies.NONSENSE`. `known` are the ids of the reference's tests."""

    def __init__(self, members: dict[str, Any], modules: Modules, known: Iterable[str]) -> None:
        tests = tuple(map(reading.test_of, members["collected"]))
        ids = [test.id for test in tests]
        self._errors = {str(dict(each)["file"]): reading.outcome_of(each) for each in members["errors"]}
        self._deferred = reading.outcome_of(members["deferred"]) if members["deferred"] else None
        knowledge = {"modules": modules, "stars": members["stars"], "uses": list(members["uses"]), "ids": ids}
        errors, skipped = tuple(self._errors.values()), tuple(map(str, members["skipped"]))
        self.collection = Collection(tests, errors, knowledge, frozenset(members["used"]), skipped)

        # An id may show the code's own objects, so the variants of one function go by their order.
        self._variants = _by_function(ids)
        self._own_ids = dict(zip(ids, ids, strict=True))
        for function, theirs in _by_function(known).items():
            if len(theirs) == len(self._variants[function]) and set(theirs) != set(self._variants[function]):
                self._own_ids |= dict(zip(theirs, self._variants[function], strict=True))

    def own_id(self, test: Test) -> str | None:
        return self._own_ids.get(test.id)

    def why_missing(self, test: Test) -> TestOutcome:
        if error := self._errors.get(test.where.file) or self._errors.get(test.file):
            return error
        has_no_variant = not [each for each in self._variants[_function(test.id)] if not each.endswith("[NOTSET]")]
        if self._deferred and has_no_variant:
            return self._deferred
        return next(iter(self._errors.values()), TestOutcome(Status.FAILED, message=_NOT_FOUND))


def _function(test_id: str) -> str:
    return test_id.partition("[")[0]


def _by_function(ids: Iterable[str]) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for each in ids:
        found[_function(each)].append(each)
    return found
