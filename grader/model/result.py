"""The result of grading a submission. Gradebooks store these types by their field names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from grader.model.errors import Location
from grader.model.text import format_points, more_points_are, pluralize

ZERO = Fraction(0)
MISSING_EVIDENCE = "The rest of the evidence"  # the name of the entry that says why gathering stopped


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG = "wrong"
    CRASHED = "crashed"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    OUTPUT_LIMIT = "output_limit"
    NOT_BUILT = "not_built"
    SKIPPED = "skipped"
    PENDING = "pending"
    HELD = "held"  # It earned points that the audit could not confirm, so a person decides.
    GRADER_ERROR = "grader_error"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


# The others wait for staff, and so does their feedback.
_DECIDED = frozenset(Verdict) - {Verdict.PENDING, Verdict.HELD, Verdict.GRADER_ERROR}
_REVEALED_VERDICTS = {"none": frozenset[Verdict](), "failed": _DECIDED - {Verdict.PASSED}, "all": _DECIDED}


class Part(StrEnum):
    """Which part of the total an entry counts towards."""

    AUTOMATIC = "automatic"
    MANUAL = "manual"
    BONUS = "bonus"


class Feedback(NamedTuple):
    """What a student is told about one case. Empty parts are left out."""

    reason: str = ""
    mistake: str = ""  # its kind, in words that fit any student who makes it
    call: str = ""
    expected: str = ""
    got: str = ""
    printed: str = ""
    trace: tuple[str, ...] = ()  # the student's own lines, quoted
    lines: tuple[Location, ...] = ()
    advice: str = ""
    path: tuple[tuple[str, bool], ...] = ()  # `got` again, as items and whether each is the broken step
    step: int = 0  # the index of the step that failed
    subject: str = ""  # the function that has the mistake
    by_author: bool = False  # for a `grader_error`: the assignment's own code failed, and not the machine
    is_vague: bool = False  # Different mistakes get this `mistake`, so only the rest can tell them apart.

    @property
    def cause(self) -> str:
        """The kind of mistake with the function that has it, by which like failures are grouped."""
        return f"{self.subject}: {self.mistake}" if self.subject else self.mistake

    @property
    def message(self) -> str:
        """All the parts as one text: the call, what was expected and got, the reason, the trace and the advice."""
        labelled = (("expected  ", self.expected), ("returned  ", self.got), ("printed   ", self.printed))
        rows = [label + text.replace("\n", "\n" + " " * len(label)) for label, text in labelled if text]
        return "\n".join(filter(None, [self.call, *rows, self.reason, *self.trace, self.advice]))


@dataclass(frozen=True, slots=True)
class Judgement:
    """The verdict on one case, before it is turned into points."""

    verdict: Verdict
    feedback: Feedback = Feedback()  # noqa: RUF009  (a tuple)
    hint_keys: tuple[str, ...] = ()  # to look up the hint when scoring, so that editing a hint needs no new run
    credit: Fraction = ZERO  # the share of its points that a failed case earns, or that a held one claims
    hint: str = ""  # in place of the case's
    extra: Fraction = ZERO  # what a test scored above its weight or below 0, in units of weight

    @property
    def claims_pass(self) -> bool:
        """Whether the case has passed, or is held and passes if it is accepted."""
        return self.verdict is Verdict.PASSED or (self.verdict is Verdict.HELD and self.credit == 1)


PASSED = Judgement(Verdict.PASSED)
EXITS_EARLY = "ends the course's driver"  # a `Feedback.mistake`
FORFEITED = Feedback("This case passed, but its group earns points only if every case does.")
HELD_FOR_STUDENT = Feedback("The grader could not confirm this result, so a person will look at it.")


class Hold(NamedTuple):
    """What an entry scores once a person has decided. Until then it scores 0."""

    if_accepted: Fraction
    if_rejected: Fraction
    group: int  # its number, as a public group and a hidden one may share a name
    is_pass: bool = True  # Otherwise it claims only a part of its points.
    all_or_nothing: bool = False  # It takes every held case of its group to be accepted.


class Evidence(NamedTuple):
    """A fact for whoever marks a manual item. It never changes a score."""

    name: str
    holds: bool | None  # None: the grader cannot tell
    detail: str = ""

    def __str__(self) -> str:
        answer = {True: "yes", False: "no", None: "cannot tell"}[self.holds]
        return f"{self.name}: {answer}" + (f" ({self.detail})" if self.detail else "")


class Picture(NamedTuple):
    """An SVG image for whoever marks a manual item."""

    name: str
    svg: str


class RubricLine(NamedTuple):
    """One choice that a marker can tick, with the points that it adds or takes."""

    points: Fraction
    text: str


class LineComment(NamedTuple):
    file: str
    line: int
    code: str  # that line, as it was then
    text: str
    above: tuple[str, ...] = ()  # the lines around it, in their order, which tell it from others like it
    below: tuple[str, ...] = ()
    has_twin: bool = False  # Another line of the file had the same code.


@dataclass(frozen=True, slots=True)
class CaseResult:
    """One entry of a result: a case, a manual item or a deduction, with its score."""

    group: str
    name: str
    hidden: bool
    verdict: Verdict
    score: Fraction  # below 0 for a penalty
    max_score: Fraction
    feedback: Feedback = Feedback()  # noqa: RUF009  (a tuple)
    hint: str = ""
    cpu_seconds: float | None = 0.0
    part: Part = Part.AUTOMATIC
    comment: str = ""  # from a person
    evidence: tuple[Evidence, ...] = ()
    pictures: tuple[Picture, ...] = ()
    rubric: tuple[RubricLine, ...] = ()  # the lines that a person ticked
    is_marked: bool = False  # A person gave its points.
    is_override: bool = False  # It is no case, but makes up the difference to what a person gave its group.
    hold: Hold | None = None  # of a held case, and of a pass whose all-or-nothing group has one
    is_revealed: bool = False  # It is hidden, but this student's view shows it in full.

    def with_evidence(self, items: Sequence[Evidence | Picture]) -> "CaseResult":
        """Return a copy whose evidence and pictures are those among `items`."""
        evidence = tuple(item for item in items if isinstance(item, Evidence))
        pictures = tuple(item for item in items if isinstance(item, Picture))
        return replace(self, evidence=evidence, pictures=pictures)

    @property
    def is_pending(self) -> bool:
        return self.verdict is Verdict.PENDING

    @property
    def is_held(self) -> bool:
        return self.verdict is Verdict.HELD

    @property
    def failed(self) -> bool:
        """Whether it is an automatic case that has neither passed nor been held."""
        return self.part is Part.AUTOMATIC and self.verdict not in (Verdict.PASSED, Verdict.HELD)

    @property
    def added_hint(self) -> str:
        """The hint, or an empty string if the feedback already says the same."""
        return "" if self.hint in (self.feedback.reason, self.feedback.advice) else self.hint

    @property
    def message(self) -> str:
        """The feedback as text, followed by the hint if the case failed."""
        hint = f"Hint: {self.hint}" if self.added_hint and self.failed else ""
        return "\n".join(filter(None, [self.feedback.message, hint]))


Scoring = tuple[CaseResult, ...]  # a submission's entries under one set of allowances


@dataclass(frozen=True)
class Result:
    """A graded submission: its entries, and the scores that follow from them."""

    assignment: str
    title: str
    submission: str
    language: str | None
    isolation: str
    cases: tuple[CaseResult, ...]
    notes: tuple[str, ...] = ()
    late_penalty: Fraction = ZERO
    sources: Mapping[str, str] = field(default_factory=dict)
    unseen: tuple[Fraction, Fraction] | None = None  # after a check: the automatic and manual points that were not run
    needs_new_mark: bool = False  # A mark outside the manual part is awaited, so no total is final.
    line_comments: tuple[LineComment, ...] = ()
    for_staff: bool = True  # False in the student's view
    staff_notes: tuple[str, ...] = ()
    alternatives: tuple[Scoring, ...] = ()  # while a decision about held cases may change which of them is best
    fixed_total: Fraction | None = None  # in place of the sum: of work that is missing or too late, or set by staff
    is_excused: bool = False  # It has no total, and never will.
    is_partly_built: bool = False  # Code with a syntax error was left out.
    why_unseen: str = "were not run"  # said of the hidden cases that `unseen` stands for

    def part(self, part: Part) -> list[CaseResult]:
        """Return the entries that count towards this part of the total."""
        return [case for case in self.cases if case.part is part]

    @cached_property
    def withheld(self) -> bool:
        """Whether the grader itself failed on a case, so that there is no score."""
        return any(case.verdict is Verdict.GRADER_ERROR for case in self.cases)

    @property
    def is_unbuilt(self) -> bool:
        """Whether the work did not build, or only in part, and earned none of the automatic points on offer."""
        has_fault = self.is_partly_built or any(case.verdict is Verdict.NOT_BUILT for case in self.cases)
        return has_fault and self.score == 0 < self.max_score

    @cached_property
    def held(self) -> list[CaseResult]:
        """The cases that wait for a person to accept or reject them."""
        return [case for case in self.cases if case.is_held]

    @cached_property
    def score(self) -> Fraction | None:
        """The points of the automatic part, never below 0; None if the score is withheld."""
        return None if self.withheld else max(ZERO, sum_scores(self.part(Part.AUTOMATIC)))

    @cached_property
    def max_score(self) -> Fraction:
        """The maximum points of the automatic part."""
        return sum_max_scores(self.part(Part.AUTOMATIC))

    @property
    def manual_score(self) -> Fraction | None:
        """The points that were given by hand; None while an item is unmarked."""
        manual = self.part(Part.MANUAL)
        return None if any(case.verdict is Verdict.PENDING for case in manual) else sum_scores(manual)

    @property
    def manual_max(self) -> Fraction:
        return sum_max_scores(self.part(Part.MANUAL))

    @property
    def bonus(self) -> Fraction:
        return sum_scores(self.part(Part.BONUS))

    @cached_property
    def total(self) -> Fraction | None:
        """The final grade, with bonus and late penalty; None while any part is unknown or undecided."""
        if self.fixed_total is not None or self.is_excused:
            return self.fixed_total
        score, manual = self.score, self.manual_score
        if score is None or manual is None or self.needs_new_mark or self.held or any(self.unseen or ()):
            return None
        return max(ZERO, score + manual + self.bonus - self.late_penalty)

    @property
    def automatic_total(self) -> Fraction | None:
        """The total without the points that are marked by hand; None if it is withheld or undecided."""
        if self.fixed_total is not None or self.is_excused:
            return self.fixed_total
        return None if self.withheld or self.needs_new_mark or self.held else self.provisional_total

    @property
    def provisional_total(self) -> Fraction:
        """The automatic total as it stands, whether or not it is final."""
        return max(ZERO, (self.score or ZERO) + self.bonus - self.late_penalty)

    @property
    def remarks(self) -> list[str]:
        """Sentences to show beside the automatic score, about what it leaves out: hidden cases, marks, penalties."""
        if self.fixed_total is not None:  # Nothing else counts, or is awaited.
            return [self._describe_total(self.fixed_total)]
        if self.is_excused:
            return []
        hidden, by_hand = self.unseen or (ZERO, ZERO)
        if self.manual_score is None:
            by_hand += self.manual_max
        remarks = []
        if hidden:
            remarks.append(f"{more_points_are(hidden)} in hidden cases, which {self.why_unseen}.")
        if by_hand:
            remarks.append(f"{more_points_are(by_hand)} marked by hand.")
        if self.bonus:
            remarks.append(f"Bonus: {format_points(self.bonus)}.")
        if self.late_penalty:
            remarks.append(f"Late penalty: {format_points(self.late_penalty)}.")
        if self.held:
            remarks.append(f"The score is not final: a person will look at {pluralize(len(self.held), 'held case')}.")
        if self.needs_new_mark:
            remarks.append("The total is not final: staff have to review a mark.")
        total = self.total
        if total is not None and (remarks or self.part(Part.MANUAL)):
            remarks.append(self._describe_total(total))
        return remarks

    def _describe_total(self, total: Fraction) -> str:
        return f"Total: {format_points(total)} / {format_points(self.max_score + self.manual_max)}."

    def for_student(self, reveal: str = "none") -> "Result":
        """Return the student's view, in which a hidden case has only its group, verdict, score and hint.

        With `reveal`, the `failed` hidden cases or `all` of them keep their names and feedback.
        Staff notes and evidence are left out. So is why a case is held, as that would show how to get past the audit.
        """
        revealed = _REVEALED_VERDICTS[reveal]
        seen: dict[str, int] = {}
        cases = []
        for case in self.cases:
            if case.hidden:
                seen[case.group] = number = seen.get(case.group, 0) + 1
                is_revealed = case.verdict in revealed and not case.is_marked and not case.is_override
                case = replace(case, cpu_seconds=None, is_revealed=is_revealed)
                if not is_revealed:
                    # Why a submission cannot be run is known before any case is.
                    feedback = case.feedback if case.verdict is Verdict.NOT_BUILT else Feedback()
                    case = replace(case, name=f"hidden case {number}", feedback=feedback)
            if case.is_held:
                case = replace(case, feedback=HELD_FOR_STUDENT, hint="")
            cases.append(replace(case, evidence=(), pictures=()))
        return replace(self, cases=tuple(cases), staff_notes=(), alternatives=(), for_staff=False)


def sum_scores(cases: list[CaseResult]) -> Fraction:
    return sum((case.score for case in cases if case.score), ZERO)


def sum_max_scores(cases: list[CaseResult]) -> Fraction:
    return sum((case.max_score for case in cases), ZERO)
