"""Building the course's own solutions."""

from grader import submission as submissions
from grader.engine.builder import Builder
from grader.groups.context import BuiltSubmission, CourseSolutions
from grader.groups.kind import LoadedAssignment
from grader.model.errors import Location, Problem, ReferenceFails
from grader.model.submission import Submission


def build_reference(builder: Builder, needed_at: Location) -> BuiltSubmission:
    """Build the reference in the first language that has one. Raise `ReferenceFails`, with the place `needed_at`.

    Even a note from the build is an error, as a line that is left out could make every expected answer wrong.
    """
    folders = [builder.assignment.reference / entry.language for entry in builder.assignment.entries]
    for folder in folders:
        if not folder.is_dir():
            continue
        files = submissions.read(folder)
        if found := builder.locate(files):
            built = builder.build(files, *found)
            if fault := built.build.problem or " ".join(built.build.notes):
                raise ReferenceFails([Problem(needed_at, f"The reference in {folder} must be fixed: {fault}")])
            return built
    raise ReferenceFails([Problem(needed_at, f"This needs the reference. Put a solution in {folders[0]}.")])


class SolutionBuilder(CourseSolutions):
    """Builds the course's solutions with `builder` or, without one, with its own, which it makes on first use."""

    def __init__(self, assignment: LoadedAssignment, builder: Builder | None) -> None:
        self._assignment = assignment
        self._builder = builder
        self._owns_builder = builder is None

    def _get_builder(self) -> Builder:
        self._builder = self._builder or Builder(self._assignment, "auto", private=())
        return self._builder

    def reference(self, needed_at: Location) -> BuiltSubmission:
        return build_reference(self._get_builder(), needed_at)

    def why_unusable(self, solution: Submission) -> str:
        """Build a solution, and return why it or a part of it cannot be run, or "" if all of it can."""
        found = self._get_builder().locate(solution)
        if not found:
            return f"It has no {self._assignment.entries[0].file}."
        build = self._get_builder().build(solution, *found).build
        return build.problem or " ".join(build.left_out.values())

    def close(self) -> None:
        if self._builder and self._owns_builder:
            self._builder.close()
