"""A package's submissions and included code, and how Kattis builds and runs each language."""

import shutil
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.authoring.importers import native
from grader.authoring.importers.draft import Version
from grader.authoring.importers.folder import Files, below, listed
from grader.authoring.importers.kattis.package import Package, words

_SUBMISSIONS, _INCLUDE = PurePosixPath("submissions"), PurePosixPath("include")


class Language(NamedTuple):
    code: str  # Kattis's name for it
    suffixes: tuple[str, ...]
    program: str  # that must be installed
    file: str  # what a solution's only file is called
    template: str
    sources: str  # the pattern of what is compiled
    build: str  # with {sources} in it
    run: str  # with {main} in it, if it starts at a file
    entry: str = ""  # for a language that the grader runs by itself
    mains: tuple[str, ...] = ()  # An included file of such a name is a driver, which uses the submission.


# Older compilers know C++23 only as 2b.
_CPP = "g++ -O2 -std=gnu++2b -pthread -o main {sources}"
_C = "gcc -O2 -std=gnu17 -o main {sources} -lm"
_RUST = "rustc -C opt-level=3 --edition 2021 -o main main.rs"
_KOTLIN = "kotlinc -include-runtime -d main.jar {sources}"
_PYTHON_TEMPLATE = "# Read standard input, and print the answer.\n"
_JAVA_TEMPLATE = "public class Main {\n    public static void main(String[] args) {}\n}\n"
LANGUAGES = {
    "cpp": Language(
        code="cpp",
        suffixes=(".cc", ".cpp", ".cxx", ".c++", ".C"),
        program="g++",
        file="main.cpp",
        template=native.CPP.empty_program,
        sources="*.c[cpx+]*",
        build=_CPP,
        run="./main",
    ),
    "c": Language(
        code="c",
        suffixes=(".c",),
        program="gcc",
        file="main.c",
        template=native.C.empty_program,
        sources="*.c",
        build=_C,
        run="./main",
    ),
    "python": Language(
        code="python3",
        suffixes=(".py", ".py3"),
        program="",
        file="main.py",
        template=_PYTHON_TEMPLATE,
        sources="*.py",
        build="",
        run="python3 {main}",
        entry="main.py",
        mains=("__main__.py", "main.py"),
    ),
    "java": Language(
        code="java",
        suffixes=(".java",),
        program="javac",
        file="Main.java",
        template=_JAVA_TEMPLATE,
        sources="*.java",
        build="javac -encoding UTF-8 {sources}",
        run="java -Xss64m Main",
        entry="Main",
        mains=("Main.java",),
    ),
    "kotlin": Language(
        code="kotlin",
        suffixes=(".kt",),
        program="kotlinc",
        file="main.kt",
        template="fun main() {}\n",
        sources="*.kt",
        build=_KOTLIN,
        run="java -jar main.jar",
    ),
    "rust": Language(
        code="rust",
        suffixes=(".rs",),
        program="rustc",
        file="main.rs",
        template="fn main() {}\n",
        sources="main.rs",
        build=_RUST,
        run="./main",
        mains=("main.rs",),
    ),
}


class Solution(NamedTuple):
    verdict: str  # its folder
    language: str
    version: Version


def solutions(package: Package) -> tuple[list[Solution], list[str]]:
    """Return the submissions, in the order of `LANGUAGES`, and the places of those that cannot be run here."""
    files = package.files
    places = {PurePosixPath(*path.parts[:3]) for path in files if _SUBMISSIONS in path.parent.parents}
    found, foreign = [], []
    for place in sorted(places):
        own = {PurePosixPath(place.name): files[place]} if place in files else below(files, place)
        if name := _language_of(own, package):
            found.append(Solution(place.parts[1], name, Version(str(place), _renamed(own, name, package))))
        else:
            foreign.append(str(place))
    return sorted(found, key=lambda solution: list(LANGUAGES).index(solution.language)), foreign


def included(package: Package, name: str) -> Files:
    """Return the files that are added to each submission in a language."""
    own = below(package.files, _INCLUDE / LANGUAGES[name].code)
    return own or below(package.files, _INCLUDE / "default")


def provided(package: Package, names: list[str], decided: list[str]) -> tuple[list[str], Files]:
    """Return the languages whose included files fit into one folder, and that folder."""
    kept = []
    files: Files = {}
    for name in names:
        own = included(package, name)
        if clashes := [path for path, data in own.items() if files.get(path, data) != data]:
            decided.append(f"{name} was left out, as another language includes a different {listed(clashes)}.")
        else:
            kept.append(name)
            files |= own
    return kept, files


def entry(package: Package, name: str) -> object:
    """Return what stands for a language under `entry`."""
    language = LANGUAGES[name]
    driver = _driver(package, name)
    if language.entry and not driver:
        return language.entry
    commands = {
        "file": f"*{language.suffixes[0]}" if driver else language.sources,
        "build": language.build.format(sources=language.sources),
        "run": language.run.format(main=driver),
    }
    return {key: text for key, text in commands.items() if text}


def template(package: Package, name: str, reference: Files) -> Files:
    """Return the package's own template, or else a program that does nothing."""
    language = LANGUAGES[name]
    templates = PurePosixPath("attachments/templates")
    if own := below(package.files, templates / language.code) or below(package.files, templates / "default"):
        return _renamed(own, name, package)
    if _driver(package, name) or (not language.mains and _includes_code(package, name)):
        return {path: b"" for path in reference if path.suffix in language.suffixes}
    return {PurePosixPath(language.file): language.template.encode()}


def _driver(package: Package, name: str) -> str:
    files = included(package, name)
    return next((main for main in LANGUAGES[name].mains if PurePosixPath(main) in files), "")


def _includes_code(package: Package, name: str) -> bool:
    return any(path.suffix in LANGUAGES[name].suffixes for path in included(package, name))


def _renamed(files: Files, name: str, package: Package) -> Files:
    """Give the main file the entry's name, unless included code may know it by its own, or has that name."""
    language = LANGUAGES[name]
    sources = [path for path in files if path.suffix in language.suffixes]
    mains = sources if len(sources) == 1 else [path for path in sources if str(path) in language.mains]
    if not mains or _driver(package, name) or (not language.mains and _includes_code(package, name)):
        return files
    return {PurePosixPath(language.file) if path == mains[0] else path: data for path, data in files.items()}


def _language_of(files: Files, package: Package) -> str:
    allowed = words(package.about.get("languages")) or ["all"]
    for name, language in LANGUAGES.items():
        sources = [data for path, data in files.items() if path.suffix in language.suffixes]
        is_python_2 = any(b"python2" in data.partition(b"\n")[0] for data in sources)
        is_allowed = "all" in allowed or any(code in allowed for code in (language.code, f"{language.code}numpy"))
        if sources and is_allowed and not is_python_2 and (not language.program or shutil.which(language.program)):
            return name
    return ""
