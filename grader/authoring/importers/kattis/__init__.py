"""A problem package in the format of Kattis and the ICPC."""

from pathlib import PurePosixPath

from grader.authoring.importers.draft import STATEMENT_TO_DO, Draft, Version
from grader.authoring.importers.folder import Files, format_list
from grader.authoring.importers.kattis import data, programs
from grader.authoring.importers.kattis.package import DATA, SETTINGS, Package, read_package
from grader.model.errors import UsageError
from grader.model.text import decode

DESCRIPTION = "a Kattis problem package, with problem.yaml and data"
_REJECTED = ("wrong_answer", "time_limit_exceeded", "run_time_error", "rejected", "partially_accepted")
_DEFAULT_TIME = 5  # seconds. Kattis works its own out from the accepted solutions, on its own machine.
_PROVIDED = PurePosixPath("include")


def matches(files: Files) -> bool:
    """Return whether the files are a Kattis package: a problem.yaml, with inputs under data/."""
    return SETTINGS in files and any(path.suffix == ".in" and path.is_relative_to(DATA) for path in files)


def make_draft(files: Files) -> Draft:
    """Convert a Kattis package to an assignment. Raises `UsageError` if its kind or languages are not supported."""
    package = read_package(files)
    for kind in ("interactive", "multi-pass", "submit-answer"):
        if kind in package.kinds:
            raise UsageError(f"This problem is {kind}. Only one whose program reads a file and prints can be imported.")
    solutions, unrunnable = programs.read_solutions(package)
    accepted = [solution for solution in solutions if solution.verdict == "accepted"]
    if not accepted:
        raise UsageError(
            "submissions/accepted has no solution in C, C++, Python, Java, Kotlin or Rust that can be run here. "
            "Add one, or install its compiler."
        )
    decided: list[str] = []
    used = list(dict.fromkeys(solution.language for solution in (*accepted, *solutions)))
    languages, provided = programs.merge_includes(package, used, decided)
    references: dict[str, Version] = {}
    for solution in accepted:
        if solution.language in languages:
            references.setdefault(solution.language, solution.version)
    first, *others = references

    decided += [f"The {language} reference is {version.origin}." for language, version in references.items()]
    if unrunnable:
        why = "their language is not known or not allowed, or its compiler is not installed"
        decided.append(f"These were left out, as {why}: {format_list(unrunnable)}.")
    to_do: list[str] = []
    cases = data.convert_cases(package, to_do)
    settings: dict[str, object] = {
        "entry": {name: programs.entry_settings(package, name) for name in languages},
        "limits": _limits(package, to_do),
    }
    if provided:
        settings["provided"] = str(_PROVIDED)
        to_do.append(f"Read {_PROVIDED}, which is `provided`: unlike on Kattis, students get those files.")
    statement = next((text for path, text in package.files.items() if path.match("*statement/problem*.md")), None)
    return Draft(
        language=first,
        settings=settings,
        public=cases.public,
        hidden=cases.hidden,
        files=cases.files | {_PROVIDED / path: content for path, content in provided.items()},
        reference=references[first].files,
        more_references={language: references[language].files for language in others},
        stubs=programs.make_template(package, first, references[first].files),
        stubs_are_derived=False,
        statement={PurePosixPath("README.md"): statement} if statement else {},
        others=tuple(each.version for each in solutions if each.verdict in _REJECTED and each.language in languages),
        decided=tuple(decided),
        to_do=(*dict.fromkeys(to_do), *([] if statement else [STATEMENT_TO_DO])),
    )


def _limits(package: Package, to_do: list[str]) -> dict[str, str]:
    """Return the `limits` of assignment.yaml for a package. Add a to-do if it has no time limit."""
    given = package.about["limits"] if isinstance(package.about.get("limits"), dict) else {}
    seconds = given.get("time_limit") or decode(package.files.get(PurePosixPath(".timelimit"), b"")).strip()
    if not seconds:
        to_do.append(f"The package has no time limit, so it is {_DEFAULT_TIME} s. Set `limits.time`.")
    return {
        "time": f"{seconds or _DEFAULT_TIME}s",
        "memory": f"{given.get('memory', 2048)}MB",
        "output": f"{given.get('output', 8)}MB",
    }
