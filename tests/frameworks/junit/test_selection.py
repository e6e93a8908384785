import pytest

from grader.frameworks.junit import selection


@pytest.mark.parametrize(
    ("expression", "selected"),
    [
        ("", "abc"),
        ("PUSH", "ab"),
        ("not push", "c"),
        ("push and not (slow or pop)", "a"),
        ("pop or slow and push", "bc"),
    ],
)
def test_select(expression, selected):
    names = {"a": "push", "b": "pushSlow", "c": "pop"}
    assert "".join(key for key, name in names.items() if selection.matcher(expression)(name)) == selected


@pytest.mark.parametrize("expression", ["a b", "a (b)", "(a) (b)", "(a) b", "()", "a or", "(a", "a)", "a not b", "not"])
def test_a_malformed_selection_is_refused(expression):
    with pytest.raises(ValueError, match="`select` is malformed"):
        selection.matcher(expression)
