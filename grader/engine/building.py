"""A submission → a program that cases can be tried on."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.authorcode.client import AuthorCode
from grader.engine.schedule import Finding
from grader.judge import Judge
from grader.languages import Located, Runner, language_of
from grader.model.assignment import Assignment, Case, Entry
from grader.model.checking import Fault, Run
from grader.model.errors import CodeTimeout
from grader.model.submission import Build, Submission
from grader.sandbox import Isolation, Level, Needs, Sandbox


@dataclass(frozen=True)
class Program:
    """Good until its builder builds the next one in the same language."""

    entry: Entry
    submission: Submission
    runner: Runner
    build: Build
    judge: Judge

    def attempt(self, case: Case, lane: int, hidden: bool) -> Finding:
        seen = self.runner.run(case, lane, hidden)
        return Finding(self.judge.case(case, seen), seen.cpu_seconds)


class Builder:
    """Keeps a sandbox warm for each language, all at one level."""

    def __init__(self, assignment: Assignment, level: str, private: Iterable[Path], user: int | None = None) -> None:
        self.assignment = assignment
        self.isolation = Isolation(
            level=None if level == "auto" else Level(level),
            private=(assignment.course, assignment.folder, *private),
            user=user,
            capacity=_capacity(assignment),
        )
        self.code = AuthorCode.of(assignment)
        self._runners: dict[str, Runner] = {}
        self._level_works = False
        self._last: Program | None = None
        self._checking = threading.Lock()
        self._timeout: CodeTimeout | None = None

    def close(self) -> None:
        self._last = None
        while self._runners:
            self._runners.popitem()[1].close()

    def cancel(self) -> None:
        """Interrupt what is running. May be called from any thread."""
        for runner in list(self._runners.values()):
            runner.sandbox.cancelled.set()

    def level(self) -> Level:
        """The level at which code is run, found by trying."""
        if not self._level_works:
            with Sandbox(Needs({}), self.isolation) as sandbox:
                self._settle(sandbox)
        assert self.isolation.level
        return self.isolation.level

    def _settle(self, sandbox: Sandbox) -> None:
        self.isolation, self._level_works = self.isolation._replace(level=sandbox.level()), True

    def locate(self, submission: Submission) -> tuple[Entry, Located] | None:
        entries = self.assignment.entries
        found = [(entry, language_of(entry).locate(submission, entry, self.assignment)) for entry in entries]
        ranked = sorted(((entry, located) for entry, located in found if located), key=lambda each: each[1].rank)
        if len(ranked) < 2:
            return ranked[0] if ranked else None
        (entry, best), (_, other) = ranked[:2]
        why = "it matches the assignment better" if best.rank < other.rank else "its language is listed first"
        return entry, best._replace(notes=(*best.notes, f"{best.path} was graded, not {other.path}: {why}."))

    def build(self, submission: Submission, entry: Entry, located: Located) -> Program:
        if self._last and self._last.submission is submission:
            return self._last
        self._last = None
        if entry.language not in self._runners:
            self._runners[entry.language] = language_of(entry).runner(self.assignment, entry, self.isolation)
        runner = self._runners[entry.language]
        self._settle(runner.sandbox)
        build = runner.build(submission, located.path)
        self._last = Program(entry, submission, runner, build, self.judge(build))
        return self._last

    def judge(self, build: Build) -> Judge:
        return Judge(self._check, self.assignment.folder / "data", build, self.isolation.level is not Level.BASIC)

    def _check(self, name: str, run: Run, reference: Run | None) -> Fault | None:
        """Cases that wait behind a checker that hangs fail with it, or each would take the whole limit in turn."""
        earlier = self._timeout
        with self._checking:
            if self._timeout and self._timeout is not earlier:
                raise self._timeout
            try:
                return self.code.check(name, run, reference)
            except CodeTimeout as error:
                self._timeout = error
                raise


def _capacity(assignment: Assignment) -> int:
    """Room for what the most generous case may write, and for what is put there before it starts."""
    limits = {assignment.limits, *(case.limits for group in assignment.groups for case in group.cases)}
    data = sum((assignment.folder / name).stat().st_size for name in assignment.files)
    own_files = assignment.limits.disk
    return max(each.disk + each.output for each in limits) + data + own_files + 64 * 2**20
