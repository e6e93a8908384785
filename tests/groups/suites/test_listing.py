"""How a suite's list of tests is stored in bundles and in the cache."""

import json

from grader.frameworks import FRAMEWORKS
from grader.frameworks.pytest.info import PytestInfo
from grader.groups.suites.listing import Listing
from grader.model import suites
from grader.model.errors import Location

TEST = suites.Test("t.py::test_a", Location("t.py", 2), uses=("__lt__",), after=suites.After.FILE)
LISTING = Listing(("t.py",), ("t.py", "data.txt"), PytestInfo(ids=[TEST.id]), (TEST,), (), (".",))


def test_a_listing_survives_json():
    assert Listing.from_json(json.loads(json.dumps(LISTING.to_json())), FRAMEWORKS["pytest"]) == LISTING


def test_a_stored_listing_may_lack_fields_of_the_frameworks_record_or_have_others():
    stored = LISTING.to_json() | {"knowledge": {"ids": ["a"], "retired": 1}}
    assert Listing.from_json(stored, FRAMEWORKS["pytest"]).info == PytestInfo(ids=["a"])
