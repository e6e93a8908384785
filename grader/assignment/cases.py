"""An entry of `tests` → `Case`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grader.assignment import ignored, values
from grader.assignment.code import find_function
from grader.assignment.nodes import Node, Problems
from grader.authorcode.client import AuthorCode
from grader.model.assignment import Case, Generate, Limits, Step, Tolerance
from grader.model.errors import suggest
from grader.model.values import ANY, TEXT, Kind, Ref, Signature, ValueType

CALL_KEYS = ("call", "args", "as", "returns", "tolerance", "raises", "unchanged")
PROGRAM_KEYS = ("argv", "exit_code", "writes")
SHARED_KEYS = ("stdin", "stdout", "check", "oracle")
STEP_KEYS = (*CALL_KEYS, *SHARED_KEYS, "hint")
CASE_KEYS = ("name", "hint", "limits", "files", "generate", "steps", *CALL_KEYS, *PROGRAM_KEYS, *SHARED_KEYS)
GENERATE_KEYS = ("using", "count", "seed", "with", "valid")
MOST_GENERATED = 100_000


def read_limits(node: Node | None, inherited: Limits, problems: Problems) -> Limits:
    given: dict[str, Any] = {}
    with problems.collect():
        for key, value in problems.fields(node, Limits._fields).items() if node else ():
            with problems.collect():
                if key == "time":
                    given[key] = values.seconds(value)
                elif key in ("processes", "timeouts"):
                    given[key] = values.integer(value, least=1)
                else:
                    given[key] = values.byte_count(value)
                if key == "memory" and given[key] < 32 * 2**20:
                    raise value.mismatch("at least 32MB, as the interpreter itself needs room")
    return inherited._replace(**given) if given else inherited


class _AlreadyReported(Exception):
    """The case uses a line of `api` that has an error of its own."""


@dataclass(frozen=True)
class CaseReader:
    api: Mapping[str, Signature]
    unreadable: set[str]
    code: AuthorCode
    problems: Problems
    has_staff_files: bool

    def case(self, node: Node, limits: Limits, hint: str) -> Case:
        known = len(self.problems)
        fields = self.problems.fields(node, CASE_KEYS)
        case = Case(node.where, "", (), read_limits(fields.get("limits"), limits, self.problems))
        ignored.check_case(fields, self.problems)
        generate = None
        with self.problems.collect():
            generate = self._generate(fields["generate"]) if "generate" in fields else None
        try:
            steps = self._steps(node, fields)
        except _AlreadyReported:
            return case
        if len(self.problems) == known and not any(map(_expects_something, steps)):
            wanted = "`returns`, `raises`" if steps[0].signature else "`exit_code`"
            raise node.slip(f"This case expects nothing. Add {wanted}, `stdout`, `check` or `oracle: reference`.")
        files = fields["files"].pairs() if "files" in fields else ()
        return Case(
            where=node.where,
            name=fields["name"].word() if "name" in fields else "",
            steps=steps,
            limits=case.limits,
            hint=fields["hint"].text().strip() if "hint" in fields else hint,
            files={_file_name(name): values.decode(text, TEXT) for name, text in files},
            generate=generate,
        )

    def _steps(self, node: Node, fields: dict[str, Node]) -> tuple[Step, ...]:
        generated = "generate" in fields
        names: dict[str, ValueType] = {}
        if "steps" not in fields:
            return (self._call(node, fields, names, generated) if "call" in fields else self._program(node, fields),)
        self._refuse(fields, CALL_KEYS + PROGRAM_KEYS + SHARED_KEYS, "belongs inside one of the steps")
        if not fields["steps"].items():
            raise fields["steps"].slip("`steps` is empty. Add a step, like `- {call: f, returns: 1}`.")
        steps = []
        for item in fields["steps"].items():
            with self.problems.collect():
                inner = self.problems.fields(item, STEP_KEYS)
                if "call" not in inner:
                    raise item.slip("A step needs a `call`. A run of the program is a case of its own.")
                steps.append(self._call(item, inner, names, generated))
        return tuple(steps)

    def _refuse(self, fields: dict[str, Node], keys: tuple[str, ...], why: str) -> None:
        for key in keys:
            if key in fields:
                self.problems.add(fields[key].where, f"`{key}` {why}.")

    def _call(self, node: Node, fields: dict[str, Node], names: dict[str, ValueType], generated: bool) -> Step:
        self._refuse(fields, PROGRAM_KEYS, "is for a run of the program. Remove it, or remove `call`")
        receiver, signature = self._callee(fields["call"], names)
        given = self._shared(fields)
        given["args"] = self._arguments(fields.get("args"), node, signature, names, generated)
        if "as" in fields:
            given["bind"] = fields["as"].word()
            names[given["bind"]] = signature.returns
        if "returns" in fields:
            self._refuse(fields, ("raises", "oracle"), "and `returns` cannot both say what is expected. Remove one")
            if signature.returns.kind is Kind.OBJECT:
                raise fields["returns"].slip("An object cannot be compared. Name it with `as`, and call its methods.")
            with self.problems.collect():
                given["returns"] = (values.decode(fields["returns"], signature.returns),)
        if "raises" in fields:
            self._refuse(fields, ("as", "check", "oracle"), "needs a result, but this step expects an exception")
            given["raises"] = fields["raises"].word()
        if "tolerance" in fields:
            given["tolerance"] = self._tolerance(fields["tolerance"])
        if "unchanged" in fields:
            given["unchanged"] = tuple(self._unchanged(item, signature) for item in fields["unchanged"].one_or_more())
        step = Step(node.where, signature, receiver, **given)
        if "tolerance" in fields:
            ignored.check_tolerance(fields["tolerance"], step, self.problems)
        return step

    def _tolerance(self, node: Node) -> Tolerance:
        if not isinstance(node.value, tuple):
            return Tolerance(absolute=_bound(node), relative=_bound(node))
        if not node.pairs():
            raise node.slip("`tolerance` is empty. Write it like {absolute: 0.01} or {relative: 1e-6}.")
        bounds = self.problems.fields(node, Tolerance._fields)
        return Tolerance(**{kind: _bound(value) for kind, value in bounds.items()})

    def _callee(self, node: Node, names: dict[str, ValueType]) -> tuple[str, Signature]:
        name = node.word()
        receiver, _, method = name.rpartition(".")
        if receiver:
            if receiver not in names:
                raise node.slip(f"No earlier step made `{receiver}`. Add one, like `{{call: Stack, as: {receiver}}}`.")
            held = names[receiver]
            name = f"{held.items[0] if held.kind is Kind.OPTIONAL else held}.{method}"
        if name in self.unreadable:
            raise _AlreadyReported
        if name not in self.api:
            advice = suggest(name, self.api) if self.api else "Declare it under `api` in assignment.yaml."
            raise node.slip(f"`{name}` is not declared in `api`. {advice}")
        return receiver, self.api[name]

    def _arguments(
        self, node: Node | None, step: Node, signature: Signature, names: dict[str, ValueType], generated: bool
    ) -> dict[str, Any]:
        declared = dict(signature.parameters)
        known = len(self.problems)
        given = self.problems.fields(node, declared, "argument") if node else {}
        if (missing := declared.keys() - given.keys()) and not generated and len(self.problems) == known:
            self.problems.add(step.where, f"`args` lacks {', '.join(sorted(missing))}. The function is {signature}.")
        args: dict[str, Any] = {}
        for name, wanted in declared.items():
            item = given.get(name)
            with self.problems.collect():
                if item is None:
                    args[name] = Ref(name)
                elif item.tag != "!ref":
                    args[name] = values.decode(item, wanted)
                else:
                    args[name] = _ref(item, wanted, names, generated)
        return args

    def _unchanged(self, node: Node, signature: Signature) -> str:
        declared = dict(signature.parameters)
        if (name := node.word()) not in declared:
            raise node.slip(f"`{signature.name}` has no argument `{name}`. {suggest(name, declared)}")
        if declared[name].kind in (Kind.OBJECT, Kind.INPUT):
            raise node.slip(f"Only plain data can be compared, and `{name}` is of type {declared[name]}. Remove it.")
        return name

    def _program(self, node: Node, fields: dict[str, Node]) -> Step:
        self._refuse(fields, CALL_KEYS, "needs a `call` beside it")
        given = self._shared(fields)
        if "argv" in fields:
            given["argv"] = tuple(values.decode(item, TEXT) for item in fields["argv"].items())
            if any("\0" in word for word in given["argv"]):
                raise fields["argv"].slip("An argument cannot hold a NUL character. Remove it.")
        if "exit_code" in fields and fields["exit_code"].value == "nonzero":
            given["must_fail"] = True
        elif "exit_code" in fields:
            given["exit_code"] = values.integer(fields["exit_code"], 0, 255)
        if writes := fields.get("writes"):
            if isinstance(writes.value, tuple):
                given["writes"] = {_file_name(name): values.decode(text, TEXT) for name, text in writes.pairs()}
            else:
                given["writes"] = dict.fromkeys(map(_file_name, writes.one_or_more()))
        return Step(node.where, **given)

    def _shared(self, fields: dict[str, Node]) -> dict[str, Any]:
        given: dict[str, Any] = {key: values.decode(fields[key], TEXT) for key in ("stdin", "stdout") if key in fields}
        if "hint" in fields:
            given["hint"] = fields["hint"].text().strip()
        if oracle := fields.get("oracle"):
            if oracle.word() != "reference":
                self.problems.add(oracle.where, f"Unknown oracle `{oracle.word()}`. Did you mean `reference`?")
            given["oracle"] = True
        if check := fields.get("check"):
            with self.problems.collect():
                asks = self._checker_asks(check)
                given |= {"check": check.word(), "asks_reference": asks}
        return given

    def _checker_asks(self, node: Node) -> bool:
        name = node.word()
        parameters = find_function(self.code, "checks.py", node)
        required = [key for key in parameters.required if key != "reference"]
        if len(required) != 1:
            raise node.slip(f"Define the checker as `{name}(run)` or `{name}(run, reference)` in checks.py.")
        return "reference" in parameters.names

    def _generate(self, node: Node) -> Generate:
        fields = self.problems.fields(node, GENERATE_KEYS)
        if "using" not in fields or "count" not in fields:
            raise node.slip("`generate` needs `using` and `count`, like {using: random_list, count: 20, seed: 1}.")
        generate = Generate(
            where=node.where,
            using=fields["using"].word(),
            cases=values.integer(fields["count"], 1, MOST_GENERATED),
            seed=values.integer(fields["seed"]) if "seed" in fields else 0,
            options=values.decode(fields["with"], ValueType(Kind.DICT, (TEXT, ANY))) if "with" in fields else {},
            valid=fields["valid"].word() if "valid" in fields else "",
        )
        for key in ("using", "valid"):
            if key in fields and self.has_staff_files:
                find_function(self.code, "generators.py", fields[key])
        return generate


def _bound(node: Node) -> float:
    bound: float = values.decode(node, ValueType(Kind.FLOAT))
    if not bound >= 0:
        raise node.mismatch("a number from 0 up, like 1e-6")
    return bound


def _ref(node: Node, wanted: ValueType, names: dict[str, ValueType], generated: bool) -> Ref:
    name = node.word()
    node.tag_applies = True
    if name not in names and not generated:
        raise node.slip(f"No earlier step has `as: {name}`. {suggest(name, names)}")
    held = names.get(name, wanted)
    optional = ValueType(Kind.OPTIONAL, (held,)) == wanted or ValueType(Kind.OPTIONAL, (wanted,)) == held
    if held != wanted and not optional and "Any" not in f"{held} {wanted}":
        raise node.slip(f"`{name}` is of type {held}, but this argument is of type {wanted}.")
    return Ref(name)


def _file_name(node: Node) -> str:
    name = node.word()
    if name in (".", "..") or any(character in name for character in "/\\:\0"):
        raise node.mismatch("a file's name, without a folder")
    return name


def _expects_something(step: Step) -> bool:
    stated = step.returns or step.raises or step.unchanged or step.writes or step.check or step.oracle
    return bool(stated) or step.must_fail or step.stdout is not None or step.exit_code is not None
