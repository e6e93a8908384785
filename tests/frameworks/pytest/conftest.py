import pytest

from tests.support import write


class SuiteCourse:
    """The assignment `task`, with the entry calc.py and one suite."""

    def __init__(self, course):
        self.course = course
        self.folder = course.folder
        self.reference = course.root / "course" / "reference" / "task"

    def define(self, tests, reference, group="points: 10", extra="", files=(), entry="calc.py"):
        suite = {"tests/test_calc.py": tests} if isinstance(tests, str) else tests
        head = f"format: 1\ntitle: Task\nentry: {{python: {entry}}}\n{extra}\n"
        public = f"- {{group: G, suite: tests, {group}}}\n"
        write(self.folder, {"assignment.yaml": head, "public.yaml": public, **suite, **dict(files)})
        write(self.reference / "python", {entry: reference} if isinstance(reference, str) else reference)
        return self

    def submit(self, source):
        return self.course.submit({"calc.py": source} if isinstance(source, str) else source)

    def grade(self, source, **options):
        return self.course.grade(self.submit(source), **options)

    def cases(self, source, **options):
        return {case.name: case for case in self.grade(source, **options).cases}


@pytest.fixture
def suite(course):
    return SuiteCourse(course)
