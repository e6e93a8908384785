"""Which of a student's files are their tests."""

import pytest

from grader.groups.student_tests.files import find_tests


@pytest.mark.parametrize(
    ("path", "pattern", "original", "to_run"),
    [
        ("hw/test_shop.py", "test_*.py", "test_shop.py", "test_shop.py"),
        ("Copy of test_shop.py", "test_*.py", "test_shop.py", "test_shop.py"),
        ("test_shop (1).py.txt", "test_shop.py", "test_shop.py", "test_shop.py"),
        ("test_shop.v2.py", "test_*.py", "test_shop.v2.py", "test_shop_v2.py"),
    ],
)
def test_a_file_fits_despite_the_marks_of_a_copy(path, pattern, original, to_run):
    assert find_tests([path, "shop.py", "test_notes.md"], [pattern], ".py") == {path: (original, to_run)}
