"""The assignment that an importer makes in memory, and how it is written to a course."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import yaml

from grader.authoring.files import write_files
from grader.authoring.importers.folder import Files
from grader.model.errors import UsageError

STATEMENT_TO_DO = "Write the statement, as README.md in the assignment's folder under student_template."


class Version(NamedTuple):
    """A solution or a starter."""

    origin: str  # its path in the imported folder
    files: Files  # from its source root


@dataclass(frozen=True)
class Draft:
    language: str
    settings: Mapping[str, object]  # of assignment.yaml, but for `format` and `title`
    public: list[dict[str, object]]
    hidden: list[dict[str, object]]
    files: Files  # of the assignment's folder
    reference: Files
    stubs: Files  # the template, unless there is a starter that leaves something to do
    more_references: Mapping[str, Files] = field(default_factory=dict)  # by language
    stubs_are_derived: bool = True  # from the solution
    starter: Version | None = None
    statement: Files = field(default_factory=dict)
    others: tuple[Version, ...] = ()  # solutions that may be faulty
    decided: tuple[str, ...] = ()
    to_do: tuple[str, ...] = ()


@dataclass(frozen=True)
class ImportFlags:
    """What the user has said with `--entry`, `--solution` and `--starter`."""

    entries: tuple[str, ...] = ()
    solution: str | None = None
    starter: str | None = None

    def reject_if_given(self) -> None:
        if self.entries or self.solution or self.starter:
            raise UsageError("--entry, --solution and --starter are only for --from a folder with Python tests.")


@dataclass(frozen=True)
class ImportReport:
    folders: list[Path]
    decided: list[str]
    to_do: list[str]


def write_draft(draft: Draft, title: str, folders: list[Path]) -> None:
    """Write a draft into an assignment's three `folders`, except for the template's code and the faulty solutions."""
    testcases, reference, template = folders
    write_files(draft.files, testcases)
    _write_yaml({"format": 1, "title": title, **draft.settings}, testcases / "assignment.yaml")
    _write_yaml(draft.public, testcases / "public.yaml")
    if draft.hidden:
        _write_yaml(draft.hidden, testcases / "hidden.yaml")
    write_files(draft.reference, reference / draft.language)
    for language, files in draft.more_references.items():
        write_files(files, reference / language)
    write_files(draft.statement, template)


def _write_yaml(content: object, path: Path) -> None:
    path.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")
