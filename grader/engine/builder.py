"""The first two stages: finding a submission's entry, and building it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from grader.frameworks import SuiteRunners
from grader.groups.context import BuiltSubmission, SharedHooks
from grader.groups.kind import GradesOtherFiles, LoadedAssignment
from grader.languages import Located, Runner, language_of
from grader.model.assignment import Entry, RunSettings
from grader.model.submission import Build, Submission
from grader.sandbox import Isolation, Level, Sandbox, SandboxConfig
from grader.storage.assignment_files import read_provided_files

if TYPE_CHECKING:
    from grader.languages.linters import Linters

_SPARE_ROOM = 64 * 2**20
_MAX_FIRST_SLOTS = 4  # More might never be used.


class Builder:
    """Keeps a sandbox warm for each language, all at one level."""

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
            capacity=_capacity(assignment) + sum(map(len, self._provided.values())),
        )
        self.hooks = SharedHooks(assignment)
        self._typical = typical_run_settings(assignment)
        self._runners: dict[str, Runner] = {}
        self._suite_runners = SuiteRunners()
        self._level_works = False
        self._last: BuiltSubmission | None = None
        self._linters: Linters | None = None

    def close(self) -> None:
        self._last = None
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
        """The level at which code is run, found by trying."""
        if not self._level_works:
            with Sandbox(SandboxConfig({}), self.isolation._replace(first_slots=1)) as sandbox:
                self._settle(sandbox)
        assert self.isolation.level
        return self.isolation.level

    def _settle(self, sandbox: Sandbox) -> None:
        self.isolation = self.isolation._replace(level=sandbox.level())
        self._level_works = True

    def locate(self, submission: Submission) -> tuple[Entry, Located] | None:
        """The language that the submission is in, and the file that holds its entry."""
        own = self._own_code(submission)
        found = []
        for entry in self.assignment.entries:
            if located := language_of(entry).locate(own, entry, self.assignment):
                found.append((entry, located))
        found.sort(key=lambda each: each[1].rank)
        if len(found) < 2:
            return found[0] if found else None
        (entry, best), (_, other) = found[:2]
        why = "it matches the assignment better" if best.rank < other.rank else "its language is listed first"
        return entry, best._replace(notes=(*best.notes, f"{best.path} was graded, not {other.path}: {why}."))

    def _own_code(self, submission: Submission) -> Submission:
        """Neither a student's copy of the course's code nor their tests must be taken for their entry."""
        kinds = [group.kind for group in self.assignment.groups if isinstance(group.kind, GradesOtherFiles)]
        others = {path for kind in kinds for path in kind.graded_files(submission)}
        endings = tuple(f"/{name}" for name in self._provided)
        entries = tuple(f"/{entry.file}" for entry in self.assignment.entries)
        files = {
            path: data
            for path, data in submission.files.items()
            if not f"/{path}".endswith(endings) and (path not in others or f"/{path}".endswith(entries))
        }
        return submission._replace(files=files)

    def build(self, submission: Submission, entry: Entry, located: Located) -> BuiltSubmission:
        if self._last and self._last.submission is submission:
            return self._last
        self._last = None
        self._suite_runners.reset()
        self._last = self._built(submission, entry, self._runner(entry).build(submission, located.path, self._typical))
        return self._last

    def build_without_entry(self, submission: Submission, problem: str) -> BuiltSubmission:
        """For cases that use other files of a submission whose code cannot be run."""
        entry = self.assignment.entries[0]
        self._last = None
        self._suite_runners.reset()
        self._runner(entry).build_without_entry(submission, problem)
        return self._built(submission, entry, Build(problem))

    def _built(self, submission: Submission, entry: Entry, build: Build) -> BuiltSubmission:
        runner = self._runner(entry)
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

    def _runner(self, entry: Entry) -> Runner:
        if entry.language not in self._runners:
            self._runners[entry.language] = language_of(entry).runner(self.assignment, entry, self.isolation)
        self._settle(self._runners[entry.language].sandbox)
        return self._runners[entry.language]


def _capacity(assignment: LoadedAssignment) -> int:
    """Room for what the most generous case may write, and for the data and the student's own files."""
    limits = [assignment.limits]
    for group in assignment.groups:
        limits += group.kind.needs.limits or [group.limits]
    data = sum((assignment.folder / name).stat().st_size for name in assignment.files)
    return max(each.disk + each.output for each in limits) + data + assignment.limits.disk + _SPARE_ROOM


def typical_run_settings(assignment: LoadedAssignment) -> RunSettings:
    """Those that a build's notes are about: without files if possible, then public, then with the most memory."""
    every = [each for group in assignment.groups for each in group.kind.needs.call_settings]
    return min(
        every,
        key=lambda each: (bool(each.files), each.hidden, -each.limits.memory),
        default=RunSettings(assignment.limits),
    )
