"""`grader new --course`: course.yaml, empty sheets, and a .gitignore that keeps students' data out of git."""

import json
from collections.abc import Iterator
from pathlib import Path

from grader.assignment.settings_file import report_misnamed_files
from grader.authoring.new import copy_schemas
from grader.model.course import COURSE_FILE
from grader.model.errors import AuthorError, UsageError
from grader.parsing.nodes import Problems

_TEMPLATE = Path(__file__).with_name("starter") / "course.txt"
_SHEETS = {"roster.csv": "id,name,email,section\n", "exceptions.csv": "student,assignment,change,reason\n"}
# Each applies only beside course.yaml, as an assignment's own data may be a sheet or an archive.
_IGNORED = (
    "/out/",
    *("/roster.csv", "/staff.csv", "/exceptions.csv"),
    # Platforms name their exports by the course and the date, so any sheet or archive here may be one.
    *("/*.csv", "/*.tsv", "/*.xlsx", "/*.xls", "/*.ods", "/.~lock.*"),
    *("/*.zip", "/*.tar", "/*.tar.gz", "/*.tgz"),
    *("/*[Ss]ubmissions*/", "/[Dd]ownloads/", "/assignment_*_export/", "*_assignsubmission_*"),
    *("/*.sqlite*", "/*.db"),  # backups of the gradebook
)


def create_course(folder: Path) -> Iterator[str]:
    """Make a folder a course, and yield a line about each file. A file that exists is kept as it is."""
    problems = Problems()
    report_misnamed_files(folder, [COURSE_FILE], problems)
    if problems:
        raise AuthorError(problems)
    for name in ("testcases", ".schema"):
        if (folder / name).exists() and not (folder / name).is_dir():
            raise UsageError(f"{folder / name} is a file, but a course needs a folder of that name. Move it away.")

    if _extend_gitignore(folder / ".gitignore"):
        yield f"Added grades, sheets and downloads to {folder / '.gitignore'}"
    title = json.dumps(folder.resolve().name.strip() or "My course", ensure_ascii=False)
    files = {COURSE_FILE: _TEMPLATE.read_text(encoding="utf-8").replace("@TITLE@", title)}
    if not (folder / COURSE_FILE).exists():  # Another course.yaml names its own sheets.
        files |= _SHEETS
    for name, text in files.items():
        try:
            with (folder / name).open("xb") as file:
                file.write(text.encode(errors="replace"))
            yield f"Made {folder / name}"
        except FileExistsError:
            yield f"Kept {folder / name}"
    if not (folder / "testcases").exists():
        (folder / "testcases").mkdir()
        yield f"Made {folder / 'testcases'}"
    copy_schemas(folder)


def _extend_gitignore(path: Path) -> bool:
    """Append the patterns that a .gitignore lacks, and return whether there were any."""
    old = path.read_bytes() if path.exists() else b""
    missing = [pattern for pattern in _IGNORED if pattern.encode() not in old.splitlines()]
    if missing:
        lines = ["\n"] if old else []
        lines += [f"{line}\n" for line in ("# Students' data: grades, sheets and downloads", *missing)]
        with path.open("ab") as file:
            file.write("".join(lines).encode())
    return bool(missing)
