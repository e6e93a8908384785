"""`grader backup`: a consistent copy of a gradebook, with the course's sheets that git does not keep."""

import os
import tempfile
import zipfile
from pathlib import Path

from grader import assignment as assignments
from grader.course import upgrade
from grader.gradebook.output_dir import PRIVATE_FILE, database_in
from grader.model.course import COURSE_FILE, OUT
from grader.model.errors import UsageError
from grader.storage.output_files import write_error


def back_up(target: Path, out: Path | None) -> list[str]:
    """Write the zip file `target`, for the course in the working folder or the class in `out`. Return lines to print.

    Unpacking it in the course's folder, or in a new output folder, restores it.
    """
    if target.exists():
        raise UsageError(f"{target} exists already. Give each backup a name of its own.")
    course = assignments.find_course(out or Path())
    if out and (course is None or (database_in(out).path.exists() and out.resolve() != (course / OUT).resolve())):
        top, database, sheets = out, database_in(out), []
    elif course is not None:
        loaded = assignments.load_course(course)
        top, database = course, database_in(loaded.out)
        sheets = list(filter(None, [course / COURSE_FILE, loaded.roster, loaded.exceptions]))
    else:
        raise UsageError("There is no course.yaml here. For a class of its own, give its output folder with --out.")
    if not database.revision():
        advice = "Run `grader class` once to convert it." if out and upgrade.assignment_in(out) else "Grade first."
        raise UsageError(f"There is no gradebook at {database.path}. {advice}")

    try:
        # The name appears only once the file is whole.
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
            copy, packed = Path(scratch, "copy"), Path(scratch, "packed")
            database.copy_to(copy)
            packed.touch(PRIVATE_FILE)
            with packed.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                    archive.write(copy, _name_in(top, database.path))
                    for sheet in sheets:
                        archive.write(sheet, _name_in(top, sheet))
                file.flush()
                os.fsync(file.fileno())
            packed.replace(target)
    except OSError as error:
        raise write_error(target, error) from None
    place = "the course's folder" if sheets else "a new output folder"
    return [f"Wrote {target}. It has every grade: keep it private.", f"To restore it, unpack it in {place}."]


def _name_in(top: Path, path: Path) -> str:
    """Return a file's path from the folder `top`, or only its name if it lies outside."""
    whole, folder = Path(os.path.abspath(path)), os.path.abspath(top)
    return whole.relative_to(folder).as_posix() if whole.is_relative_to(folder) else path.name
