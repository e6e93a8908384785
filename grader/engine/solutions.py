"""Building the course's own solutions."""

from grader import submission as submissions
from grader.engine.builder import Builder
from grader.groups.context import BuiltSubmission
from grader.groups.kind import LoadedAssignment
from grader.model.errors import Location, Problem, ReferenceFails
from grader.model.submission import Submission


def build_reference(builder: Builder, needed_at: Location) -> BuiltSubmission:
    """The first language's. It gets no leniency: a line left out could make every expected answer wrong."""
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


class SolutionBuilder:
    """For drivers that list their cases. Without a `builder`, it makes one when it is first asked."""

    def __init__(self, assignment: LoadedAssignment, builder: Builder | None) -> None:
        self._assignment = assignment
        self._given = builder
        self._own: Builder | None = None

    def _builder(self) -> Builder:
        if self._given:
            return self._given
        self._own = self._own or Builder(self._assignment, "auto", private=())
        return self._own

    def reference(self, needed_at: Location) -> BuiltSubmission:
        return build_reference(self._builder(), needed_at)

    def why_unusable(self, solution: Submission) -> str:
        found = self._builder().locate(solution)
        if not found:
            return f"It has no {self._assignment.entries[0].file}."
        build = self._builder().build(solution, *found).build
        return build.problem or " ".join(build.left_out.values())

    def close(self) -> None:
        if self._own:
            self._own.close()
