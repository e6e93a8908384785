"""A course's gradebook, read with its roster, its exceptions and its assignments' policies as they are now."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from grader import assignment as assignments
from grader.course import roster_source, upgrade
from grader.course.assignment_digest import assignment_digest
from grader.course.enrolment import ClassRoster, enrol_in_book
from grader.course.roster_source import RosterChoice
from grader.course.site_work import SiteWork
from grader.gradebook import book_store, class_store
from grader.gradebook.class_results import ClassResults
from grader.gradebook.class_store import ClassStore
from grader.gradebook.course_rules import CourseRules, StudentExceptions
from grader.gradebook.database import COURSE, Table, now
from grader.gradebook.exceptions import Exceptions
from grader.gradebook.late_bank import Claim, LateBank
from grader.gradebook.marks import EARLIER_ATTEMPT
from grader.gradebook.output_dir import OutputDir, database_in
from grader.gradebook.recrediting import Recrediting
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.rows import GradeRow
from grader.gradebook.site_records import Grant
from grader.gradebook.tables import decode, read_records, replace_records
from grader.intake.accounts import list_accounts
from grader.intake.course_roster import CourseRoster
from grader.model.course import Course
from grader.model.grouping import group_pairs
from grader.model.people import NO_ROW, RosterEntry
from grader.model.policy import NEVER
from grader.model.scheme import ItemKind, Scheme
from grader.storage.digests import digest

FEW_RESULTS = 16  # to keep in memory, when a class is read once from start to end


def check_sheets(course: Course) -> list[str]:
    """Return the warnings about a course's roster and exceptions. Raise AuthorError if they have errors."""
    records = CourseRecords(course)
    warnings = [*(records.roster.roster.warnings if records.roster else ()), *records.warnings]
    list_accounts(course.staff, records.roster.rows if records.roster else (), warnings)
    return warnings


class CourseRecords:
    """Only `sync` and `record_roster` write to the gradebook."""

    def __init__(self, course: Course, grading: Scheme | None = None) -> None:
        """Read the course's sheets. `grading` is the assignment that is about to be graded, if any."""
        self.database = database_in(course.out)
        self._grading = grading
        self._cached_claims: dict[str, tuple[object, list[tuple[str, Claim]]]] = {}
        self._read_sheets(course)

    @staticmethod
    def at(folder: Path) -> "CourseRecords":
        """Return the records of the course that has its course.yaml in `folder`."""
        return CourseRecords(assignments.load_course(folder))

    def reload(self, course: Course | None = None) -> None:
        """Read the sheets again, and the `course` if none is given. On an error, raise it and keep the old."""
        self._read_sheets(course or assignments.load_course(self.course.folder))

    def _read_sheets(self, course: Course) -> None:
        """Read the roster and the exceptions. Raise AuthorError if they have errors."""
        roster, exceptions, enrolment = None, None, digest({})
        if course.roster:
            known = read_records(self.database, Table.STUDENTS, COURSE, RosterEntry)
            roster = CourseRoster(course.roster, list(course.policies), known)
            enrolment = digest({"": roster.roster.data}, [member.course_id for member in roster.roster.members])
            exceptions = self._read_exceptions(course, roster, read_records(self.database, Table.GRANTS, COURSE, Grant))
        self.course, self.roster, self._exceptions, self._enrolment = course, roster, exceptions, enrolment
        self.warnings = exceptions.warnings if exceptions else []

    def _read_exceptions(self, course: Course, roster: CourseRoster, grants: Mapping[str, Grant]) -> Exceptions | None:
        """Return the sheet's exceptions with the site's `grants`; None if there are neither. Raise AuthorError."""
        if not course.exceptions and not grants:
            return None
        history = self.database.read_history(Table.STUDENTS, COURSE)
        former = [decode(self.database, RosterEntry, text) for text in history]
        members = roster.roster.members
        exceptions = Exceptions(course.exceptions, members, course.policies, roster.find_student, former, grants)
        for scheme in filter(None, map(self._scheme, course.policies)):
            exceptions.check_totals(scheme.id, _highest_total(scheme))
        return exceptions

    def check_grants(self, grants: Mapping[str, Grant]) -> None:
        """Raise AuthorError if the exceptions would have errors with these in place of the site's present ones."""
        assert self.roster
        self._read_exceptions(self.course, self.roster, grants)

    def site_work(self, assignment: str) -> SiteWork:
        return SiteWork(self.database, assignment, self.course.policies[assignment], self.roster)

    def _scheme(self, assignment: str) -> Scheme | None:
        """Return the scheme that an assignment is being graded with, or else was; None if it has not been graded."""
        if self._grading and self._grading.id == assignment:
            return self._grading
        stored = ClassStore(self.database, assignment).read_class()
        return stored.info.scheme if stored else None

    def output(self, assignment: str) -> OutputDir:
        return OutputDir(self.course.out / assignment, assignment, self.database)

    def class_roster(
        self, assignment: str, choice: RosterChoice, kept_teams: Mapping[str, str], warnings: list[str]
    ) -> ClassRoster:
        """Return the roster for an assignment: the course's, joined with a platform's own sheet if `choice` is one."""
        if not self.roster:
            return ClassRoster(choice, choice.roster, self._enrolment)
        if not choice.roster or not choice.roster.platform:  # It is from before the class joined the course.
            choice = RosterChoice(column=choice.column)
        roster = self.roster.for_assignment(assignment, kept_teams, choice.roster, warnings)
        return ClassRoster(choice, roster, self._enrolment)

    def record_roster(self) -> None:
        """Store who is on the roster now, and who has dropped."""
        if self.roster:
            members = {each.course_id: replace(each, row=NO_ROW, group="") for each in self.roster.roster.members}
            replace_records(self.database, Table.STUDENTS, COURSE, members)

    def sync(self, skip: str = "") -> list[str]:
        """Bring each class but `skip` into the gradebook, and in line with the roster. Return messages for staff."""
        lines = []
        self.record_roster()
        for name in self.course.policies:
            if name != skip:
                lines += upgrade.import_older_files(self.output(name))
                lines += self._enrol_again(self.output(name))
        return lines

    def why_not_final(self, assignment: str) -> str:
        """Return why none of an assignment's grades can be used, with advice; empty if they can."""
        output = self.output(assignment)
        stored = output.classes.read_class()
        has_new_uploads = self.site_work(assignment).version() != (stored.info.site_work if stored else "")
        if output.classes.is_unfinished() or has_new_uploads or (stored and stored.info.enrolment != self._enrolment):
            return f"`{assignment}` has work that is not graded yet. Run `grader class {assignment}` to its end."
        if not stored:
            return f"`{assignment}` has not been graded. Run `grader class {assignment} SUBMISSIONS`."
        if stored.info.files not in ("", assignment_digest(self.course.folder / "testcases" / assignment)):
            return f"`{assignment}` has changed since it was graded. Run `grader class {assignment}`."
        return ""

    def bank(self, skip: str = "") -> LateBank:
        """Return the bank of free days, with each student's claims in all assignments but `skip`."""
        names = [name for name, policy in self.course.policies.items() if name != skip and policy.free_days]
        return LateBank(self.course.free_days, group_pairs(each for name in names for each in self._claims(name)))

    def _claims(self, assignment: str) -> list[tuple[str, Claim]]:
        """Return each claim in an assignment, with its student's key. They are cached until an input changes."""
        with self.database.snapshot():
            revision = self.database.revision((*class_store.TABLES, *book_store.TABLES), assignment)
            version = revision, self.course.free_days, self.course.policies[assignment], self.terms(assignment)
            cached_version, claims = self._cached_claims.get(assignment, (None, []))
            if cached_version != version:
                results = self.load(assignment, LateBank(self.course.free_days), FEW_RESULTS)
                claims = RowBuilder(results, self.output(assignment).book.read()).claims() if results else []
                self._cached_claims[assignment] = version, claims
        return claims

    def awaited_assignments(self, assignment: str, rows: Iterable[GradeRow]) -> dict[str, str]:
        """Return, by student, an ungraded, earlier assignment that may take the free days that they spend here."""
        policies = self.course.policies
        ungraded = [name for name, policy in policies.items() if policy.free_days and not self._scheme(name)]
        awaited = {}
        for row in rows:
            if row.free_days == 0 or not row.candidate:
                continue
            due = row.candidate.hand_in.due.final
            position = policies[assignment].to_utc(due) if due else NEVER, assignment
            for name in ungraded:
                terms = self.terms(name).get(row.key, StudentExceptions())
                other_due = terms.due or policies[name].due
                if other_due and not terms.replaces_grade and (policies[name].to_utc(other_due), name) < position:
                    awaited[row.key] = name
        return awaited

    def terms(self, assignment: str) -> Mapping[str, StudentExceptions]:
        """Return what the exceptions change in an assignment, by student."""
        return self._exceptions.terms(assignment) if self._exceptions else {}

    def rules(self, assignment: str, bank: LateBank) -> CourseRules:
        return CourseRules(self.terms(assignment), bank, now())

    def load(self, assignment: str, bank: LateBank, max_cached: int | None = None) -> ClassResults | None:
        """Return a graded class under today's policy and exceptions; None if it has not been graded."""
        if not (results := self.output(assignment).classes.load(max_cached)):
            return None
        results = results.with_policy(self.course.policies[assignment])
        return replace(results, rules=self.rules(assignment, bank))

    def _enrol_again(self, output: OutputDir) -> list[str]:
        """Credit a class's submissions by the roster, if that has changed and they have all been graded."""
        store = output.classes
        with self.database.transaction():
            stored = store.read_class()
            if not stored or stored.info.enrolment == self._enrolment or store.is_unfinished():
                return []
            results = store.load()
            if not results or not stored.empty_result or len(results.graded) < len(store.read_submissions()):
                return []
            info, warnings = stored.info, list[str]()
            choice = roster_source.load_saved(self.database, info)
            roster = self.class_roster(output.assignment, choice, info.teams, warnings)
            students = roster.enrol(list(results.graded), info.scheme.policy, warnings)
            work = {attempt: graded.work for attempt, graded in results.graded.items()}
            with output.book.edit() as book:
                lines = enrol_in_book(book, students)
                lines += Recrediting(book, store, students, work).move_all()
            info = roster.record(info._replace(warnings=tuple(warnings)), students, work, self.database)
            store.save_students(stored._replace(info=info), students)
        return [f"{output.assignment}: {line}" for line in lines]


def _highest_total(scheme: Scheme) -> Fraction:
    """Return the assignment's points with every bonus."""
    scored = [item for item in scheme.items.values() if item.kind in (ItemKind.MANUAL, ItemKind.OVERRIDE)]
    return max(scheme.points, sum((item.maximum for item in scored if item.name != EARLIER_ATTEMPT), Fraction()))
