"""A problem package in the format of Kattis and the ICPC."""

from pathlib import PurePosixPath

from grader.authoring.importers.draft import Draft
from grader.authoring.importers.folder import Files, format_list
from grader.authoring.importers.kattis import data, programs
from grader.authoring.importers.kattis.package import DATA, SETTINGS, Package, read_package
from grader.model.errors import UsageError
from grader.model.text import decode

DESCRIPTION = "a Kattis problem package, with problem.yaml and data"
_REJECTED = ("wrong_answer", "time_limit_exceeded", "run_time_error", "rejected", "partially_accepted")
_DEFAULT_TIME = 5  # seconds. Kattis works its own out from the accepted solutions, on its own machine.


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
    references = {each.language: each.version for each in reversed(accepted)}
    first = accepted[0].language
    draft = Draft(first, {}, programs.make_template(package, first, references[first].files))
    included: Files = {}
    entries = {}
    for name in dict.fromkeys(solution.language for solution in (*accepted, *solutions)):
        own = programs.included_files(package, name)
        if clashes := [path for path, text in own.items() if included.get(path, text) != text]:
            draft.decided.append(f"{name} was left out, as another language includes its own {format_list(clashes)}.")
            continue
        included |= own
        entries[name] = programs.entry_settings(package, name)
        if name in references:
            draft.references[name] = references[name].files
            draft.decided.append(f"The {name} reference is {references[name].origin}.")
    if unrunnable:
        why = "their language is not known or not allowed, or its compiler is not installed"
        draft.decided.append(f"These were left out, as {why}: {format_list(unrunnable)}.")
    draft.others = tuple(each.version for each in solutions if each.verdict in _REJECTED and each.language in entries)
    draft.settings |= {"entry": entries, "limits": _limits(package, draft.to_do)}
    draft.statement = next((text for path, text in package.files.items() if path.match("*statement/problem*.md")), b"")
    draft.provide(included)
    if included:
        draft.to_do.append("Read what is `provided`: unlike on Kattis, students get the files of `include`.")
    data.add_cases(draft, package)
    return draft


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
