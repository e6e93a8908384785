"""The grader's end of a compiler that stays warm from one submission to the next."""

import json
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.languages.java import types
from grader.model.api import Api
from grader.model.assignment import Assignment, Entry, Limits
from grader.model.errors import GraderError, Where
from grader.model.submission import Build, Function, Submission, Use
from grader.model.text import clip, count, decode
from grader.sandbox import Launch, Process, Sandbox

LIMITS = Limits(time=120, memory=2**30, processes=128)
_LANE = -1  # Its own, in which no student code ever runs.
_LONGEST_SOURCE = 2 * 2**20


class Compiled(NamedTuple):
    build: Build
    program: bytes = b""  # for the harness
    reusable: bool = False  # A new class loader is enough to start it afresh.
    package: str = ""  # of the entry


class Compiler:
    def __init__(self, sandbox: Sandbox, launch: Launch, assignment: Assignment, entry: Entry) -> None:
        self._sandbox, self._launch, self._assignment, self._entry = sandbox, launch, assignment, entry
        self._process: Process | None = None

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def compile(self, submission: Submission, path: str) -> Compiled:
        others = [
            name
            for name, data in submission.files.items()
            if name.lower().endswith(".java") and len(data) <= _LONGEST_SOURCE
        ]
        texts = {name: decode(submission.files[name]) for name in (path, *others)}
        roots = _roots(self._assignment.api)
        package, _, name = self._entry.name.rpartition(".")
        reply = self._ask({"files": texts, "package": package, "class": name, "roots": roots})
        if reply is None:
            return Compiled(Build("The code is too large or too deeply nested to compile."))
        sources: dict[str, str] = {}
        for name in reply["files"]:
            sources.setdefault(PurePosixPath(name).name, texts[name])
        if reply["errors"]:
            return Compiled(Build(_first_error(reply["errors"], Build(sources=sources)), sources=sources))
        if reply["entry"] not in reply["classes"]:
            return Compiled(Build(f"{path} defines no class. It must define {self._entry.name}.", sources=sources))
        build = Build(
            notes=self._notes(path, reply),
            sources=sources,
            functions=self._functions(reply["functions"]),
            uses=tuple(map(_use, reply["uses"])),
            imports=tuple(map(_use, reply["imports"])),
            header=reply["header"],
        )
        program = json.dumps({key: reply[key] for key in ("entry", "classes")} | {"provided": [], "jars": []}).encode()
        return Compiled(build, program, reply["reusable"], reply["entry"].rpartition(".")[0])

    def _ask(self, request: dict[str, Any]) -> Any:
        """None if the submission is more than the compiler can take."""
        if not self._process:
            self._process = self._sandbox.lane(_LANE).start(self._launch, LIMITS, {})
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
        said = self._process.printed()[1].decode(errors="replace")[:1000]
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
            notes.append(f"The class {found} was taken as {name}.")
        for file, line, imported in reply["removed_imports"]:
            notes.append(
                f"{file} line {line}: the import of {imported} does not compile. Nothing uses it, so it was left out."
            )
        return tuple(notes)

    def _functions(self, rows: list[Any]) -> tuple[Function, ...]:
        """Of several overloads, the one that `api` declares comes last: the last definition is the one that counts."""
        declared = {
            (name.rpartition(".")[2], len(each.parameters)) for name, each in self._assignment.api.functions.items()
        }
        functions = [
            (
                (name, arity) in declared,
                Function(
                    str(index),
                    name,
                    Where(file, line),
                    length,
                    tuple((str(callee), at) for callee, at in calls),
                    tuple(map(str, may_call)),
                ),
            )
            for index, (name, arity, file, line, length, calls, may_call) in enumerate(rows)
        ]
        return tuple(function for _, function in sorted(functions, key=lambda each: each[0]))


def _roots(api: Api) -> list[str]:
    """The classes that cases may use directly."""
    names = [name.partition(".")[0] for name in (member.name for member in api.members.values())]
    return [*dict.fromkeys(names), *map(types.module_class, api.modules)]


def _use(row: list[Any]) -> Use:
    names, file, line, inside, own = row
    return Use(tuple(names), Where(file, line), tuple(inside), own)


def _first_error(errors: list[Any], build: Build) -> str:
    file, line, message = errors[0]
    rest = f"\nThere {'is' if len(errors) == 2 else 'are'} {count(len(errors) - 1, 'more error')}; fix this one first."
    quoted = clip(build.source_line(Where(file, line)), 200)
    return f"It does not compile.\n{file} line {line}:    {quoted}\n{clip(message, 1000)}{rest if errors[1:] else ''}"
