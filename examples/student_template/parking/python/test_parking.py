from parking import fee, minutes_parked


def test_half_an_hour():
    assert minutes_parked("10:00", "10:30") == 30


def test_two_hours():
    assert fee(120) == 6


# Add your own tests here.
