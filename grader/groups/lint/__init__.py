"""The kind for `lint`: a linter's findings in the student's own files."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from grader.groups.context import Digests, ParseContext, RunContext
from grader.groups.kind import Case, CaseOutcome, GroupKind, GroupNeeds, GroupSyntax
from grader.groups.lint.findings import run_linter
from grader.languages.linters import installed_version
from grader.model.assignment import Group, ScoringMode
from grader.parsing import values
from grader.parsing.commands import parse_command_words
from grader.parsing.nodes import Node


@dataclass(frozen=True)
class LintKind(GroupKind[None]):
    syntax = GroupSyntax("lint", ("per_finding",), scoring_modes=tuple(ScoringMode), template_may_pass=True)

    needs: GroupNeeds
    commands: Mapping[str, tuple[str, ...]]  # by language
    per_finding: Fraction | None  # None: any finding costs all

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        """Parse the linter's commands and `per_finding`, and warn of keys without effect."""
        ctx.problems.warn_ignored_keys(fields, ("all_or_nothing",), "leave out `per_finding` instead")
        ctx.problems.warn_ignored_keys(fields, ("limits",), "a linter has limits of its own")
        per_finding = values.parse_points(fields["per_finding"]) if "per_finding" in fields else None
        commands = _parse_commands(fields["lint"], ctx)
        linters = sorted({command[0] for command in commands.values()})
        return cls(GroupNeeds(runs_code=False, programs=tuple(linters)), commands, per_finding)

    def run(self, case: Case[None], ctx: RunContext) -> CaseOutcome:
        """Run the linter for the submission's language, and judge its findings."""
        return run_linter(self.commands[ctx.built.entry.language], self.per_finding, case.group, ctx.built)

    def cache_key(self, case: Case[None], digests: Digests) -> tuple[object, ...]:
        """Return the commands, the linters' installed versions, and what decides the cost of a finding."""
        versions = [installed_version(name) for name in self.needs.programs]
        group_points = case.group.amount if self.per_finding else None  # The credit is a share of them.
        return self.commands, versions, self.per_finding, group_points


def _parse_commands(node: Node, ctx: ParseContext) -> dict[str, tuple[str, ...]]:
    """Return the linter's command for each language. `node` has one for all, or a mapping by language."""
    if not node.is_mapping:
        return dict.fromkeys(ctx.languages, parse_command_words(node))
    given = ctx.problems.fields(node, ctx.languages, "language")
    for language in ctx.languages:
        if language not in given:
            raise node.error(f"`lint` has no language `{language}`. Give a command for each language in `entry`.")
    return {language: parse_command_words(command) for language, command in given.items()}
