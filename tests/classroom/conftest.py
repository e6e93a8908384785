import pytest

from tests.classroom.room import Class


@pytest.fixture
def room(course):
    return Class(course)
