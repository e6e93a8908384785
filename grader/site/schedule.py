"""Where one student stands in one assignment: their own dates, their team, and the attempts that they have left."""

from dataclasses import dataclass
from datetime import UTC, datetime

from grader.gradebook.course_rules import StudentExceptions
from grader.gradebook.site_records import ReleasedFeedback, Upload
from grader.model.policy import Policy
from grader.model.text import format_points, pluralize
from grader.site.errors import Missing
from grader.site.state import Site


@dataclass(frozen=True)
class Schedule:
    assignment: str
    title: str
    student: str
    team: tuple[str, ...]  # with the student
    policy: Policy  # with their own due date and limit on attempts
    now: datetime
    hand_ins: list[Upload]  # of the team, oldest first
    attempts: list[Upload]  # those of them that cost an attempt, or may yet
    has_work: bool  # here, or in a download that staff have graded
    feedback: ReleasedFeedback | None
    was_released: bool  # even if a later release has taken the feedback back
    is_excused: bool

    @property
    def closes(self) -> datetime | None:
        """The last time at which work counts, if the policy has one."""
        due, closes = self.policy.due, self.policy.closes
        return self.policy.shift(due, max(closes, self.policy.grace)) if due and closes is not None else None

    @property
    def is_late(self) -> bool:
        return self.policy.is_late(self.now)

    @property
    def is_closed(self) -> bool:
        """Whether no more work is taken. Without `closes`, that is once the student is late and has had feedback."""
        if self.closes:
            return self.policy.is_closed(self.now)
        return self.was_released and (self.is_late or not self.policy.due)

    @property
    def attempts_left(self) -> int | None:
        return max(0, self.policy.attempts - len(self.attempts)) if self.policy.attempts else None

    @property
    def attempts_left_today(self) -> int | None:
        if not self.policy.per_day:
            return None
        today = self.policy.to_local(self.now).date()
        return max(
            0, self.policy.per_day - sum(self.policy.to_local(each.time).date() == today for each in self.attempts)
        )

    @property
    def why_no_hand_in(self) -> str:
        """Why the student cannot hand in now; empty if they can."""
        if self.is_closed:
            return "This assignment has closed, so you cannot hand it in. If you need more time, ask your instructor."
        if self.attempts_left == 0:
            return f"You have used all {pluralize(self.policy.attempts or 0, 'attempt')}. Checks are still free."
        if self.attempts_left_today == 0:
            return f"You have used today's {pluralize(self.policy.per_day or 0, 'attempt')}. Checks are still free."
        return ""


def open_assignments(site: Site, now: datetime) -> list[str]:
    """Return the ids of the assignments that students can see, by due date."""
    policies = site.course.policies
    return [name for name in site.course.assignments_by_due if (opens := policies[name].opens) and opens <= now]


def open_schedule(site: Site, student: str, assignment: str, now: datetime) -> Schedule:
    """Like `find_schedule`, but raise Missing unless the assignment has opened."""
    if assignment not in open_assignments(site, now):
        raise Missing
    return find_schedule(site, student, assignment, now)


def find_schedule(site: Site, student: str, assignment: str, now: datetime) -> Schedule:
    """Return the student's schedule at the time `now`. Partners share their attempts, and their latest due date."""
    policy = site.course.policies[assignment]
    team = site.teams(assignment).get(student, (student,))
    terms = {member: site.records.terms(assignment).get(member, StudentExceptions()) for member in team}
    extensions = [record.due for member in team if (record := site.student_records.of(assignment).get(member))]
    dates = [*(each.due or policy.due for each in terms.values()), *extensions]
    due = max(filter(None, dates), key=policy.to_utc, default=None)
    extra_attempts = max(each.extra_attempts for each in terms.values())
    policy = policy._replace(
        due=due and policy.to_local(due), attempts=policy.attempts and policy.attempts + extra_attempts
    )

    hand_ins = [upload for member in team for upload in site.uploads_of(member, assignment)]
    hand_ins.sort(key=lambda upload: (upload.time, upload.number))
    return Schedule(
        assignment=assignment,
        title=site.course.titles[assignment],
        student=student,
        team=team,
        policy=policy,
        now=now,
        hand_ins=hand_ins,
        attempts=[each for each in hand_ins if not ((outcome := site.outcome_of(each)) and outcome.is_free)],
        has_work=bool(hand_ins or site.credits(assignment).get(student)),
        feedback=site.by_student(site.feedback, assignment).get(student),
        was_released=student in site.by_student(site.releases, assignment),
        is_excused=terms[student].is_excused,
    )


def describe_lateness(site: Site, schedule: Schedule, time: datetime) -> str:
    """Return what handing in at `time` costs, like "late, and uses 1 free day"; empty if that is in time."""
    policy = schedule.policy
    if not policy.due or not policy.is_late(time):
        return ""
    balance = site.bank().before(schedule.student, policy.to_utc(policy.due), schedule.assignment).least
    free_days = min(balance, policy.free_days, policy.days_late(time))
    costs = [f"uses {pluralize(free_days, 'free day')}"] if free_days else []
    if info := site.class_info(schedule.assignment):  # Before that, the assignment's points are not known.
        penalty = policy.penalty(time, info.scheme.points, free_days)
        costs += (
            [f"costs {format_points(penalty)} of the {format_points(info.scheme.points)} points"] if penalty else []
        )
    elif policy.has_penalty and free_days < policy.days_late(time):
        costs.append("costs points")
    return f"late, so it {' and '.join(costs)}" if costs else "late"


def format_moment(time: datetime, policy: Policy, seconds: bool = False) -> str:
    """Return a time in the policy's zone, like "Fri 4 Dec 2026, 22:00 EST"."""
    local = policy.to_utc(time).astimezone(policy.zone or (policy.opens and policy.opens.tzinfo) or UTC)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}{f':{local:%S}' if seconds else ''} {local:%Z}"
