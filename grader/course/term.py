"""`grader term`: every student's grades in every assignment, with their totals."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from grader.course.records import FEW_RESULTS, CourseRecords
from grader.course.refresh import refresh_course
from grader.exports.term_files import PlatformUse, write_term
from grader.gradebook import privacy
from grader.gradebook.course_rules import StudentExceptions
from grader.gradebook.database import COURSE, Table
from grader.gradebook.late_bank import LateBank
from grader.gradebook.output_dir import OutputDir
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.rows import GradeRow
from grader.gradebook.totals import compute_totals
from grader.model.grade_state import GradeState
from grader.model.grouping import group_pairs
from grader.model.people import NO_ROW, Person, RosterEntry
from grader.model.students import Student
from grader.model.term import Term, TermAssignment, TermCell, TermRow
from grader.model.text import list_names, pluralize

_UNMATCHED = "matches nobody on the roster, so it does not count. If it is a student's, add that id to their row"


def report_term(folder: Path) -> tuple[list[str], list[str]]:
    """Write the term's files for the course in `folder`. Return the lines to print, and the warnings."""
    records = CourseRecords.at(folder)
    lines = records.sync()
    output = OutputDir(records.course.out, COURSE, records.database)
    with output.lock_exports():
        lines += refresh_course(records)
        with records.database.snapshot():
            collector = _TermCollector(records)
            term = collector.collect()
        roster = records.roster.roster if records.roster else None
        written, warnings = write_term(output, term, roster, collector.members, collector.platform_use)
    final = sum(row.total is not None for row in term.rows)
    lines.append(f"{pluralize(len(term.rows), 'student')}, {final:,} with a final total.")
    return [*lines, *written], [*term.warnings, *warnings, *privacy.restrict_permissions(output.out)]


class _TermCollector:
    """Reads one class after another, and keeps only a cell for each student."""

    def __init__(self, records: CourseRecords) -> None:
        self._records = records
        self._course = records.course
        self._warnings = [*map(str, self._course.warnings), *records.warnings]
        self.members = {each.course_id: each for each in self._list_members()}
        self.platform_use = PlatformUse()

    def collect(self) -> Term:
        """Return the term as the gradebook has it."""
        course, policies = self._course, self._course.policies
        bank = self._records.bank()
        assignments = []
        columns = {}
        for name in course.assignments_by_due:
            assignment, columns[name] = self._read_assignment(name, bank)
            assignments.append(assignment)

        points = {each.id: each.points for each in assignments}
        rows = []
        for key, member in self.members.items():
            cells = {name: column[key] for name, column in columns.items()}
            categories, left_out, total = compute_totals(cells, points, course.categories)
            name, section = member.person.name, member.section
            rows.append(TermRow(key, name, section, cells, categories, left_out, bank.spent(key), total))
        if not policies:
            self._warnings.append("The course has no assignments yet. `grader new ID` makes one.")
        if not rows:
            advice = (
                f"List them in {course.roster}." if course.roster else "Add `roster` to course.yaml, or grade a class."
            )
            self._warnings.append(f"The course has no students yet. {advice}")
        for name in sorted(set(self._records.database.assignments()) - policies.keys()):
            self._warnings.append(f"The gradebook has `{name}`, which testcases does not. Its grades do not count.")
        return Term(course.title, assignments, course.categories, course.free_days, rows, self._warnings)

    def _list_members(self) -> list[RosterEntry]:
        """Return the students on the roster. Without one, they are all who have handed in anything."""
        if roster := self._records.roster:
            self._warnings += roster.roster.warnings
            return roster.enrolled
        keys = {key for name in self._course.policies for key in self._records.database.read(Table.CREDITS, name)}
        return [RosterEntry(Person(key), NO_ROW, course_id=key) for key in sorted(keys, key=str.casefold)]

    def _read_assignment(self, name: str, bank: LateBank) -> tuple[TermAssignment, dict[str, TermCell]]:
        """Return an assignment with each student's cell, and warn of what is not final."""
        records = self._records
        results = records.load(name, bank, FEW_RESULTS)
        scheme = results.info.scheme if results else None
        assignment = TermAssignment(name, scheme.title, scheme.points) if scheme else TermAssignment(name, name, None)
        if reason := records.why_not_final(name):
            self._warnings.append(reason)
            terms = records.terms(name)
            return assignment, {key: _cell_without_class(terms.get(key, StudentExceptions())) for key in self.members}

        assert results
        present = {student.person.key for student in results.students}
        absent = [Student(member.person) for key, member in self.members.items() if key not in present]
        builder = RowBuilder(replace(results, students=[*results.students, *absent]), records.output(name).book.read())
        cells = {}
        advice = []
        for student in builder.records:
            key = student.person.key
            if key in self.members:
                row = builder.build_row(student)
                state = GradeState.NOT_DUE if _is_awaited(row) and builder.finder.due(student) else row.state
                cells[key] = TermCell(row.total, state, row.free_days)
                if row.total is None and state != GradeState.EXCUSED:
                    advice.append((_advise(name, row, state), key))
                self.platform_use.add(student)
            elif not student.member:
                advice.append((_UNMATCHED, key))
        self._warn(name, group_pairs(advice))
        return assignment, cells

    def _warn(self, assignment: str, keys_by_advice: Mapping[str, list[str]]) -> None:
        for advice, keys in keys_by_advice.items():
            self._warnings.append(f"`{assignment}`: the work of {list_names(keys)} {advice}.")


def _is_awaited(row: GradeRow) -> bool:
    """Return whether the student has handed in nothing, which is not 0 yet."""
    return row.state is GradeState.MISSING and not row.result and not row.student.doubt


def _cell_without_class(terms: StudentExceptions) -> TermCell:
    """Return a student's cell in an assignment whose grades cannot be used."""
    return TermCell(None, GradeState.EXCUSED if terms.is_excused else GradeState.NOT_GRADED)


def _advise(assignment: str, row: GradeRow, state: GradeState) -> str:
    """Return the end of a sentence about a student's work, which says why it has no total and what to do."""
    if state == GradeState.NOT_DUE:
        return "is not due yet"
    if row.student.doubt and not row.result:
        return (
            f"may not be missing: see `status` in the grades of `{assignment}`. "
            "Correct the roster or the file's name, or give them the exception total=0"
        )
    if not row.result:
        return "is missing, but there is no `due` after which that is 0. Add one"
    if state == GradeState.GRADER_ERROR:
        return f"met an error of the grader's. Run `grader class {assignment}`"
    return f"waits for a mark or a decision. Run `grader review {assignment}`"
