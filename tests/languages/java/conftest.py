from contextlib import ExitStack

import pytest

from grader import assignment, engine
from tests.support import Course, need_program


class WarmCourse(Course):
    """A Java assignment with one grader, and so one compiler, for all that is graded with it."""

    def open(self, closing, level):
        self.grader = closing.enter_context(engine.Grader(assignment.load(self.folder), level, slots=1))
        self.plan = self.grader.plan()
        return self

    def cases(self, files, group=None):
        """Grade a submission on the group with this name, or on all."""
        cases = tuple(case for case in self.plan.cases if group in (None, case.group.name))
        result = self.grader.grade(self.grader.read(self.submit(files)), self.plan._replace(cases=cases))
        return [case for case in result.cases if group in (None, case.group)]

    def verdicts(self, files, group=None):
        return [case.verdict.value for case in self.cases(files, group)]


@pytest.fixture(scope="module")
def open_course(tmp_path_factory):
    """Takes what `Course.define` takes, and gives a `WarmCourse` that stays open for the module."""
    need_program("javac")
    with ExitStack() as closing:

        def open_course(*definition, entry="Main", level="auto", **more):
            course = WarmCourse(tmp_path_factory.mktemp("java"))
            return course.define(*definition, entry=f"{{java: {entry}}}", **more).open(closing, level)

        yield open_course
