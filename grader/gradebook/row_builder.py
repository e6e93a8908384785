"""Combining a class's results with its marks, into a row for each student."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache

from grader.gradebook import anchors, decisions, lateness, marks, rubrics, submissions
from grader.gradebook.book import Gradebook, Mark, OverriddenScore, StudentRecord
from grader.gradebook.class_results import ClassResults
from grader.gradebook.lateness import Candidate, HandIn
from grader.gradebook.marks import EARLIER_ATTEMPT
from grader.gradebook.rows import GradeRow, MarkingTask
from grader.model import holds
from grader.model.attempts import Attempt, EarlierAttempt
from grader.model.grouping import group_pairs
from grader.model.result import ZERO, CaseResult, Feedback, LineComment, Part, Result, Verdict
from grader.model.scheme import Item, ItemKind
from grader.model.students import Student
from grader.model.text import clip, format_points, one_line, pluralize
from grader.reports import causes

_MAX_EVIDENCE_LENGTH = 2000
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
        self.records = {student: self._record(student) for student in results.students}
        self._has_lateness_data = lateness.has_lateness_data(self.records)
        self._candidates = cache(self._find_candidates)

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
        stored = self._record(student).marks
        return {self._items[name]: mark for name, mark in stored.items() if name in self._items}

    def marks_with_partners(self, student: Student, attempts: list[Attempt]) -> dict[Item, Mark]:
        """Return the student's own marks, plus the manual marks and decisions of those who share `attempts`."""
        given: dict[Item, Mark] = {}
        for partner in self._team(attempts):
            given |= {item: mark for item, mark in self.own_marks(partner).items() if not item.needs_reason}
        return given | self.own_marks(student)

    def comments_of(self, student: Student) -> list[LineComment]:
        """Return the comments on the student's code, including those made to their partners."""
        return sorted({each for member in self._team(student.attempts) for each in self._record(member).line_comments})

    def _team(self, attempts: list[Attempt]) -> list[Student]:
        """Return everybody who shares one of the attempts, once for each attempt."""
        return [partner for attempt in attempts for partner in self._partners[attempt]]

    def _record(self, student: Student) -> StudentRecord:
        """Return the student's record, or an empty one. A concurrent run may have moved it to a new key."""
        key = student.person.key
        if key in self._book.students:
            return self._book.students[key]
        return next((record for record in self._book.students.values() if key in record.former_keys), StudentRecord())

    def build_row(self, student: Student) -> GradeRow:
        """Return the student's row, for the best of the attempts that may count."""
        if not student.attempts:
            return self._missing_row(student)
        if not all(attempt in self._graded for attempt in student.attempts):
            return GradeRow(student, None, is_waiting=True)
        options = [
            self._attempt_row(student, attempt, candidate)
            for attempt in student.attempts
            for candidate in self._candidates(student, attempt)
        ]
        return max(reversed(options), key=_rank)  # The latest wins a tie.

    def _find_candidates(self, student: Student, attempt: Attempt) -> list[Candidate]:
        """Return what may count under the policy, of this attempt and the earlier ones whose files are lacking."""
        info, work = self._results.info, self._graded[attempt].work
        team = {each: self.records[each] for each in self._partners[attempt]}
        is_newer = work not in info.roster_work.get(student.person.key, [work])
        return HandIn(info.scheme, student, attempt, work, team, is_newer, self._has_lateness_data).candidates()

    def automatic_scores(self, student: Student, item: Item) -> list[Fraction | None]:
        """Return the score that an override of the item would replace, in each attempt that may count."""
        scores = []
        for attempt in student.attempts:
            for candidate in self._candidates(student, attempt):
                if candidate.earlier and item.name == EARLIER_ATTEMPT:
                    scores.append(candidate.earlier.score)
                else:
                    result = replace(self._graded[attempt].result, late_penalty=candidate.penalty)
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
            _apply_marks(row, replace(self._results.empty_result(), submission=key), usable, self._items, self._book)
        return row

    def _attempt_row(self, student: Student, attempt: Attempt, candidate: Candidate) -> GradeRow:
        """Return the student's row as it is if `candidate` counts, with its late penalty, comments and marks."""
        work, result = self._graded[attempt]
        remarks = [*student.remarks, *candidate.remarks]
        row = GradeRow(student, None, work, remarks, attempt=attempt, is_earlier_attempt=bool(candidate.earlier))
        if candidate.hold_reason:
            row.hold_reasons.append(candidate.hold_reason)
        result = replace(result, submission=student.person.key, late_penalty=candidate.penalty)
        if candidate.earlier:
            result = _as_earlier_attempt(row, result, candidate.number, candidate.earlier, self._items[EARLIER_ATTEMPT])
        given = self.marks_with_partners(student, [attempt])
        if any(item not in given for partner in self._partners[attempt] for item in self.own_marks(partner)):
            row.remarks.append("a partner has an override")
        if any(work not in mark.work for item, mark in given.items() if item.kind is not ItemKind.HELD):
            row.remarks.append("marked before the submission changed")
        if comments := self.comments_of(student):
            result = _with_line_comments(result, comments, self._results.submissions.read(work))
        for item in list(given):
            if not row.can_use(item):
                del given[item]
                row.warnings.append(_UNUSED_MARK.format(row.key, item.name, "another attempt counts"))
        _apply_marks(row, result, given, self._items, self._book)
        _hold_total(row, given, self._items)
        unscored = self._record(student).unscored_comments
        row.tasks = [task._replace(comment=unscored.get(task.item.name, "")) for task in row.tasks]
        return row


def _with_line_comments(result: Result, comments: list[LineComment], files: Mapping[str, bytes]) -> Result:
    """Return the result with the comments at their current lines, and with each commented file among its sources."""
    texts = submissions.text_files(result, files)
    located = tuple(anchors.locate(each, texts) for each in comments)
    commented = {each.file: texts[each.file] for each in located if each.file in texts}
    return replace(result, sources={**result.sources, **commented}, line_comments=located)


def _as_earlier_attempt(row: GradeRow, result: Result, number: int, earlier: EarlierAttempt, item: Item) -> Result:
    """Return the result with its automatic cases replaced by the platform's score for an earlier attempt.

    If that score is missing or not final, `row` gets a reason to hold its total.
    """
    score = earlier.score
    if score is None or not item.minimum <= score <= item.maximum:  # Such a score is from other cases than these.
        score, row.unconfirmed_points = ZERO, item.maximum
    elif earlier.if_accepted is not None:
        row.unconfirmed_points = earlier.if_accepted - score
    if row.unconfirmed_points:
        row.hold_reasons.append(lateness.UNKNOWN_SCORE)
    row.remarks.append(f"attempt {number} counts, but the files are those of a later one")
    text = f"Attempt {number} is the one that counts, so its score stands here."
    entry = CaseResult(
        item.group,
        f"Attempt {number}",
        hidden=False,
        verdict=Verdict.PASSED,
        score=score,
        max_score=result.max_score,
        feedback=Feedback(text),
    )
    return replace(result, cases=(entry, *(case for case in result.cases if case.is_pending)), notes=(text,))


def _hold_total(row: GradeRow, given: Mapping[Item, Mark], items: Mapping[str, Item]) -> None:
    """Leave the row's total open, with a task for staff, for each of its hold reasons that no mark has settled."""
    assert row.result
    row.settled_reasons = [each for each in row.hold_reasons if items[each.item] in given]
    row.hold_reasons = [each for each in row.hold_reasons if items[each.item] not in given]
    if lateness.UNKNOWN_SCORE not in row.hold_reasons:
        row.unconfirmed_points = ZERO
        if row.result.total == 0:  # No penalty can lower that.
            row.hold_reasons.clear()
    for reason in row.hold_reasons:
        row.tasks.append(MarkingTask(items[reason.item], f"Held, because {reason.reason}. {reason.advice}"))
        row.result = replace(row.result, needs_new_mark=True)


def _rank(row: GradeRow) -> tuple[bool, Fraction, bool]:
    """Return the sort key by which the best of a student's attempts is chosen.

    A withheld result might have been the best, so it outranks all others. A held one ranks as if it were accepted.
    """
    assert row.result
    best = holds.accept_all(row.result)
    claim = (best.score or ZERO) + best.bonus + row.unconfirmed_points - best.late_penalty
    return best.withheld, claim, not (row.result.held or row.hold_reasons)


def settle_held_cases(book: Gradebook, builder: RowBuilder, students: list[Student]) -> list[str]:
    """Bind each mark from a sheet that named no held cases to those that are held now. Return messages about it."""
    lines = []
    for student in students:
        key = student.person.key
        awaiting = {item: mark for item, mark in builder.own_marks(student).items() if mark.awaits_grading}
        if not awaiting:
            continue
        row = builder.build_row(student)
        for item, mark in awaiting.items():
            cases = row.held_for(item) if row.work in mark.work else []
            settled = decisions.with_settled_cases(mark, cases, earlier=mark)
            book.students[key].marks[item.name] = replace(settled, awaits_grading=False)
            if cases:
                names = clip(", ".join(row.held[each].name for each in cases), 200)
                lines.append(
                    f"The mark of {key} for `{item.name}` settles {pluralize(len(cases), 'held case')}: {names}."
                )
            elif item.kind is ItemKind.HELD:
                lines.append(f"The mark of {key} for `{item.name}` has no effect: no case of that work is held.")
    return lines


def record_overridden_scores(book: Gradebook, rows: list[GradeRow]) -> None:
    """Record what each new override replaced, so that a later run can tell when that has changed."""
    for row in rows:
        stored = book.students.get(row.key, StudentRecord()).marks
        for name, (mark, replaced) in row.new_overrides.items():
            if stored.get(name) == mark:
                stored[name] = replace(mark, replaced=replaced)


def _apply_marks(
    row: GradeRow, result: Result, given: dict[Item, Mark], items: Mapping[str, Item], book: Gradebook
) -> None:
    """Set the row's result to the unmarked `result` plus the valid marks, and add a task for each missing one."""
    if positions := decisions.held_positions(result, row.work):
        row.held = {each: result.cases[position] for each, position in positions.items()}
        valid = {item: mark for item, mark in given.items() if mark.is_valid_for(item)}
        result = decisions.apply_decisions(result, positions, valid)
        row.undecided = [each for each, position in positions.items() if result.cases[position].is_held]
    row.unmarked = result
    accepted = {}
    for item in items.values():
        mark = given.get(item)
        if item.kind is ItemKind.HELD:
            if row.undecided:
                row.tasks.append(_held_task(result, item, row.undecided))
                if mark:
                    row.remarks.append("an earlier decision is about other cases")
        elif mark is None:
            if item.kind is ItemKind.MANUAL:
                row.tasks.append(_marking_task(result, item))
        elif mark.is_valid_for(item):
            accepted[item] = mark
            if item.kind is not ItemKind.MANUAL:
                _check_override(row, result, item, mark)
        else:
            reason = _outdated_reason(item, mark)
            row.tasks.append(_marking_task(result, item, f"Mark this again: {reason}."))
            row.remarks.append(f"{item.name} must be marked again")
            row.warnings.append(f"{row.key} needs a new mark for `{item.name}`: {reason}.")
            if not _is_in_manual_part(result, item):
                result = replace(result, needs_new_mark=True)
    lines = {item: rubrics.applied_lines(mark, book.rubric(item.name)) for item, mark in accepted.items()}
    row.result = marks.apply_marks(result, accepted, lines)


def _held_task(result: Result, item: Item, cases: list[str]) -> MarkingTask:
    """Return the task of accepting or rejecting the held cases with these ids."""
    text = f"Write `accept` or `reject` as the score of {pluralize(len(cases), 'held case')}."
    reasons = " | ".join(one_line(f"{each.title}: {each.message}") for each in causes.group_held(result.held))
    return MarkingTask(item, text, clip(reasons, _MAX_EVIDENCE_LENGTH), tuple(cases))


def _is_in_manual_part(result: Result, item: Item) -> bool:
    """Return whether the item is manual and no bonus, so that the total stays empty while it is pending."""
    return item.kind is ItemKind.MANUAL and all(case.part is Part.MANUAL for case in marks.item_cases(result, item))


def _marking_task(result: Result, item: Item, preface: str = "") -> MarkingTask:
    """Return the task of marking an item. For a manual one it has the YAML's instructions and the evidence."""
    if item.kind is not ItemKind.MANUAL:
        return MarkingTask(item, f"{preface} The score `none` restores the grader's own.")
    cases = marks.item_cases(result, item)
    text = " ".join([preface, *(case.message for case in cases)]).strip()
    evidence = " | ".join(one_line(str(each)) for case in cases for each in case.evidence)
    return MarkingTask(item, text, evidence)


def _outdated_reason(item: Item, mark: Mark) -> str:
    """Explain why a mark is no longer valid for its item."""
    old = f"it was {marks.describe_mark(mark)}"
    if mark.scale is None:
        return f"{old}, and nothing records out of how many points"
    if mark.scale.kind is not item.kind:
        change = "manual" if item.kind is ItemKind.MANUAL else "automatic"
        return f"{old}, and the group has become {change}"
    if mark.scale.maximum != item.maximum:
        change = f"from {format_points(mark.scale.maximum)} to {format_points(item.maximum)}"
        return f"{old}, and the maximum has changed {change}"
    return f"{old}, which is outside the range from {format_points(item.minimum)} to {format_points(item.maximum)}"


def _check_override(row: GradeRow, result: Result, item: Item, mark: Mark) -> None:
    """Warn in `row` if an override lowers the score, or if the grader's score has changed since it was given.

    For a new override, note in `row` the score that it replaces.
    """
    is_open = any(reason.item == item.name for reason in row.hold_reasons)
    score = None if is_open else marks.automatic_score(result, item)
    if mark.replaced is None:
        row.new_overrides[item.name] = mark, OverriddenScore(score)
    if score is None or score == mark.score:
        return
    subject = f"`{item.name}` of {row.key}"
    if mark.replaced is None:
        # The marker may have been looking at an older and lower score.
        if item.kind is ItemKind.OVERRIDE and mark.score < score:
            row.warnings.append(
                f"An override lowers {subject} from {format_points(score)} to {format_points(mark.score)}."
            )
    elif mark.replaced.score != score:
        before = "gave no score" if mark.replaced.score is None else f"gave {format_points(mark.replaced.score)}"
        row.remarks.append(
            f"{item.name} is set to {format_points(mark.score)}, but the grader gives {format_points(score)}"
        )
        row.warnings.append(
            f"{subject} was set to {format_points(mark.score)} when the grader {before}. "
            f"The grader gives {format_points(score)} now, but the mark still counts. "
            "Take it back with the score `none`, or confirm it with a new comment."
        )
