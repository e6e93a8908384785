"""The driver for `lint`: a linter's findings in the student's own files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from grader.groups.context import BuiltSubmission, Digests, ParseContext, PlanContext
from grader.groups.kind import Case, CaseOutcome, GroupKind, only_case
from grader.model.assignment import Group, ScoringMode
from grader.model.observation import Answer
from grader.parsing import values
from grader.parsing.commands import parse_command_words
from grader.parsing.nodes import Node


@dataclass(frozen=True)
class LintKind(GroupKind[None]):
    key = "lint"
    other_keys = ("per_finding",)
    worths = tuple(ScoringMode)
    runs_code = False
    grades_style = True

    commands: Mapping[str, tuple[str, ...]]  # by language
    per_finding: Fraction | None  # None: any finding costs all

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: ParseContext) -> Self:
        node = fields[cls.key]
        reader.problems.warn_ignored_keys(fields, ("all_or_nothing",), "leave out `per_finding` instead")
        reader.problems.warn_ignored_keys(fields, ("limits",), "a linter has limits of its own")
        per_finding = values.parse_points(fields["per_finding"]) if "per_finding" in fields else None
        if not node.is_mapping:
            return cls(dict.fromkeys(reader.languages, parse_command_words(node)), per_finding)
        given = reader.problems.fields(node, reader.languages, "language")
        if lacking := [language for language in reader.languages if language not in given]:
            raise node.error(f"`lint` has no language `{lacking[0]}`. Give a command for each language in `entry`.")
        return cls({language: parse_command_words(command) for language, command in given.items()}, per_finding)

    def cases(self, group: Group, planner: PlanContext) -> list[Case[None]]:
        return [only_case(group)]

    def run(self, case: Case[None], program: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
        from grader.groups.lint.judging import judge

        return judge(self.commands[program.entry.language], self.per_finding, case.group, program)

    def depends_on(self, case: Case[None], digests: Digests) -> tuple[object, ...]:
        from grader.languages.linters import installed_version

        linters = [installed_version(name) for name in sorted(self.programs())]
        return self.commands, linters, self.per_finding, self.per_finding and case.group.amount

    def programs(self) -> Iterable[str]:
        return {command[0] for command in self.commands.values()}
