"""Compiling a suite against the code that it tests, and laying out its files for a JVM."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.frameworks.junit import classfiles, data_files, outlines
from grader.frameworks.junit.classfiles import ClassFile
from grader.frameworks.junit.info import ExpectedUse, ExpectedUses, JUnitInfo
from grader.languages.java import junit
from grader.languages.java.compiler import RUNTIME_CLASSES, CompiledCode, HarnessProgram, JavaCompiler
from grader.languages.java.junit import JUnitJars
from grader.languages.java.required_names import LITERAL_OR_COMMENT
from grader.languages.java.runner import JavaCode
from grader.model.errors import Location
from grader.model.suites import After, Suite
from grader.model.text import decode
from grader.storage import cache
from grader.storage.digests import digest

_MAX_CACHED = 64
_SHARED = (*RUNTIME_CLASSES, "rungrader.UncompiledError", "rungrader.JupiterTimeouts", *junit.PACKAGES)
_TOO_LARGE = "The tests are too large or too deeply nested to compile."
_TOKEN = re.compile(rf"{LITERAL_OR_COMMENT.pattern}|\w+")


class CompiledTests(NamedTuple):
    """The reply of SuiteCompiler.java."""

    classes: dict[str, str]  # class files in Base64, by name
    files: dict[str, str]  # the path of each class's source
    errors: list[list[Any]]  # each starts with a path, a line and a message
    lost: list[int]  # the errors for which a whole method, class or file was left out
    methods: dict[str, int]  # the line of each, by a name like `Outer$Inner#method`
    uses: list[list[Any]]  # as in SuiteScanner.java
    notices_hashes: bool = False  # as in IdentityHashScanner.java


@dataclass
class RunHistory:
    """What the runs of one suite on one code have shown so far, which saves work in later ones."""

    fatal: dict[After, set[str]] = field(default_factory=dict)  # the selectors of tests that end the JVM
    unsuspected: set[tuple[str, After]] = field(default_factory=set)  # tests that reach nothing which the audit watches
    screening: str | None = None  # what the screening found, once it has run


class BuiltSuite(NamedTuple):
    """A suite that is compiled against one submission or solution."""

    program: HarnessProgram
    is_reusable: bool  # Its tests may share a JVM.
    evades_audit: bool
    is_student_suite: bool
    files: Mapping[str, bytes]  # of the working folder
    sources: Mapping[str, str]  # of the suite
    roots: Sequence[str]  # the classes of the code that it names
    tests: CompiledTests
    classes: Mapping[str, ClassFile]  # of the code
    unbuilt: Mapping[str, str]  # why a root does not compile
    data: data_files.Layout
    expected_uses: ExpectedUses
    history: RunHistory

    @property
    def own_classes(self) -> dict[str, ClassFile]:
        """The classes of the tested code that the course does not provide."""
        return {name: file for name, file in self.classes.items() if name not in self.program.provided}


class SuiteBuilder:
    """Builds suites. `tools` are the folders of the compiled tools, whose names depend on the JDK and on JUnit."""

    def __init__(self, compiler: JavaCompiler, installed: JUnitJars, tools: Sequence[str]) -> None:
        self._compiler = compiler
        self._junit = installed
        self._tools = tools
        self._compiled: dict[str, CompiledTests] = {}

    def build(self, suite: Suite, code: JavaCode) -> BuiltSuite:
        """Compile a suite and the classes of `code` that it names, and lay out its data files."""
        sources = {name: decode(text) for name, text in suite.files.items() if name.endswith(".java")}
        info = suite.info_as(JUnitInfo)
        if info:
            roots = info.roots
        else:
            sources, roots = self._select_sources(suite, sources, code)
        frameworks = self._junit.needed_by(sources.values())
        compiled, unbuilt = self._compile_roots(code, roots)
        classes = classfiles.read_all(compiled.program.classes)
        helpers = info.helpers if info else []
        adapted = _rename_helpers(sources, [name for name in helpers if name in classes])
        adapted |= {f"{root}.missing": _placeholder_source(root) for root in roots if root not in classes}
        tests = self._compile(adapted, compiled, classes, is_student_suite=code.is_solution, is_collected=bool(info))
        expected_uses = info.expected_uses() if info else {}
        if not info and not code.is_solution:  # The code is the reference.
            expected_uses = _uses_by_line(tests, classes)

        aliases = data_files.named(suite.files, sources.values())
        # Beside a student's tests lie their copies of the course's data, which must not replace a solution's unasked.
        names = [*aliases, *filter(data_files.is_setting, suite.files)] if code.is_solution else list(suite.files)
        placed = data_files.layout(names, aliases, suite.paths)
        data = sorted({PurePosixPath(path).name for path in placed})
        return BuiltSuite(
            program=compiled.program._replace(tests=tests.classes, frameworks=frameworks, shared=_SHARED, data=data),
            is_reusable=compiled.reusable and not tests.notices_hashes,
            evades_audit=compiled.evades_audit,
            is_student_suite=code.is_solution,
            files=_working_files(code, {path: suite.files[name] for path, name in placed.items()}),
            sources=sources,
            roots=roots,
            tests=tests,
            classes=classes,
            unbuilt=unbuilt,
            data=placed,
            expected_uses=expected_uses,
            history=RunHistory(),
        )

    def _select_sources(
        self, suite: Suite, sources: dict[str, str], code: JavaCode
    ) -> tuple[dict[str, str], list[str]]:
        """Return those of `sources` that the suite's test files need, and the classes of `code` that they name."""
        paths = [*suite.paths, *_named_in_settings(suite)]
        request = {"op": "select tests", "paths": paths, "tests": sources, "by_student": code.is_solution}
        reply = self._compiler.ask(self._compiler.describe(code.submission) | request)
        if reply is None:
            return {path: sources[path] for path in paths}, []
        return reply["files"], sorted(reply["roots"])

    def _compile_roots(self, code: JavaCode, roots: Sequence[str]) -> tuple[CompiledCode, dict[str, str]]:
        """Compile the code with those of the `roots` that compile. Return it, and the error of each other root."""
        with_entry = not code.compiled.build.problem
        compile_with = partial(self._compiler.compile, code.submission, code.path, with_entry=with_entry)
        minimal = code.compiled if with_entry else compile_with(())
        others = [root for root in roots if root not in minimal.program.classes]
        if not others:
            return minimal, {}
        compiled = compile_with(others)
        if not compiled.build.problem:
            return compiled, {}
        compiled = minimal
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
        code: CompiledCode,
        classes: Mapping[str, ClassFile],
        *,
        is_student_suite: bool,
        is_collected: bool,
    ) -> CompiledTests:
        """Compile a suite's sources against `code`, or reuse the result for code that looks the same to them.

        Parts that do not compile are removed, except when a course's suite is first collected on the reference.
        """
        repairs = is_student_suite or is_collected
        words = outlines.words_in(sources.values())
        tools = [os.path.basename(folder) for folder in self._tools]
        key = digest({}, sorted(sources.items()), outlines.outline(classes, words), tools)
        if key in self._compiled and (repairs or not self._compiled[key].errors):
            return self._compiled[key]
        reply = cache.load("junit", key)
        if not reply:
            class_path = [*self._tools, *self._junit.class_path]
            request = {"op": "compile tests", "tests": sources, "classes": code.program.classes, "repairs": repairs}
            reply = self._compiler.ask(request | {"class_path": class_path})
            if not reply:
                return CompiledTests(
                    {}, {}, errors=[[next(iter(sources)), 1, _TOO_LARGE]], lost=[0], methods={}, uses=[]
                )
            if not reply["errors"] and not is_student_suite:
                cache.store("junit", key, reply)
        tests = CompiledTests(**reply)
        if len(self._compiled) == _MAX_CACHED:
            self._compiled.clear()
        if repairs or not tests.errors:
            self._compiled[key] = tests
        return tests


def _uses_by_line(tests: CompiledTests, reference: Mapping[str, ClassFile]) -> ExpectedUses:
    """Return the declarations of the reference that each line of a suite uses."""
    by_line: ExpectedUses = {}
    for path, line, owner, member, declaration in tests.uses:
        use = ExpectedUse(owner, member, declaration, outlines.shapes(reference, owner, member))
        by_line.setdefault(str(Location(path, line)), []).append(use)
    return by_line


def _named_in_settings(suite: Suite) -> list[str]:
    """Return the sources of the classes that JUnit's settings name, such as an extension or an order of tests."""
    texts = [decode(suite.files[name]) for name in data_files.settings(suite.files, suite.paths).values()]
    words = outlines.words_in(re.sub(r"(?m)^\s*[#!].*", "", text) for text in texts)
    return [name for name in suite.files if name.endswith(".java") and PurePosixPath(name).stem in words]


def _working_files(code: JavaCode, suite_files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the working folder. Only the suite may configure JUnit, and its files win over the code's."""
    resources = {
        f"{junit.RESOURCES}/{name}": content for name, content in code.resources.items() if name not in suite_files
    }
    files = {name: content for name, content in {**code.files, **resources}.items() if not data_files.is_setting(name)}
    return files | dict(suite_files)


def _placeholder_source(name: str) -> str:
    """Return an unusable class of this name, so that no class of the JDK can pass for one that the code lacks."""
    package, _, simple = name.rpartition(".")
    heading = f"package {package}; " if package else ""
    return f"{heading}public final class {simple} {{ private {simple}() {{}} }}"


def _rename_helpers(sources: Mapping[str, str], helpers: Sequence[str]) -> dict[str, str]:
    """Return the sources with an underscore after each of `helpers`, whose names a student's classes have too."""
    names = {simple: f"{simple}_" for simple in (name.rpartition(".")[2] for name in helpers)}
    return {path: _TOKEN.sub(lambda word: names.get(word[0], word[0]), text) for path, text in sources.items()}
