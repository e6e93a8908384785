"""A course's roster and downloads, taken in as `grader class` does, but with nothing graded or stored."""

from dataclasses import replace
from itertools import count

from grader.course import receiving
from grader.course.enrolment import ClassRoster, enrol_in_book
from grader.course.roster_source import RosterChoice
from grader.gradebook.book import Gradebook
from grader.intake import downloads
from grader.intake.course_roster import CourseRoster
from grader.intake.roster import Roster
from grader.model.people import NO_ROW
from grader.model.policy import Policy
from tests.support import write

NAMES = {"aa101": "Ann Ash", "bb202": "Bo Birch", "cc303": "Cy Cedar", "dd404": "Di Dove"}
CANVAS_IDS = dict(zip(NAMES, (5011, 5012, 5013, 5014), strict=True))
PARTICIPANTS = dict(zip(NAMES, (7, 8, 9, 10), strict=True))


def handmade(keys=NAMES, **columns):
    """Return a roster. Each further column is a mapping by student, and `team_p1` is the heading `team p1`."""
    rows = [["id", "name", "email", *columns]]
    rows += [[key, NAMES[key], f"{key}@x.edu", *(str(each.get(key, "")) for each in columns.values())] for key in keys]
    return "".join(",".join(row) + "\n" for row in rows)


def gradebook(keys=NAMES):
    rows = [f'"{", ".join(reversed(NAMES[key].split()))}",{CANVAS_IDS[key]},{key},Lab 1,\n' for key in keys]
    return "Student,ID,SIS Login ID,Section,Task (77)\nPoints Possible,,,,10\n" + "".join(rows)


def worksheet(keys=NAMES, numbers=PARTICIPANTS, groups=None, statuses=None):
    text = f"Identifier,Full name,Email address,Status,{'Group,' if groups else ''}Grade,Maximum Grade\n"
    for key in keys:
        status, group = (statuses or {}).get(key, "Submitted"), f"{groups[key]}," if groups else ""
        text += f"Participant {numbers[key]},{NAMES[key]},{key}@x.edu,{status},{group},10.00\n"
    return text


def folder(**work):
    return {f"{key}/main.py": text for key, text in work.items()}


def canvas(serial=900, **work):
    names = {key: "".join(reversed(NAMES[key].lower().split())) for key in work}
    return {f"{names[key]}_{CANVAS_IDS[key]}_{serial}{CANVAS_IDS[key]}_main.py": text for key, text in work.items()}


def moodle(**work):
    return {f"{NAMES[key]}_{PARTICIPANTS[key]}_assignsubmission_file/main.py": text for key, text in work.items()}


def autolab(version=1, **work):
    return {f"{key}@x.edu_{version}_main.py": text for key, text in work.items()}


def gradescope(time="2020-01-01 10:00:00 Z", **work):
    entry = "submission_{0}:\n  :submitters: [{{':name': {1}, ':email': {0}@x.edu}}]\n  :created_at: {2}\n"
    files = {f"submission_{key}/main.py": text for key, text in work.items()}
    return files | {"submission_metadata.yml": "".join(entry.format(key, NAMES[key], time) for key in work)}


class Intake:
    """The assignment `p1` of a course. Each change credits all its submissions again."""

    def __init__(self, root, roster):
        self._folders = (root / str(number) for number in count())
        self._known, self._teams, self._sheet = {}, {}, None
        self.submissions = []
        self.book = Gradebook("p1")
        self.set_roster(roster)

    def _file(self, text):
        return write(next(self._folders), {"sheet.csv": text.encode()}) / "sheet.csv"

    def set_roster(self, text):
        self.course = CourseRoster(self._file(text), ["hw1", "p1"], self._known)
        self._known = {each.course_id: replace(each, row=NO_ROW, group="") for each in self.course.roster.members}
        return self._enrol()

    def join(self, text):
        self._sheet = Roster(self._file(text))
        return self._enrol()

    def read(self, files):
        path = write(next(self._folders), files)
        return downloads.read(path, path / "scratch", self.roster.ids, ()).attempts

    def receive(self, files):
        received = receiving.receive(self.read(files), self.submissions)
        self.submissions = received.submissions
        return self._enrol()

    def _enrol(self):
        self.warnings = []
        self.roster = self.course.for_assignment("p1", self._teams, self._sheet, self.warnings)
        roster = ClassRoster(RosterChoice(self._sheet), self.roster, "digest")
        attempts = sorted((each.attempt for each in self.submissions), key=lambda attempt: attempt.arrival)
        self.students = {each.person.key: each for each in roster.enrol(attempts, Policy(), self.warnings)}
        self._teams = roster.teams_to_keep(self.students.values()) if attempts else {}
        enrol_in_book(self.book, self.students.values())
        return self

    @property
    def work(self):
        """The code of each attempt, oldest first, of each student who has any."""
        return {
            key: [code(attempt) for attempt in sorted(student.attempts, key=lambda attempt: attempt.arrival)]
            for key, student in self.students.items()
            if student.attempts
        }

    @property
    def doubted(self):
        return [key for key, student in self.students.items() if student.doubt]


def code(attempt):
    return b"".join(receiving.read_attempt(attempt).files.values()).decode()
