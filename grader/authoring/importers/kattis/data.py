"""A package's test data, as groups of `inputs` and their files."""

from pathlib import PurePosixPath

import yaml

from grader.authoring.importers.draft import Draft
from grader.authoring.importers.folder import Files, files_in
from grader.authoring.importers.kattis.package import SAMPLE, SECRET, Package, as_words, read_yaml
from grader.authoring.importers.kattis.scores import find_subtasks

_NAMES = {SAMPLE: "Samples", SECRET: "Secret data"}


def add_cases(draft: Draft, package: Package) -> None:
    """Give a draft the package's test data, as an `inputs` group for each subtask."""
    if package.has_own_validator:
        advice = "If that will not do, write a `check`."
        draft.to_do.append(f"Its own output validator is not run: words are compared instead. {advice}")
    names: dict[PurePosixPath, str] = {}  # of the earlier groups, by folder
    for folder, points, all_or_nothing, requires in find_subtasks(package, draft.to_do):
        name = _NAMES.get(folder) or str(folder).removeprefix(f"{SECRET}/").removeprefix("data/")
        amount = int(points) if points.denominator == 1 else round(float(points), 6)
        group: dict[str, object] = {"group": name, "points": amount, "inputs": str(folder)}
        if all_or_nothing:
            group["all_or_nothing"] = True
        if required := [names[earlier] for earlier in names if any(map(earlier.is_relative_to, requires))]:
            group["requires"] = required
        names[folder] = name
        (draft.public if folder.is_relative_to(SAMPLE) else draft.hidden).append(group)
        for case in package.cases(folder):
            draft.files |= _case_files(package, case)


def _case_files(package: Package, case: PurePosixPath) -> Files:
    """Return the files of the case NAME.in: its input, its answer, its own files, and any settings as NAME.yaml."""
    files = {path: package.files[path] for path in (case, case.with_suffix(".ans")) if path in package.files}
    own = case.with_suffix(".files")
    files |= {own / path: data for path, data in files_in(package.files, own).items()}

    given = package.settings(case.parent) | read_yaml(package.files, case.with_suffix(".yaml"))
    flags = given.get("output_validator_args", given.get("output_validator_flags"))
    flags = flags.get("flags") if isinstance(flags, dict) else flags
    flags = [] if package.has_own_validator else as_words(package.about.get("validator_flags")) + as_words(flags)
    settings = {
        "args": as_words(given.get("args")),
        "output_validator_args": flags,
        "hint": str(given.get("hint") or ""),
    }
    if settings := {key: value for key, value in settings.items() if value}:
        files[case.with_suffix(".yaml")] = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True).encode()
    return files
