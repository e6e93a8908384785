"""The client of Compiler.java, a compiler that keeps running from one submission to the next."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.languages.files import replaced_note
from grader.languages.java import required_names, types
from grader.languages.java.launcher import JvmLauncher
from grader.languages.java.provided import ProvidedFiles
from grader.languages.java.symbols import Symbols
from grader.model.api import Api, Signature, bare_name
from grader.model.assignment import Assignment, Entry, Limits
from grader.model.errors import GraderError, Location
from grader.model.submission import Build, Function, Submission, Use
from grader.model.text import clip, decode, pluralize
from grader.sandbox import Process, Sandbox

_LIMITS = Limits(time=120, memory=2**30, processes=128)
# The compiler redirects calls in student code to these classes.
RUNTIME_CLASSES = ("rungrader.Repeatable", "rungrader.Exits", "rungrader.SleepCounter", "rungrader.Audit")
_SLOT = -1  # Its own, in which no student code ever runs.
_BAD_FILE_NAME = "bad file name"  # The class of a compact source file is named after it, and a download may rename it.
_MAX_SOURCE_SIZE = 2 * 2**20
_BAD_CLASS = re.compile(r"^\s*bad class file: ", re.MULTILINE)  # as in a jar for a newer Java


class HarnessProgram(NamedTuple):
    """What CaseLoader.java loads. It is sent as a JSON object with these keys."""

    entry: str = ""  # the qualified name of the entry class
    classes: Mapping[str, str] = {}  # class files in Base64, by name
    provided: Sequence[str] = ()  # the names of the course's among those
    jars: Sequence[str] = ()  # the course's
    class_path: Sequence[str] = ()  # those and, if the assignment has suites, JUnit's
    required: Sequence[str] = ()  # the names that students must define themselves
    shared: Sequence[str] = RUNTIME_CLASSES  # prefixes of the classes that are loaded once for all cases
    tests: Mapping[str, str] = {}  # a suite's class files
    frameworks: Sequence[int] | None = None  # the versions of JUnit that it needs; None without a suite
    data: Sequence[str] = ()  # the names of its data files


class CompiledCode(NamedTuple):
    build: Build
    program: HarnessProgram = HarnessProgram()
    symbols: Symbols = Symbols()
    reusable: bool = False  # A new class loader is enough to start it afresh.
    evades_audit: bool = False  # It has code that a suite's audit cannot watch.


class _Error(NamedTuple):
    path: str
    line: int
    message: str
    is_provided: bool  # It is in one of the course's files.


class JavaCompiler:
    """Compiles in a sandboxed JVM, which is started on the first request."""

    def __init__(
        self, sandbox: Sandbox, launcher: JvmLauncher, assignment: Assignment, entry: Entry, provided: ProvidedFiles
    ) -> None:
        self._sandbox = sandbox
        self._launcher = launcher
        self._api = assignment.api
        self._has_suites = assignment.has_suites
        self._required_names = required_names.find_required_names(assignment, entry)
        self._entry = entry
        self._provided_texts = {name: decode(data) for name, data in provided.sources.items()}
        self._process: Process | None = None

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def compile(
        self, submission: Submission, path: str, roots: Sequence[str] = (), with_entry: bool = True
    ) -> CompiledCode:
        """Compile the files that the classes in `roots` need and, `with_entry`, those that the entry at `path` needs.

        Without the entry, `path` may be empty.
        """
        request = self.describe(submission)
        package_line = f"package {request['package']};" if request["package"] else ""
        entry = decode(submission.files[path]) if path else package_line
        texts = {path: entry} | request["files"]  # The compiler takes the first file as the entry's.
        request |= {
            "op": "compile",
            "files": texts,
            "roots": [*_api_roots(self._api), *roots] if with_entry else roots,
            "with_entry": with_entry,
            "for_suites": self._has_suites,
            "required": self._required_names,
        }
        reply = self.ask(request)
        if reply is None:
            return CompiledCode(Build("The code is too large or too deeply nested to compile."))
        errors = [_Error(*row) for row in reply["errors"]]
        renamed = (PurePosixPath(path).parent / f"{request['class']}.java").as_posix()
        if path != renamed and any(error.path == path and error.message.startswith(_BAD_FILE_NAME) for error in errors):
            files = {each: data for each, data in submission.files.items() if each != path}
            files[renamed] = submission.files[path]
            return self.compile(submission._replace(files=files), renamed, roots, with_entry)
        sources: dict[str, str] = {}
        for name in reply["files"]:
            sources.setdefault(PurePosixPath(name).name, texts[name])
        replaced = [_note_on_copy(*row) for row in reply["copies"]]
        if errors:
            problem = self._explain_errors(errors, texts, reply["has_syntax_errors"])
            return CompiledCode(Build(problem, tuple(dict.fromkeys(replaced)), sources))
        if with_entry and reply["entry"] not in reply["classes"]:
            return CompiledCode(Build(f"{path} defines no class. It must define {self._entry.name}.", sources=sources))
        return self._parse_success(reply, sources, notes=(*self._notes(path, reply), *replaced))

    def _parse_success(self, reply: dict[str, Any], sources: dict[str, str], notes: tuple[str, ...]) -> CompiledCode:
        """Convert the reply for code that compiles into its `Build` and its program for the harness."""
        entry_class = bare_name(reply["entry"])
        build = Build(
            notes=notes,
            sources=sources,
            functions=_parse_functions(reply["functions"], self._api, entry_class),
            uses=tuple(map(_parse_use, reply["uses"])),
            imports=tuple(map(_parse_use, reply["imports"])),
            header=reply["header"],
            entry_class=entry_class,
        )
        program = HarnessProgram(
            entry=reply["entry"],
            classes=reply["classes"],
            provided=reply["provided"],
            jars=self._launcher.jars,
            class_path=self._launcher.junit.class_path,
            required=self._required_names,
        )
        symbols = Symbols.from_json(reply["symbols"])
        calls_jars = bool(program.jars) and not reply["defines_roots"]  # Cases may call a jar directly.
        return CompiledCode(build, program, symbols, symbols.can_share_jvm() and not calls_jars, reply["evades_audit"])

    def describe(self, submission: Submission) -> dict[str, Any]:
        """Return the members of a request that give a submission's sources, the course's code and the entry's name."""
        files = {
            name: decode(data)
            for name, data in submission.files.items()
            if name.lower().endswith(".java") and len(data) <= _MAX_SOURCE_SIZE
        }
        package, _, name = self._entry.name.rpartition(".")
        request = {"files": files, "provided": self._provided_texts, "package": package, "class": name}
        return request | {"class_path": self._launcher.junit.class_path}

    def ask(self, request: dict[str, Any]) -> Any:
        """Send a request and return the decoded reply, or None if the compiler runs out of time, memory or stack."""
        if not self._process:
            self._process = self._sandbox.slot(_SLOT).start(self._launcher.for_compiler(), _LIMITS, {})
            if self._process.receive() != b"{}":
                raise self._failure("did not start")
        self._process.restart_clock(_LIMITS)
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
        """Close the compiler, and return the error to raise, with what it wrote to standard error."""
        assert self._process
        stderr = self._process.read_output()[1].decode(errors="replace")[:1000]
        self.close()
        return GraderError(f"The Java compiler {what}. {stderr}")

    def _notes(self, path: str, reply: dict[str, Any]) -> tuple[str, ...]:
        """Return the notes for the student about a wrong package or class name, and about imports that were removed."""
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

    def _explain_errors(self, errors: list[_Error], texts: Mapping[str, str], is_syntax: bool) -> str:
        """Return the message for a failed build, which quotes the first error, preferring one in the student's files.

        Raise `GraderError` for an error that no student can have caused.
        """
        for error in errors:
            if (error.is_provided and is_syntax) or _BAD_CLASS.search(error.message):
                raise GraderError(f"The provided code does not compile. {self._quote(error, texts)}")
        first = min(errors, key=lambda error: error.is_provided)
        problem = "It does not compile."
        if first.is_provided:
            problem = (
                f"The course's {PurePosixPath(first.path).name} does not compile with your code. "
                "Check that you define what it uses here, with the same name and types."
            )
        problem += f"\n{self._quote(first, texts)}"
        if more := len(errors) - 1:
            problem += f"\nThere {'is' if more == 1 else 'are'} {pluralize(more, 'more error')}; fix this one first."
        return problem

    def _quote(self, error: _Error, student_texts: Mapping[str, str]) -> str:
        """Format an error as its file, line number and source line, and then the compiler's message."""
        texts = self._provided_texts if error.is_provided else student_texts
        line = Build(sources=texts).source_line(Location(error.path, error.line))
        return f"{PurePosixPath(error.path).name} line {error.line}:    {clip(line, 200)}\n{clip(error.message, 1000)}"


def _note_on_copy(file: str, name: str, provided_file: str) -> str:
    """Return the note that the course's class `name` replaced that in `file`. `provided_file` is "" for a jar's."""
    if not provided_file:
        return f"Your {file} defines {name}, which the course provides in a jar. The course's was used."
    return replaced_note(file if file == provided_file else f"class {name} in {file}")


def _parse_functions(rows: list[Any], api: Api, entry_class: str) -> tuple[Function, ...]:
    """Convert RuleScanner.java's rows to `Function`s.

    Of several overloads, the one that `api` declares comes last, as rules use the last definition of a name.
    """
    in_class = {
        (_owner(each, entry_class), bare_name(each.name), len(each.parameters)) for each in api.functions.values()
    }
    anywhere = {(name, arity) for _, name, arity in in_class}  # It may be inherited.
    ranked = []
    for index, (owner, name, arity, file, line, length, calls, may_call) in enumerate(rows):
        certain = tuple((str(callee), at) for callee, at in calls)
        possible = tuple(map(str, may_call))
        function = Function(str(index), name, Location(file, line), length, certain, possible, owner)
        rank = ((name, arity) in anywhere, (owner, name, arity) in in_class)
        ranked.append((rank, index, function))
    return tuple(function for _, _, function in sorted(ranked))


def _owner(signature: Signature, entry_class: str) -> str:
    """Return the simple name of the class that should define a function of `api`."""
    if signature.constructs or "." in signature.name:
        return signature.name.partition(".")[0]
    return bare_name(types.module_class(signature.module)) or entry_class


def _api_roots(api: Api) -> list[str]:
    """Return the names that cases may use directly: classes, and the entry's functions and constants."""
    roots = list(map(types.module_class, api.modules))
    for member in api.members.values():
        first, dot, _ = member.name.partition(".")
        is_class = dot or (isinstance(member, Signature) and member.constructs)
        if is_class or not member.module:
            package, dot, _ = member.module.rpartition(".")
            roots.append(package + dot + first)
    return list(dict.fromkeys(roots))


def _parse_use(row: list[Any]) -> Use:
    """Convert one of RuleScanner.java's rows for a call, construct or import."""
    aliases, file, line, enclosing_functions, calls_own_function = row
    return Use(tuple(aliases), Location(file, line), tuple(enclosing_functions), calls_own_function)
