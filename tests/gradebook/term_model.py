"""The rules for lateness, exceptions and totals, written as plainly as possible. It imports nothing of the grader's."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from fractions import Fraction
from typing import NamedTuple

DAY = timedelta(days=1)
EXCUSED = "excused"


@dataclass
class Upload:
    owners: tuple[str, ...]
    score: int
    time: datetime
    known: str = "time"  # what the grader is told: `time`, `flag` (whether it is after `due`), or `nothing`


@dataclass
class Assignment:
    id: str
    points: int
    due: datetime
    penalty: int  # points
    per: timedelta | None
    grace: timedelta
    most: int  # points
    closes: timedelta | None
    free_days: int
    attempts: int | None
    counts: str
    teams: list[tuple[str, ...]]
    uploads: list[Upload] = field(default_factory=list)  # each team's oldest first
    penalty_marks: dict[str, int] = field(default_factory=dict)


class Change(NamedTuple):
    """A row of the exceptions sheet."""

    target: str  # a student, or like `section:001`
    assignment: str  # or `*`
    kind: str  # days, date, excused, total or attempts
    value: object = None


class Category(NamedTuple):
    name: str
    assignments: tuple[str, ...]
    weight: int
    drop_lowest: int


@dataclass
class Course:
    zone: tzinfo
    is_zone_named: bool  # If not, the grader knows only the offset of each `due`.
    bank: int
    now: datetime
    sections: dict[str, str]  # by student
    assignments: list[Assignment]
    changes: list[Change]
    categories: list[Category]


class Grades(NamedTuple):
    """One student's term. What is not final is None."""

    points: dict[str, object]
    days: dict[str, int | None]  # that each assignment took
    days_used: int | None
    categories: dict[str, Fraction | None]
    total: Fraction | None


def instant(wall, zone):
    """Return when the zone's clocks first show `wall`, or would have if they had not skipped it."""
    before, after = ((wall + each * DAY).replace(tzinfo=UTC).astimezone(zone).utcoffset() for each in (-2, 2))
    times = [(wall - offset).replace(tzinfo=UTC) for offset in (before, after)]
    return min((each for each in times if wall_clock(each, zone) == wall), default=times[0])


def wall_clock(time, zone):
    return time.astimezone(zone).replace(tzinfo=None)


def later(time, span, zone):
    """Return the same time of day after a span of whole days, and otherwise add the span."""
    return time + span if span % DAY or not span else instant(wall_clock(time, zone) + span, zone)


def changes_for(course, assignment, student, kind):
    """Return the values of the section's rows of this kind, and those of the student's."""
    rows = [each for each in course.changes if each.kind == kind and each.assignment in (assignment.id, "*")]
    targets = f"section:{course.sections[student]}", student
    return [[each.value for each in rows if each.target == target] for target in targets]


def own_due(course, assignment, student):
    of_section, own = changes_for(course, assignment, student, "date")
    if own:
        return own[0]
    days = sum(map(sum, changes_for(course, assignment, student, "days")))
    zone = course.zone if course.is_zone_named else timezone(assignment.due.astimezone(course.zone).utcoffset())
    return later(of_section[0] if of_section else assignment.due, days * DAY, zone)


def team_due(course, assignment, student):
    [team] = [each for each in assignment.teams if student in each]
    return max(own_due(course, assignment, each) for each in team)


def cost(assignment, due, time, balance, zone):
    """Return the penalty of work that is handed in at `time`, and the free days that it takes."""
    if time <= later(due, assignment.grace, zone):
        return 0, 0
    days = 0
    while time > later(due, days * DAY, zone) and days < min(balance, assignment.free_days):
        days += 1
    penalty = periods = 0
    paid_until = free_until = later(due, days * DAY, zone)
    while time > paid_until and penalty < assignment.most:
        penalty += assignment.penalty
        periods += 1
        if not assignment.per:
            break
        if assignment.per % DAY:
            paid_until = free_until + periods * assignment.per
        else:
            paid_until = later(due, days * DAY + periods * assignment.per, zone)
    return min(penalty, assignment.most), days


def grade(course, assignment, student, balance):
    """Return the student's points, and the free days that they spend."""
    for target in (1, 0):  # the student's rows, then the section's
        if changes_for(course, assignment, student, "excused")[target]:
            return EXCUSED, 0
        if totals := changes_for(course, assignment, student, "total")[target]:
            return totals[0], 0

    due, zone = team_due(course, assignment, student), course.zone
    uploads = [each for each in assignment.uploads if student in each.owners]
    if not uploads:
        return 0 if course.now > due else None, 0
    mark = assignment.penalty_marks.get(student)
    if assignment.closes is not None and mark is None:
        end = max(later(due, assignment.closes, zone), later(due, assignment.grace, zone))
        uploads = [each for each in uploads if each.time <= end]
    if assignment.attempts:
        uploads = uploads[: assignment.attempts + sum(map(sum, changes_for(course, assignment, student, "attempts")))]
    uploads = {"first": uploads[:1], "last": uploads[-1:], "best": uploads}[assignment.counts]

    outcomes = []
    for upload in uploads:
        penalty, days = cost(assignment, due, upload.time, balance, zone) if mark is None else (mark, 0)
        outcomes.append((max(0, upload.score - penalty), days))
    return max(outcomes, key=lambda each: (each[0], -each[1]), default=(0, 0))


def grade_term(course, student):
    points, days = {}, {}
    balance = course.bank
    for assignment in sorted(course.assignments, key=lambda each: (team_due(course, each, student), each.id)):
        points[assignment.id], days[assignment.id] = grade(course, assignment, student, balance)
        balance -= days[assignment.id]

    maximum = {each.id: each.points for each in course.assignments}
    means, weighted, weights = {}, [], 0
    for category in course.categories:
        names = [name for name in category.assignments if points[name] != EXCUSED]
        means[category.name] = None
        if names and all(points[name] is not None for name in names):
            shares = [Fraction(100 * points[name], maximum[name]) for name in names]
            for _ in range(category.drop_lowest):
                if len(shares) > 1:
                    shares.remove(min(shares))
            means[category.name] = sum(shares) / len(shares)
        if names:
            weights += category.weight
            weighted.append(None if means[category.name] is None else category.weight * means[category.name])
    total = sum(weighted) / weights if weighted and None not in weighted else None
    return Grades(points, days, course.bank - balance, means, total)
