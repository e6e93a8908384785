import pytest

from grader.authoring.platforms import time_limit
from grader.model.errors import UsageError


@pytest.mark.parametrize(
    ("target", "given", "seconds"),
    [
        ("gradescope", None, 600),
        ("autolab", None, 180),
        ("student", None, None),
        ("gradescope", "20m", 1200),
        ("gradescope", "20 min", 1200),
        ("autolab", "90s", 90),
    ],
)
def test_the_limit_is_the_given_one_or_the_platforms_default(target, given, seconds):
    assert time_limit(target, given) == seconds


@pytest.mark.parametrize(
    ("target", "given", "message"),
    [
        ("gradescope", "10", "with its unit"),
        ("gradescope", "-5m", "with its unit"),
        ("autolab", "9s", "at least 10s"),
        ("student", "10m", "for Gradescope and Autolab"),
    ],
)
def test_a_limit_that_cannot_be_right_is_refused(target, given, message):
    with pytest.raises(UsageError, match=message):
        time_limit(target, given)
