from parking import fee, minutes_parked


def test_a_stay_past_midnight():
    assert minutes_parked("22:00", "01:00") == 180


def test_the_last_free_minute():
    assert fee(15) == 0


def test_a_started_hour_counts_in_full():
    assert fee(121) == 9


def test_a_long_stay():
    assert fee(1000) == 20
