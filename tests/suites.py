"""A course with one Python suite, which keeps its grader warm from one submission to the next."""

from grader import assignment, engine
from grader.storage.digests import folder_digest
from tests.support import write


class SuiteCourse:
    """The assignment `task`, with the entry calc.py. One slot saves starting pytest for each core."""

    def __init__(self, course, slots=1):
        self.course = course
        self.slots = slots
        self.folder = course.folder
        self.reference = course.root / "course" / "reference" / "task"
        self._grader = self._plan = self._digest = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._grader:
            self._grader.close()

    def define(self, tests, reference, group="points: 10", extra="", files=(), entry="calc.py"):
        suite = {"tests/test_calc.py": tests} if isinstance(tests, str) else tests
        head = f"format: 1\ntitle: Task\nentry: {{python: {entry}}}\n{extra}\n"
        public = f"- {{group: G, suite: tests, {group}}}\n"
        write(self.folder, {"assignment.yaml": head, "public.yaml": public, **suite, **dict(files)})
        write(self.reference / "python", {entry: reference} if isinstance(reference, str) else reference)
        return self

    def submit(self, source):
        return self.course.submit({"calc.py": source} if isinstance(source, str) else source)

    def plan(self):
        """Return the plan, with a new grader if any file of the course has changed."""
        digest = folder_digest(self.course.root / "course")
        if digest != self._digest:
            self.__exit__()
            self._grader = self._digest = None
            self._grader = engine.Grader(assignment.load(self.folder), slots=self.slots)
            self._plan, self._digest = self._grader.plan(), digest
        return self._plan

    def grade(self, source):
        plan = self.plan()
        return self._grader.grade(self._grader.read(self.submit(source)), plan)

    def cases(self, source):
        return {case.name: case for case in self.grade(source).cases}
