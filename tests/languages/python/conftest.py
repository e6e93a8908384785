from functools import partialmethod

import pytest

from tests.support import Course


class OneSlotCourse(Course):
    """Most of these assignments have one case, and starting a second slot would double the time that they take."""

    grade = partialmethod(Course.grade, slots=1)


@pytest.fixture
def course(tmp_path):
    return OneSlotCourse(tmp_path)
