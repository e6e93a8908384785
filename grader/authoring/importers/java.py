"""A project in the layout of Maven and Gradle. Neither is run, and their build files are not read."""

import re
from pathlib import PurePosixPath

from grader.authoring.importers.draft import STATEMENT_TO_DO, Draft, Kind, Version
from grader.authoring.importers.folder import Files, below, is_hidden, listed
from grader.authoring.importers.groups import TestFile, make_groups
from grader.languages import language_named
from grader.model.assignment import DEFINITION_FILES
from grader.model.errors import UsageError
from grader.model.text import decode

_MAIN, _TEST = PurePosixPath("src/main"), PurePosixPath("src/test")
_PROVIDED = PurePosixPath("provided")
_BUILD_TOOLS = ("target", "build", "out", "gradle")  # the folders of their output, and of their own jars
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//.*|/\*[\s\S]*?\*/')
_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_NAMED_AS_TEST = re.compile(r"\bvoid\s+test\w*\s*\(\)")  # in JUnit 3
_ANNOTATED = re.compile(r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b")
_SECRET = re.compile(r'\bvisibility\s*=\s*+(?!"visible"|[\w.]*VISIBLE)')
_IMPORT = re.compile(r"^\s*import\s+(?:static\s+)?(\w+(?:\.[a-z]\w*)+)", re.MULTILINE)
_KNOWN = ("java.", "javax.", "org.junit", "junit.", "org.hamcrest", "org.opentest4j")


def _code(data: bytes) -> str:
    """A source without its comments."""
    return _COMMENT.sub(lambda found: found[1] or "", decode(data))


def _sources(files: Files) -> Files:
    return {path: data for path, data in files.items() if path.suffix == ".java" and "-" not in path.stem}


def _test_count(data: bytes) -> int:
    code = _code(data)
    if "junit.framework.TestCase" in code:
        return len(_NAMED_AS_TEST.findall(code))
    return len(_ANNOTATED.findall(code)) if "org.junit" in code else 0


def _fits(files: Files) -> bool:
    return any(map(_test_count, _sources(files).values()))


def _project(files: Files) -> Files:
    """The files, by their paths from the folder that has `src`."""
    if any(path.is_relative_to("main/java") for path in files):  # Reading the folder has unwrapped that one too.
        return {"src" / path: data for path, data in files.items()}
    tops = {f"/{path}".partition("/src/main/java/")[0] for path in files if "/src/main/java/" in f"/{path}"}
    if not tops:
        raise UsageError("The folder has JUnit tests, but no src/main/java. Put the solution there.")
    if len(tops) > 1 and "" not in tops:
        raise UsageError(f"The folder has several projects: {listed(top[1:] for top in tops)}. Give one of them.")
    files = below(files, PurePosixPath(min(tops).lstrip("/")))
    return {path: data for path, data in files.items() if path.parts[0] not in _BUILD_TOOLS and not is_hidden(path)}


def _draft(given: Files) -> Draft:
    files = _project(given)
    main = _sources(below(files, _MAIN / "java"))
    code = {path: data for path, data in main.items() if "junit" not in _code(data)}
    solved = _solved(files, code)
    reference = solved or code
    if not reference:
        raise UsageError("src/main/java has no solution. Put one there.")
    rest = {path: data for path, data in code.items() if path not in reference}
    provided = _reached(reference, rest)

    own = {path: data for path, data in files.items() if path.is_relative_to(_TEST) or _is_data(path)}
    own |= {
        _MAIN / "java" / path: data for path, data in main.items() if path not in reference and path not in provided
    }
    tests = {path: data for path, data in _sources(own).items() if _test_count(data)}
    entry = _entry(reference, tests)
    place = "the folder `solution`" if solved else "src/main/java"
    decided = [f"Students write {entry}, as the tests name that class most.", f"The reference is {place}."]
    provided |= {PurePosixPath("lib", path.name): data for path, data in files.items() if path.suffix == ".jar"}
    settings: dict[str, object] = {"entry": {"java": entry}}
    if provided:
        settings["provided"] = str(_PROVIDED)
        decided.append(f"`provided` has {listed(provided)}, so students get that.")

    public, hidden, to_do = make_groups([_describe(path, data) for path, data in sorted(tests.items())], entry, decided)
    libraries = _libraries(_sources(own) | main)
    if libraries and not any(path.suffix == ".jar" for path in files):
        to_do.append(f"The code imports {listed(libraries)}. Put their jars into a folder, and name it as `provided`.")
    resources = below(files, _MAIN / "resources")
    return Draft(
        language="java",
        settings=settings,
        public=public,
        hidden=hidden,
        files=own | {_PROVIDED / path: data for path, data in provided.items()},
        reference=reference | resources,
        stubs=_stubs(reference) | resources,
        starter=Version("src/main/java", {path: code[path] for path in solved} | resources) if solved else None,
        decided=tuple(decided),
        to_do=(*to_do, STATEMENT_TO_DO),
    )


def _is_data(path: PurePosixPath) -> bool:
    """A test may open any such file by its path in the project."""
    is_for_building = path.name.startswith(
        ("pom.", "build.", "settings.", "gradle", "mvnw", "README", "run_autograder")
    )
    return (
        not is_for_building
        and path.suffix not in (".java", ".class", ".jar", ".zip", ".sh")
        and path.name not in DEFINITION_FILES
    )


def _solved(files: Files, code: Files) -> Files:
    """What a folder `solution` has in place of files of src/main/java, which are then what students start from."""
    solutions = {path.name: data for path, data in files.items() if path.parts[0].lower() in ("solution", "solutions")}
    return {path: solutions[path.name] for path in code if path.name in solutions}


def _reached(start: Files, others: Files) -> Files:
    """The files among `others` that are named in those of `start`, and so on."""
    found: Files = {}
    pending = list(start.values())
    while pending:
        words = set(re.findall(r"\w+", _code(pending.pop())))
        named = {path: data for path, data in others.items() if path.stem in words and path not in found}
        found |= named
        pending += named.values()
    return found


def _entry(reference: Files, tests: Files) -> str:
    words = re.findall(r"\w+", " ".join(map(_code, tests.values())))
    path = max(sorted(reference), key=lambda path: words.count(path.stem))
    package = _PACKAGE.search(_code(reference[path]))
    return f"{package[1]}.{path.stem}" if package else path.stem


def _describe(path: PurePosixPath, data: bytes) -> TestFile:
    code = _code(data)
    return TestFile(
        str(path), len(_SECRET.findall(code)) >= _test_count(data), "@GradedTest" in code, _test_count(data)
    )


def _libraries(sources: Files) -> set[str]:
    """The imported packages that neither the project, the JDK nor JUnit has."""
    texts = list(map(_code, sources.values()))
    own = {package for text in texts for package in _PACKAGE.findall(text)}
    return {name for text in texts for name in _IMPORT.findall(text) if name not in own and not name.startswith(_KNOWN)}


def _stubs(reference: Files) -> Files:
    java = language_named("java")
    return {path: java.template_of(decode(data)).encode() for path, data in reference.items()}


KIND = Kind("JUnit tests with a solution in src/main/java", _fits, _draft)
