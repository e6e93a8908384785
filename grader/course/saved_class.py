"""A class that has been graded, as `review` and `release` find it: in a course, or in an output folder of its own."""

import os
from contextlib import suppress
from pathlib import Path

from grader import assignment as assignments
from grader.course import roster_source, upgrade
from grader.course.assignment_digest import assignment_digest
from grader.course.records import CourseRecords
from grader.course.refresh import refresh_class, refresh_course
from grader.gradebook import book_store, class_store
from grader.gradebook.class_results import ClassResults
from grader.gradebook.database import COURSE, Table
from grader.gradebook.output_dir import OutputDir, database_in, file_version
from grader.intake.roster import Roster
from grader.model.course import OUT, Course
from grader.model.errors import UsageError, suggest


class SavedClass:
    def __init__(self, name: Path, last_valid: Course | None = None) -> None:
        """Find the class with this assignment's id or output folder, and take its older files into the gradebook.

        With `last_valid`, errors in the course's files are no obstacle: that course, or the one last read, stands in.
        """
        course, out = _locate(name)
        self._ignored_errors = (UsageError,) if last_valid else ()
        self.records: CourseRecords | None = None
        if course is not None:
            self.records = CourseRecords(last_valid) if last_valid else CourseRecords.at(course)
        self.output = self.records.output(out.name) if self.records else OutputDir(out, _only_assignment(out))
        self.notices = self.sync()

    def sync(self) -> list[str]:
        """Take in older files, and credit the work by the course's roster as last read. Return messages for staff."""
        return self.records.sync() if self.records else upgrade.import_older_files(self.output)

    def reload(self) -> None:
        """Read the course's files again, if there is a course."""
        if self.records:
            with suppress(*self._ignored_errors):
                self.records.reload()

    def load(self) -> tuple[ClassResults, Roster | None]:
        """Return the stored class, with the roster that takes its grades. Raise UsageError if there is none."""
        name = self.output.assignment
        if self.records:
            if name not in self.records.course.policies:
                raise UsageError(f"The course no longer has `{name}`.")
            results = self.records.load(name, self.records.bank(skip=name))
        else:
            results = self.output.classes.load()
        if not results:
            raise _not_graded_error(self.output.out)
        return results, roster_source.read_copy(self.output.database, results.info)

    def refresh_exports(self) -> list[str]:
        """Rewrite the outdated files of the class, or of its whole course. Return lines about changed grades."""
        if self.records:
            return refresh_course(self.records)
        with self.output.lock_exports():
            return refresh_class(self.output, self.load()[0])

    def why_not_final(self) -> str:
        """Return why none of the class's grades can be handed out, with advice; empty if they can."""
        if self.records:
            return self.records.why_not_final(self.output.assignment)
        stored = self.output.classes.read_class()
        if not stored or self.output.classes.is_unfinished():
            return str(_not_graded_error(self.output.out))
        info, folder = stored.info, Path(stored.info.folder)
        if not info.folder or not folder.is_dir():
            return ""
        # Without a course, only `class` reads the policy.
        is_same = assignment_digest(folder) == info.files and assignments.load(folder).policy == info.scheme.policy
        return "" if is_same else f"`{info.scheme.id}` has changed since it was graded. Run `grader class` again."

    def version(self) -> object:
        """Return a value that changes with all that `reload` and `load` read, but not with the class's marks."""
        database, name = self.output.database, self.output.assignment
        versions: list[object] = [self.output.classes.revision()]
        if self.records:
            course = self.records.course
            versions += map(file_version, course.settings_files)
            versions.append(database.revision([Table.STUDENTS, Table.GRANTS], COURSE))
            if course.free_days:
                tables = (*class_store.TABLES, *book_store.TABLES)
                versions += [database.revision(tables, each) for each in course.policies if each != name]
        return versions


def _locate(name: Path) -> tuple[Path | None, Path]:
    """Return the course, if any, and the output folder of the class that an id or a folder names."""
    course = assignments.find_course(Path())
    is_id = len(name.parts) == 1 and name.name not in ("", os.pardir)
    if course is not None and is_id and name.name in assignments.assignments_in(course):
        return course, course / OUT / name
    if name.resolve().parent.name == "testcases":
        return assignments.course_of(name), Path(os.path.normpath(name / "../.."), OUT, name.resolve().name)
    out = Path(OUT, name) if is_id and not database_in(name).path.parent.is_dir() and Path(OUT, name).is_dir() else name
    if course is not None and is_id and not out.exists():
        raise UsageError(f"There is no assignment `{name}`. {suggest(name.name, assignments.assignments_in(course))}")

    whole = Path(os.path.abspath(out))
    its_course = assignments.find_course(whole)
    if its_course is not None and whole.parent == Path(os.path.abspath(its_course / OUT)):
        if whole.name in assignments.assignments_in(its_course):
            return its_course, its_course / OUT / whole.name
    elif its_course is not None and whole == Path(os.path.abspath(its_course / OUT)):
        raise UsageError(f"{out} has the whole course. Give the id of one assignment.")
    return None, out


def _only_assignment(out: Path) -> str:
    """Return the id of the assignment whose class is in a folder of its own. Raise UsageError if there is none."""
    if name := upgrade.assignment_in(out) or next(iter(database_in(out).assignments()), None):
        return name
    raise _not_graded_error(out)


def _not_graded_error(out: Path) -> UsageError:
    return UsageError(
        f"{out} has no finished results. Run `grader class` for it, to its end. Marks that it holds are kept."
    )
