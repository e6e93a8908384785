"""The kind for `suite`: tests in a language's own framework, each of which is a case."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from grader.frameworks.framework import Framework, SuiteRun
from grader.groups.context import BuiltSubmission, Digests, ParseContext, PlanContext, RunContext
from grader.groups.kind import (
    Auditing,
    BundleParts,
    Case,
    CaseOutcome,
    Exportable,
    GroupKind,
    GroupNeeds,
    GroupSyntax,
    LoadedGroup,
    Verifiable,
)
from grader.groups.lookups import find_files
from grader.groups.suites import files, verdicts
from grader.groups.suites.cases import list_cases, warn_of_unaudited
from grader.groups.suites.spec import SuiteConfig, SuiteTest
from grader.languages import Feature
from grader.model.assignment import Assignment, Group, RunSettings
from grader.model.observation import Answer
from grader.model.verify_checks import VerifyCheck
from grader.parsing import values
from grader.parsing.nodes import Node


@dataclass(frozen=True)
class SuiteKind(SuiteConfig, GroupKind[SuiteTest], Auditing[SuiteTest], Exportable[SuiteTest], Verifiable[SuiteTest]):
    syntax = GroupSyntax("suite", ("select", "same_process"), points_optional=True)

    needs: GroupNeeds

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        node = fields[cls.syntax.key]
        ctx.require(Feature.SUITES, node, "A suite")
        if not node.one_or_more():
            raise node.error("`suite` is empty. Name a test file, or remove the group.")
        framework = ctx.framework(node)
        found = []
        for item in node.one_or_more() if ctx.has_staff_files else ():  # A bundle knows its tests' files.
            with ctx.problems.collect():
                found += _test_files(item, ctx.assignment, framework)
        select = fields["select"].word() if "select" in fields else ""
        same_process = "same_process" in fields and values.parse_bool(fields["same_process"])
        if not framework.has_optional_audit:
            ctx.problems.warn_ignored_keys(fields, ["same_process"], "these tests always run beside the student's code")
        paths = tuple(dict.fromkeys(found))
        needs = GroupNeeds(
            entry=framework.needs_entry, test_framework=True, packages=framework.distributions, files=paths
        )
        return cls(paths, select, same_process and framework.has_optional_audit, framework, needs)

    def cases(self, group: LoadedGroup, ctx: PlanContext) -> list[Case[SuiteTest]]:
        return list_cases(self, group, ctx)

    def run(self, case: Case[SuiteTest], ctx: RunContext) -> CaseOutcome:
        outcome = self._suite_run(case, ctx.built, ctx.slot).run(case.spec.test._replace(time=case.limits.time))
        return verdicts.judge(case, outcome, ctx.built)

    def audit(self, case: Case[SuiteTest], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
        """Run a test that earned points again through the framework's audit, and hold it if that disagrees."""
        suite, test = case.spec
        if suite.same_process or not verdicts.claims_points(outcome):
            return outcome
        if test.why_unaudited:
            return verdicts.without_audit(outcome)
        audited = self._suite_run(case, ctx.built, ctx.slot).audit(test._replace(time=case.limits.time))
        return verdicts.confirm(case, outcome, audited, ctx.built) if audited else outcome

    def cache_key(self, case: Case[SuiteTest], digests: Digests) -> tuple[object, ...]:
        name_in_note = case.group.name if self.same_process else ""
        return *case.spec, case.group.limits._replace(timeouts=0), name_in_note

    def bundle_parts(self, cases: Sequence[Case[SuiteTest]]) -> BundleParts:
        return files.bundle_parts(cases[0].spec.suite)

    @classmethod
    def verify(
        cls, assignment: Assignment, cases: Sequence[Case[SuiteTest]], answers: Mapping[str, Answer]
    ) -> Iterator[VerifyCheck]:
        return warn_of_unaudited(cases)

    def _suite_run(self, case: Case[SuiteTest], built: BuiltSubmission, slot: int) -> SuiteRun:
        """Return the framework's run of this case's suite on the submission."""
        settings = RunSettings(case.group.limits, hidden=case.group.hidden)
        return built.suite_runner(self.framework).suite_run(case.spec.suite, settings, slot)


def _test_files(item: Node, assignment: Assignment, framework: Framework) -> list[str]:
    """Return the test files that one item of `suite` names. Raise if there are none, or the code can read one."""
    found = find_files(item, assignment.folder, in_folders=framework.test_patterns)
    for name in found:
        if assignment.is_handed_to_code(name):
            raise item.error(f"Student code can read `files` and `provided`, and `{name}` holds answers. Move it out.")
    sources = [name for name in found if name.endswith(framework.suffix)]
    tests = [name for name in sources if name.rpartition("/")[2] not in framework.setup_files]
    if not tests:
        raise item.error(f"`{item.word()}` names no {framework.suffix} file with tests.")
    return tests
