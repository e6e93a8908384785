"""A course with one Python suite, which keeps its sandboxes warm, as starting them costs more than most tests do."""

import shutil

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
        self._graders = {}  # by the text of assignment.yaml, which decides what their sandboxes have
        self._grader = self._plan = self._digest = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for grader in self._graders.values():
            grader.close()

    def clear(self):
        """Delete the course's files."""
        shutil.rmtree(self.course.root / "course", ignore_errors=True)
        return self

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
        """Return the plan, made again if any file of the course has changed."""
        digest = folder_digest(self.course.root / "course")
        if digest != self._digest:
            loaded, head = assignment.load(self.folder), (self.folder / "assignment.yaml").read_text()
            self._grader = self._graders[head] = self._graders.get(head) or engine.Grader(loaded, slots=self.slots)
            self._plan, self._digest = engine.make_plan(loaded, self._grader.builder), digest
        return self._plan

    def grade(self, source, *only):
        """Grade a submission on all cases, or on those with one of the texts `only` in their names."""
        plan = self.plan().matching(*only) if only else self.plan()
        return self._grader.grade(self._grader.read(self.submit(source)), plan)

    def cases(self, source, *only):
        return {case.name: case for case in self.grade(source, *only).cases}
