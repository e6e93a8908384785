"""An assignment's folder → `Assignment`, or every error in it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.assignment import bundle_data
from grader.assignment.allowances import parse_allowances
from grader.assignment.api import parse_api
from grader.assignment.course_file import read_defaults
from grader.assignment.entries import parse_entries
from grader.assignment.files import parse_data_files, parse_provided
from grader.assignment.groups import parse_groups
from grader.assignment.policy import list_inherited, parse_policy
from grader.assignment.settings_file import read_fields, report_misnamed_files
from grader.groups.context import ParseContext
from grader.groups.kind import LoadedAssignment, LoadedGroup
from grader.hooks.client import Hooks
from grader.languages import Feature, Language, language_of
from grader.model.api import NO_API, Api
from grader.model.assignment import HIDDEN_FOLDER, YAML_FILES, Assignment, Entry, HandInRules, Limits
from grader.model.errors import AuthorError, Location, suggest
from grader.parsing import nodes, values
from grader.parsing.inherited import parse_limits
from grader.parsing.nodes import Node, Problems, peek_fields
from grader.visibility.folder import sources_for_second_build

KEYS = (
    "format",
    "title",
    "entry",
    "files",
    "provided",
    "allow",
    "limits",
    "setup",
    "api",
    "lenient",
    "cut_at",
    "packages",
    "handin",
    "mutant_floor",
    "attempts",
    "partners",
    "timezone",
    "opens",
    "due",
    "late",
    "reveal",
    "hidden_results",
    "code_time",
)
_REQUIRED = {"title": "Homework 1", "entry": "{python: main.py}"}
HANDIN_KEYS = ("name", "files", "layout")
_LANGUAGE_KEYS = ("packages", "lenient", "cut_at", "mutant_floor")
_CALL_KEYS = ("api", "setup")


def load(folder: Path) -> LoadedAssignment:
    """Load the assignment in a folder. Raises `AuthorError` with every error that its files have."""
    problems = Problems()
    report_misnamed_files(folder, YAML_FILES, problems)
    with problems.collect():
        assignment = _parse_assignment(folder, read_settings(folder, problems), problems)
        if not problems:
            return assignment
    raise AuthorError(problems)


def read_settings(folder: Path, problems: Problems) -> dict[str, Node]:
    """Read the assignment.yaml in a folder, and return its values by key. Raises `YamlError`."""
    return read_fields(folder / "assignment.yaml", KEYS, _REQUIRED, problems)


def _parse_assignment(folder: Path, fields: dict[str, Node], problems: Problems) -> LoadedAssignment:
    """Parse the `fields` of assignment.yaml, and load the groups. Errors go into `problems`."""
    api, invalid_names = NO_API, set[str]()
    if "api" in fields:
        with problems.collect():
            api, invalid_names = parse_api(fields["api"], problems)
    bundled = bundle_data.read(folder)
    defaults = read_defaults(folder, problems)
    policy = parse_policy(fields, defaults, problems)
    assignment: LoadedAssignment = Assignment(
        id=bundled.id if bundled else folder.resolve().name,
        folder=folder.resolve(),
        api=api,
        limits=parse_limits(fields.get("limits"), Limits(), problems),
        groups=(),
        bundle_data=bundled,
        policy=policy,
        inherited=list_inherited(fields, defaults, policy),
        **_parse_settings(folder, fields, api, invalid_names, problems),
    )

    hooks = Hooks.of(assignment, shown_folder=folder)
    languages = {entry.language: language_of(entry) for entry in assignment.entries}
    groups = _load_groups(folder, ParseContext(assignment, languages, invalid_names, hooks, problems))
    if "allow" in fields:
        with problems.collect():
            assignment = replace(assignment, allowances=parse_allowances(fields["allow"], groups, hooks, problems))
    entries = tuple(_with_second_build(entry, assignment, groups) for entry in assignment.entries)
    for file in {entry.file for entry in entries if entry.file in entry.hidden_sources}:
        problems.add(
            Location(str(folder / HIDDEN_FOLDER / file)), f"It would replace every student's own {file}. Remove it."
        )
    _warn_unused_keys(fields, languages, problems)
    return replace(
        assignment,
        entries=entries,
        groups=groups,
        calls_code=bool(api) or any(group.kind.needs.call_settings for group in groups),
        has_suites=any(group.kind.needs.test_framework for group in groups),
        warnings=tuple(sorted(set(problems.warnings))),
    )


def _with_second_build(entry: Entry, assignment: Assignment, groups: tuple[LoadedGroup, ...]) -> Entry:
    """Add to a command entry the sources in `hidden/` for its hidden build. A student bundle has no such build."""
    if assignment.bundle_data or not entry.run:
        return entry._replace(hidden_build="")
    named = {name for group in groups for name in group.kind.needs.files}
    return entry._replace(hidden_sources=sources_for_second_build(assignment, entry, named))


def _parse_settings(
    folder: Path, fields: dict[str, Node], api: Api, invalid_names: set[str], problems: Problems
) -> dict[str, Any]:
    """Parse the keys that each give one field of `Assignment`, and return those fields by name."""
    settings: dict[str, Any] = {"title": "", "entries": ()}
    for key in KEYS:
        if (node := fields.get(key)) is None:
            continue
        with problems.collect():
            match key:
                case "title" | "cut_at":
                    settings[key] = node.word()
                case "entry":
                    settings["entries"] = parse_entries(node, problems)
                case "files":
                    settings[key] = parse_data_files(folder, node, problems)
                case "provided":
                    settings[key] = parse_provided(folder, node, settings["entries"])
                case "lenient":
                    settings[key] = values.parse_bool(node)
                case "packages":
                    settings[key] = node.words()
                case "handin":
                    settings[key] = _parse_handin(node, problems)
                case "mutant_floor":
                    settings[key] = values.parse_quantity(node, {"%": 1}, "a share with its sign, like 90%")
                case "code_time":
                    if not 0.001 <= (seconds := values.parse_seconds(node)) <= 86400:
                        raise node.mismatch("a time from 1ms to 1d")
                    settings[key] = seconds
                case "setup" if node.word() not in invalid_names:
                    settings[key] = _parse_setup(node, api)
    return settings


def _parse_handin(node: Node, problems: Problems) -> HandInRules:
    """Parse the key `handin`: the names, files and layout that a student's archive must have."""
    fields = problems.fields(node, HANDIN_KEYS)
    names = fields["name"].words() if "name" in fields else ()
    files = fields["files"].words() if "files" in fields else ()
    layout = fields["layout"].pairs() if "layout" in fields else ()
    return HandInRules(names, files, {language.word(): place.word() for language, place in layout})


def _parse_setup(node: Node, api: Api) -> str:
    """Parse `setup`, which must name a function of `api` that needs no arguments."""
    name = node.word()
    if name not in api.functions:
        raise node.error(f"`{name}` is not declared in `api`. {suggest(name, api.functions)}")
    signature = api.functions[name]
    if "." in signature.name or not all(parameter.default for parameter in signature.parameters):
        raise node.error(f"`setup` must be a function without arguments, but this is {signature}.")
    return name


def _load_groups(folder: Path, ctx: ParseContext) -> tuple[LoadedGroup, ...]:
    """Read the groups of public.yaml, and then of hidden.yaml. It is an error if there are none."""
    problems = ctx.problems
    groups: list[LoadedGroup] = []
    for name, hidden in (("public.yaml", False), ("hidden.yaml", True)):
        with problems.collect():
            if (folder / name).exists() and (root := nodes.read(folder / name, problems)):
                groups += parse_groups(root, hidden, groups, ctx)
    if not groups and not problems:
        advice = "Add a `- group:` with `points` and `tests`."
        problems.add(Location(str(folder / "public.yaml"), 1), f"There are no cases. {advice}")
    return tuple(groups)


def _warn_unused_keys(fields: dict[str, Node], languages: Mapping[str, Language], problems: Problems) -> None:
    """Warn of the keys of assignment.yaml that none of the assignment's languages uses."""
    unused = [key for key in _LANGUAGE_KEYS if not any(key in language.keys for language in languages.values())]
    problems.warn_ignored_keys(fields, unused, "no language in `entry` uses it")
    if not any(Feature.CALLS in language.features for language in languages.values()):
        problems.warn_ignored_keys(fields, _CALL_KEYS, "the code of this `entry` can only be run as a program")
    layout = peek_fields(peek_fields(fields.get("handin")).get("layout"))
    problems.warn_ignored_keys(layout, layout.keys() - languages.keys(), "`entry` has no such language")
