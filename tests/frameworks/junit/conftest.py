from contextlib import closing

import pytest

from grader import assignment, engine
from grader.languages.java import junit
from tests.support import Course, need, need_program, write

JUNIT4 = "import org.junit.*; import static org.junit.Assert.*; import java.util.*;"
JUNIT5 = "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*; import java.util.*;"


class JUnitCourse:
    """The assignment `task`, with the entry Calc and one suite. `$4` and `$5` stand for the usual imports."""

    def __init__(self, course):
        self.course = course
        self.folder = course.folder
        self.reference = course.root / "course" / "reference" / "task"
        self._grader = self._plan = None

    def close(self):
        if self._grader:
            self._grader.close()
        self._grader = self._plan = None

    def define(self, tests, reference, group="points: 10, suite: tests", extra="", files=(), entry="Calc"):
        suite = {"tests/CalcTest.java": tests} if isinstance(tests, str) else tests
        head = f"format: 1\ntitle: Task\nentry: {{java: {entry}}}\n{extra}\n"
        groups = {"G": group} if isinstance(group, str) else group
        public = "".join(f"- {{group: {name}, {keys}}}\n" for name, keys in groups.items())
        write(self.folder, {"assignment.yaml": head, "public.yaml": public, **with_imports(suite), **dict(files)})
        write(self.reference / "java", as_files(reference))
        return self

    def submit(self, source):
        return self.course.submit(as_files(source))

    def grade(self, source, keyword=""):
        """The reference and all submissions share one grader until `close`."""
        if not self._grader:
            self._grader = engine.Grader(assignment.load(self.folder), slots=1)
            self._plan = self._grader.plan()
        plan = self._plan.matching(keyword) if keyword else self._plan
        return self._grader.grade(self._grader.read(self.submit(source)), plan)

    def cases(self, source, keyword=""):
        return {case.name: case for case in self.grade(source, keyword).cases}

    def grade_each(self, *sources):
        """Return the cases of each submission by name."""
        return [self.cases(source) for source in sources]


def with_imports(files):
    return {name: text.replace("$4", JUNIT4).replace("$5", JUNIT5) for name, text in files.items()}


def as_files(source):
    return with_imports({"Calc.java": source} if isinstance(source, str) else source)


def open_course(folder):
    need_program("javac")
    need(junit.find(()).versions == (4, 5), "JUnit 4 and 5")
    return closing(JUnitCourse(Course(folder)))


@pytest.fixture(scope="module", autouse=True)
def compiler(shared_compiler):
    pass


@pytest.fixture
def suite(tmp_path):
    with open_course(tmp_path) as course:
        yield course


def failed(cases):
    return {name: case.verdict.value for name, case in cases.items() if case.failed}
