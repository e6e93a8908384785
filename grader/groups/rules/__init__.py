"""The driver for `rule`: something that must hold of the source."""

from dataclasses import dataclass, replace
from typing import Self

from grader.groups.context import BuiltSubmission, Digests, ParseContext, PlanContext
from grader.groups.kind import Case, CaseOutcome, GroupKind, only_case
from grader.groups.rules.names import why_never_used
from grader.groups.rules.rule import Rule, RuleType, read_rule
from grader.groups.rules.spelling import Spelling
from grader.languages import Feature
from grader.model.api import bare_name
from grader.model.assignment import Group, ScoringMode
from grader.model.errors import suggest
from grader.model.hints import hint_keys_of
from grader.model.observation import Answer
from grader.model.result import PASSED
from grader.parsing.nodes import Node


@dataclass(frozen=True)
class RuleKind(GroupKind[None]):
    key = "rule"
    worths = tuple(ScoringMode)
    runs_code = False

    rule: Rule

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: ParseContext) -> Self:
        reader.problems.warn_ignored_keys(fields, ("all_or_nothing",), "it is for a group with `tests`")
        reader.problems.warn_ignored_keys(fields, ("limits",), "this group runs no code")
        rule = read_rule(fields["rule"], reader.languages, reader.problems)
        for language in filter(rule.applies_to, reader.lacking(Feature.SYNTAX)):
            if rule.kind.needs_syntax:
                advice = "Give the rule a `language`, or remove it."
                reader.problems.add(group.where, f"`{rule.kind}` cannot read {language}. {advice}")
        if rule.kind in (RuleType.RECURSIVE, RuleType.NOT_RECURSIVE):
            _check_declared(rule, group, reader)
        if rule.kind in (RuleType.FORBID, RuleType.REQUIRE):
            rule = _with_constructs(rule, group, reader)
        return cls(rule)

    def cases(self, group: Group, planner: PlanContext) -> list[Case[None]]:
        return [only_case(group)]

    def depends_on(self, case: Case[None], digests: Digests) -> tuple[object, ...]:
        return self.rule, case.group.scoring_mode is ScoringMode.POINTS

    def run(self, case: Case[None], program: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
        from grader.groups.rules.judging import judge_rule  # Many assignments have no rule.

        rule = self.rule
        if not rule.applies_to(program.entry.language):
            return CaseOutcome(PASSED)
        if rule.kind is RuleType.REQUIRE and case.group.scoring_mode is not ScoringMode.POINTS:
            # What is required may stand in code with a syntax error, which has cost its cases already.
            rule = rule._replace(names=tuple(name for name in rule.names if not program.build.may_use_unread(name)))
        functions = program.assignment.api.functions
        if rule.kind in (RuleType.RECURSIVE, RuleType.NOT_RECURSIVE):  # Source has no module before a name.
            rule = rule._replace(
                names=tuple(functions[name].name if name in functions else name for name in rule.names)
            )
        judgement = judge_rule(rule, program.build, program.submission.files)
        return CaseOutcome(replace(judgement, hint_keys=hint_keys_of(judgement.verdict)))


def _with_constructs(rule: Rule, group: Group, reader: ParseContext) -> Rule:
    """Return the rule with its constructs, and note an error for each name that no code can use."""
    languages = {
        name: language.rule_words
        for name, language in reader.languages.items()
        if rule.applies_to(name) and Feature.SYNTAX in language.features
    }
    own = set(map(bare_name, reader.assignment.api.functions)) if rule.kind is RuleType.REQUIRE else set()
    constructs = [name for name in rule.names if any(name in words.constructs for words in languages.values())]
    spelling = Spelling(reader.assignment, [reader.languages[name] for name in languages])
    # A student bundle lacks the reference, and was checked when it was exported.
    checks_spelling = rule.kind is RuleType.FORBID and reader.has_staff_files
    for name in rule.names if languages else ():
        if name in own or name in constructs:
            continue
        if problem := why_never_used(name, languages) or (checks_spelling and spelling.why_unknown(name)):
            reader.problems.add(group.where, problem)
    return rule._replace(constructs=tuple(constructs))


def _check_declared(rule: Rule, group: Group, reader: ParseContext) -> None:
    functions = reader.assignment.api.functions
    declared = {*functions, *map(bare_name, functions), *reader.unreadable, *map(bare_name, reader.unreadable)}
    for name in rule.names:
        if declared and name not in declared:
            reader.problems.add(group.where, f"`{name}` is not declared in `api`. {suggest(name, functions)}")
