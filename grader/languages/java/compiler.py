"""The grader's end of a compiler that stays warm from one submission to the next."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.languages.java import required_names, types
from grader.languages.java.provided import Copy, Provided
from grader.model.api import Api, Signature, bare_name
from grader.model.assignment import Assignment, Entry, Limits
from grader.model.errors import GraderError, Location
from grader.model.submission import Build, Function, Submission, Use
from grader.model.text import clip, decode, pluralize
from grader.sandbox import Launch, Process, Sandbox

LIMITS = Limits(time=120, memory=2**30, processes=128)
# The compiler points code at these classes.
STAND_INS = ("rungrader.Repeatable", "rungrader.Exits", "rungrader.SleepCounter", "rungrader.Audit")
_SLOT = -1  # Its own, in which no student code ever runs.
_BAD_FILE_NAME = "bad file name"  # The class of a compact source file is named after it, and a download may rename it.
_LONGEST_SOURCE = 2 * 2**20
_BAD_CLASS = re.compile(r"^\s*bad class file: ", re.MULTILINE)  # as in a jar for a newer Java


class Compiled(NamedTuple):
    build: Build
    program: Mapping[str, Any] = {}  # for the harness
    reusable: bool = False  # A new class loader is enough to start it afresh.
    package: str = ""  # of the entry


class Jars(NamedTuple):
    provided: Sequence[str]
    all: Sequence[str]  # with JUnit's, if the assignment has suites


class _Error(NamedTuple):
    path: str
    line: int
    message: str
    is_provided: bool  # It is in one of the course's files.


class Compiler:
    def __init__(
        self, sandbox: Sandbox, launch: Launch, assignment: Assignment, entry: Entry, provided: Provided, jars: Jars
    ) -> None:
        self._sandbox = sandbox
        self._launch = launch
        self._api = assignment.api
        self._has_suites = assignment.has_suites
        self._own_names = required_names.own_names(assignment, entry)
        self._jars = jars
        self._entry = entry
        self._provided = provided
        self._provided_texts = {name: decode(data) for name, data in provided.sources.items()}
        self._process: Process | None = None

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def compile(
        self, submission: Submission, path: str, roots: Sequence[str] = (), with_entry: bool = True
    ) -> Compiled:
        """Compile the files that the classes in `roots` need and, `with_entry`, those that the entry at `path` needs.

        Without the entry, `path` may be empty.
        """
        package, _, name = self._entry.name.rpartition(".")
        entry = decode(submission.files[path]) if path else f"package {package};" if package else ""
        texts = {path: entry} | _sources(submission)
        request = {"op": "compile", "files": texts, "provided": self._provided_texts, "package": package, "class": name}
        wanted = {"roots": [*_roots(self._api), *roots] if with_entry else roots, "with_entry": with_entry}
        reply = self._ask(request | wanted | {"for_suites": self._has_suites, "own": self._own_names})
        if reply is None:
            return Compiled(Build("The code is too large or too deeply nested to compile."))
        renamed = (PurePosixPath(path).parent / f"{name}.java").as_posix()
        if path != renamed and any(row[0] == path and row[2].startswith(_BAD_FILE_NAME) for row in reply["errors"]):
            files = {each: data for each, data in submission.files.items() if each != path}
            files[renamed] = submission.files[path]
            return self.compile(submission._replace(files=files), renamed, roots, with_entry)
        sources: dict[str, str] = {}
        for name in reply["files"]:
            sources.setdefault(PurePosixPath(name).name, texts[name])
        replaced = [note for row in reply["copies"] for note in Copy(*row).notes(submission, self._provided)]
        if reply["errors"]:
            problem = self._first_error([_Error(*row) for row in reply["errors"]], texts, reply["has_syntax_errors"])
            return Compiled(Build(problem, tuple(dict.fromkeys(replaced)), sources))
        if with_entry and reply["entry"] not in reply["classes"]:
            return Compiled(Build(f"{path} defines no class. It must define {self._entry.name}.", sources=sources))
        entry_class = bare_name(reply["entry"])
        build = Build(
            notes=(*self._notes(path, reply), *replaced),
            sources=sources,
            functions=_functions(reply["functions"], self._api, entry_class),
            uses=tuple(map(_use, reply["uses"])),
            imports=tuple(map(_use, reply["imports"])),
            header=reply["header"],
            entry_class=entry_class,
        )
        program = {key: reply[key] for key in ("entry", "classes", "provided", "evades_audit")}
        program |= {"jars": self._jars.provided, "class_path": self._jars.all, "shared": STAND_INS}
        program["own"] = self._own_names
        return Compiled(build, program, reply["reusable"], reply["entry"].rpartition(".")[0])

    def select_tests(
        self, code: Submission, candidates: Mapping[str, str], paths: Sequence[str], are_students: bool
    ) -> tuple[dict[str, str], list[str]]:
        """The sources among `candidates` that the tests in `paths` need, and the classes of `code` that they name."""
        request = {"op": "select tests", "files": _sources(code), "provided": self._provided_texts, "paths": paths}
        package, _, name = self._entry.name.rpartition(".")
        reply = self._ask(request | {"tests": candidates, "package": package if are_students else None, "class": name})
        if reply is None:
            return {path: candidates[path] for path in paths}, []
        return reply["files"], sorted(reply["roots"])

    def compile_tests(
        self, sources: Mapping[str, str], classes: Mapping[str, str], class_path: Sequence[str], repairs: bool
    ) -> Any:
        """The reply of SuiteCompiler.java, or None if they are more than it can take."""
        request = {"op": "compile tests", "tests": sources, "classes": classes, "class_path": class_path}
        return self._ask(request | {"repairs": repairs})

    def _ask(self, request: dict[str, Any]) -> Any:
        """None if the submission is more than the compiler can take."""
        if not self._process:
            self._process = self._sandbox.slot(_SLOT).start(self._launch, LIMITS, {})
            if self._process.receive() != b"{}":
                raise self._failure("did not start")
        self._process.restart_clock(LIMITS)
        self._process.send(json.dumps(request).encode())
        line = self._process.receive()
        if line is None and not self._process.stop().exceeded:
            raise self._failure("crashed")
        reply = json.loads(line) if line else {"overwhelmed": True}
        if "overwhelmed" in reply:
            self.close()
            return None
        return reply

    def _failure(self, what: str) -> GraderError:
        assert self._process
        said = self._process.read_output()[1].decode(errors="replace")[:1000]
        self.close()
        return GraderError(f"The Java compiler {what}. {said}")

    def _notes(self, path: str, reply: dict[str, Any]) -> tuple[str, ...]:
        package, _, name = self._entry.name.rpartition(".")
        notes = []
        if reply["package"] != package:
            has = f"is in the package {reply['package']}" if reply["package"] else "has no package line"
            notes.append(
                f"{path} {has}, though the assignment asks for {self._entry.name}. It was graded all the same."
            )
        if (found := reply["entry"].rpartition(".")[2]) != name:
            taken = f"The class {found} was taken as {name}."
            notes.append(f"Your class is called {found}, but the tests need {name}." if self._has_suites else taken)
        for file, line, imported in reply["removed_imports"]:
            notes.append(
                f"{file} line {line}: the import of {imported} does not compile. Nothing uses it, so it was left out."
            )
        return tuple(notes)

    def _first_error(self, errors: list[_Error], texts: Mapping[str, str], is_syntax: bool) -> str:
        """One in the student's own files comes first. Raises `GraderError` for one that no student can have caused."""
        for error in errors:
            if (error.is_provided and is_syntax) or _BAD_CLASS.search(error.message):
                raise GraderError(f"The provided code does not compile. {_quoted(error, self._texts(error, texts))}")
        first = min(errors, key=lambda error: error.is_provided)
        problem = "It does not compile."
        if first.is_provided:
            problem = (
                f"The course's {PurePosixPath(first.path).name} does not compile with your code. "
                "Check that you define what it uses here, with the same name and types."
            )
        problem += f"\n{_quoted(first, self._texts(first, texts))}"
        if more := len(errors) - 1:
            problem += f"\nThere {'is' if more == 1 else 'are'} {pluralize(more, 'more error')}; fix this one first."
        return problem

    def _texts(self, error: _Error, own: Mapping[str, str]) -> Mapping[str, str]:
        return self._provided_texts if error.is_provided else own


def _sources(submission: Submission) -> dict[str, str]:
    files = submission.files.items()
    return {
        name: decode(data) for name, data in files if name.lower().endswith(".java") and len(data) <= _LONGEST_SOURCE
    }


def _quoted(error: _Error, texts: Mapping[str, str]) -> str:
    line = Build(sources=texts).source_line(Location(error.path, error.line))
    return f"{PurePosixPath(error.path).name} line {error.line}:    {clip(line, 200)}\n{clip(error.message, 1000)}"


def _functions(rows: list[Any], api: Api, entry_class: str) -> tuple[Function, ...]:
    """Of several overloads, the one that `api` declares comes last: the last definition is the one that counts."""
    in_class = {
        (_owner(each, entry_class), bare_name(each.name), len(each.parameters)) for each in api.functions.values()
    }
    anywhere = {(name, arity) for _, name, arity in in_class}  # It may be inherited.
    ranked = []
    for index, (owner, name, arity, file, line, length, calls, may_call) in enumerate(rows):
        sure_calls = tuple((str(callee), at) for callee, at in calls)
        function = Function(
            str(index), name, Location(file, line), length, sure_calls, tuple(map(str, may_call)), owner
        )
        rank = ((name, arity) in anywhere, (owner, name, arity) in in_class)
        ranked.append((rank, index, function))
    return tuple(function for _, _, function in sorted(ranked))


def _owner(signature: Signature, entry_class: str) -> str:
    if signature.constructs or "." in signature.name:
        return signature.name.partition(".")[0]
    return bare_name(types.module_class(signature.module)) or entry_class


def _roots(api: Api) -> list[str]:
    """The classes that cases may use directly, and the entry's functions and constants."""
    roots = list(map(types.module_class, api.modules))
    for member in api.members.values():
        first, dot, _ = member.name.partition(".")
        is_class = dot or (isinstance(member, Signature) and member.constructs)
        if is_class or not member.module:
            package, dot, _ = member.module.rpartition(".")
            roots.append(package + dot + first)
    return list(dict.fromkeys(roots))


def _use(row: list[Any]) -> Use:
    names, file, line, inside, own = row
    return Use(tuple(names), Location(file, line), tuple(inside), own)
