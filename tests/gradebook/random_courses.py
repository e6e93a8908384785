"""Random courses for `term_model`, with dates around the changes of the clocks and uploads at the boundaries."""

from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from tests.gradebook.term_model import DAY, Assignment, Category, Change, Course, Upload, instant, later, team_due

SECOND, MINUTE, HOUR = timedelta(seconds=1), timedelta(minutes=1), timedelta(hours=1)
# A time that the clocks skip, and one that they repeat.
CLOCK_CHANGES = {
    "America/New_York": (datetime(2027, 3, 14, 2, 30), datetime(2027, 11, 7, 1, 30)),
    "Europe/London": (datetime(2027, 3, 28, 1, 30), datetime(2027, 10, 31, 1, 30)),
    "Australia/Lord_Howe": (datetime(2027, 10, 3, 2, 15), datetime(2027, 4, 4, 1, 45)),
}
SECTIONS = {"ann": "001", "bo": "001", "cy": "002", "di": "002", "ed": "003"}
PUNCTUAL = "zed"  # always has a time in the first download, so that the others need one too


class RandomCourse:
    def __init__(self, seed, zone, is_zone_named=True, hidden_share=0.0):
        """Make up `self.course`. The grader is not to be told about `hidden_share` of its uploads' times."""
        self.random = random = Random(f"{zone} {seed}")
        self._zone = ZoneInfo(zone)
        self._change = random.choice(CLOCK_CHANGES[zone])
        bank = random.choice([0, 1, 2, 3, 5])
        assignments = [self._assignment(name, bank) for name in ("hw1", "hw2", "hw3", "p1")]
        weight = random.choice([25, 60])
        categories = [
            Category("homework", ("hw1", "hw2", "hw3"), weight, random.choice([0, 1, 2])),
            Category("projects", ("p1",), 100 - weight, 0),
        ]
        now = self.date() + random.choice([0, 0, 30]) * DAY
        sections = SECTIONS | {PUNCTUAL: "004"}
        self.course = Course(self._zone, is_zone_named, bank, now, sections, assignments, self._changes(), categories)
        for assignment in assignments:
            self._hand_in(assignment, hidden_share)

    def date(self):
        """Return a time from a few days before the change of the clocks to just after it, often in its very hour."""
        random = self.random
        wall = self._change + random.randint(-4, 1) * DAY + random.choice([0, 0, -3, 1, 12]) * HOUR
        second_pass = wall.replace(tzinfo=self._zone, fold=1).astimezone(UTC)
        return random.choice([instant(wall, self._zone), second_pass])

    def redraw_hidden_times(self):
        """Give the uploads whose times are hidden other times that fit their flags and their order."""
        for assignment in self.course.assignments:
            for team in assignment.teams:
                uploads = [each for each in assignment.uploads if each.owners == team]
                for index, upload in enumerate(uploads):
                    time = upload.time if upload.known == "time" else self._boundary(assignment, team[0])
                    fits_flag = upload.known != "flag" or (time > assignment.due) == (upload.time > assignment.due)
                    is_after_earlier = all(each.time < time for each in uploads[:index])
                    if fits_flag and is_after_earlier and all(time < each.time for each in uploads[index + 1 :]):
                        upload.time = time

    def _assignment(self, name, bank):
        choice = self.random.choice
        students = self.random.sample(list(SECTIONS), len(SECTIONS))
        paired = choice([0, 0, 2, 3])
        teams = [tuple(students[:paired]), *((each,) for each in students[paired:]), (PUNCTUAL,)]
        return Assignment(
            id=name,
            points=choice([10, 20]),
            due=self.date(),
            penalty=choice([1, 2, 3]),
            per=choice([DAY, DAY, DAY, 2 * DAY, HOUR, 6 * HOUR, None]),
            grace=choice([0 * HOUR, 15 * MINUTE, 2 * HOUR, DAY]),
            most=choice([5, 10]),
            closes=choice([None, None, 0 * DAY, 36 * HOUR, 2 * DAY, 4 * DAY]),
            free_days=choice([bank, bank, bank, min(bank, 1), 0]),
            attempts=choice([None, None, 1, 2]),
            counts=choice(["last", "first", "best", "best"]),
            teams=[each for each in teams if each],
        )

    def _changes(self):
        """Return exceptions of which none contradicts or repeats another."""
        random = self.random
        changes = {}
        for _ in range(random.randint(0, 10)):
            target = random.choice([*SECTIONS, "section:001", "section:002"])
            kind = random.choice(["days", "days", "date", "date", "excused", "total", "attempts"])
            name = random.choice(["hw1", "hw2", "hw3", "p1", *(["*", "*"] if kind in ("days", "attempts") else [])])
            value = {"days": random.randint(1, 3), "date": self.date(), "total": random.choice([0, 7]), "attempts": 1}
            key = target, name, "excused" if kind == "total" else kind
            changes[key] = Change(target, name, kind, value.get(kind))
        return list(changes.values())

    def _hand_in(self, assignment, hidden_share):
        random = self.random
        assignment.uploads.append(Upload((PUNCTUAL,), 10, assignment.due - 20 * DAY))
        for team in assignment.teams[:-1]:
            times = sorted({self._boundary(assignment, team[0]) for _ in range(random.choice([0, 1, 1, 1, 2, 2, 3]))})
            for time in times:
                known = random.choice(["flag", "nothing"]) if random.random() < hidden_share else "time"
                assignment.uploads.append(Upload(team, random.choice([0, 6, 8, 9, 10, 10]), time, known))
            if times and random.random() < 0.08:
                assignment.penalty_marks[team[0]] = random.choice([0, 2])

    def _boundary(self, assignment, student):
        """Return a time at which the student's grade may change, or a second to either side, or now and then any."""
        random, zone = self.random, self._zone
        due = team_due(self.course, assignment, student)
        day_end = later(due, random.choice([0, 1, 1, 2, 2, 3, 4, 5]) * DAY, zone)
        boundaries = [
            due,
            later(due, assignment.grace, zone),
            later(due, assignment.closes or DAY, zone),
            day_end,
            day_end,
            day_end + random.choice([assignment.grace, assignment.per or HOUR]),
            due + random.randint(-2000, 7000) * MINUTE,
        ]
        return random.choice(boundaries) + random.choice([-1, 0, 1]) * SECOND
