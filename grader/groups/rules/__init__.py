"""The kind for `rule`: something that must hold of the source."""

from dataclasses import dataclass
from typing import Self

from grader.groups.context import Digests, ParseContext, RunContext
from grader.groups.kind import Case, CaseOutcome, GroupKind, GroupNeeds, GroupSyntax
from grader.groups.rules.names import why_never_used, why_unknown
from grader.groups.rules.rule import Rule, RuleType, parse_rule
from grader.groups.rules.violations import judge_rule
from grader.languages import Feature
from grader.model.api import bare_name
from grader.model.assignment import Group, ScoringMode
from grader.model.errors import suggest
from grader.model.result import PASSED
from grader.parsing.nodes import Node


@dataclass(frozen=True)
class RuleKind(GroupKind[None]):
    syntax = GroupSyntax("rule", scoring_modes=tuple(ScoringMode))

    needs: GroupNeeds
    rule: Rule

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        """Parse a group's `rule`, and add an error if a language cannot check it or it names what cannot exist."""
        ctx.problems.warn_ignored_keys(fields, ("all_or_nothing",), "it is for a group with `tests`")
        ctx.problems.warn_ignored_keys(fields, ("limits",), "this group runs no code")
        rule = parse_rule(fields["rule"], ctx.languages, ctx.problems)
        for language in filter(rule.applies_to, ctx.languages_without(Feature.SYNTAX)):
            if rule.type not in (RuleType.FILES, RuleType.HEADER):
                advice = "Give the rule a `language`, or remove it."
                ctx.problems.add(group.where, f"`{rule.type}` cannot read {language}. {advice}")
        if rule.type.is_about_recursion:
            _check_declared(rule, group, ctx)
        if rule.type in (RuleType.FORBID, RuleType.REQUIRE):
            rule = _classify_names(rule, group, ctx)
        return cls(GroupNeeds(runs_code=False), rule)

    def cache_key(self, case: Case[None], digests: Digests) -> tuple[object, ...]:
        """Return the rule, and whether it earns points, as only then is `require` strict about unparsed code."""
        return self.rule, case.group.scoring_mode is ScoringMode.POINTS

    def run(self, case: Case[None], ctx: RunContext) -> CaseOutcome:
        """Check the rule against the submission's source. No student code is run."""
        built, rule = ctx.built, self.rule
        if not rule.applies_to(built.entry.language):
            return CaseOutcome(PASSED)
        if rule.type is RuleType.REQUIRE and case.group.scoring_mode is not ScoringMode.POINTS:
            # What is required may stand in code with a syntax error, which has cost its cases already.
            rule = rule._replace(names=tuple(name for name in rule.names if not built.build.may_use_unread(name)))
        functions = built.assignment.api.functions
        if rule.type.is_about_recursion:  # Source has no module before a name.
            names = [functions[name].name if name in functions else name for name in rule.names]
            rule = rule._replace(names=tuple(names))
        return CaseOutcome(judge_rule(rule, built.build, built.submission.files))


def _classify_names(rule: Rule, group: Group, ctx: ParseContext) -> Rule:
    """Return the rule with `constructs` filled in, and add an error for each name that no code can use."""
    languages = {
        name: language.rule_words
        for name, language in ctx.languages.items()
        if rule.applies_to(name) and Feature.SYNTAX in language.features
    }
    if not languages:
        return rule
    declared = {bare_name(name) for name in ctx.assignment.api.functions} if rule.type is RuleType.REQUIRE else set()
    constructs = [name for name in rule.names if any(name in words.constructs for words in languages.values())]
    for name in rule.names:
        if name in declared or name in constructs:
            continue
        problem = why_never_used(name, languages)
        # A student bundle lacks the reference, and was checked when it was exported.
        if not problem and rule.type is RuleType.FORBID and ctx.has_staff_files:
            problem = why_unknown(name, ctx.assignment, [ctx.languages[each] for each in languages])
        if problem:
            ctx.problems.add(group.where, problem)
    return rule._replace(constructs=tuple(constructs))


def _check_declared(rule: Rule, group: Group, ctx: ParseContext) -> None:
    """Add an error for each function that the rule names and `api` does not declare."""
    functions = ctx.assignment.api.functions
    declared = {*functions, *ctx.invalid_api_names}
    declared |= {bare_name(name) for name in declared}
    for name in rule.names:
        if declared and name not in declared:
            ctx.problems.add(group.where, f"`{name}` is not declared in `api`. {suggest(name, functions)}")
