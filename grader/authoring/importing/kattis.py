"""A problem package in the format of Kattis and the ICPC."""

import itertools
import shutil
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import yaml

from grader.authoring.importing import native
from grader.authoring.importing.draft import STATEMENT_TO_DO, Draft, Kind, Version
from grader.authoring.importing.folder import Files, below, listed
from grader.authoring.importing.groups import Group
from grader.model.errors import UsageError
from grader.model.text import decode

_SETTINGS, _SUBMISSIONS = PurePosixPath("problem.yaml"), PurePosixPath("submissions")
_SAMPLE, _SECRET = PurePosixPath("data/sample"), PurePosixPath("data/secret")
_REJECTED = ("wrong_answer", "time_limit_exceeded", "run_time_error", "rejected", "partially_accepted")
_SAMPLE_POINTS, _SECRET_POINTS = 10, 90
_USUAL_TIME = 5  # seconds. Kattis works its own out from the accepted solutions, on its own machine.
_TOLERANCES = ("float_tolerance", "float_absolute_tolerance", "float_relative_tolerance")


class _Language(NamedTuple):
    suffixes: tuple[str, ...]
    program: str  # that must be installed
    entry: object
    file: str  # what a solution's only file is called
    template: str


def _commands(pattern: str, build: str, run: str = "./main") -> dict[str, str]:
    return {"file": pattern, "build": f"{build} {pattern}", "run": run}


def _native(language: native.Language, pattern: str, options: str, file: str) -> _Language:
    entry = _commands(pattern, f"{language.compiler} {options}")
    return _Language(language.suffixes, language.compiler, entry, file, language.empty_program)


_LANGUAGES = {
    "cpp": _native(native.CPP, "*.c[cp]*", "-O2 -o main", "main.cpp"),
    "c": _native(native.C, "*.c", "-O2 -o main -Wl,--no-as-needed -lm", "main.c"),
    "python": _Language((".py",), "", "main.py", "main.py", "# Read standard input, and print the answer.\n"),
    "java": _Language(
        (".java",),
        "javac",
        "Main",
        "Main.java",
        "public class Main {\n    public static void main(String[] args) {}\n}\n",
    ),
    "kotlin": _Language(
        (".kt",),
        "kotlinc",
        _commands("*.kt", "kotlinc -include-runtime -d main.jar", "java -jar main.jar"),
        "main.kt",
        "fun main() {}\n",
    ),
    "rust": _Language((".rs",), "rustc", _commands("main.rs", "rustc -O -o main"), "main.rs", "fn main() {}\n"),
}


def _fits(files: Files) -> bool:
    return _SETTINGS in files and any(path.suffix == ".in" and path.parts[0] == "data" for path in files)


def _draft(files: Files) -> Draft:
    about = _read_yaml(files, _SETTINGS)
    kinds = f"{about.get('type', '')} {about.get('validation', '')}"
    for kind in ("interactive", "multi-pass", "submit-answer"):
        if kind in kinds:
            raise UsageError(f"This problem is {kind}. Only one whose program reads a file and prints can be imported.")
    solutions, foreign = _solutions(files)
    references: dict[str, Version] = {}
    for verdict, language, version in solutions:
        if verdict == "accepted":
            references.setdefault(language, version)
    if not references:
        raise UsageError(
            "submissions/accepted has no solution in C, C++, Python, Java, Kotlin or Rust that can be run here. "
            "Add one, or install its compiler."
        )
    languages = list(dict.fromkeys([*references, *(language for _, language, _ in solutions)]))
    first, *others = references

    decided = [f"The {language} reference is {version.place}." for language, version in references.items()]
    if foreign:
        decided.append(
            f"These were left out, as their language is not known or its compiler is not installed: {listed(foreign)}."
        )
    to_do = [f"Set the `points`. The samples have {_SAMPLE_POINTS}, and the secret data the rest."]
    public, hidden = _groups(files, "scoring" in kinds, _match(about, files, to_do))
    statement = next((data for path, data in files.items() if path.match("*statement/problem*.md")), None)
    return Draft(
        language=first,
        settings={
            "entry": {name: _LANGUAGES[name].entry for name in languages},
            "limits": _limits(about, files, to_do),
        },
        public=public,
        hidden=hidden,
        files={path: data for path, data in files.items() if _is_data(path)},
        reference=references[first].files,
        more_references={language: references[language].files for language in others},
        stubs={PurePosixPath(_LANGUAGES[first].file): _LANGUAGES[first].template.encode()},
        stubs_are_derived=False,
        statement={PurePosixPath("README.md"): statement} if statement else {},
        others=tuple(version for verdict, _, version in solutions if verdict in _REJECTED),
        decided=tuple(decided),
        to_do=(*to_do, *([] if statement else [STATEMENT_TO_DO])),
    )


def _is_data(path: PurePosixPath) -> bool:
    return path.suffix in (".in", ".ans") and (path.is_relative_to(_SAMPLE) or path.is_relative_to(_SECRET))


def _read_yaml(files: Files, path: PurePosixPath) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(decode(files.get(path, b""))) or {}
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise UsageError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise UsageError(f"{path} must be a mapping, like `name: Hello`.")
    return settings


def _solutions(files: Files) -> tuple[list[tuple[str, str, Version]], list[str]]:
    """The folder, language and files of each submission, and the places of those in other languages."""
    places = {
        PurePosixPath(*path.parts[:3]) for path in files if path.is_relative_to(_SUBMISSIONS) and len(path.parts) > 2
    }
    solutions = []
    foreign = []
    for place in sorted(places):
        own = {PurePosixPath(place.name): files[place]} if place in files else below(files, place)
        name = _language_of(own)
        if not name:
            foreign.append(str(place))
            continue
        if len(own) == 1:
            own = {PurePosixPath(_LANGUAGES[name].file): data for data in own.values()}
        solutions.append((place.parts[1], name, Version(str(place), own)))
    solutions.sort(key=lambda solution: list(_LANGUAGES).index(solution[1]))
    return solutions, foreign


def _language_of(files: Files) -> str:
    for name, language in _LANGUAGES.items():
        sources = [data for path, data in files.items() if path.suffix in language.suffixes]
        is_python_2 = any(b"python2" in data.partition(b"\n")[0] for data in sources)
        if sources and not is_python_2 and (not language.program or shutil.which(language.program)):
            return name
    return ""


def _limits(about: dict[str, Any], files: Files, to_do: list[str]) -> dict[str, str]:
    given = about["limits"] if isinstance(about.get("limits"), dict) else {}
    seconds = given.get("time_limit") or decode(files.get(PurePosixPath(".timelimit"), b"")).strip()
    if not seconds:
        to_do.append(f"The package has no time limit, so it is {_USUAL_TIME} s. Set `limits.time`.")
    return {
        "time": f"{seconds or _USUAL_TIME}s",
        "memory": f"{given.get('memory', 2048)}MB",
        "output": f"{given.get('output', 8)}MB",
    }


def _match(about: dict[str, Any], files: Files, to_do: list[str]) -> dict[str, object]:
    """The options of the default validator."""
    if any(path.parts[0].startswith("output_validator") for path in files):
        to_do.append(
            "Its own output validator is not run: words are compared instead. If that will not do, write a `check`."
        )
        return {}
    flags = str(about.get("validator_flags", "")).split()
    for path in files:
        if path.parts[0] == "data" and path.name in ("testdata.yaml", "test_group.yaml"):
            settings = _read_yaml(files, path)
            given = settings.get("output_validator_args") or settings.get("output_validator_flags") or ""
            flags += map(str, given) if isinstance(given, list) else str(given).split()
    match: dict[str, object] = {"ignore_case": False} if "case_sensitive" in flags else {}
    for flag, value in itertools.pairwise(flags):
        if flag in _TOLERANCES:
            match["tolerance"] = _number(value)
    for flag in sorted({"space_change_sensitive", *_TOLERANCES[1:]}.intersection(flags)):
        to_do.append(
            f"`{flag}` is not kept exactly: white space never counts, and `tolerance` is absolute or relative."
        )
    return match


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise UsageError(f"The validator's tolerance must be a number, not `{text}`.") from None


def _groups(files: Files, is_scored: bool, match: dict[str, object]) -> tuple[list[Group], list[Group]]:
    """As on Kattis, the secret data counts only as a whole or, in a problem with scores, each of its folders does."""
    inputs = [path for path in files if path.suffix == ".in"]
    options: Group = {"match": match} if match else {}
    public: list[Group] = []
    if any(path.is_relative_to(_SAMPLE) for path in inputs):
        public.append({"group": "Samples", "points": _SAMPLE_POINTS, "inputs": str(_SAMPLE), **options})
    secret = [path for path in inputs if path.is_relative_to(_SECRET)]
    folders = [_SECRET] if secret else []
    if is_scored and all(path.parent != _SECRET for path in secret):
        folders = sorted({PurePosixPath(*path.parts[:3]) for path in secret})
    hidden: list[Group] = []
    for folder in folders:
        name = "Secret data" if folder == _SECRET else folder.name
        share = round(_SECRET_POINTS / len(folders), 2)
        hidden.append({"group": name, "points": share, "all_or_nothing": True, "inputs": str(folder), **options})
    return public, hidden


KIND = Kind("a Kattis problem package, with problem.yaml and data", _fits, _draft)
