"""The grader and the submission that a whole pytest run shares, and a student bundle's cases as tests."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from grader import assignment as assignments
from grader.engine import Grader, GradingOptions, Plan
from grader.engine.plan import make_public_plan
from grader.engine.student_check import read_working_copy
from grader.groups.context import BuiltSubmission
from grader.model.assignment import ScoringMode
from grader.model.errors import GraderError, UsageError
from grader.model.result import ZERO, Verdict
from grader.model.submission import Submission
from grader.model.text import escape_controls, format_points, more_points_are
from grader.reports.markup import with_quotes

_SESSIONS = pytest.StashKey[dict[Path, "GraderSession"]]()


def _setting(config: pytest.Config, name: str) -> str:
    """Return the value of the option `--grader-<name>`, or else of the setting `grader_<name>`, or ""."""
    return str(config.getoption(f"grader_{name}") or config.getini(f"grader_{name}"))


def get_session(config: pytest.Config, test: Path) -> "GraderSession":
    """Return the session for the assignment that a test file belongs to, opening it on first use."""
    sessions = config.stash.setdefault(_SESSIONS, {})
    try:
        if named := _setting(config, "assignment"):
            folder: Path | None = assignments.find(named)
        else:
            above = (each for each in test.parents if (each / "assignment.yaml").is_file())
            folder = next(above, None) or assignments.find_bundle(test.parent)
        if not folder:
            raise UsageError("Say which assignment this is, with --grader-assignment.")
        if folder not in sessions:
            grader = Grader(assignments.load(folder), _setting(config, "isolation") or "auto")
            config.add_cleanup(grader.close)
            sessions[folder] = GraderSession(grader, _setting(config, "submission"))
    except UsageError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    return sessions[folder]


@dataclass
class GraderSession:
    """One assignment's grader, and the submission at the path `given`, which may be empty."""

    grader: Grader
    given: str

    @cached_property
    def submission(self) -> Submission:
        """The given submission or, by default, the folder of a student bundle or else the reference."""
        assignment = self.grader.assignment
        reference = assignment.reference / assignment.entries[0].language
        default = assignment.folder.parent if assignment.bundle_data else reference
        return read_working_copy(self.grader, Path(self.given or default))[0]

    def built(self) -> BuiltSubmission:
        """Return the built submission. Fail the test if it has no entry, or does not build."""
        if not (found := self.grader.builder.locate(self.submission)):
            pytest.fail(escape_controls(self.grader.explain_missing_entry(self.submission)), pytrace=False)
        built = self.grader.builder.build(found)
        if built.build.problem:
            pytest.fail(escape_controls(built.build.problem), pytrace=False)
        return built

    def public_cases(self) -> list["PublicCase"]:
        """Return a test for each public case, and a skipped one that says how many points are hidden."""
        plan = make_public_plan(self.grader.assignment, self.grader.builder)
        cases = []
        for case in plan.cases:
            if case.group.scoring_mode is not ScoringMode.NOTE:
                name = f"{case.group.name}: {case.name}" if case.kind.needs.runs_code else case.group.name
                cases.append(PublicCase(self, name, plan._replace(cases=(case,))))
        hidden = plan.unseen[0] if plan.unseen else ZERO
        if hidden:
            cases.append(PublicCase(self, f"{more_points_are(hidden)} in hidden cases", None))
        return cases


@dataclass(repr=False)
class PublicCase:
    """A public case as a pytest test. One without a plan is always skipped."""

    session: GraderSession
    name: str
    plan: Plan | None

    def check(self) -> None:
        """Grade this one case, and pass, fail, skip or xfail the running test by its verdict."""
        __tracebackhide__ = True
        if not self.plan:
            pytest.skip(self.name)
        # An allowance is for a whole submission, and each test is one case.
        result = self.session.grader.grade(self.session.submission, self.plan, GradingOptions(audit=False, allow=False))
        result = with_quotes(result)
        (case,) = result.cases
        if case.verdict is Verdict.PENDING:
            pytest.skip(f"{format_points(case.max_score)} points are marked by hand: {case.message}")
        if case.verdict is Verdict.GRADER_ERROR:
            raise GraderError(case.message)
        if case.verdict is not Verdict.PASSED:
            text = escape_controls("\n".join([case.message, *(f"Note: {note}" for note in result.notes)]))
            if case.failed:
                pytest.fail(text, pytrace=False)
            pytest.xfail(text)
