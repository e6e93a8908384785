"""Each student's row in the gradebook: a result with their marks, and whatever staff should know about it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook import anchors, decisions, lateness, marks, rubrics, submissions
from grader.gradebook.book import Gradebook, Mark, OverriddenScore, Rubric, StudentRecord
from grader.gradebook.lateness import CandidateAttempt, ClassPolicy, HoldReason
from grader.gradebook.marks import EARLIER_ATTEMPT
from grader.model import holds
from grader.model.attempts import Attempt, EarlierAttempt
from grader.model.result import ZERO, CaseResult, Feedback, LineComment, Part, Result, Verdict
from grader.model.scheme import Item, ItemKind, Scheme
from grader.model.students import Student
from grader.model.text import clip, format_points, one_line, pluralize
from grader.reports import causes

_LONGEST_EVIDENCE = 2000


class GradedSubmission(NamedTuple):
    work: str  # the digest of the submission's files
    result: Result


class MarkingTask(NamedTuple):
    """An item that awaits a person."""

    item: Item
    text: str
    evidence: str = ""
    held: tuple[str, ...] = ()  # the ids of the cases to decide about
    comment: str = ""  # which a marker gave without a score


@dataclass
class GradeRow:
    student: Student
    result: Result | None
    work: str = ""
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tasks: list[MarkingTask] = field(default_factory=list)
    replaced: dict[str, tuple[Mark, OverriddenScore]] = field(
        default_factory=dict
    )  # for each new override, by its item

    attempt: Attempt | None = None  # the one that counts
    unmarked: Result | None = None  # Its held cases are decided.
    is_waiting: bool = False  # for its turn to be graded
    held: dict[str, CaseResult] = field(default_factory=dict)  # as the grader gave them, by id
    undecided: list[str] = field(default_factory=list)  # the ids of those that no mark settles
    questions: list[HoldReason] = field(default_factory=list)  # about the policy, which hold the total
    settled: list[HoldReason] = field(default_factory=list)  # those that a mark has answered
    unconfirmed: Fraction = ZERO  # what an earlier attempt may have earned beyond its score here
    is_earlier_attempt: bool = False  # Its score is that of an attempt whose files the download lacks.

    def can_use(self, item: Item) -> bool:
        """Say whether a mark for the item would count. An override is for one attempt's automatic score."""
        return item.kind is not ItemKind.OVERRIDE or (item.name == EARLIER_ATTEMPT) == self.is_earlier_attempt

    def held_for(self, item: Item) -> list[str]:
        """Return the ids of the held cases that a new mark for the item would settle."""
        if item.kind is ItemKind.HELD:
            return self.undecided or list(self.held)
        return [each for each, case in self.held.items() if item.kind is ItemKind.OVERRIDE and case.group == item.group]

    @property
    def state(self) -> str:
        if self.is_waiting:
            return "unfinished"
        if not self.result or not self.student.attempts:
            return "missing"
        verdicts = {case.verdict for case in self.result.cases}
        if self.questions:
            verdicts.add(Verdict.HELD)
        for verdict in (Verdict.GRADER_ERROR, Verdict.HELD, Verdict.NOT_BUILT):
            if verdict in verdicts:
                return verdict.value
        return "pending" if self.result.total is None else "graded"

    @property
    def status(self) -> str:
        return "; ".join([self.state, *self.remarks])

    @property
    def name(self) -> str:
        return display_name(self.student)


def display_name(student: Student) -> str:
    """The roster's, if it has one."""
    return (student.member and student.member.person.name) or student.person.name


class RowBuilder:
    """Combines results with the marks in a book that has enrolled `students`."""

    def __init__(
        self,
        scheme: Scheme,
        book: Gradebook,
        students: list[Student],
        graded: Mapping[Attempt, GradedSubmission],
        empty_result: Callable[[], Result],
        files_of: Callable[[str], Mapping[str, bytes]],
        roster_work: Mapping[str, Collection[str]],
    ) -> None:
        """`empty_result` gives the result of handing in nothing."""
        self._scheme = scheme
        self._files_of = files_of
        self._book = book
        self._students = students
        self._graded = graded
        self._empty_result = empty_result
        self._items = scheme.items
        self._partners: dict[Attempt, list[Student]] = {}
        for student in students:
            for attempt in student.attempts:
                self._partners.setdefault(attempt, []).append(student)
        self.records = {student: self._record(student) for student in students}
        self.policy = ClassPolicy(scheme, self.records, roster_work)

    def rows(self) -> list[GradeRow]:
        return [self.row(student) for student in self._students]

    def partners_of(self, student: Student) -> list[Student]:
        """Return the others whose marks may count for the student."""
        return [each for each in dict.fromkeys(self._team(student.attempts)) if each is not student]

    def unused_marks(self) -> list[str]:
        """Return a warning for the marks of each student who has left, and for each mark whose group has gone."""
        warnings = []
        keys = {student.person.key for student in self._students}
        for key, record in self._book.students.items():
            if key in keys:
                for name in sorted(record.marks.keys() - self._items.keys()):
                    warnings.append(f"The mark of {key} for `{name}` is kept but not used: there is no such group.")
            elif record.marks:
                warnings.append(f"The marks of {key} are kept but not used: that student is not in the class.")
        return warnings

    def own_marks(self, student: Student) -> dict[Item, Mark]:
        kept = self._record(student).marks
        return {self._items[name]: mark for name, mark in kept.items() if name in self._items}

    def marks_of(self, student: Student) -> dict[Item, Mark]:
        """Their own marks, and their partners' manual ones and decisions."""
        return self._given(student, student.attempts)

    def _given(self, student: Student, attempts: list[Attempt]) -> dict[Item, Mark]:
        given: dict[Item, Mark] = {}
        for partner in self._team(attempts):
            given |= {item: mark for item, mark in self.own_marks(partner).items() if not item.needs_reason}
        return given | self.own_marks(student)

    def comments_of(self, student: Student) -> list[LineComment]:
        """Partners share their code, and so the comments on it."""
        return sorted({each for member in self._team(student.attempts) for each in self._record(member).line_comments})

    def _team(self, attempts: list[Attempt]) -> list[Student]:
        return [partner for attempt in attempts for partner in self._partners[attempt]]

    def _record(self, student: Student) -> StudentRecord:
        """A run that is going on may have moved it to the student's new name."""
        key = student.person.key
        if key in self._book.students:
            return self._book.students[key]
        return next((record for record in self._book.students.values() if key in record.former_keys), StudentRecord())

    def row(self, student: Student) -> GradeRow:
        if not student.attempts:
            return self._missing_row(student)
        if not all(attempt in self._graded for attempt in student.attempts):
            return GradeRow(student, None, is_waiting=True)
        options = [
            self._attempt_row(student, attempt, candidate)
            for attempt in student.attempts
            for candidate in self.policy.candidates(attempt, self._graded[attempt].work, self._partners[attempt])
        ]
        return max(reversed(options), key=_standing)  # The latest wins a tie.

    def is_in_doubt(self, student: Student) -> bool:
        """Say whether the student's row may have a question or an error of the grader, without making that row."""
        for attempt in student.attempts:
            (work, result), team = self._graded[attempt], self._partners[attempt]
            if result.withheld or any(each.earlier for each in self.policy.candidates(attempt, work, team)):
                return True
            if self.policy.lateness(student, attempt, work, team, None).hold_reason:
                return True
        return False

    def automatic_scores(self, student: Student) -> dict[str, list[Fraction | None]]:
        """Return what an override would replace in each attempt that may count, by item. No mark changes that."""
        scores: dict[str, list[Fraction | None]] = {name: [] for name, item in self._items.items() if item.needs_reason}
        for attempt in student.attempts:
            (work, result), team = self._graded[attempt], self._partners[attempt]
            for earlier in (each.earlier for each in self.policy.candidates(attempt, work, team)):
                penalty = self.policy.lateness(student, attempt, work, team, earlier).penalty
                scored = replace(result, late_penalty=penalty)
                for name, found in scores.items():
                    if earlier and name == EARLIER_ATTEMPT:
                        found.append(earlier.score)
                    else:
                        found.append(marks.replaced_score(scored, self._items[name]))
        return scores

    def _missing_row(self, student: Student) -> GradeRow:
        key = student.person.key
        row = GradeRow(student, None, remarks=list(student.remarks))
        usable = {}
        for item, mark in self.own_marks(student).items():
            # A mark for work that this download lacks must not turn into a total that has 0 for all the rest.
            if mark.work or item.kind in (ItemKind.LATE_PENALTY, ItemKind.HELD):
                row.warnings.append(
                    f"The mark of {key} for `{item.name}` is kept but not used: there is no submission."
                )
            else:
                usable[item] = mark
        if usable:
            _apply_marks(row, replace(self._empty_result(), submission=key), usable, self._items, self._book)
        return row

    def _attempt_row(self, student: Student, attempt: Attempt, candidate: CandidateAttempt) -> GradeRow:
        work, result = self._graded[attempt]
        late = self.policy.lateness(student, attempt, work, self._partners[attempt], candidate.earlier)
        remarks = [*student.remarks, *candidate.remarks, *late.remarks]
        row = GradeRow(student, None, work, remarks, attempt=attempt, is_earlier_attempt=bool(candidate.earlier))
        row.questions += [late.hold_reason] if late.hold_reason else []
        result = replace(result, submission=student.person.key, late_penalty=late.penalty)
        if candidate.earlier:
            result = _as_earlier_attempt(row, result, candidate.number, candidate.earlier, self._items[EARLIER_ATTEMPT])
        given = self._given(student, [attempt])
        if any(item not in given for partner in self._partners[attempt] for item in self.own_marks(partner)):
            row.remarks.append("a partner has an override")
        if any(work not in mark.work for item, mark in given.items() if item.kind is not ItemKind.HELD):
            row.remarks.append("marked before the submission changed")
        if comments := self.comments_of(student):
            texts = submissions.texts(result, self._files_of(work))
            comments = [anchors.locate(each, texts) for each in comments]
            sources = {**result.sources, **{each.file: texts[each.file] for each in comments if each.file in texts}}
            result = replace(result, sources=sources, line_comments=tuple(comments))
        for item in list(given):
            if not row.can_use(item):
                del given[item]
                subject = f"The mark of {student.person.key} for `{item.name}`"
                row.warnings.append(f"{subject} is kept but not used: another attempt counts.")
        _apply_marks(row, result, given, self._items, self._book)
        _hold_for_questions(row, given, self._items)
        unscored = self._record(student).unscored_comments
        row.tasks = [task._replace(comment=unscored.get(task.item.name, "")) for task in row.tasks]
        return row


def _as_earlier_attempt(row: GradeRow, result: Result, number: int, earlier: EarlierAttempt, item: Item) -> Result:
    """Return the result with the score that the platform recorded for that attempt in place of the automatic cases."""
    score = earlier.score
    if score is None or not item.minimum <= score <= item.maximum:  # Such a score is from other cases than these.
        score, row.unconfirmed = ZERO, item.maximum
    elif earlier.if_accepted is not None:
        row.unconfirmed = earlier.if_accepted - score
    row.questions += [lateness.UNKNOWN_SCORE] if row.unconfirmed else []
    row.remarks.append(f"attempt {number} counts, but the files are those of a later one")
    text = f"Attempt {number} is the one that counts, so its score stands here."
    entry = CaseResult(item.group, f"Attempt {number}", False, Verdict.PASSED, score, result.max_score, Feedback(text))
    return replace(result, cases=(entry, *(case for case in result.cases if case.is_pending)), notes=(text,))


def _hold_for_questions(row: GradeRow, given: Mapping[Item, Mark], items: Mapping[str, Item]) -> None:
    """Drop the row's questions that a mark has settled, and leave its total open for the others."""
    assert row.result
    row.settled = [each for each in row.questions if items[each.item] in given]
    row.questions = [each for each in row.questions if items[each.item] not in given]
    if lateness.UNKNOWN_SCORE not in row.questions:
        row.unconfirmed = ZERO
        if row.result.total == 0:  # No penalty can lower that.
            row.questions.clear()
    for question in row.questions:
        row.tasks.append(MarkingTask(items[question.item], f"Held, because {question.reason}. {question.advice}"))
        row.result = replace(row.result, needs_new_mark=True)


def _standing(row: GradeRow) -> tuple[bool, Fraction, bool]:
    """A withheld result might have been the best, so it outranks all others. A held one ranks by what it claims."""
    assert row.result
    best = holds.accept_all(row.result)
    claim = (best.score or ZERO) + best.bonus + row.unconfirmed - best.late_penalty
    return best.withheld, claim, not (row.result.held or row.questions)


def settle_held_cases(book: Gradebook, maker: RowBuilder, students: list[Student]) -> list[str]:
    """Give each mark that awaits grading the cases that are held now. Return lines that say which those are."""
    lines = []
    for student in students:
        key = student.person.key
        awaiting = {item: mark for item, mark in maker.own_marks(student).items() if mark.awaits_grading}
        if not awaiting:
            continue
        row = maker.row(student)
        for item, mark in awaiting.items():
            cases = row.held_for(item) if row.work in mark.work else []
            book.students[key].marks[item.name] = decisions.settling(replace(mark, awaits_grading=False), cases, mark)
            if cases:
                names = clip(", ".join(row.held[each].name for each in cases), 200)
                lines.append(
                    f"The mark of {key} for `{item.name}` settles {pluralize(len(cases), 'held case')}: {names}."
                )
            elif item.kind is ItemKind.HELD:
                lines.append(f"The mark of {key} for `{item.name}` has no effect: no case of that work is held.")
    return lines


def remember_replaced_scores(book: Gradebook, rows: list[GradeRow]) -> None:
    """Record what each new override replaced, so that a later run can tell when that has changed."""
    for row in rows:
        kept = book.students.get(row.student.person.key, StudentRecord()).marks
        for name, (mark, replaced) in row.replaced.items():
            if kept.get(name) == mark:
                kept[name] = replace(mark, replaced=replaced)


def _apply_marks(
    row: GradeRow, result: Result, given: dict[Item, Mark], items: Mapping[str, Item], book: Gradebook
) -> None:
    """Give `row` its result and its tasks. `result` has no marks yet."""
    result = _apply_decisions(row, result, {item: mark for item, mark in given.items() if mark.is_valid_for(item)})
    row.unmarked = result
    accepted = {}
    for item in items.values():
        mark = given.get(item)
        if item.kind is ItemKind.HELD:
            if row.undecided:
                row.tasks.append(_held_task(result, item, row.undecided))
                row.remarks += ["an earlier decision is about other cases"] if mark else []
        elif mark is None:
            if item.kind is ItemKind.MANUAL:
                row.tasks.append(_task(result, item))
        elif mark.is_valid_for(item):
            accepted[item] = mark
            if item.kind is not ItemKind.MANUAL:
                _compare_with_grader(row, result, item, mark)
        else:
            reason = _why_outdated(item, mark)
            row.tasks.append(_task(result, item, f"Mark this again: {reason}."))
            row.remarks.append(f"{item.name} must be marked again")
            row.warnings.append(f"{row.student.person.key} needs a new mark for `{item.name}`: {reason}.")
            if not _is_in_manual_part(result, item):
                result = replace(result, needs_new_mark=True)
    lines = {item: rubrics.applied(mark, book.rubrics.get(item.name, Rubric())) for item, mark in accepted.items()}
    row.result = marks.apply(result, accepted, lines)


def _apply_decisions(row: GradeRow, result: Result, given: Mapping[Item, Mark]) -> Result:
    """Return the result without the holds that the marks settle, and tell `row` which those are."""
    if not (positions := decisions.held_positions(result, row.work)):
        return result
    row.held = {each: result.cases[position] for each, position in positions.items()}
    result = decisions.apply(result, positions, given)
    result = holds.skip_held_cases(result, decisions.overridden(result, positions, given))
    row.undecided = [each for each, position in positions.items() if result.cases[position].is_held]
    return result


def _held_task(result: Result, item: Item, cases: list[str]) -> MarkingTask:
    text = f"Write `accept` or `reject` as the score of {pluralize(len(cases), 'held case')}."
    reasons = " | ".join(one_line(f"{each.title}: {each.message}") for each in causes.group_held(result.held))
    return MarkingTask(item, text, clip(reasons, _LONGEST_EVIDENCE), tuple(cases))


def _is_in_manual_part(result: Result, item: Item) -> bool:
    """Such an item keeps the total empty just by being pending. A bonus or an override does not."""
    return item.kind is ItemKind.MANUAL and all(case.part is Part.MANUAL for case in marks.entries(result, item))


def _task(result: Result, item: Item, preface: str = "") -> MarkingTask:
    if item.kind is not ItemKind.MANUAL:
        return MarkingTask(item, f"{preface} The score `none` restores the grader's own.")
    cases = marks.entries(result, item)
    text = " ".join([preface, *(case.message for case in cases)]).strip()
    evidence = " | ".join(one_line(str(each)) for case in cases for each in case.evidence)
    return MarkingTask(item, text, evidence)


def _why_outdated(item: Item, mark: Mark) -> str:
    old = f"it was {marks.describe(mark)}"
    if mark.scale is None:
        return f"{old}, and nothing records out of how many points"
    if mark.scale.kind is not item.kind:
        change = "manual" if item.kind is ItemKind.MANUAL else "automatic"
        return f"{old}, and the group has become {change}"
    if mark.scale.maximum != item.maximum:
        change = f"from {format_points(mark.scale.maximum)} to {format_points(item.maximum)}"
        return f"{old}, and the maximum has changed {change}"
    return f"{old}, which is outside the range from {format_points(item.minimum)} to {format_points(item.maximum)}"


def _compare_with_grader(row: GradeRow, result: Result, item: Item, mark: Mark) -> None:
    """An override was a decision about one automatic score. Say so if the grader has come to another."""
    is_open = any(question.item == item.name for question in row.questions)
    score = None if is_open else marks.replaced_score(result, item)
    if mark.replaced is None:
        row.replaced[item.name] = mark, OverriddenScore(score)
    if score is None or score == mark.score:
        return
    subject = f"`{item.name}` of {row.student.person.key}"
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
