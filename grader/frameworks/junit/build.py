"""Compiling a suite against the code that it tests, and laying out its files for a JVM."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.frameworks.junit import data_files
from grader.frameworks.junit.info import ExpectedUse, ExpectedUses, JUnitInfo
from grader.languages.java import junit
from grader.languages.java.compiler import RUNTIME_CLASSES, CompiledCode, HarnessProgram, JavaCompiler
from grader.languages.java.required_names import LITERAL_OR_COMMENT
from grader.languages.java.runner import JavaCode, JavaRunner
from grader.languages.java.symbols import Symbols
from grader.model.errors import Location
from grader.model.suites import After, Suite
from grader.model.text import decode

_SHARED = (*RUNTIME_CLASSES, "rungrader.UncompiledError", "rungrader.JupiterTimeouts", *junit.PACKAGES)
_TOO_LARGE = "The tests are too large or too deeply nested to compile."
_TOKEN = re.compile(rf"{LITERAL_OR_COMMENT.pattern}|\w+")


class CompiledTests(NamedTuple):
    """The reply of SuiteCompiler.java."""

    classes: dict[str, str]  # class files in Base64, by name
    files: dict[str, str]  # the path of each class's source
    errors: list[list[Any]]  # each starts with a path, a line and a message
    lost: list[int]  # the errors for which a whole method, class or file was left out
    symbols: Symbols = Symbols()


@dataclass
class RunHistory:
    """What the runs of one suite on one code have shown so far, which saves work in later ones."""

    fatal: dict[After, set[str]] = field(default_factory=dict)  # the selectors of tests that end the JVM
    unsuspected: set[tuple[str, After]] = field(default_factory=set)  # tests that reach nothing which the audit watches


class BuiltSuite(NamedTuple):
    """A suite that is compiled against one submission or solution."""

    program: HarnessProgram
    code: CompiledCode
    tests: CompiledTests
    is_student_suite: bool
    files: Mapping[str, bytes]  # of the working folder
    sources: Mapping[str, str]  # of the suite
    roots: Sequence[str]  # the classes of the code that it names
    unbuilt: Mapping[str, str]  # why a root does not compile
    data: data_files.Layout
    expected_uses: ExpectedUses
    history: RunHistory

    @property
    def is_reusable(self) -> bool:
        """Whether its tests may share a JVM."""
        return self.code.reusable and not self.tests.symbols.notices_hashes

    @property
    def own_classes(self) -> set[str]:
        """The classes of the tested code that the course does not provide, as declared and as compiled."""
        return {*self.code.symbols.declarations, *self.program.classes} - set(self.program.provided)


def build_suite(java: JavaRunner, suite: Suite, code: JavaCode) -> BuiltSuite:
    """Compile a suite and the classes of `code` that it names, and lay out its data files."""
    sources = {name: decode(text) for name, text in suite.files.items() if name.endswith(".java")}
    info = suite.info_as(JUnitInfo)
    sources, roots = (sources, info.roots) if info else _select_sources(java.compiler, suite, sources, code)
    is_reference = not info and not code.is_solution
    frameworks = java.launcher.junit.needed_by(sources.values())
    compiled, unbuilt = _compile_roots(java.compiler, code, roots)
    classes = compiled.program.classes
    adapted = _rename_helpers(sources, [name for name in info.helpers if name in classes] if info else [])
    adapted |= {f"{root}.missing": _placeholder_source(root) for root in roots if root not in classes}
    tests = _compile_tests(java, adapted, classes, repairs=not is_reference)
    expected_uses = _uses_by_line(tests) if is_reference else (info or JUnitInfo()).expected_uses()

    aliases = data_files.named(suite.files, sources.values())
    # Beside a student's tests lie their copies of the course's data, which must not replace a solution's unasked.
    names = [*aliases, *filter(data_files.is_setting, suite.files)] if code.is_solution else list(suite.files)
    placed = data_files.layout(names, aliases, suite.paths)
    data = sorted({PurePosixPath(path).name for path in placed})
    return BuiltSuite(
        program=compiled.program._replace(tests=tests.classes, frameworks=frameworks, shared=_SHARED, data=data),
        code=compiled,
        tests=tests,
        is_student_suite=code.is_solution,
        files=_working_files(code, {path: suite.files[name] for path, name in placed.items()}),
        sources=sources,
        roots=roots,
        unbuilt=unbuilt,
        data=placed,
        expected_uses=expected_uses,
        history=RunHistory(),
    )


def words_in(texts: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(texts)))


def _select_sources(
    compiler: JavaCompiler, suite: Suite, sources: dict[str, str], code: JavaCode
) -> tuple[dict[str, str], list[str]]:
    """Return those of `sources` that the suite's test files need, and the classes of `code` that they name."""
    paths = [*suite.paths, *_named_in_settings(suite)]
    request = {"op": "select tests", "paths": paths, "tests": sources, "by_student": code.is_solution}
    reply = compiler.ask(compiler.describe(code.submission) | request)
    if reply is None:
        return {path: sources[path] for path in paths}, []
    return reply["files"], sorted(reply["roots"])


def _compile_roots(compiler: JavaCompiler, code: JavaCode, roots: Sequence[str]) -> tuple[CompiledCode, dict[str, str]]:
    """Compile the code with those of the classes in `roots` that compile. Return it, and the error of each other."""
    with_entry = not code.compiled.build.problem
    compile_with = partial(compiler.compile, code.submission, code.path, with_entry=with_entry)
    compiled = code.compiled if with_entry else compile_with(())
    others = [root for root in roots if root not in compiled.program.classes]
    if others and not (whole := compile_with(others)).build.problem:
        return whole, {}
    unbuilt: dict[str, str] = {}
    for position, root in enumerate(others, 1):
        tried = compile_with([each for each in others[:position] if each not in unbuilt])
        if tried.build.problem:
            unbuilt[root] = tried.build.problem
        else:
            compiled = tried
    return compiled, unbuilt


def _compile_tests(
    java: JavaRunner, sources: Mapping[str, str], classes: Mapping[str, str], repairs: bool
) -> CompiledTests:
    """Compile a suite against the code's class files. With `repairs`, parts that do not compile are left out."""
    request = {"op": "compile tests", "tests": sources, "classes": classes, "repairs": repairs}
    reply = java.compiler.ask(request | {"class_path": [*java.launcher.tools, *java.launcher.junit.class_path]})
    if not reply:
        return CompiledTests({}, {}, errors=[[next(iter(sources)), 1, _TOO_LARGE]], lost=[0])
    return CompiledTests(**reply | {"symbols": Symbols.from_json(reply.get("symbols", {}))})


def _uses_by_line(tests: CompiledTests) -> ExpectedUses:
    """Return the declarations of the reference that each line of a suite uses."""
    by_line: ExpectedUses = {}
    for each in tests.symbols.references:
        if each.declaration:
            uses = by_line.setdefault(str(Location(each.path, each.line)), [])
            uses.append(ExpectedUse(each.owner, each.member, each.declaration))
    return by_line


def _named_in_settings(suite: Suite) -> list[str]:
    """Return the sources of the classes that JUnit's settings name, such as an extension or an order of tests."""
    texts = [decode(suite.files[name]) for name in data_files.settings(suite.files, suite.paths).values()]
    words = words_in(re.sub(r"(?m)^\s*[#!].*", "", text) for text in texts)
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
