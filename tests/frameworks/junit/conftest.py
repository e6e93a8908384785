import pytest

from grader import assignment, engine
from grader.languages.java import junit
from tests.support import need, need_program, write

JUNIT4 = "import org.junit.*; import static org.junit.Assert.*; import java.util.*;"
JUNIT5 = "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*; import java.util.*;"


@pytest.fixture(autouse=True)
def installed():
    need_program("javac")
    need(junit.find(()).versions == (4, 5), "JUnit 4 and 5")


class JUnitCourse:
    """The assignment `task`, with the entry Calc and one suite. `$4` and `$5` stand for the usual imports."""

    def __init__(self, course):
        self.course = course
        self.folder = course.folder
        self.reference = course.root / "course" / "reference" / "task"

    def define(self, tests, reference, group="points: 10, suite: tests", extra="", files=(), entry="Calc"):
        suite = {"tests/CalcTest.java": tests} if isinstance(tests, str) else tests
        head = f"format: 1\ntitle: Task\nentry: {{java: {entry}}}\n{extra}\n"
        public = f"- {{group: G, {group}}}\n"
        write(self.folder, {"assignment.yaml": head, "public.yaml": public, **with_imports(suite), **dict(files)})
        write(self.reference / "java", as_files(reference))
        return self

    def submit(self, source):
        return self.course.submit(as_files(source))

    def grade(self, source, **options):
        return self.course.grade(self.submit(source), **options)

    def cases(self, source, **options):
        return {case.name: case for case in self.grade(source, **options).cases}

    def grade_each(self, *sources):
        """Return the cases of each submission by name. They share a warm compiler."""
        with engine.Grader(assignment.load(self.folder), slots=1) as grader:
            plan = grader.plan()
            results = [grader.grade(grader.read(self.submit(source)), plan) for source in sources]
        return [{case.name: case for case in result.cases} for result in results]


def with_imports(files):
    return {name: text.replace("$4", JUNIT4).replace("$5", JUNIT5) for name, text in files.items()}


def as_files(source):
    return with_imports({"Calc.java": source} if isinstance(source, str) else source)


@pytest.fixture
def suite(course):
    return JUnitCourse(course)


def failed(cases):
    return {name: case.verdict.value for name, case in cases.items() if case.failed}
