"""Combining a class's results with its marks, into a row for each student."""

from dataclasses import replace
from fractions import Fraction

from grader.gradebook import attempt_rows, late_notes, marks
from grader.gradebook.book import Gradebook, Mark, StudentRecord
from grader.gradebook.candidates import Candidate, CandidateFinder
from grader.gradebook.class_results import ClassResults
from grader.gradebook.late_bank import Claim, Days
from grader.gradebook.marks import EARLIER_ATTEMPT, LATE_PENALTY
from grader.gradebook.row_marks import apply_marks
from grader.gradebook.rows import CLOSED, EXCUSED, OVERDUE, GradeRow, Ruling
from grader.model.attempts import Attempt
from grader.model.grade_state import GradeState
from grader.model.grouping import group_pairs
from grader.model.result import LineComment
from grader.model.scheme import Item, ItemKind
from grader.model.students import Student
from grader.model.text import format_points
from grader.storage.digests import digest

_UNUSED_MARK = "The mark of {} for `{}` is kept but not used: {}."


class RowBuilder:
    """Builds each student's `GradeRow` from a class's results and the marks in its book."""

    def __init__(self, results: ClassResults, book: Gradebook) -> None:
        """Find who shares each attempt, and each student's record in the book."""
        self._results = results
        self._book = book
        self._graded = results.graded
        self._items = results.info.scheme.items
        self._partners = group_pairs((attempt, student) for student in results.students for attempt in student.attempts)
        # A concurrent run may have moved a student's record to a new key.
        by_key = {key: record for record in book.students.values() for key in record.former_keys} | book.students
        self.records = {student: by_key.get(student.person.key) or StudentRecord() for student in results.students}
        self.finder = CandidateFinder(results, self.records, self._partners)

    def build_rows(self) -> list[GradeRow]:
        return [self.build_row(student) for student in self._results.students]

    def partners_of(self, student: Student) -> list[Student]:
        """Return the other students who share one of this student's attempts."""
        return [each for each in dict.fromkeys(self._team(student.attempts)) if each is not student]

    def unused_mark_warnings(self) -> list[str]:
        """Return a warning for the marks of each student who has left, and for each mark whose group has gone."""
        warnings = []
        keys = {student.person.key for student in self._results.students}
        for key, record in self._book.students.items():
            if key in keys:
                for name in sorted(record.marks.keys() - self._items.keys()):
                    warnings.append(_UNUSED_MARK.format(key, name, "there is no such group"))
            elif record.marks:
                warnings.append(f"The marks of {key} are kept but not used: that student is not in the class.")
        return warnings

    def own_marks(self, student: Student) -> dict[Item, Mark]:
        """Return the marks that the student was given for items that still exist, without their partners'."""
        stored = self.records[student].marks
        return {self._items[name]: mark for name, mark in stored.items() if name in self._items}

    def marks_with_partners(self, student: Student, attempts: list[Attempt]) -> dict[Item, Mark]:
        """Return the student's own marks, plus the manual marks and decisions of those who share `attempts`."""
        given: dict[Item, Mark] = {}
        for partner in self._team(attempts):
            given |= {item: mark for item, mark in self.own_marks(partner).items() if not item.needs_reason}
        return given | self.own_marks(student)

    def comments_of(self, student: Student) -> list[LineComment]:
        """Return the comments on the student's code, including those made to their partners."""
        return sorted({each for member in self._team(student.attempts) for each in self.records[member].line_comments})

    def _team(self, attempts: list[Attempt]) -> list[Student]:
        """Return everybody who shares one of the attempts, once for each attempt."""
        return [partner for attempt in attempts for partner in self._partners[attempt]]

    def build_row(self, student: Student) -> GradeRow:
        """Return the student's row, for the best of the attempts that may count, with their exceptions."""
        if not all(attempt in self._graded for attempt in student.attempts):
            return GradeRow(student, None, is_waiting=True)
        balance = self.finder.balance(student)
        options = [self._attempt_row(student, each) for each in self._candidates(student, balance)]
        row = attempt_rows.choose_best(options) if options else self._missing_row(student)
        wanted = attempt_rows.days_wanted(options) if options and not self._is_exempt(student) else Days()
        self._apply_rulings(row)
        if row.result:
            bank, position = self.finder.bank, self.finder.position(student)
            row.free_days = Days(min(balance.least, wanted.least), min(balance.most, wanted.most)).exact
            left = Claim(*position, (wanted,)).subtract_from(balance)
            late_notes.add_note(row, bank.size, left, bank.after_later_work(row.key, *position, left))
        return row

    def claims(self) -> list[tuple[str, Claim]]:
        """Return each claim on a student's bank of free days, with their key."""
        return [(student.person.key, claim) for student in self._results.students if (claim := self.claim(student))]

    def claim(self, student: Student) -> Claim | None:
        """Return what the student's work takes from their bank of free days; None if it is sure to take none."""
        if not student.attempts or self._is_exempt(student):
            return None
        wanted = []
        for balance in range(self.finder.bank.size + 1):
            candidates = self._candidates(student, Days(balance, balance))
            days = span = Days.spanning(each.days for each in candidates)
            if any(each.days != span for each in candidates):  # Results are slow to read, and only now do they matter.
                days = attempt_rows.days_wanted([self._attempt_row(student, each) for each in candidates])
            wanted.append(days)
            if balance >= span.most:  # A higher balance changes nothing.
                break
        return Claim(*self.finder.position(student), tuple(wanted)) if any(each.most for each in wanted) else None

    def is_overdue(self, student: Student) -> bool:
        """Return whether a course's student has handed in nothing by their own due date, so that they get 0."""
        rules = self._results.rules
        if not rules or student.attempts or student.doubt or not (due := self.finder.due(student)):
            return False
        return self._results.info.scheme.policy.to_utc(due) < rules.now

    def rules_digest(self) -> str:
        """Return a digest of all that the rows depend on, other than the class's own results and marks."""
        info, rules, students = self._results.info, self._results.rules, self._results.students
        claims = self.finder.bank.claims
        balances = {each.person.key: self.finder.balance(each) for each in students if each.person.key in claims}
        spent = {key: balance for key, balance in balances.items() if balance.least < self.finder.bank.size}
        overdue = [student.person.key for student in students if self.is_overdue(student)]
        terms = sorted(rules.terms.items()) if rules else []
        return digest({}, info.scheme.policy, info.enrolment, self.finder.bank.size, terms, spent, overdue)

    def _is_exempt(self, student: Student) -> bool:
        """Return whether staff's own penalty or total stands in place of the policy on late work."""
        return self._has_penalty_mark(student) or self.finder.terms(student).replaces_grade

    def _has_penalty_mark(self, student: Student) -> bool:
        mark = self.records[student].marks.get(LATE_PENALTY)
        return bool(mark and mark.is_valid_for(self._items[LATE_PENALTY]))

    def _candidates(self, student: Student, balance: Days) -> list[Candidate]:
        """Return the attempts that may count, for a student who has `balance` free days."""
        return self.finder.find(student, balance, ignore_closing=self._has_penalty_mark(student))

    def _apply_rulings(self, row: GradeRow) -> None:
        """Give the row the total of an exception, or 0 for work that is missing or came after closing."""
        terms = self.finder.terms(row.student)
        is_zero = not row.result and not terms.is_excused and self.is_overdue(row.student)
        if not row.result and (is_zero or terms.total is not None):
            row.result = replace(self._results.empty_result(), submission=row.key)
        if terms.is_excused:
            row.apply_ruling(EXCUSED)
        elif terms.total is not None:
            state = GradeState.GRADED if row.student.attempts else GradeState.MISSING
            note = f"Staff have set the total to {format_points(terms.total)}."
            row.apply_ruling(Ruling(terms.total, state, "set by an exception", note))
            row.remarks.append("the total is set by an exception")
        elif is_zero:
            row.apply_ruling(OVERDUE)
        elif row.candidate and row.candidate.assessment.is_closed:
            row.apply_ruling(CLOSED)

    def automatic_scores(self, student: Student, item: Item) -> list[Fraction | None]:
        """Return the score that an override of the item would replace, in each attempt that may count."""
        scores = []
        for candidate in self._candidates(student, self.finder.balance(student)):
            if candidate.earlier and item.name == EARLIER_ATTEMPT:
                scores.append(candidate.earlier.score)
            else:
                result = replace(self._graded[candidate.attempt].result, late_penalty=candidate.penalty)
                scores.append(marks.automatic_score(result, item))
        return scores

    def _missing_row(self, student: Student) -> GradeRow:
        """Return the row of a student who handed in nothing. It has a result only if a mark was given for no work."""
        key = student.person.key
        row = GradeRow(student, None, remarks=list(student.remarks))
        usable = {}
        for item, mark in self.own_marks(student).items():
            # A mark for work that this download lacks must not turn into a total that has 0 for all the rest.
            if mark.work or item.kind in (ItemKind.LATE_PENALTY, ItemKind.HELD):
                row.warnings.append(_UNUSED_MARK.format(key, item.name, "there is no submission"))
            else:
                usable[item] = mark
        if usable:
            apply_marks(row, replace(self._results.empty_result(), submission=key), usable, self._items, self._book)
        return row

    def _attempt_row(self, student: Student, candidate: Candidate) -> GradeRow:
        """Return the student's row as it is if `candidate` counts, with its late penalty, comments and marks."""
        attempt = candidate.attempt
        work, result = self._graded[attempt].work, self._graded[attempt].result
        row = GradeRow(student, None, work, [*student.remarks, *candidate.remarks], candidate=candidate)
        if candidate.hold_reason:
            row.hold_reasons.append(candidate.hold_reason)
        result = replace(result, submission=student.person.key, late_penalty=candidate.penalty)
        if candidate.earlier:
            result = attempt_rows.as_earlier_attempt(
                row, result, candidate.number, candidate.earlier, self._items[EARLIER_ATTEMPT]
            )
        given = self.marks_with_partners(student, [attempt])
        if any(item not in given for partner in self._partners[attempt] for item in self.own_marks(partner)):
            row.remarks.append("a partner has an override")
        if any(work not in mark.work for item, mark in given.items() if item.kind is not ItemKind.HELD):
            row.remarks.append("marked before the submission changed")
        if comments := self.comments_of(student):
            result = attempt_rows.with_line_comments(result, comments, self._results.submissions.read(work))
        for item in list(given):
            if not row.can_use(item):
                del given[item]
                row.warnings.append(_UNUSED_MARK.format(row.key, item.name, "another attempt counts"))
        apply_marks(row, result, given, self._items, self._book)
        attempt_rows.hold_total(row, given, self._items)
        unscored = self.records[student].unscored_comments
        row.tasks = [task._replace(comment=unscored.get(task.item.name, "")) for task in row.tasks]
        return row
