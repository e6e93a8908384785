"""A comment follows its line of code into a later submission."""

import pytest

from grader.gradebook import anchors
from grader.model.result import LineComment

OLD = "def area(side):\n    x = side * side\n    return x\n\ndef double(n):\n    x = n + n\n    return x\n"


def comment_on(line):
    return anchors.with_context(LineComment("a.py", line, OLD.split("\n")[line - 1], "Why?"), {"a.py": OLD})


@pytest.mark.parametrize(
    ("line", "new", "expected"),
    [
        (3, OLD, 3),
        (7, OLD, 7),
        (2, f"# Mine\n{OLD}", 3),
        (7, f"# Mine\n{OLD}", 8),
        (7, "\n" * 4 + OLD, 11),  # The other `return x` has taken its place.
        (3, OLD.replace("side\n", "side\n    print(x)\n"), 4),
        (3, "\n\n".join(reversed(OLD.strip().split("\n\n"))), 7),
        (2, OLD.replace("    x = side", "    if side:\n        x = side"), 3),
    ],
)
def test_a_comment_moves_with_its_line(line, new, expected):
    found = anchors.locate(comment_on(line), {"a.py": new})
    assert (found.line, found.code) == (expected, new.split("\n")[expected - 1])


@pytest.mark.parametrize("texts", [{}, {"a.py": OLD.replace("side * side", "side**2")}])
def test_a_comment_whose_line_has_gone_is_not_moved(texts):
    assert anchors.locate(comment_on(2), texts) == comment_on(2)


def test_a_comment_does_not_pass_to_a_twin_of_its_deleted_line():
    new = OLD.replace("    return x\n", "    return side\n", 1)
    assert anchors.locate(comment_on(3), {"a.py": new}) == comment_on(3)


def test_a_comment_without_neighbours_is_not_guessed_between_equal_lines():
    comment = LineComment("a.py", 3, "    return x", "Why?")
    assert anchors.locate(comment, {"a.py": f"\n{OLD}"}) == comment


def test_a_comment_follows_its_cell_when_a_notebook_gets_a_new_one():
    comment = LineComment("lab.ipynb cell 1", 2, "    x = side * side", "Why?")
    texts = {"lab.ipynb cell 1": "import math", "lab.ipynb cell 2": OLD, "copy.py": OLD}
    assert anchors.locate(comment, texts)[:2] == ("lab.ipynb cell 2", 2)
