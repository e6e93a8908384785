"""A project in the layout of Maven and Gradle. Neither is run, and their build files are not read."""

import re
from pathlib import PurePosixPath

from grader.authoring.importers.draft import Draft, Version
from grader.authoring.importers.folder import Files, files_in, format_list, is_dotfile
from grader.authoring.importers.groups import TestFile, add_groups
from grader.languages import language_named
from grader.model.assignment import DEFINITION_FILES
from grader.model.errors import UsageError
from grader.model.graphs import reachable
from grader.model.text import decode

DESCRIPTION = "JUnit tests with a solution in src/main/java"
_MAIN, _TEST = PurePosixPath("src/main"), PurePosixPath("src/test")
_BUILD_TOOLS = ("target", "build", "out", "gradle")  # the folders of their output, and of their own jars
_BUILD_FILES = ("pom.", "build.", "settings.", "gradle", "mvnw", "README", "run_autograder")  # how their names start
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//.*|/\*[\s\S]*?\*/')
_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_NAMED_AS_TEST = re.compile(r"\bvoid\s+test\w*\s*\(\)")  # in JUnit 3
_ANNOTATED = re.compile(r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b")
_HIDDEN_MARK = re.compile(r'\bvisibility\s*=\s*+(?!"visible"|[\w.]*VISIBLE)')


def _strip_comments(data: bytes) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", decode(data))


def _java_sources(files: Files) -> Files:
    """Return the .java files that define classes, so not package-info.java or module-info.java."""
    return {path: data for path, data in files.items() if path.suffix == ".java" and "-" not in path.stem}


def _test_count(data: bytes) -> int:
    """Return how many JUnit test methods a Java source has."""
    code = _strip_comments(data)
    if "junit.framework.TestCase" in code:
        return len(_NAMED_AS_TEST.findall(code))
    return len(_ANNOTATED.findall(code)) if "org.junit" in code else 0


def matches(files: Files) -> bool:
    """Return whether the files have any JUnit test."""
    return any(map(_test_count, _java_sources(files).values()))


def _project_files(files: Files) -> Files:
    """Return the project's files by their paths from the folder that has `src`, without build output."""
    if any(path.is_relative_to("main/java") for path in files):  # Reading the folder has unwrapped that one too.
        return {"src" / path: data for path, data in files.items()}
    tops = {f"/{path}".partition("/src/main/java/")[0] for path in files if "/src/main/java/" in f"/{path}"}
    if not tops:
        raise UsageError("The folder has JUnit tests, but no src/main/java. Put the solution there.")
    if len(tops) > 1 and "" not in tops:
        raise UsageError(f"The folder has several projects: {format_list(top[1:] for top in tops)}. Give one of them.")
    files = files_in(files, PurePosixPath(min(tops).lstrip("/")))
    return {path: data for path, data in files.items() if path.parts[0] not in _BUILD_TOOLS and not is_dotfile(path)}


def make_draft(given: Files) -> Draft:
    """Convert a project's tests and solution to an assignment. Raises `UsageError`."""
    files = _project_files(given)
    main = _java_sources(files_in(files, _MAIN / "java"))
    code = {path: data for path, data in main.items() if "junit" not in _strip_comments(data)}
    solved = _solution_overrides(files, code)
    reference = solved or code
    if not reference:
        raise UsageError("src/main/java has no solution. Put one there.")
    rest = {path: data for path, data in code.items() if path not in reference}
    provided = _follow_references(reference, rest)

    own = {path: data for path, data in files.items() if path.is_relative_to(_TEST) or _is_data(path)}
    own |= {
        _MAIN / "java" / path: data for path, data in main.items() if path not in reference and path not in provided
    }
    tests = {path: data for path, data in _java_sources(own).items() if _test_count(data)}
    entry = _find_entry(reference, tests)
    resources = files_in(files, _MAIN / "resources")
    stubs = {path: language_named("java").template_of(decode(data)).encode() for path, data in reference.items()}
    draft = Draft("java", {"java": reference | resources}, stubs | resources, files=own)
    draft.settings["entry"] = {"java": entry}
    draft.decided.append(f"Students write {entry}, as the tests name that class most.")
    draft.decided.append(f"The reference is {'the folder `solution`' if solved else 'src/main/java'}.")
    if solved:
        draft.starter = Version("src/main/java", {path: code[path] for path in solved} | resources)
    jars = {PurePosixPath("lib", path.name): data for path, data in files.items() if path.suffix == ".jar"}
    draft.provide(provided | jars)
    if not jars:
        draft.to_do.append("If the code needs a library besides JUnit, put its jar into the `provided` folder.")
    add_groups(draft, [_describe_test_file(path, data) for path, data in sorted(tests.items())], entry)
    return draft


def _is_data(path: PurePosixPath) -> bool:
    """Return whether a project's file may be data that a test opens: it is no code, and no build file."""
    is_code = path.suffix in (".java", ".class", ".jar", ".zip", ".sh")
    return not (is_code or path.name.startswith(_BUILD_FILES) or path.name in DEFINITION_FILES)


def _solution_overrides(files: Files, code: Files) -> Files:
    """Return the files of `code` for which a folder `solution` has one of the same name, with that one's contents."""
    solutions = {path.name: data for path, data in files.items() if path.parts[0].lower() in ("solution", "solutions")}
    return {path: solutions[path.name] for path in code if path.name in solutions}


def _follow_references(start: Files, others: Files) -> Files:
    """Return the files of `others` whose classes are named in `start`, directly or indirectly."""
    words = {path: set(re.findall(r"\w+", _strip_comments(data))) for path, data in (start | others).items()}
    used = reachable(start, lambda user: [path for path in others if path.stem in words[user]])
    return {path: others[path] for path in used if path in others}


def _find_entry(reference: Files, tests: Files) -> str:
    """Return the qualified name of the reference's class that the tests mention most often."""
    words = re.findall(r"\w+", " ".join(map(_strip_comments, tests.values())))
    path = max(sorted(reference), key=lambda path: words.count(path.stem))
    package = _PACKAGE.search(_strip_comments(reference[path]))
    return f"{package[1]}.{path.stem}" if package else path.stem


def _describe_test_file(path: PurePosixPath, data: bytes) -> TestFile:
    """Count the tests of a JUnit source, and see whether `@GradedTest` weighs any, or hides them all."""
    code, count = _strip_comments(data), _test_count(data)
    is_hidden = len(_HIDDEN_MARK.findall(code)) >= count
    return TestFile(str(path), is_hidden, has_weight="@GradedTest" in code, test_count=count)
