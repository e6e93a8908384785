"""A package's test data, as groups of `inputs` and their files."""

from pathlib import PurePosixPath
from typing import Any, NamedTuple

import yaml

from grader.authoring.importers.folder import Files, files_in
from grader.authoring.importers.groups import Group
from grader.authoring.importers.kattis.package import SAMPLE, SECRET, Package, as_words, read_yaml
from grader.authoring.importers.kattis.scores import Subtask, find_subtasks
from grader.model.errors import UsageError
from grader.model.matches import TextMatch
from grader.parsing.validator import parse_validator_args

_NAMES = {SAMPLE: "Samples", SECRET: "Secret data"}


class ConvertedCases(NamedTuple):
    public: list[Group]
    hidden: list[Group]
    files: Files


def convert_cases(package: Package, to_do: list[str]) -> ConvertedCases:
    """Return the package's test data as `inputs` groups, one for each subtask, with their files."""
    if package.has_own_validator:
        to_do.append(
            "Its own output validator is not run: words are compared instead. If that will not do, write a `check`."
        )
    data = ConvertedCases([], [], {})
    parts = find_subtasks(package, to_do)
    for position, part in enumerate(parts):
        # `inputs` takes in subfolders, so cases that lie beside other groups need a folder of their own.
        folder = part.folder if part.includes_subfolders else part.folder.with_name(f"{part.folder.name}.cases")
        group: Group = {"group": _group_name(part), "points": _round_points(float(part.points))}
        if part.all_or_nothing:
            group["all_or_nothing"] = True
        required = [each for each in parts[:position] if any(map(each.folder.is_relative_to, part.requires))]
        if required:
            group["requires"] = list(map(_group_name, required))
        group["inputs"] = str(folder)
        match = _parse_match(_validator_args(package, package.settings(part.folder)), part.folder)
        if options := _match_options(match):
            group["match"] = options
        (data.public if part.folder.is_relative_to(SAMPLE) else data.hidden).append(group)
        for case in package.cases(part.folder):
            if part.includes_subfolders or case.parent == part.folder:
                files = _case_files(package, case, match)
                data.files.update({folder / path.relative_to(part.folder): text for path, text in files.items()})
    return data


def _group_name(part: Subtask) -> str:
    return _NAMES.get(part.folder) or str(part.folder).removeprefix(f"{SECRET}/").removeprefix("data/")


def _case_files(package: Package, case: PurePosixPath, group_match: TextMatch) -> Files:
    """Return a case's input, answer and own files, and a NAME.yaml with what it does not share with its group."""
    files = {path: package.files[path] for path in (case, case.with_suffix(".ans")) if path in package.files}
    own = case.with_suffix(".files")
    files |= {own / path: data for path, data in files_in(package.files, own).items()}

    settings = package.settings(case.parent) | read_yaml(package.files, case.with_suffix(".yaml"))
    overrides: dict[str, object] = {}
    if args := as_words(settings.get("args")):
        overrides["args"] = args
    validator_args = _validator_args(package, settings)
    if _parse_match(validator_args, case) != group_match:
        overrides["output_validator_args"] = validator_args
    if hint := settings.get("hint"):
        overrides["hint"] = str(hint)
    if overrides:
        files[case.with_suffix(".yaml")] = yaml.safe_dump(overrides, sort_keys=False, allow_unicode=True).encode()
    return files


def _validator_args(package: Package, settings: dict[str, Any]) -> list[str]:
    """Return the arguments of Kattis's default output validator for a group or case with these settings."""
    if package.has_own_validator:
        return []
    given = settings.get("output_validator_args", settings.get("output_validator_flags"))
    return as_words(package.about.get("validator_flags")) + as_words(
        given.get("flags") if isinstance(given, dict) else given
    )


def _parse_match(args: list[str], place: PurePosixPath) -> TextMatch:
    try:
        return parse_validator_args(args)
    except ValueError as error:
        raise UsageError(f"{place}: {error}") from None


def _match_options(match: TextMatch) -> dict[str, object]:
    """Return a group's `match` in YAML: the options of `match` that differ from the defaults of `inputs`."""
    options: dict[str, object] = {}
    if not match.ignore_case:
        options["ignore_case"] = False
    if match.exact_spaces:
        options["exact_spaces"] = True
    if bounds := match.tolerance:
        given = {kind: bound for kind, bound in bounds._asdict().items() if bound}
        options["tolerance"] = bounds.absolute if bounds.absolute == bounds.relative else given
    return options


def _round_points(points: float) -> float:
    return int(points) if points.is_integer() else round(points, 6)
