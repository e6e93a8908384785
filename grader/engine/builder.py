"""The first two stages: finding a submission's entry, and building it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grader import submission as submissions
from grader.frameworks import SuiteRunners
from grader.groups.context import BuiltSubmission
from grader.groups.kind import GradesOtherFiles, LoadedAssignment
from grader.hooks.client import Hooks
from grader.languages import Runner, language_of
from grader.model.assignment import Entry, RunSettings
from grader.model.errors import Location, Problem, ReferenceFails
from grader.model.submission import Build, Submission
from grader.sandbox import Isolation, Level, Sandbox, SandboxConfig
from grader.storage.assignment_files import read_provided_files

if TYPE_CHECKING:
    from grader.languages.linters import Linters

_SPARE_DISK = 64 * 2**20
_MAX_FIRST_SLOTS = 4  # More might never be used.


@dataclass(frozen=True)
class FoundEntry:
    """Which of the assignment's entries a submission has, and in which file."""

    submission: Submission
    entry: Entry
    path: str
    notes: tuple[str, ...]  # for the student, on the choice


class Builder:
    """Locates and builds submissions. It keeps a runner warm for each language, all at one isolation level."""

    def __init__(
        self, assignment: LoadedAssignment, level: str, private: Iterable[Path], user: int | None = None, slots: int = 1
    ) -> None:
        self.assignment = assignment
        self._provided = read_provided_files(assignment)
        self.isolation = Isolation(
            level=None if level == "auto" else Level(level),
            private=(assignment.course, assignment.folder, *private),
            user=user,
            first_slots=min(slots, _MAX_FIRST_SLOTS),
            capacity=_scratch_size(assignment) + sum(map(len, self._provided.values())),
        )
        self.hooks = Hooks.of(assignment)
        self._run_settings = typical_run_settings(assignment)
        self._runners: dict[str, Runner] = {}
        self._suite_runners = SuiteRunners()
        self._is_level_tested = False
        self._last_built: BuiltSubmission | None = None
        self._linters: Linters | None = None

    def close(self) -> None:
        self._last_built = None
        if self._linters:
            self._linters.close()
        self._suite_runners.close()
        while self._runners:
            self._runners.popitem()[1].close()

    def cancel(self) -> None:
        """Interrupt what is running. May be called from any thread."""
        for runner in list(self._runners.values()):
            runner.sandbox.cancelled.set()

    def level(self) -> Level:
        """Return the isolation level at which code is run. If no sandbox has run yet, start one to find out."""
        if not self._is_level_tested:
            with Sandbox(SandboxConfig({}), self.isolation._replace(first_slots=1)) as sandbox:
                self._adopt_level(sandbox)
        assert self.isolation.level
        return self.isolation.level

    def _adopt_level(self, sandbox: Sandbox) -> None:
        """Use the level at which this sandbox works for all later ones."""
        self.isolation = self.isolation._replace(level=sandbox.level())
        self._is_level_tested = True

    def locate(self, submission: Submission) -> FoundEntry | None:
        """Return the assignment's entry that fits the submission best, with the file that holds it, or None."""
        candidates = self._entry_candidates(submission)
        found = []
        for entry in self.assignment.entries:
            if located := language_of(entry).locate(candidates, entry, self.assignment):
                found.append((entry, located))
        if not found:
            return None
        (entry, best), *others = sorted(found, key=lambda each: each[1].rank)
        notes = best.notes
        if others:
            _, other = others[0]
            why = "it matches the assignment better" if best.rank < other.rank else "its language is listed first"
            notes += (f"{best.path} was graded, not {other.path}: {why}.",)
        return FoundEntry(submission, entry, best.path, notes)

    def _entry_candidates(self, submission: Submission) -> Submission:
        """Return the submission without the files that cannot be its entry: copies of provided code, and tests."""
        kinds = [group.kind for group in self.assignment.groups if isinstance(group.kind, GradesOtherFiles)]
        tests = {path for kind in kinds for path in kind.graded_files(submission)}
        provided = tuple(f"/{name}" for name in self._provided)
        entries = tuple(f"/{entry.file}" for entry in self.assignment.entries)
        files = {
            path: data
            for path, data in submission.files.items()
            if not f"/{path}".endswith(provided) and (path not in tests or f"/{path}".endswith(entries))
        }
        return submission._replace(files=files)

    def build(self, found: FoundEntry) -> BuiltSubmission:
        """Build a submission whose entry has been located. Asked for the same one again, return the same build."""
        if self._last_built and self._last_built.submission is found.submission:
            return self._last_built
        self._last_built = None
        self._suite_runners.reset()
        build = self._get_runner(found.entry).build(found.submission, found.path, self._run_settings)
        self._last_built = self._wrap_build(found.submission, found.entry, build)
        return self._last_built

    def build_without_entry(self, submission: Submission, problem: str) -> BuiltSubmission:
        """Prepare a submission whose entry cannot be run, for `problem`, for the cases that use its other files."""
        entry = self.assignment.entries[0]
        self._last_built = None
        self._suite_runners.reset()
        self._get_runner(entry).build_without_entry(submission, problem)
        return self._wrap_build(submission, entry, Build(problem))

    def build_reference(self, needed_at: Location) -> BuiltSubmission:
        """Build the reference in the first language that has one. Raise `ReferenceFails`, with the place `needed_at`.

        Even a note from the build is an error, as a line that is left out could make every expected answer wrong.
        """
        folders = [self.assignment.reference / entry.language for entry in self.assignment.entries]
        for folder in filter(Path.is_dir, folders):
            if found := self.locate(submissions.read(folder)):
                built = self.build(found)
                if fault := built.build.problem or " ".join(built.build.notes):
                    raise ReferenceFails([Problem(needed_at, f"The reference in {folder} must be fixed: {fault}")])
                return built
        raise ReferenceFails([Problem(needed_at, f"This needs the reference. Put a solution in {folders[0]}.")])

    def why_unusable(self, solution: Submission) -> str:
        """Build one of the course's solutions. Return why it or a part of it cannot be run, or "" if all of it can."""
        if not (found := self.locate(solution)):
            return f"It has no {self.assignment.entries[0].file}."
        build = self.build(found).build
        return build.problem or " ".join(build.left_out.values())

    def _wrap_build(self, submission: Submission, entry: Entry, build: Build) -> BuiltSubmission:
        """Return a build together with the runner, the hooks and the other tools that its cases need."""
        runner = self._get_runner(entry)
        confined = self.isolation.level is not Level.BASIC
        return BuiltSubmission(
            self.assignment,
            entry,
            language_of(entry),
            submission,
            runner,
            build,
            self.hooks,
            confined,
            self._get_linters,
            self._suite_runners,
        )

    def _get_linters(self) -> "Linters":
        """Return what runs linters, importing it on first use, as it is slow to load."""
        from grader.languages.linters import Linters

        self._linters = self._linters or Linters(self.assignment.packages)
        return self._linters

    def _get_runner(self, entry: Entry) -> Runner:
        """Return the runner for the entry's language, starting it on first use."""
        if entry.language not in self._runners:
            self._runners[entry.language] = language_of(entry).runner(self.assignment, entry, self.isolation)
        self._adopt_level(self._runners[entry.language].sandbox)
        return self._runners[entry.language]


def _scratch_size(assignment: LoadedAssignment) -> int:
    """Return the bytes that a slot needs: for the most that a case may write, the data, and the student's files."""
    limits = [assignment.limits]
    for group in assignment.groups:
        limits += group.kind.needs.limits or [group.limits]
    data = sum((assignment.folder / name).stat().st_size for name in assignment.files)
    return max(each.disk + each.output for each in limits) + data + assignment.limits.disk + _SPARE_DISK


def typical_run_settings(assignment: LoadedAssignment) -> RunSettings:
    """Return the settings under which a build tries to load the code, and which its notes are about.

    Of the settings that cases use, prefer those without files, then public ones, then those with the most memory.
    """
    candidates = [each for group in assignment.groups for each in group.kind.needs.call_settings]
    return min(
        candidates,
        key=lambda each: (bool(each.files), each.hidden, -each.limits.memory),
        default=RunSettings(assignment.limits),
    )
