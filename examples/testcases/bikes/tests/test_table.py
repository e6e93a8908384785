import numpy as np
import pandas as pd
from lab import rides


def test_the_first_rides_keep_their_columns():
    expected = pd.DataFrame({"station": ["Harbour", "Library"], "minutes": [12.0, 25.0], "rider": ["member", "casual"]})
    first = rides.drop(columns="date").head(2).reset_index(drop=True)
    pd.testing.assert_frame_equal(first, expected, check_dtype=False)


def test_no_ride_is_a_false_start():
    np.testing.assert_array_less(1, rides["minutes"].to_numpy())
