"""`grader new`: a small assignment, or a copy of another, in the course in the working folder."""

import re
from pathlib import Path

from grader.assignment.course_file import course_keys
from grader.assignment.policy import LATE_KEYS
from grader.authoring.files import copy_folder
from grader.authoring.inheritance import with_inherited
from grader.model.assignment import Assignment
from grader.model.course import COURSE_FILE
from grader.model.errors import UsageError
from grader.model.text import decode

PARTS = ("testcases", "reference", "student_template")
_SCHEMAS = Path(__file__).parents[1] / "assignment" / "schema"


def create(course: Path, name: str, original: Assignment | None) -> list[Path]:
    """Make the assignment `name` as a copy of `original`, or else of the starter. Return its folders."""
    targets = free_folders(course, name)
    if original and original.bundle_data:
        raise UsageError("A student bundle has no reference to copy. Give the assignment that it was made from.")
    if original:
        sources = [original.folder, original.reference, original.template]
    else:
        sources = [Path(__file__).with_name("starter") / part for part in PARTS]
    for source, target in zip(sources, targets, strict=True):
        if source.is_dir():
            copy_folder(source, target)
    if original and (carried := carried_settings(course, original)):
        file = targets[0] / "assignment.yaml"
        file.write_bytes(with_inherited(decode(file.read_bytes()), carried).encode())
    add_schemas(course, targets[0])
    return [target for target in targets if target.exists()]


def carried_settings(course: Path, original: Assignment) -> dict[str, str]:
    """Return what `original` inherits from its own course, and a copy would not get from this one."""
    if not (course / COURSE_FILE).exists():
        return dict(original.inherited)
    given = course_keys(course)
    return {
        key: value
        for key, value in original.inherited.items()
        # Only a course can have a bank for its assignments.
        if ("late" if key in LATE_KEYS else key) not in given and key != "free_days"
    }


def free_folders(course: Path, name: str) -> list[Path]:
    """Return a new assignment's folder in each of `PARTS`. Raises `UsageError` if the id is bad or taken."""
    if not re.fullmatch(r"\w[\w.-]{0,60}", name):
        raise UsageError(f"`{name}` cannot be an id. Use letters, digits, `-` and `_`, like hw1.")
    targets = [course / part / name for part in PARTS]
    if taken := [target for target in targets if target.exists()]:
        raise UsageError(f"{taken[0]} exists already. Choose another id, or move that folder away.")
    return targets


def copy_schemas(course: Path) -> None:
    """Put this version's schemas into the course's `.schema`."""
    copy_folder(_SCHEMAS, course / ".schema")


def add_schemas(course: Path, folder: Path) -> None:
    """Put the schemas into the course, and name them in the YAML files of an assignment's folder."""
    copy_schemas(course)
    for file in folder.glob("*.yaml"):
        if file.stem not in ("assignment", "public", "hidden"):  # It is some test's data.
            continue
        schema = "assignment" if file.stem == "assignment" else "cases"
        data = file.read_bytes()
        is_plain_utf8 = data[:4].isascii() and b"\0" not in data
        if is_plain_utf8 and b"yaml-language-server" not in data:
            file.write_bytes(f"# yaml-language-server: $schema=../../.schema/{schema}.schema.json\n".encode() + data)
