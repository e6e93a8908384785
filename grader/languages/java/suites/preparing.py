"""A suite and the code that it tests → all that a JVM needs to run it."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from grader.languages import caching
from grader.languages.java.compiling import STAND_INS, Compiled, Compiler
from grader.languages.java.suites import classfiles, data, junit, outlines, screening
from grader.languages.java.suites.classfiles import ClassFile
from grader.languages.java.suites.junit import JUnit
from grader.model.digests import digest
from grader.model.submission import Submission
from grader.model.suites import Suite
from grader.model.text import decode

_MOST_REMEMBERED = 64
_SHARED = (*STAND_INS, "rungrader.Uncompiled", "rungrader.JupiterTimeouts", *junit.PACKAGES)
_TOO_LARGE = "The tests are too large or too deeply nested to compile."
_WORD = re.compile(
    r""""{3}[\s\S]*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|//.*|/\*[\s\S]*?\*/|\w+"""
)  # or a literal, or a comment


class Code(NamedTuple):
    """What is tested: a submission or, by a student's tests, a solution."""

    submission: Submission
    path: str  # of the entry
    compiled: Compiled  # as far as the entry needs
    files: Mapping[str, bytes]  # of its working folder
    resources: Mapping[str, bytes]
    is_solution: bool = False


class CompiledTests(NamedTuple):
    classes: dict[str, str]
    files: dict[str, str]  # the path of each class's source
    errors: list[list[Any]]  # each starts with a path, a line and a message
    lost: list[int]  # the errors for which a whole method, class or file was left out
    methods: dict[str, int]  # the line of each, by a name like `Outer$Inner#method`
    uses: list[list[Any]]  # as in SuiteFacts.java
    notices_hashes: bool = False  # as in IdentityHashes.java


class Prepared(NamedTuple):
    program: Mapping[str, Any]  # for the harness
    is_reusable: bool
    files: Mapping[str, bytes]  # of the working folder
    sources: Mapping[str, str]  # of the suite
    roots: Sequence[str]  # the classes of the code that it names
    tests: CompiledTests
    classes: Mapping[str, ClassFile]  # of the code
    unbuilt: Mapping[str, str]  # why a root does not compile
    notes: tuple[str, ...]


class Preparer:
    """`tools` are the folders of the compiled tools. Their names depend on the JDK and on JUnit."""

    def __init__(self, compiler: Compiler, installed: JUnit, tools: Sequence[str]) -> None:
        self._compiler = compiler
        self._junit = installed
        self._tools = tools
        self._compiled: dict[str, CompiledTests] = {}

    def prepare(self, suite: Suite, code: Code) -> Prepared:
        sources = {name: decode(text) for name, text in suite.files.items() if name.endswith(".java")}
        if suite.knowledge:
            roots = suite.knowledge["roots"]
        else:
            sources, roots = self._compiler.select_tests(code.submission, sources, suite.paths, code.is_solution)
        frameworks = self._junit.needed_by(sources.values())
        compiled, unbuilt = self._with_roots(code, roots)
        classes = classfiles.read_all(compiled.program["classes"])
        helpers = suite.knowledge["helpers"] if suite.knowledge else ()
        adapted = _with_other_names(sources, [name for name in helpers if name in classes])
        adapted |= {f"{root}.missing": _unusable(root) for root in roots if root not in classes}
        tests = self._compile(adapted, compiled, classes, code.is_solution, bool(suite.knowledge))

        program = {**compiled.program, "tests": tests.classes, "frameworks": frameworks, "shared": _SHARED}
        resources = {f"{data.RESOURCES}/{name}": content for name, content in code.resources.items()}
        files = {**code.files, **resources, **data.laid_out(suite.files, sources.values())}
        own = {name: file for name, file in classes.items() if name not in compiled.program["provided"]}
        note = "" if code.is_solution else screening.note(own, tests.classes)
        is_reusable = compiled.reusable and not tests.notices_hashes
        notes = (note,) if note else ()
        return Prepared(program, is_reusable, files, sources, roots, tests, classes, unbuilt, notes)

    def _with_roots(self, code: Code, roots: Sequence[str]) -> tuple[Compiled, dict[str, str]]:
        """The code with the classes that only the tests use, but for those that do not compile."""
        others = [root for root in roots if root not in code.compiled.program["classes"]]
        if not others:
            return code.compiled, {}
        compiled = self._compiler.compile(code.submission, code.path, others)
        if not compiled.build.problem:
            return compiled, {}
        compiled = code.compiled
        unbuilt: dict[str, str] = {}
        for position, root in enumerate(others, 1):
            wanted = [each for each in others[:position] if each not in unbuilt]
            tried = self._compiler.compile(code.submission, code.path, wanted)
            if tried.build.problem:
                unbuilt[root] = tried.build.problem
            else:
                compiled = tried
        return compiled, unbuilt

    def _compile(
        self,
        sources: Mapping[str, str],
        code: Compiled,
        classes: Mapping[str, ClassFile],
        are_students: bool,
        are_known: bool,
    ) -> CompiledTests:
        """Only on the reference must a course's tests compile whole."""
        repairs = are_students or are_known
        words = set(re.findall(r"\w+", "\n".join(sources.values())))
        tools = [os.path.basename(folder) for folder in self._tools]
        key = digest({}, sorted(sources.items()), outlines.outline(classes, words), tools)
        if key in self._compiled and (repairs or not self._compiled[key].errors):
            return self._compiled[key]
        reply = caching.find("junit", key)
        if not reply:
            class_path = [*self._tools, *self._junit.class_path]
            reply = self._compiler.compile_tests(sources, code.program["classes"], class_path, repairs)
            if not reply:
                return CompiledTests({}, {}, [[next(iter(sources)), 1, _TOO_LARGE]], [0], {}, [])
            if not reply["errors"] and not are_students:
                caching.keep("junit", key, reply)
        tests = CompiledTests(**reply)
        if len(self._compiled) == _MOST_REMEMBERED:
            self._compiled.clear()
        if repairs or not tests.errors:
            self._compiled[key] = tests
        return tests


def _unusable(name: str) -> str:
    """Stands for a class that the code lacks. Otherwise the JDK's class of the same name might pass for it."""
    package, _, simple = name.rpartition(".")
    heading = f"package {package}; " if package else ""
    return f"{heading}public final class {simple} {{ private {simple}() {{}} }}"


def _with_other_names(sources: Mapping[str, str], helpers: Sequence[str]) -> dict[str, str]:
    """A student cannot know what the suite's helper classes are called, and may have classes of those names."""
    names = {simple: f"{simple}_" for simple in (name.rpartition(".")[2] for name in helpers)}
    if not names:
        return dict(sources)
    return {path: _WORD.sub(lambda word: names.get(word[0], word[0]), text) for path, text in sources.items()}
