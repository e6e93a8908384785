from datetime import UTC, datetime

import pytest

from grader.model.errors import UsageError
from grader.platforms.gradescope import parse_time


@pytest.mark.parametrize(
    "text", ["2027-03-02 00:00:00.000000000 Z", "2027-03-01 19:00:00 -05:00", "2027-03-02 00:00:00 UTC", "2027-03-02"]
)
def test_times_are_read_as_ruby_writes_them(text):
    assert parse_time(text) == datetime(2027, 3, 2, tzinfo=UTC)


def test_a_submission_without_its_folder_is_not_the_students_fault(section):
    metadata = "submission_1:\n  :submitters:\n  - {':name': Ann, ':sid': '007', ':email': a@x.org}\n"
    [attempt] = section({"submission_metadata.yml": metadata}).download.attempts
    assert attempt.owners[0].ids == ("007", "a@x.org")
    assert "no folder submission_1" in attempt.read_error


def test_damaged_metadata_is_refused(section):
    with pytest.raises(UsageError, match="Download it again"):
        section({"submission_metadata.yml": "submission_1: [1]"})
