"""One assignment and one submission, kept ready for a whole pytest run."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pytest

from grader import assignment as assignments
from grader.engine import Grader, Suite
from grader.engine.building import Program
from grader.engine.checking import public_suite, working_copy
from grader.model.assignment import Worth
from grader.model.errors import GraderError, UsageError
from grader.model.result import ZERO, Verdict
from grader.model.submission import Submission
from grader.model.text import points, visible

_BENCHES = pytest.StashKey[dict[Path, "Bench"]]()


def _setting(config: pytest.Config, name: str) -> str:
    return str(config.getoption(f"grader_{name}") or config.getini(f"grader_{name}"))


def bench_for(config: pytest.Config, test: Path) -> "Bench":
    benches = config.stash.setdefault(_BENCHES, {})
    try:
        if named := _setting(config, "assignment"):
            folder: Path | None = assignments.find(named)
        else:
            above = (each for each in test.parents if (each / "assignment.yaml").is_file())
            folder = next(above, None) or assignments.find_bundle(test.parent)
        if not folder:
            raise UsageError("Say which assignment this is, with --grader-assignment.")
        if folder not in benches:
            grader = Grader(assignments.load(folder), _setting(config, "isolation") or "auto")
            config.add_cleanup(grader.close)
            benches[folder] = Bench(grader, _setting(config, "submission"))
    except UsageError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    return benches[folder]


@dataclass
class Bench:
    grader: Grader
    given: str

    @cached_property
    def submission(self) -> Submission:
        assignment = self.grader.assignment
        default = (
            assignment.folder.parent if assignment.frozen else assignment.reference / assignment.entries[0].language
        )
        return working_copy(self.grader, Path(self.given or default))[0]

    def program(self) -> Program:
        if not (found := self.grader.builder.locate(self.submission)):
            pytest.fail(visible(self.grader.not_found(self.submission)), pytrace=False)
        program = self.grader.builder.build(self.submission, *found)
        if program.build.problem:
            pytest.fail(visible(program.build.problem), pytrace=False)
        return program

    def public_cases(self) -> list["PublicCase"]:
        suite = public_suite(self.grader.assignment)
        cases = [
            PublicCase(
                self,
                f"{group.name}: {planned.name}" if planned else group.name,
                replace(suite, groups=((group, (planned,) if planned else ()),)),
            )
            for group, each in suite.groups
            if group.worth is not Worth.NOTE
            for planned in each or [None]
        ]
        hidden = suite.unseen[0] if suite.unseen else ZERO
        return cases + ([PublicCase(self, f"{points(hidden)} more points are in hidden cases", None)] if hidden else [])


@dataclass(repr=False)
class PublicCase:
    bench: Bench
    name: str
    suite: Suite | None

    def check(self) -> None:
        __tracebackhide__ = True
        if not self.suite:
            pytest.skip(self.name)
        result = self.bench.grader.grade(self.bench.submission, self.suite)
        (case,) = result.cases
        if case.verdict is Verdict.PENDING:
            pytest.skip(f"{points(case.max_score)} points are marked by hand: {case.message}")
        if case.verdict is Verdict.GRADER_ERROR:
            raise GraderError(case.message)
        if case.verdict is not Verdict.PASSED:
            text = visible("\n".join([case.message, *(f"Note: {note}" for note in result.notes)]))
            pytest.fail(text, pytrace=False) if case.failed else pytest.xfail(text)
