"""`grader backup`: a consistent copy of a gradebook, with the course's sheets that git does not keep."""

import os
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

from grader import assignment as assignments
from grader.course import upgrade
from grader.gradebook.database import Database
from grader.gradebook.output_dir import PRIVATE_FILE, PRIVATE_FOLDER, OutputDir, database_in
from grader.model.course import COURSE_FILE, OUT, Course
from grader.model.errors import UsageError
from grader.storage.output_files import write_error


def back_up(target: Path, out: Path | None) -> list[str]:
    """Write the zip file `target`, for the course in the working folder or the class in `out`. Return lines to print.

    Unpacking it in the course's folder, or in a new output folder, restores it.
    """
    if target.exists():
        raise UsageError(f"{target} exists already. Give each backup a name of its own.")
    folder = assignments.find_course(out or Path())
    if out and (folder is None or not _is_of_course(out, folder)):
        top, database, sheets = out, database_in(out), {}
        classes = [OutputDir(out, name, database) for name in filter(None, [upgrade.assignment_in(out)])]
    elif folder is not None:
        course = assignments.load_course(folder)
        top, database = folder, database_in(course.out)
        sheets = _name_sheets(course)
        classes = [OutputDir(course.out / name, name, database) for name in course.policies]
    else:
        raise UsageError("There is no course.yaml here. For a class of its own, give its output folder with --out.")

    lines = [line for output in classes for line in upgrade.import_older_files(output)]
    for each in (database.path.parent.parent, *(output.out for output in classes)):
        if upgrade.assignment_in(each):
            raise UsageError(
                f"{each} has marks of an older release, which the backup would lack. "
                "Run `grader class` with its download once, to convert them."
            )
    if not database.revision():
        raise UsageError(f"There is no gradebook at {database.path}. Grade first.")
    _write_zip(target, top, database, sheets)
    place = "the course's folder" if sheets else "a new output folder"
    return [*lines, f"Wrote {target}. It has every grade: keep it private.", f"To restore it, unpack it in {place}."]


def _is_of_course(out: Path, course: Path) -> bool:
    """Return whether `out` is the course's output folder, or that of one of its assignments."""
    names = ["", *assignments.assignments_in(course)]
    return any(out.resolve() == (course / OUT / name).resolve() for name in names)


def _name_sheets(course: Course) -> dict[str, Path]:
    """Return course.yaml and the sheets by their names in the zip file. One from outside the course goes in `out`."""
    paths = {"course": course.folder / COURSE_FILE, **course.sheets}
    return {_name_in(course.folder, path) or f"{OUT}/{role}-{path.name}": path for role, path in paths.items()}


def _write_zip(target: Path, top: Path, database: Database, sheets: Mapping[str, Path]) -> None:
    """Pack the gradebook by its path from `top`, and the sheets. The name `target` appears once the file is whole."""
    scratch = target.with_name(f".{target.name}.part")
    copy, packed = scratch / "copy", scratch / "packed"
    shutil.rmtree(scratch, ignore_errors=True)  # left by a run that was killed
    try:
        scratch.mkdir(PRIVATE_FOLDER, parents=True)
        database.copy_to(copy)
        packed.touch(PRIVATE_FILE)
        with packed.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                # This empties any journal that a crash has left, which SQLite would apply to the restored file.
                archive.writestr(f"{_name_in(top, database.path)}-journal", b"")
                copy.chmod(PRIVATE_FILE)
                archive.write(copy, _name_in(top, database.path))
                for name, sheet in sheets.items():
                    archive.write(sheet, name)
            file.flush()
            os.fsync(file.fileno())
        packed.replace(target)
    except OSError as error:
        raise write_error(target, error) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _name_in(top: Path, path: Path) -> str:
    """Return a file's path from the folder `top`; empty if it lies outside."""
    whole, folder = Path(os.path.abspath(path)), os.path.abspath(top)
    return whole.relative_to(folder).as_posix() if whole.is_relative_to(folder) else ""
