import pytest

from grader.judge.compare import compare_values
from grader.judge.texts import check_match, compare_texts
from grader.model.assignment import DEFAULT_TOLERANCE
from grader.model.matches import MatchKind, TextMatch
from grader.model.values import ANY, TypeKind, ValueType


@pytest.mark.parametrize(
    ("expected", "got", "said"),
    [
        (True, 1, "is an int, but it must be a bool"),
        ({1}, [1], "is a list, but it must be a set"),
        ({1}, {True}, "is missing the member 1"),
        ({1: "a"}, {1.0: "a"}, "is missing the key 1"),
        (["a b"], ["a\xa0b"], r'"a\xa0b"'),
        ([1, 2, 3], [3, 2, 1], "reverse order"),
        ({"a": {"x"}}, {"a": {"x", "a"}}, 'result["a"] has the member "a"'),
        ("Hi.", "Hi", "missing period"),
    ],
)
def test_a_difference_is_made_visible(expected, got, said):
    assert said in compare_values(expected, got, ANY, DEFAULT_TOLERANCE).reason


@pytest.mark.parametrize(
    ("expected", "got"), [({1}, frozenset({1})), ({0.3}, {0.1 + 0.2}), ([float("nan")], [float("nan")])]
)
def test_equal_values_do_not_differ(expected, got):
    assert compare_values(expected, got, ANY, DEFAULT_TOLERANCE) is None


@pytest.mark.parametrize(
    ("got", "said"),
    [
        ("One.\n\ttwo", "indentation"),
        ("one.\ntwo", "letter case"),
        ("One\ntwo", "period"),
        ("One.", "missing"),
        ("One.\n\ntwo", "Line 2"),
    ],
)
def test_output_says_how_it_differs(got, said):
    assert said in compare_texts("One.\ntwo\n", got).reason


def test_output_ignores_line_ends_and_trailing_space():
    assert compare_texts("a\nb", "a \t\r\nb\r\n\r\n") is None


@pytest.mark.parametrize(
    ("expected", "got", "is_equal"),
    [(1e305, 10**305, True), (10**305, 10**306, False), (float("inf"), -(10**400), False)],
    ids=["fits a float", "differs", "other sign"],
)
def test_a_huge_int_stands_for_the_float_of_its_own_size_and_sign(expected, got, is_equal):
    found = compare_values(expected, got, ValueType(TypeKind.FLOAT), DEFAULT_TOLERANCE)
    assert (found is None) is is_equal


@pytest.mark.parametrize(
    ("got", "said"),
    [
        ("a x c", 'Word 2 of the output is "x"'),
        ("a\n\nb x", 'Word 3 of the output, on line 3, is "x"'),
        ("a b", 'Word 3 of the output is missing: "c"'),
        ("a b c\nd", 'Word 4 of the output, on line 2, is extra: "d"'),
    ],
)
def test_a_wrong_word_is_named_with_its_line(got, said):
    found = check_match(TextMatch("a b c", MatchKind.TOKENS), got, "the output", search=None)
    assert found.reason.startswith(said)
