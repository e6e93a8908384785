"""The keys of one step → its action and its expectations."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from grader.groups.cases import expectations as expect
from grader.groups.cases.dialogues import parse_dialogue
from grader.groups.cases.expectations import Expectation
from grader.groups.cases.script import ScriptStep
from grader.groups.cases.values import ArgumentParser, ResultParser, may_hold_float, why_not_comparable
from grader.groups.context import ParseContext
from grader.groups.lookups import find_function
from grader.languages import Feature
from grader.model.actions import Action, Call, Get, RunProgram
from grader.model.api import Attribute, Signature
from grader.model.assignment import DEFAULT_TOLERANCE, Tolerance
from grader.model.dialogues import Send
from grader.model.errors import Problem, suggest
from grader.model.hints import NO_HINT
from grader.model.matches import TextMatch
from grader.model.values import TEXT, Ref, TypeKind, ValueType
from grader.parsing import paths, values
from grader.parsing.commands import parse_argv, parse_command_words
from grader.parsing.hints import parse_hint
from grader.parsing.matches import parse_match, parse_tolerance
from grader.parsing.nodes import AlreadyReported, Node

CALL_KEYS = ("call", "get", "args", "as", "returns", "tolerance", "raises", "message", "unchanged")
PROGRAM_KEYS = ("argv", "exit_code", "writes", "dialogue", "run", "memcheck", "may_exit")
SHARED_KEYS = ("stdin", "stdout", "stderr", "check", "oracle")

Fields = dict[str, Node]
Member = TypeVar("Member", Signature, Attribute)


class StepParser:
    """Reads the steps of one case, in order."""

    def __init__(self, ctx: ParseContext, is_generated: bool) -> None:
        self._ctx = ctx
        self._api = ctx.assignment.api
        self._problems = ctx.problems
        self._is_generated = is_generated
        self._names: dict[str, ValueType] = {}  # the results of earlier steps
        self._unreadable_names: set[str] = set()

    def read(self, node: Node, fields: Fields) -> ScriptStep:
        name = fields["as"].word() if "as" in fields else ""
        try:
            action = self._action(node, fields)
        except AlreadyReported:
            self._unreadable_names.add(name)
            raise
        if name:
            self._names[name] = action.result_type
        expectations = [*self._of_result(action, fields), *self._of_effects(action, fields)]
        if isinstance(action, RunProgram) and "dialogue" in fields:
            action, converses = self._with_dialogue(action, fields)
            expectations.append(converses)
        if "check" in fields:
            with self._problems.collect():
                expectations.append(parse_checker(fields["check"], self._ctx))
        hint = parse_hint(fields.get("hint"), NO_HINT, self._problems)
        return ScriptStep(node.where, action, expect.sort_expectations(expectations), name, hint)

    def _action(self, node: Node, fields: Fields) -> Action:
        stdin = values.parse_value(fields["stdin"], TEXT) if "stdin" in fields else ""
        if "call" not in fields and "get" not in fields:
            self._problems.refuse(fields, CALL_KEYS, "needs a `call` beside it")
            return self._program(fields, stdin)
        self._problems.refuse(fields, PROGRAM_KEYS, "is for a run of the program. Remove it, or remove `call`")
        if "get" in fields:
            self._problems.refuse(fields, ("call", "args", "stdin", "unchanged"), "does not go with `get`. Remove one")
            receiver, attribute = self._member(fields["get"], self._api.attributes)
            return Get(attribute, receiver)
        receiver, signature = self._member(fields["call"], self._api.functions)
        call = Call(signature, self._arguments(node, fields.get("args"), signature), receiver, stdin)
        for language in self._ctx.languages_without(Feature.KEYWORDS) if call.by_keyword else ():
            advice = f"Give the arguments before `{call.by_keyword[0]}` too."
            self._problems.add(node.where, f"In {language}, only the last arguments can be left out. {advice}")
        return call

    def _program(self, fields: Fields, stdin: str) -> RunProgram:
        run = RunProgram(parse_argv(fields.get("argv")), stdin, tuple(name for name, _ in _written(fields)))
        without_commands = self._ctx.languages_without(Feature.NATIVE)
        if "run" in fields:
            self._ctx.require(Feature.NATIVE, fields["run"], "A case with its own `run`")
            run = replace(run, command=parse_command_words(fields["run"]))
        switches = {key: values.parse_bool(fields[key]) for key in ("memcheck", "may_exit") if key in fields}
        if switches and len(without_commands) == len(self._ctx.languages):
            self._problems.warn_ignored_keys(
                fields, list(switches), "it is for an entry with commands, such as one in C"
            )
        return replace(run, memcheck=switches.get("memcheck", False), may_exit=switches.get("may_exit", False))

    def _with_dialogue(self, run: RunProgram, fields: Fields) -> tuple[RunProgram, expect.Converses]:
        self._problems.refuse(fields, ("stdin", "generate"), "does not go with `dialogue`, which types the input")
        self._problems.refuse(fields, ("stderr",), "does not go with `dialogue`, where errors are part of the output")
        turns = parse_dialogue(fields["dialogue"], self._ctx.assignment.folder, self._problems)
        typed = tuple(turn.line for turn in turns if isinstance(turn, Send))
        return replace(run, typed=typed), expect.Converses(turns)

    def _member(self, node: Node, declared: Mapping[str, Member]) -> tuple[str, Member]:
        """The earlier result that `node` starts with, if any, and what it names in `api`."""
        name = node.word()
        receiver, _, last = name.rpartition(".")
        if receiver in self._names:
            name = f"{self._names[receiver].required}.{last}"
        elif receiver and receiver in self._unreadable_names:
            raise AlreadyReported
        elif receiver and not self._is_class_or_module(receiver) and name not in self._ctx.invalid_api_names:
            raise node.error(f"No earlier step made `{receiver}`. Add one, like `{{call: Stack, as: {receiver}}}`.")
        else:
            if last in declared and declared[last].module == receiver:  # A class, after the name of its module.
                name = last
            receiver = ""
        if name in declared:
            return receiver, declared[name]
        if name in self._ctx.invalid_api_names:
            raise AlreadyReported
        if name in self._api.attributes:
            raise node.error(f"`{name}` is an attribute. Write `get: {node.word()}`.")
        if name in self._api.functions:
            raise node.error(f"`{name}` is a function. Write `call: {node.word()}`.")
        advice = suggest(name, declared) if declared else "Declare it under `api` in assignment.yaml."
        raise node.error(f"`{name}` is not declared in `api`. {advice}")

    def _is_class_or_module(self, name: str) -> bool:
        return name in self._api.modules or (name in self._api.functions and self._api.functions[name].constructs)

    def _arguments(self, step: Node, node: Node | None, signature: Signature) -> dict[str, Any]:
        known = len(self._problems)
        given = self._problems.fields(node, signature.types, "argument") if node else {}
        missing = [each.name for each in signature.parameters if each.name not in given and not each.default]
        if missing and not self._is_generated and len(self._problems) == known:
            self._problems.add(
                step.where, f"`args` is missing {', '.join(sorted(missing))}. The function is {signature}."
            )
        ctx = ArgumentParser(self._names, self._is_generated)
        args: dict[str, Any] = {}
        for name, declared, _ in signature.parameters:
            if name in missing:
                args[name] = Ref(name, declared)
            elif name in given:
                args[name] = None  # It stays given, even if it has an error.
                with self._problems.collect():
                    args[name] = ctx.read(given[name], declared)
        return args

    def _of_result(self, action: Action, fields: Fields) -> Iterator[Expectation]:
        tolerance = parse_tolerance(fields["tolerance"], self._problems) if "tolerance" in fields else DEFAULT_TOLERANCE
        compared = []
        if "returns" in fields and not isinstance(action, RunProgram):
            why = "and `returns` cannot both say what is expected. Remove one"
            self._problems.refuse(fields, ("raises", "oracle"), why)
            compared.append(action.result_type)
            with self._problems.collect():
                value = ResultParser(self._api, self._problems).read(fields["returns"], action.result_type)
                yield expect.Returns(value, tolerance)
        if "raises" in fields:
            self._problems.refuse(fields, ("as", "oracle"), "needs a result, but this step expects an exception")
            yield expect.Raises(
                fields["raises"].word(), self._match(fields["message"]) if "message" in fields else None
            )
        else:
            self._problems.refuse(fields, ("message",), "is that of an exception. Add `raises` beside it")
        if "oracle" in fields:
            oracle = self._oracle(fields["oracle"], action, tolerance)
            compared.append(action.result_type)
            if isinstance(action, Call):
                compared += [action.signature.types[name] for name in oracle.arguments]
            yield oracle
        if "tolerance" in fields and not any(may_hold_float(declared, self._api) for declared in compared):
            why = "it is for floats that `returns` or `oracle` expects, and not for printed text or a checker"
            self._problems.warn_ignored(fields["tolerance"].where, "tolerance", why)

    def _oracle(self, node: Node, action: Action, tolerance: Tolerance) -> expect.Oracle:
        if node.word() != "reference":
            self._problems.add(node.where, f"Unknown oracle `{node.word()}`. Did you mean `reference`?")
        self._check_comparable(node, action.result_type)
        if not isinstance(action, Call) or action.result_type.kind is not TypeKind.NONE:
            return expect.Oracle(tolerance)
        types = action.signature.types
        return expect.Oracle(tolerance, tuple(name for name in types if not why_not_comparable(types[name], self._api)))

    def _check_comparable(self, node: Node, declared: ValueType) -> None:
        """A list or a `Node | None` may hold no object in this case. If it does, the reference will fail."""
        why = why_not_comparable(declared, self._api)
        if why and declared.kind in (TypeKind.OBJECT, TypeKind.INPUT):
            self._problems.add(node.where, why)
        elif why:
            self._problems.warnings.append(Problem(node.where, why))

    def _of_effects(self, action: Action, fields: Fields) -> Iterator[Expectation]:
        if "stdout" in fields:
            yield expect.Prints(self._match(fields["stdout"]))
        if "stderr" in fields:
            yield expect.PrintsError(self._match(fields["stderr"]))
        if isinstance(action, Call) and "unchanged" in fields:
            for item in fields["unchanged"].one_or_more():
                yield self._unchanged(item, action)
        if isinstance(action, RunProgram):
            for name, text in _written(fields):
                yield expect.Writes(name, self._match(text) if text else None)
            if action.memcheck:
                yield expect.Frees()
            if code := fields.get("exit_code"):
                yield expect.Exits(None if code.value == "nonzero" else values.parse_int(code, 0, 255))

    def _match(self, node: Node) -> TextMatch:
        return parse_match(node, self._ctx.assignment.folder, self._problems)

    def _unchanged(self, node: Node, call: Call) -> expect.Unchanged:
        name = node.word()
        types = call.signature.types
        if name not in types:
            raise node.error(f"`{call.title}` has no argument `{name}`. {suggest(name, types)}")
        if name not in call.args and not self._is_generated:
            raise node.error(f"`{name}` is not passed in this call. Add it to `args`.")
        self._check_comparable(node, types[name])
        return expect.Unchanged(name)


def parse_checker(node: Node, ctx: ParseContext) -> expect.Checker:
    name = node.word()
    parameters = find_function(ctx.hooks, "checks.py", node)
    if len([key for key in parameters.required if key != "reference"]) != 1:
        raise node.error(f"Define the checker as `{name}(run)` or `{name}(run, reference)` in checks.py.")
    return expect.Checker(name, takes_reference="reference" in parameters.names)


def _written(fields: Fields) -> list[tuple[str, Node | None]]:
    """The files under `writes`, each with what it must hold, if that is given."""
    writes = fields.get("writes")
    if writes is None:
        return []
    if writes.is_mapping:
        return [(paths.parse_file_name(name), text) for name, text in writes.pairs()]
    return [(paths.parse_file_name(name), None) for name in writes.one_or_more()]
