"""What each kind of folder is turned into, and how that is written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import yaml

from grader.authoring.importers.folder import Files

STATEMENT_TO_DO = "Write the statement, as README.md in the assignment's folder under student_template."


class Version(NamedTuple):
    """A solution or a starter."""

    place: str  # where the folder has it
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


class Kind(NamedTuple):
    description: str  # what such a folder has
    fits: Callable[[Files], bool]
    draft: Callable[[Files], Draft]  # raises `UsageError` if the folder is ambiguous or lacks something


class Report(NamedTuple):
    folders: list[Path]
    decided: list[str]
    to_do: list[str]


def write(draft: Draft, title: str, folders: list[Path]) -> None:
    """Write all but the template's code and the faulty solutions, which depend on how they are graded."""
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


def write_files(files: Files, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def _write_yaml(content: object, path: Path) -> None:
    path.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")
