import pytest

from tests.course.graded_course import GradedCourse


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return GradedCourse.create(tmp_path_factory.mktemp("graded")).with_class()


@pytest.fixture
def graded(template, tmp_path):
    return template.copy(tmp_path)
