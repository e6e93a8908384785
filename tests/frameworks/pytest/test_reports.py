"""Reading what a test process sends, which may be forged."""

import pytest

from grader.frameworks.pytest import outcomes
from grader.frameworks.pytest.imported_suite import ImportedSuite
from grader.frameworks.pytest.info import PytestInfo
from grader.model import suites
from grader.model.errors import Location


@pytest.mark.parametrize("line", [b"", b"[]", b'{"report": 1}', b'{"report": {"status": "perfect"}}'])
def test_a_malformed_report_is_garbled(line):
    assert outcomes.parse_report(line) is outcomes.GARBLED


def test_a_score_that_is_not_finite_is_zero():
    assert outcomes.parse_report(b'{"report": {"status": "passed", "score": Infinity}}').score == 0


def test_variants_match_the_references_by_order_and_further_ones_count_with_the_last():
    known, own = ["t.py::f[a]", "t.py::f[b]"], ["t.py::f[x]", "t.py::f[y]", "t.py::f[z]"]
    suite = suites.Suite(("t.py",), {}, info=PytestInfo(ids=known), counted=tuple(known))
    empty = dict.fromkeys(["errors", "tests", "used", "skipped", "listed"], ())
    imported = ImportedSuite(suite, {"collected": own, "selected": own, "deferred": {}, **empty})
    tests = [suites.Test(each, Location("t.py", 1)) for each in known]
    assert [imported.collected_id(test) for test in tests] == own[:2]
    assert [imported.extras(test) for test in tests] == [[], own[2:]]
