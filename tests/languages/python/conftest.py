from contextlib import ExitStack

import pytest

from grader import assignment, engine
from grader.storage.digests import folder_digest
from tests.support import Course


class LastGrader(ExitStack):
    """Keeps the last grader open, as starting its sandbox costs more than grading a small submission."""

    key = None

    def grade(self, course, submission, **options):
        key = folder_digest(course.root / "course"), options
        if key != self.key:
            self.close()
            self.key = None
            self.grader = self.enter_context(engine.Grader(assignment.load(course.folder), **{"slots": 1} | options))
            self.plan, self.key = self.grader.with_answers(self.grader.plan()), key
        return self.grader.grade(self.grader.read(submission), self.plan)


class QuickCourse(Course):
    """A course that grades on one slot, and shares its grader with the test before if their assignments are equal."""

    def __init__(self, root, last_grader):
        super().__init__(root)
        self._last_grader = last_grader

    def grade(self, files, **options):
        if not self.folder.exists():
            self.define()
        return self._last_grader.grade(self, self.submit(files), **options)


@pytest.fixture(scope="module")
def last_grader():
    with LastGrader() as last:
        yield last


@pytest.fixture
def course(tmp_path, last_grader):
    return QuickCourse(tmp_path, last_grader)
