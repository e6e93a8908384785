import pytest
from parking import fee, minutes_parked


def test_minutes_within_a_day():
    assert minutes_parked("09:15", "11:00") == 105


@pytest.mark.parametrize(("minutes", "expected"), [(10, 0), (90, 6)])
def test_fee(minutes, expected):
    assert fee(minutes) == expected


def test_a_negative_stay_is_refused():
    with pytest.raises(ValueError, match="negative"):
        fee(-1)
