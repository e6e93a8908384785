"""A suite and the code that it tests → all that a JVM needs to run it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.frameworks.junit import classfiles, data_files, outlines
from grader.frameworks.junit.classfiles import ClassFile
from grader.frameworks.junit.info import JUnitInfo
from grader.languages.java import junit
from grader.languages.java.compiler import STAND_INS, Compiled, Compiler
from grader.languages.java.junit import JUnit
from grader.languages.java.runner import Code
from grader.model.suites import After, Suite
from grader.model.text import decode
from grader.storage import cache
from grader.storage.digests import digest

_MAX_REMEMBERED = 64
_SHARED = (*STAND_INS, "rungrader.UncompiledError", "rungrader.JupiterTimeouts", *junit.PACKAGES)
_TOO_LARGE = "The tests are too large or too deeply nested to compile."
_WORD = re.compile(
    r""""{3}[\s\S]*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|//.*|/\*[\s\S]*?\*/|\w+"""
)  # or a literal, or a comment


class CompiledTests(NamedTuple):
    classes: dict[str, str]
    files: dict[str, str]  # the path of each class's source
    errors: list[list[Any]]  # each starts with a path, a line and a message
    lost: list[int]  # the errors for which a whole method, class or file was left out
    methods: dict[str, int]  # the line of each, by a name like `Outer$Inner#method`
    uses: list[list[Any]]  # as in SuiteScanner.java
    notices_hashes: bool = False  # as in IdentityHashScanner.java


class History:
    """What the runs of one suite on one code have shown so far, which saves work in later ones."""

    def __init__(self) -> None:
        self.fatal: defaultdict[After, set[str]] = defaultdict(set)  # the selectors of tests that end the JVM
        self.unsuspected: set[tuple[str, After]] = set()  # the tests that reach nothing which the audit watches
        self._screening: str | None = None

    def screening(self, screen: Callable[[], str]) -> str:
        if self._screening is None:
            self._screening = screen()
        return self._screening


class Prepared(NamedTuple):
    program: Mapping[str, Any]  # for the harness
    is_reusable: bool
    files: Mapping[str, bytes]  # of the working folder
    sources: Mapping[str, str]  # of the suite
    roots: Sequence[str]  # the classes of the code that it names
    tests: CompiledTests
    classes: Mapping[str, ClassFile]  # of the code
    unbuilt: Mapping[str, str]  # why a root does not compile
    data: data_files.Layout
    history: History

    @property
    def own_classes(self) -> dict[str, ClassFile]:
        """Those that the course does not provide."""
        return {name: file for name, file in self.classes.items() if name not in self.program["provided"]}


class Preparer:
    """`tools` are the folders of the compiled tools. Their names depend on the JDK and on JUnit."""

    def __init__(self, compiler: Compiler, installed: JUnit, tools: Sequence[str]) -> None:
        self._compiler = compiler
        self._junit = installed
        self._tools = tools
        self._compiled: dict[str, CompiledTests] = {}

    def prepare(self, suite: Suite, code: Code) -> Prepared:
        sources = {name: decode(text) for name, text in suite.files.items() if name.endswith(".java")}
        info = suite.info_as(JUnitInfo)
        if info:
            roots = info.roots
        else:
            paths = [*suite.paths, *_named_in_settings(suite)]
            sources, roots = self._compiler.select_tests(code.submission, sources, paths, code.is_solution)
        frameworks = self._junit.needed_by(sources.values())
        compiled, unbuilt = self._with_roots(code, roots)
        classes = classfiles.read_all(compiled.program["classes"])
        helpers = info.helpers if info else []
        adapted = _with_other_names(sources, [name for name in helpers if name in classes])
        adapted |= {f"{root}.missing": _unusable(root) for root in roots if root not in classes}
        tests = self._compile(adapted, compiled, classes, code.is_solution, bool(info))

        aliases = data_files.named(suite.files, sources.values())
        # Beside a student's tests lie their copies of the course's data, which must not replace a solution's unasked.
        names = [*aliases, *filter(data_files.is_setting, suite.files)] if code.is_solution else list(suite.files)
        placed = data_files.layout(names, aliases, suite.paths)
        program = {**compiled.program, "tests": tests.classes, "frameworks": frameworks, "shared": _SHARED}
        program["data"] = sorted({PurePosixPath(path).name for path in placed})
        is_reusable = compiled.reusable and not tests.notices_hashes
        files = _working_files(code, {path: suite.files[name] for path, name in placed.items()})
        return Prepared(program, is_reusable, files, sources, roots, tests, classes, unbuilt, placed, History())

    def _with_roots(self, code: Code, roots: Sequence[str]) -> tuple[Compiled, dict[str, str]]:
        """The code with the classes that only the tests use, but for those that do not compile."""
        with_entry = not code.compiled.build.problem
        compile_with = partial(self._compiler.compile, code.submission, code.path, with_entry=with_entry)
        least = code.compiled if with_entry else compile_with(())
        others = [root for root in roots if root not in least.program["classes"]]
        if not others:
            return least, {}
        compiled = compile_with(others)
        if not compiled.build.problem:
            return compiled, {}
        compiled = least
        unbuilt: dict[str, str] = {}
        for position, root in enumerate(others, 1):
            tried = compile_with([each for each in others[:position] if each not in unbuilt])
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
        reply = cache.load("junit", key)
        if not reply:
            class_path = [*self._tools, *self._junit.class_path]
            reply = self._compiler.compile_tests(sources, code.program["classes"], class_path, repairs)
            if not reply:
                return CompiledTests({}, {}, [[next(iter(sources)), 1, _TOO_LARGE]], [0], {}, [])
            if not reply["errors"] and not are_students:
                cache.store("junit", key, reply)
        tests = CompiledTests(**reply)
        if len(self._compiled) == _MAX_REMEMBERED:
            self._compiled.clear()
        if repairs or not tests.errors:
            self._compiled[key] = tests
        return tests


def _named_in_settings(suite: Suite) -> list[str]:
    """Return the sources of the classes that JUnit's settings name, such as an extension or an order of tests."""
    texts = [decode(suite.files[name]) for name in data_files.settings(suite.files, suite.paths).values()]
    words = set(re.findall(r"\w+", re.sub(r"(?m)^\s*[#!].*", "", "\n".join(texts))))
    return [name for name in suite.files if name.endswith(".java") and PurePosixPath(name).stem in words]


def _working_files(code: Code, of_suite: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the working folder. Only the suite may configure JUnit, and its files win over the code's."""
    resources = {
        f"{junit.RESOURCES}/{name}": content for name, content in code.resources.items() if name not in of_suite
    }
    files = {name: content for name, content in {**code.files, **resources}.items() if not data_files.is_setting(name)}
    return files | dict(of_suite)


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
