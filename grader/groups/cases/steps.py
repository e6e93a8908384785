"""Parsing the keys of one step into its action and its expectations."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from grader.groups.cases.dialogues import parse_dialogue
from grader.groups.cases.script import Expected, ScriptStep
from grader.groups.cases.values import CallArgumentParser, ResultParser, may_hold_float, why_not_comparable
from grader.groups.context import ParseContext
from grader.groups.lookups import find_function
from grader.languages import Feature
from grader.model.actions import Action, Call, Get, RunProgram
from grader.model.api import Attribute, Signature
from grader.model.errors import Problem, suggest
from grader.model.hints import NO_HINT
from grader.model.matches import Send, TextMatch
from grader.model.values import TEXT, Ref, TypeKind, ValueType
from grader.parsing import values
from grader.parsing.commands import parse_argv, parse_command_words
from grader.parsing.inherited import parse_hint
from grader.parsing.matches import parse_match, parse_tolerance
from grader.parsing.nodes import AlreadyReported, Node

CALL_KEYS = ("call", "get", "args", "as", "returns", "tolerance", "raises", "message", "unchanged")
PROGRAM_KEYS = ("argv", "exit_code", "writes", "dialogue", "run", "memcheck", "may_exit")
SHARED_KEYS = ("stdin", "stdout", "stderr", "check", "oracle")

Fields = dict[str, Node]
Member = TypeVar("Member", Signature, Attribute)


class StepParser:
    """Parses the steps of one case, in order, remembering the types of the results that they name with `as`."""

    def __init__(self, ctx: ParseContext, is_generated: bool) -> None:
        self._ctx = ctx
        self._api = ctx.assignment.api
        self._problems = ctx.problems
        self._is_generated = is_generated
        self._result_types: dict[str, ValueType] = {}  # the results of earlier steps
        self._invalid_names: set[str] = set()

    def parse(self, node: Node, fields: Fields) -> ScriptStep:
        """Parse one step. Errors go into the problems, or are raised as `YamlError`."""
        name = fields["as"].word() if "as" in fields else ""
        try:
            action = self._parse_action(node, fields)
        except AlreadyReported:
            self._invalid_names.add(name)
            raise
        if name:
            self._result_types[name] = action.result_type
        expected = self._parse_result(action, fields, self._parse_effects(action, fields))
        if isinstance(action, RunProgram) and expected.dialogue:
            action = replace(action, typed=tuple(turn.line for turn in expected.dialogue if isinstance(turn, Send)))
        if "check" in fields:
            with self._problems.collect():
                expected = with_checker(expected, fields["check"], self._ctx)
        return ScriptStep(node.where, action, expected, name, parse_hint(fields.get("hint"), NO_HINT, self._problems))

    def _parse_action(self, node: Node, fields: Fields) -> Action:
        """Parse what a step does: a `call`, a `get`, or else a run of the program."""
        stdin = values.parse_value(fields["stdin"], TEXT) if "stdin" in fields else ""
        if "call" not in fields and "get" not in fields:
            self._problems.refuse(fields, CALL_KEYS, "needs a `call` beside it")
            return self._parse_program(fields, stdin)
        self._problems.refuse(fields, PROGRAM_KEYS, "is for a run of the program. Remove it, or remove `call`")
        if "get" in fields:
            self._problems.refuse(fields, ("call", "args", "stdin", "unchanged"), "does not go with `get`. Remove one")
            receiver, attribute = self._resolve_member(fields["get"], self._api.attributes)
            return Get(attribute, receiver)
        receiver, signature = self._resolve_member(fields["call"], self._api.functions)
        call = Call(signature, self._parse_arguments(node, fields.get("args"), signature), receiver, stdin)
        for language in self._ctx.languages_without(Feature.KEYWORDS) if call.by_keyword else ():
            advice = f"Give the arguments before `{call.by_keyword[0]}` too."
            self._problems.add(node.where, f"In {language}, only the last arguments can be left out. {advice}")
        return call

    def _parse_program(self, fields: Fields, stdin: str) -> RunProgram:
        """Parse a run of the program: `argv`, the names under `writes`, `run`, `memcheck` and `may_exit`."""
        run = RunProgram(parse_argv(fields.get("argv")), stdin, tuple(_written_files(fields)))
        if "run" in fields:
            self._ctx.require(Feature.NATIVE, fields["run"], "A case with its own `run`")
            run = replace(run, command=parse_command_words(fields["run"]))
        switches = {key: values.parse_bool(fields[key]) for key in ("memcheck", "may_exit") if key in fields}
        if len(self._ctx.languages_without(Feature.NATIVE)) == len(self._ctx.languages):
            self._problems.warn_ignored_keys(fields, switches, "it is for an entry with commands, such as one in C")
        return replace(run, memcheck=switches.get("memcheck", False), may_exit=switches.get("may_exit", False))

    def _resolve_member(self, node: Node, declared: Mapping[str, Member]) -> tuple[str, Member]:
        """Look up a name like `area` or `s.push`. Return the receiver (`s`, or empty) and the declaration."""
        name = node.word()
        receiver, _, last = name.rpartition(".")
        if receiver in self._result_types:
            name = f"{self._result_types[receiver].required}.{last}"
        elif receiver and receiver in self._invalid_names:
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
        """Return whether `api` declares a class of this name, or anything in a module of this name."""
        return name in self._api.modules or (name in self._api.functions and self._api.functions[name].constructs)

    def _parse_arguments(self, step: Node, node: Node | None, signature: Signature) -> dict[str, Any]:
        """Parse `args` by the signature's types. A missing argument becomes a `Ref`, for a generator to fill."""
        known = len(self._problems)
        given = self._problems.fields(node, signature.types, "argument") if node else {}
        missing = [each.name for each in signature.parameters if each.name not in given and not each.default]
        if missing and not self._is_generated and len(self._problems) == known:
            self._problems.add(
                step.where, f"`args` is missing {', '.join(sorted(missing))}. The function is {signature}."
            )
        parser = CallArgumentParser(self._result_types, self._is_generated)
        args: dict[str, Any] = {}
        for name, declared in signature.types.items():
            if name in missing:
                args[name] = Ref(name, declared)
            elif name in given:
                args[name] = None  # It stays given, even if it has an error.
                with self._problems.collect():
                    args[name] = parser.parse(given[name], declared)
        return args

    def _parse_result(self, action: Action, fields: Fields, expected: Expected) -> Expected:
        """Add `returns`, `raises`, `oracle` and `tolerance` to `expected`, and warn of a tolerance that none uses."""
        compared = []
        if "returns" in fields and not isinstance(action, RunProgram):
            why = "and `returns` cannot both say what is expected. Remove one"
            self._problems.refuse(fields, ("raises", "oracle"), why)
            compared.append(action.result_type)
            with self._problems.collect():
                value = ResultParser(self._api, self._problems).parse(fields["returns"], action.result_type)
                expected = expected._replace(returns=value)
        if "raises" in fields:
            self._problems.refuse(fields, ("as", "oracle"), "needs a result, but this step expects an exception")
            expected = expected._replace(
                raises=fields["raises"].word(), message=self._parse_match(fields.get("message"))
            )
        else:
            self._problems.refuse(fields, ("message",), "is that of an exception. Add `raises` beside it")
        if "oracle" in fields:
            arguments = self._parse_oracle(fields["oracle"], action)
            compared += [action.result_type, *arguments.values()]
            expected = expected._replace(oracle=True, oracle_arguments=tuple(arguments))
        if "tolerance" not in fields:
            return expected
        if not any(may_hold_float(declared, self._api) for declared in compared):
            why = "it is for floats that `returns` or `oracle` expects, and not for printed text or a checker"
            self._problems.warn_ignored(fields["tolerance"].where, "tolerance", why)
        return expected._replace(tolerance=parse_tolerance(fields["tolerance"], self._problems))

    def _parse_oracle(self, node: Node, action: Action) -> dict[str, ValueType]:
        """Parse `oracle: reference`. Return the types of the arguments that it compares, for a call with no result."""
        if node.word() != "reference":
            self._problems.add(node.where, f"Unknown oracle `{node.word()}`. Did you mean `reference`?")
        self._check_comparable(node, action.result_type)
        if not isinstance(action, Call) or action.result_type.kind is not TypeKind.NONE:
            return {}
        return {name: each for name, each in action.signature.types.items() if not why_not_comparable(each, self._api)}

    def _check_comparable(self, node: Node, declared: ValueType) -> None:
        """Record an error if values of this type cannot be compared.

        It is only a warning for a list or an optional object, which may hold no object in this case.
        """
        why = why_not_comparable(declared, self._api)
        if why and declared.kind in (TypeKind.OBJECT, TypeKind.INPUT):
            self._problems.add(node.where, why)
        elif why:
            self._problems.warnings.append(Problem(node.where, why))

    def _parse_effects(self, action: Action, fields: Fields) -> Expected:
        """Parse what a step must do besides giving a result: print, write files, talk, exit, or spare arguments."""
        expected = Expected(
            stdout=self._parse_match(fields.get("stdout")), stderr=self._parse_match(fields.get("stderr"))
        )
        if isinstance(action, Call) and "unchanged" in fields:
            names = [self._parse_unchanged(item, action) for item in fields["unchanged"].one_or_more()]
            return expected._replace(unchanged=tuple(names))
        if not isinstance(action, RunProgram):
            return expected
        if code := fields.get("exit_code"):
            expected = expected._replace(
                exit_code="nonzero" if code.value == "nonzero" else values.parse_int(code, 0, 255)
            )
        if dialogue := fields.get("dialogue"):
            self._problems.refuse(fields, ("stdin", "generate"), "does not go with `dialogue`, which types the input")
            self._problems.refuse(fields, ("stderr",), "does not go with `dialogue`, whose output includes errors")
            expected = expected._replace(dialogue=parse_dialogue(dialogue, self._ctx.assignment.folder, self._problems))
        writes = {name: self._parse_match(text) for name, text in _written_files(fields).items()}
        return expected._replace(writes=writes, memcheck=action.memcheck)

    def _parse_match(self, node: Node | None) -> TextMatch | None:
        """Parse an expected text, as under `stdout`; None if its key is absent."""
        return parse_match(node, self._ctx.assignment.folder, self._problems) if node else None

    def _parse_unchanged(self, node: Node, call: Call) -> str:
        """Parse one name under `unchanged`, which must be an argument that the call passes."""
        name = node.word()
        types = call.signature.types
        if name not in types:
            raise node.error(f"`{call.title}` has no argument `{name}`. {suggest(name, types)}")
        if name not in call.args and not self._is_generated:
            raise node.error(f"`{name}` is not passed in this call. Add it to `args`.")
        self._check_comparable(node, types[name])
        return name


def with_checker(expected: Expected, node: Node, ctx: ParseContext) -> Expected:
    """Add the key `check` to `expected`. It names a function of checks.py that takes `run`, and perhaps `reference`."""
    name = node.word()
    parameters = find_function(ctx.hooks, "checks.py", node)
    if len([key for key in parameters.required if key != "reference"]) != 1:
        raise node.error(f"Define the checker as `{name}(run)` or `{name}(run, reference)` in checks.py.")
    return expected._replace(checker=name, checker_takes_reference="reference" in parameters.names)


def _written_files(fields: Fields) -> dict[str, Node | None]:
    """Return the names under `writes`, each with the node of its expected text, or None if it has none."""
    writes = fields.get("writes")
    if writes and writes.is_mapping:
        return {values.parse_file_name(name): text for name, text in writes.pairs()}
    return dict.fromkeys(map(values.parse_file_name, writes.one_or_more() if writes else ()))
