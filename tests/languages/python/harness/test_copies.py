"""Values that cross between two ends as copies."""

import collections
import datetime
import functools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tests.languages.python.harness.peers import Pair


def arrived(value):
    """The test's copy of a value that the code gives, and the code's copy of one that the test gives."""
    seen = []
    with Pair() as pair:
        pair.run(seen.append, value)
    with Pair() as pair:
        return pair.run(lambda: value), seen[0]


ZONES = st.none() | st.builds(
    datetime.timezone, st.timedeltas(datetime.timedelta(hours=-9), datetime.timedelta(hours=9))
)
KEYS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(0, 3).map(lambda n: -(7**3000) * n),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.complex_numbers(allow_nan=False),
    st.decimals(allow_nan=False),
    st.fractions(),
    st.uuids(),
    st.dates(),
    st.times(timezones=ZONES),
    st.datetimes(timezones=ZONES),
    st.timedeltas(),
    st.builds(range, st.integers(), st.integers()),
    st.sampled_from(["a/b.txt", "."]).map(Path),
)
SCALARS = st.none() | st.integers() | st.text(max_size=2)
LISTS, DICTS = st.lists(SCALARS, max_size=3), st.dictionaries(SCALARS, SCALARS, max_size=3)
CONTAINERS = st.one_of(
    st.binary().map(bytearray),
    *(LISTS.map(kind) for kind in (list, tuple, collections.deque, collections.Counter)),
    *(SCALARS.map(lambda member, kind=kind: kind([member])) for kind in (set, frozenset)),
    *(DICTS.map(kind) for kind in (dict, collections.OrderedDict, functools.partial(collections.defaultdict, list))),
)


@given(KEYS, CONTAINERS)
def test_plain_values_cross_unchanged(key, container):
    value = {key: [key, (container, {key})]}
    for crossed in arrived(value):
        assert crossed == value
        assert repr(crossed) == repr(value)


def shape_of(lists):
    numbers = {id(each): number for number, each in enumerate(lists)}
    return [[numbers[id(item)] for item in each] for each in lists]


GRAPHS = st.lists(st.lists(st.integers(0, 4), max_size=4), min_size=5, max_size=5)


def linked(graph):
    lists = [[] for _ in graph]
    relink(lists, graph)
    return lists


def relink(lists, graph):
    for each, targets in zip(lists, graph, strict=True):
        each[:] = [lists[target] for target in targets]


@given(GRAPHS, GRAPHS, GRAPHS)
def test_shared_parts_and_changes_to_them_cross_both_ways(first, second, third):
    lists, kept = linked(first), []
    with Pair() as pair:
        assert pair.run(lambda given: kept.append(given) or shape_of(given), lists) == first
        assert pair.run(lambda: relink(kept[0], second) or kept[0]) is lists
        assert shape_of(lists) == second
        relink(lists, third)
        assert pair.run(lambda: shape_of(kept[0])) == third


def test_deep_values_cross():
    value = None
    for number in range(20_000):
        value = (number, [value])
    with Pair() as pair:
        assert pair.run(lambda given: given[0], value) == 19_999


def test_what_neither_end_keeps_is_not_looked_at_again():
    with Pair() as pair:
        kept = [pair.run(lambda: [1]) for _ in range(50)]
        assert len(kept) == 50
        assert len(pair.tests.tables.shared.entries) <= 2


def test_a_large_argument_is_changed_too():
    numbers = list(range(100_000))
    with Pair() as pair:
        pair.run(list.reverse, numbers)
    assert numbers[0] == 99_999


@settings(max_examples=60)
@given(arrays.arrays(arrays.scalar_dtypes() | arrays.unicode_string_dtypes(), arrays.array_shapes(min_dims=0)))
def test_arrays_cross_unchanged(array):
    for crossed in arrived(array):
        np.testing.assert_array_equal(crossed, array, strict=True)


def test_changes_to_arrays_and_frames_come_back():
    array, frame = np.zeros(2), pd.DataFrame({"a": [1]})
    with Pair() as pair:
        assert pair.run(lambda given: np.add(given, 1, out=given), array) is array
        pair.run(lambda given: given.insert(1, "b", ["x"]), frame)
    assert array.tolist() == [1, 1]
    assert frame.to_dict("list") == {"a": [1], "b": ["x"]}


DAYS = pd.date_range("2024-02-28", periods=3, name="day")
COLUMNS = {
    "int": [1, 2, 3],
    "float": [0.5, np.nan, np.inf],
    "text": ["a", None, "c"],
    "object": pd.array([[1], "a", None], object),
    "nullable": pd.array([1, None, 3], "Int64"),
    "string": pd.array(["a", None, "b"], "string"),
    "category": pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True),
    "date": DAYS,
    "zoned": DAYS.tz_localize("Europe/Paris"),
    "delta": DAYS - DAYS[0],
    "period": DAYS.to_period("M"),
    "interval": pd.cut([1, 5, 9], 2),
}
INDEXES = [
    None,
    DAYS,
    DAYS.to_period("D"),
    pd.Index(["x", "y", "x"]),
    pd.CategoricalIndex(["p", "q", "p"]),
    pd.interval_range(0, 3),
    pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["k", "n"]),
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(list(COLUMNS)), unique=True), st.sampled_from(INDEXES), st.integers(0, 3))
def test_frames_cross_unchanged(names, index, rows):
    frame = pd.DataFrame({name: COLUMNS[name] for name in names}, index=range(3))
    frame = (frame if index is None else frame.set_axis(index)).iloc[:rows]
    for crossed in arrived(frame):
        pd.testing.assert_frame_equal(crossed, frame, check_exact=True, check_index_type=True)
    for name in names[:1]:
        pd.testing.assert_series_equal(arrived(frame[name])[0], frame[name])


@pytest.mark.parametrize(
    "value",
    [
        np.float32(1.5),
        np.int8(3),
        np.True_,
        np.str_("a"),
        np.dtype("<U3"),
        np.array([(1, 2.0)], [("a", "i1"), ("b", "f8")]),
        np.array([1, "a"], object),
        np.ma.array([1, 2], mask=[0, 1]),
        pd.Timestamp("2024-01-01 12:00:00.000000001", tz="UTC"),
        pd.Timedelta(5),
        pd.NA,
        pd.NaT,
        pd.Series(["a", "b", "a"]).unique(),
        pd.DataFrame({"a": [1], "b": ["x"]}).dtypes.astype(str),
        float("nan"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_values_of_the_libraries_cross(value):
    for crossed in arrived(value):
        assert (type(crossed), repr(crossed)) == (type(value), repr(value))
