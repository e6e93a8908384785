from contextlib import ExitStack

import pytest

from grader import assignment, engine
from tests.support import Course, need_program, write


class WarmCourse(Course):
    """A Java assignment with one grader for all that is graded with it."""

    def open(self, closing, level):
        self.grader = closing.enter_context(engine.Grader(assignment.load(self.folder), level, slots=1))
        self.plan = self.grader.plan()
        return self

    def build(self, files):
        return self.grader.builder.build(self.grader.builder.locate(self.grader.read(self.submit(files))))

    def cases(self, files, *groups):
        """Grade a submission on the groups with these names, or on all."""
        cases = tuple(case for case in self.plan.cases if not groups or case.group.name in groups)
        result = self.grader.grade(self.grader.read(self.submit(files)), self.plan._replace(cases=cases))
        return [case for case in result.cases if not groups or case.group in groups]

    def verdicts(self, files, *groups):
        return [case.verdict.value for case in self.cases(files, *groups)]


@pytest.fixture(scope="module", autouse=True)
def compiler(shared_compiler):
    """A module that needs the grader's own compiler overrides this."""


@pytest.fixture(scope="module")
def open_course(tmp_path_factory):
    """Takes what `Course.define` takes, and gives a `WarmCourse` that stays open for the module."""
    need_program("javac")
    with ExitStack() as closing:

        def open_course(*definition, entry="Main", level="auto", files=(), **more):
            course = WarmCourse(tmp_path_factory.mktemp("java"))
            write(course.folder, dict(files))
            return course.define(*definition, entry=f"{{java: {entry}}}", **more).open(closing, level)

        yield open_course
