"""A course's folder → `Course`, or every error in it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from grader.assignment.categories import parse_categories
from grader.assignment.course import assignments_in
from grader.assignment.course_file import read_course_fields
from grader.assignment.load import read_settings
from grader.assignment.policy import Defaults, parse_defaults, parse_policy
from grader.assignment.settings_file import report_misnamed_files
from grader.model.course import COURSE_FILE, Category, Course
from grader.model.errors import AuthorError, Location, suggest
from grader.model.policy import Policy
from grader.parsing.nodes import Node, Problems

_TERM_COLUMNS = ("student", "name", "section", "late_days_used", "total")


def load_course(folder: Path) -> Course:
    """Load course.yaml and each assignment's policy. Raises `AuthorError` with every error that they have.

    It checks that the course's sheets exist, but does not read them.
    """
    problems = Problems()
    report_misnamed_files(folder, [COURSE_FILE], problems)
    if problems:
        raise AuthorError(problems)
    fields = read_course_fields(folder, problems)
    defaults = parse_defaults(fields, problems)
    assignments = assignments_in(folder)
    policies, titles = _read_assignments(assignments, defaults, problems)
    for each in (folder / "testcases").glob("*/"):
        report_misnamed_files(each, ["assignment.yaml"], problems)

    title, url, sso_header = folder.resolve().name, "", ""
    sheets: dict[str, Path] = {}
    categories: tuple[Category, ...] = ()
    for key, node in fields.items():
        with problems.collect():
            match key:
                case "title":
                    title = node.word()
                case "roster" | "staff" | "exceptions":
                    sheets[key] = _parse_sheet(node, folder)
                case "categories":
                    categories = parse_categories(node, list(assignments), problems)
                case "url":
                    url = _parse_url(node)
                case "sso_header":
                    sso_header = _parse_header_name(node)
    if "roster" not in fields:
        problems.refuse(fields, ["exceptions"], "needs a `roster`, which says who the students are")
    _check_column_names(assignments, fields.get("categories"), problems)
    if problems:
        raise AuthorError(problems)
    return Course(
        folder=folder,
        title=title,
        policies=policies,
        roster=sheets.get("roster"),
        exceptions=sheets.get("exceptions"),
        free_days=defaults.policy.free_days,
        categories=categories,
        warnings=tuple(sorted(set(problems.warnings))),
        titles=titles,
        staff=sheets.get("staff"),
        url=url,
        sso_header=sso_header,
    )


def _read_assignments(
    assignments: Mapping[str, Path], defaults: Defaults, problems: Problems
) -> tuple[dict[str, Policy], dict[str, str]]:
    """Return each assignment's policy and title by id. Its warnings are left to `load`, so that they are shown once."""
    found = Problems()
    policies, titles = {}, {}
    for name, folder in assignments.items():
        with found.collect():
            fields = read_settings(folder, found)
            policies[name] = parse_policy(fields, defaults, found)
            titles[name] = fields["title"].word() if "title" in fields else name
    problems.extend(found)
    return policies, titles


def _parse_sheet(node: Node, folder: Path) -> Path:
    """Parse the path of a sheet, which must exist."""
    name = node.word().replace("\\", "/")
    if not os.path.isfile(folder / name):  # Unlike `Path.is_file`, it accepts a name that is too long.
        present = [path.name for path in sorted(folder.glob("*")) if path.suffix in (".csv", ".tsv", ".xlsx", ".ods")]
        raise node.error(f"There is no file `{name}`. {suggest(name, present) if present else ''}".strip())
    return folder / name


def _parse_url(node: Node) -> str:
    """Parse an http or https address that a path can be added to."""
    text = node.word()
    wanted = "an address like https://cs101.example.edu"
    try:
        parts = urlsplit(text)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        raise node.mismatch(wanted) from None
    if parts.scheme not in ("http", "https") or not has_host or "@" in parts.netloc or re.search(r"[\s?#]", text):
        raise node.mismatch(wanted)
    return text.rstrip("/")


def _parse_header_name(node: Node) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", node.word()) or node.word().lower() in ("null", "true", "false"):
        raise node.mismatch("the name of an HTTP header, like X-Remote-User")
    return node.word()


def _check_column_names(assignments: Mapping[str, Path], categories: Node | None, problems: Problems) -> None:
    """Record an error for each assignment or category whose name another column of term.csv has."""
    named = [(name, Location(str(folder / "assignment.yaml"), 1)) for name, folder in assignments.items()]
    if categories and categories.is_mapping:
        named += [(key.value.strip(), key.where) for key, _ in categories.pairs() if isinstance(key.value, str)]
    columns = {name: name for name in _TERM_COLUMNS}
    for name, where in named:
        if taken := columns.get(name.casefold()):
            problems.add(where, f"term.csv has a column `{taken}` already. Give `{name}` another name.")
        columns.setdefault(name.casefold(), name)
