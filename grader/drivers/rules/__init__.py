"""The driver for `rule`: something that must hold of the source."""

from dataclasses import dataclass
from typing import Self

from grader.drivers.context import Digests, Planner, Program, Reader
from grader.drivers.driver import Case, Driver, Finding, only_case
from grader.drivers.rules.names import why_never_used
from grader.drivers.rules.rule import Rule, RuleKind, read_rule
from grader.drivers.rules.spelling import Spelling
from grader.languages import Feature
from grader.model.api import bare_name
from grader.model.assignment import Group, Worth
from grader.model.errors import suggest
from grader.model.hints import occasions_of
from grader.model.observation import Answer
from grader.model.result import PASSED
from grader.reading.nodes import Node


@dataclass(frozen=True)
class RuleDriver(Driver[None]):
    key = "rule"
    worths = tuple(Worth)
    runs_code = False

    rule: Rule

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: Reader) -> Self:
        reader.problems.ignored_keys(fields, ("all_or_nothing",), "it is for a group with `tests`")
        reader.problems.ignored_keys(fields, ("limits",), "this group runs no code")
        rule = read_rule(fields["rule"], reader.languages, reader.problems)
        for language in filter(rule.applies_to, reader.lacking(Feature.SYNTAX)):
            if rule.kind.needs_syntax:
                advice = "Give the rule a `language`, or remove it."
                reader.problems.add(group.where, f"`{rule.kind}` cannot read {language}. {advice}")
        if rule.kind in (RuleKind.RECURSIVE, RuleKind.NOT_RECURSIVE):
            _check_declared(rule, group, reader)
        if rule.kind in (RuleKind.FORBID, RuleKind.REQUIRE):
            rule = _with_constructs(rule, group, reader)
        return cls(rule)

    def cases(self, group: Group, planner: Planner) -> list[Case[None]]:
        return [only_case(group)]

    def depends_on(self, case: Case[None], digests: Digests) -> tuple[object, ...]:
        return self.rule, case.group.worth is Worth.POINTS

    def run(self, case: Case[None], program: Program, answer: Answer, lane: int) -> Finding:
        from grader.drivers.rules.judging import judge_rule  # Many assignments have no rule.

        rule = self.rule
        if not rule.applies_to(program.entry.language):
            return Finding(PASSED)
        if rule.kind is RuleKind.REQUIRE and case.group.worth is not Worth.POINTS:
            # What is required may stand in code with a syntax error, which has cost its cases already.
            rule = rule._replace(names=tuple(name for name in rule.names if not program.build.may_use_unread(name)))
        functions = program.assignment.api.functions
        if rule.kind in (RuleKind.RECURSIVE, RuleKind.NOT_RECURSIVE):  # Source has no module before a name.
            rule = rule._replace(
                names=tuple(functions[name].name if name in functions else name for name in rule.names)
            )
        judgement = judge_rule(rule, program.build, program.submission.files)
        return Finding(judgement._replace(occasions=occasions_of(judgement.verdict)))


def _with_constructs(rule: Rule, group: Group, reader: Reader) -> Rule:
    """Return the rule with its constructs, and note an error for each name that no code can use."""
    languages = {
        name: language.rule_words
        for name, language in reader.languages.items()
        if rule.applies_to(name) and Feature.SYNTAX in language.features
    }
    own = set(map(bare_name, reader.assignment.api.functions)) if rule.kind is RuleKind.REQUIRE else set()
    constructs = [name for name in rule.names if any(name in words.constructs for words in languages.values())]
    spelling = Spelling(reader.assignment, [reader.languages[name] for name in languages])
    # A student bundle lacks the reference, and was checked when it was exported.
    checks_spelling = rule.kind is RuleKind.FORBID and reader.has_staff_files
    for name in rule.names if languages else ():
        if name in own or name in constructs:
            continue
        if problem := why_never_used(name, languages) or (checks_spelling and spelling.why_unknown(name)):
            reader.problems.add(group.where, problem)
    return rule._replace(constructs=tuple(constructs))


def _check_declared(rule: Rule, group: Group, reader: Reader) -> None:
    functions = reader.assignment.api.functions
    declared = {*functions, *map(bare_name, functions), *reader.unreadable, *map(bare_name, reader.unreadable)}
    for name in rule.names:
        if declared and name not in declared:
            reader.problems.add(group.where, f"`{name}` is not declared in `api`. {suggest(name, functions)}")
