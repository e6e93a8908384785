"""The assignment that an importer makes in memory, and how it is written to a course."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import yaml

from grader.authoring.files import write_files
from grader.authoring.importers.folder import Files, format_list
from grader.model.errors import UsageError

PROVIDED = PurePosixPath("provided")


class Version(NamedTuple):
    """A solution or a starter."""

    origin: str  # its path in the imported folder
    files: Files  # from its source root


@dataclass
class Draft:
    """An assignment that an importer fills in, with what the author is to be told about it."""

    language: str
    references: dict[str, Files]  # by language
    stubs: Files  # the template, unless there is a starter that leaves something to do
    starter: Version | None = None
    others: tuple[Version, ...] = ()  # solutions that may be faulty
    statement: bytes = b""
    settings: dict[str, object] = field(default_factory=dict)  # of assignment.yaml, but for `format` and `title`
    public: list[dict[str, object]] = field(default_factory=list)
    hidden: list[dict[str, object]] = field(default_factory=list)
    files: Files = field(default_factory=dict)  # of the assignment's folder
    decided: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)

    def provide(self, files: Files) -> None:
        """Make these files, if there are any, the assignment's `provided` code."""
        if files:
            self.settings["provided"] = str(PROVIDED)
            self.files |= {PROVIDED / path: data for path, data in files.items()}
            self.decided.append(f"`provided` has {format_list(files)}, so students get that.")


@dataclass(frozen=True)
class ImportFlags:
    """What the user has said with `--entry`, `--solution` and `--starter`."""

    entries: tuple[str, ...] = ()
    solution: str | None = None
    starter: str | None = None

    def reject_if_given(self) -> None:
        """Raise `UsageError` if any of the flags was given. This is for sources on which they have no effect."""
        if self.entries or self.solution or self.starter:
            raise UsageError("--entry, --solution and --starter are only for --from a folder with Python tests.")


def write_draft(draft: Draft, title: str, folders: list[Path]) -> None:
    """Write a draft into an assignment's three `folders`, except for the template's code and the faulty solutions."""
    testcases, reference, template = folders
    write_files(draft.files, testcases)
    settings = {"format": 1, "title": title, **draft.settings}
    for name, content in (("assignment", settings), ("public", draft.public), ("hidden", draft.hidden)):
        if content or name == "public":
            write_files({f"{name}.yaml": yaml.safe_dump(content, sort_keys=False, allow_unicode=True)}, testcases)
    for language, files in draft.references.items():
        write_files(files, reference / language)
    if draft.statement:
        write_files({"README.md": draft.statement}, template)
    else:
        draft.to_do.append(f"Write the statement, as {template / 'README.md'}.")
