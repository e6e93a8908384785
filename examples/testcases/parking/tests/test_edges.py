import unittest

from gradescope_utils.autograder_utils.decorators import weight
from parking import fee, minutes_parked


class TestEdges(unittest.TestCase):
    @weight(2)
    def test_past_midnight(self):
        self.assertEqual(minutes_parked("23:30", "00:10"), 40)

    @weight(1)
    def test_no_time_at_all(self):
        self.assertEqual(minutes_parked("08:00", "08:00"), 0)
        self.assertEqual(fee(0), 0)

    @weight(2)
    def test_the_end_of_the_free_time(self):
        self.assertEqual(fee(15), 0)
        self.assertEqual(fee(16), 3)

    @weight(2)
    def test_a_started_hour(self):
        self.assertEqual(fee(60), 3)
        self.assertEqual(fee(61), 6)

    @weight(1)
    def test_the_highest_fee(self):
        self.assertEqual(fee(600), 20)
