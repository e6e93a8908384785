"""A package's submissions and included code, and how Kattis builds and runs each language."""

import shutil
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.authoring.importers.draft import Version
from grader.authoring.importers.folder import Files, files_in
from grader.authoring.importers.kattis.package import Package, as_words

_SUBMISSIONS, _INCLUDE = PurePosixPath("submissions"), PurePosixPath("include")
_KATTIS_NAMES = {"python": "python3"}  # where they differ from the grader's


class KattisLanguage(NamedTuple):
    suffixes: tuple[str, ...]
    file: str  # what a solution's only file is called
    template: str
    sources: str  # the pattern of what is compiled
    build: str = ""  # with {sources} in it; its first word must be installed
    run: str = "./main"  # with {main} in it, if it starts at a file
    entry: str = ""  # for a language that the grader runs by itself
    mains: tuple[str, ...] = ()  # An included file of such a name is a driver, which uses the submission.


LANGUAGES = {
    "cpp": KattisLanguage(
        suffixes=(".cc", ".cpp", ".cxx", ".c++", ".C"),
        file="main.cpp",
        template="int main() {}\n",
        sources="*.c[cpx+]*",
        build="g++ -O2 -std=gnu++2b -pthread -o main {sources}",  # Older compilers know C++23 only as 2b.
    ),
    "c": KattisLanguage(
        suffixes=(".c",),
        file="main.c",
        template="int main(void) {}\n",
        sources="*.c",
        build="gcc -O2 -std=gnu17 -o main {sources} -lm",
    ),
    "python": KattisLanguage(
        suffixes=(".py", ".py3"),
        file="main.py",
        template="# Read standard input, and print the answer.\n",
        sources="*.py",
        run="python3 {main}",
        entry="main.py",
        mains=("__main__.py", "main.py"),
    ),
    "java": KattisLanguage(
        suffixes=(".java",),
        file="Main.java",
        template="public class Main {\n    public static void main(String[] args) {}\n}\n",
        sources="*.java",
        build="javac -encoding UTF-8 {sources}",
        run="java -Xss64m Main",
        entry="Main",
        mains=("Main.java",),
    ),
    "kotlin": KattisLanguage(
        suffixes=(".kt",),
        file="main.kt",
        template="fun main() {}\n",
        sources="*.kt",
        build="kotlinc -include-runtime -d main.jar {sources}",
        run="java -jar main.jar",
    ),
    "rust": KattisLanguage(
        suffixes=(".rs",),
        file="main.rs",
        template="fn main() {}\n",
        sources="main.rs",
        build="rustc -C opt-level=3 --edition 2021 -o main main.rs",
        mains=("main.rs",),
    ),
}


class KattisSolution(NamedTuple):
    verdict: str  # its folder
    language: str
    version: Version


def read_solutions(package: Package) -> tuple[list[KattisSolution], list[str]]:
    """Return the submissions, in the order of `LANGUAGES`, and the paths of those that cannot be run here."""
    files = package.files
    origins = {PurePosixPath(*path.parts[:3]) for path in files if _SUBMISSIONS in path.parent.parents}
    found, unrunnable = [], []
    for origin in sorted(origins):
        own = {PurePosixPath(origin.name): files[origin]} if origin in files else files_in(files, origin)
        if name := _detect_language(own, package):
            found.append(
                KattisSolution(origin.parts[1], name, Version(str(origin), _with_entry_name(own, name, package)))
            )
        else:
            unrunnable.append(str(origin))
    return sorted(found, key=lambda solution: list(LANGUAGES).index(solution.language)), unrunnable


def included_files(package: Package, name: str, folder: PurePosixPath = _INCLUDE) -> Files:
    """Return the files for language `name` in a folder that has a subfolder for each language, and a default."""
    own = files_in(package.files, folder / _KATTIS_NAMES.get(name, name))
    return own or files_in(package.files, folder / "default")


def entry_settings(package: Package, name: str) -> object:
    """Return the value of language `name` under `entry`: a file or class, or commands that build and run."""
    language = LANGUAGES[name]
    driver = _driver_file(package, name)
    if language.entry and not driver:
        return language.entry
    commands = {
        "file": f"*{language.suffixes[0]}" if driver else language.sources,
        "build": language.build.format(sources=language.sources),
        "run": language.run.format(main=driver),
    }
    return {key: text for key, text in commands.items() if text}


def make_template(package: Package, name: str, reference: Files) -> Files:
    """Return the package's own template, or else a program that does nothing."""
    language = LANGUAGES[name]
    if own := included_files(package, name, PurePosixPath("attachments/templates")):
        return _with_entry_name(own, name, package)
    if _is_called_by_include(package, name):
        return {path: b"" for path in reference if path.suffix in language.suffixes}
    return {PurePosixPath(language.file): language.template.encode()}


def _driver_file(package: Package, name: str) -> str:
    """Return the name of the included file that is the program's main file in language `name`, or ""."""
    files = included_files(package, name)
    return next((main for main in LANGUAGES[name].mains if PurePosixPath(main) in files), "")


def _is_called_by_include(package: Package, name: str) -> bool:
    """Return whether, in language `name`, included code may have the `main` and call the submission."""
    language = LANGUAGES[name]
    if language.mains:
        return bool(_driver_file(package, name))
    return any(path.suffix in language.suffixes for path in included_files(package, name))


def _with_entry_name(files: Files, name: str, package: Package) -> Files:
    """Rename a submission's main file to the entry's name, unless included code may refer to its own name."""
    language = LANGUAGES[name]
    sources = [path for path in files if path.suffix in language.suffixes]
    mains = sources if len(sources) == 1 else [path for path in sources if str(path) in language.mains]
    if not mains or _is_called_by_include(package, name):
        return files
    return {PurePosixPath(language.file) if path == mains[0] else path: data for path, data in files.items()}


def _detect_language(files: Files, package: Package) -> str:
    """Return a submission's language, or "" if that is unknown, not allowed or not installed."""
    allowed = [code.removesuffix("numpy") for code in as_words(package.about.get("languages"))] or ["all"]
    for name, language in LANGUAGES.items():
        sources = [data for path, data in files.items() if path.suffix in language.suffixes]
        is_python_2 = any(b"python2" in data.partition(b"\n")[0] for data in sources)
        is_allowed = "all" in allowed or _KATTIS_NAMES.get(name, name) in allowed
        if sources and is_allowed and not is_python_2 and all(map(shutil.which, language.build.split()[:1])):
            return name
    return ""
