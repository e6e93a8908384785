"""A package's submissions and included code, and how Kattis builds and runs each language."""

import shutil
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.authoring.importers.draft import Version
from grader.authoring.importers.folder import Files, files_in, format_list
from grader.authoring.importers.kattis.package import Package, as_words

_SUBMISSIONS, _INCLUDE = PurePosixPath("submissions"), PurePosixPath("include")


class KattisLanguage(NamedTuple):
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


LANGUAGES = {
    "cpp": KattisLanguage(
        code="cpp",
        suffixes=(".cc", ".cpp", ".cxx", ".c++", ".C"),
        program="g++",
        file="main.cpp",
        template="int main() {}\n",
        sources="*.c[cpx+]*",
        build="g++ -O2 -std=gnu++2b -pthread -o main {sources}",  # Older compilers know C++23 only as 2b.
        run="./main",
    ),
    "c": KattisLanguage(
        code="c",
        suffixes=(".c",),
        program="gcc",
        file="main.c",
        template="int main(void) {}\n",
        sources="*.c",
        build="gcc -O2 -std=gnu17 -o main {sources} -lm",
        run="./main",
    ),
    "python": KattisLanguage(
        code="python3",
        suffixes=(".py", ".py3"),
        program="",
        file="main.py",
        template="# Read standard input, and print the answer.\n",
        sources="*.py",
        build="",
        run="python3 {main}",
        entry="main.py",
        mains=("__main__.py", "main.py"),
    ),
    "java": KattisLanguage(
        code="java",
        suffixes=(".java",),
        program="javac",
        file="Main.java",
        template="public class Main {\n    public static void main(String[] args) {}\n}\n",
        sources="*.java",
        build="javac -encoding UTF-8 {sources}",
        run="java -Xss64m Main",
        entry="Main",
        mains=("Main.java",),
    ),
    "kotlin": KattisLanguage(
        code="kotlin",
        suffixes=(".kt",),
        program="kotlinc",
        file="main.kt",
        template="fun main() {}\n",
        sources="*.kt",
        build="kotlinc -include-runtime -d main.jar {sources}",
        run="java -jar main.jar",
    ),
    "rust": KattisLanguage(
        code="rust",
        suffixes=(".rs",),
        program="rustc",
        file="main.rs",
        template="fn main() {}\n",
        sources="main.rs",
        build="rustc -C opt-level=3 --edition 2021 -o main main.rs",
        run="./main",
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


def _included_files(package: Package, name: str) -> Files:
    """Return the files that are added to each submission in a language."""
    own = files_in(package.files, _INCLUDE / LANGUAGES[name].code)
    return own or files_in(package.files, _INCLUDE / "default")


def merge_includes(package: Package, names: list[str], decided: list[str]) -> tuple[list[str], Files]:
    """Return the languages whose included files can share one `provided` folder, and that folder's files."""
    compatible = []
    files: Files = {}
    for name in names:
        own = _included_files(package, name)
        if clashes := [path for path, data in own.items() if files.get(path, data) != data]:
            decided.append(f"{name} was left out, as another language includes a different {format_list(clashes)}.")
        else:
            compatible.append(name)
            files |= own
    return compatible, files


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
    templates = PurePosixPath("attachments/templates")
    if own := files_in(package.files, templates / language.code) or files_in(package.files, templates / "default"):
        return _with_entry_name(own, name, package)
    if _is_called_by_include(package, name):
        return {path: b"" for path in reference if path.suffix in language.suffixes}
    return {PurePosixPath(language.file): language.template.encode()}


def _driver_file(package: Package, name: str) -> str:
    """Return the name of the included file that is the program's main file in language `name`, or ""."""
    files = _included_files(package, name)
    return next((main for main in LANGUAGES[name].mains if PurePosixPath(main) in files), "")


def _is_called_by_include(package: Package, name: str) -> bool:
    """Return whether, in language `name`, included code may have the `main` and call the submission."""
    language = LANGUAGES[name]
    if language.mains:
        return bool(_driver_file(package, name))
    return any(path.suffix in language.suffixes for path in _included_files(package, name))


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
    allowed = as_words(package.about.get("languages")) or ["all"]
    for name, language in LANGUAGES.items():
        sources = [data for path, data in files.items() if path.suffix in language.suffixes]
        is_python_2 = any(b"python2" in data.partition(b"\n")[0] for data in sources)
        is_allowed = "all" in allowed or any(code in allowed for code in (language.code, f"{language.code}numpy"))
        if sources and is_allowed and not is_python_2 and (not language.program or shutil.which(language.program)):
            return name
    return ""
