"""Who may hand in what and when, without a server and with nothing graded."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction
from pathlib import Path

import pytest

from grader.course.release import Release
from grader.exports.changes import GradeSnapshot
from grader.gradebook.site_records import Grant, Outcome, ReleasedFeedback
from grader.model.submission import Submission
from grader.site import grants, partners, uploads
from grader.site.errors import Missing, Refusal
from grader.site.schedule import describe_lateness, find_schedule
from grader.site.standing import find_standing
from grader.site.state import Site
from tests.intake.builders import handmade
from tests.site.running_site import add_assignment, site_course

DUE = datetime(2027, 3, 1, 22, tzinfo=UTC)
EARLY, SECOND, DAY = DUE - timedelta(days=3), timedelta(seconds=1), timedelta(days=1)


class SiteDriver:
    """Calls the site's functions as its handlers do, at any time."""

    def __init__(self, root, policy="", settings=""):
        self.course = site_course(root, settings)
        add_assignment(self.course, "hw", f"opens: 2027-02-01\ndue: 2027-03-01 22:00\n{policy}")
        self.site = Site(self.course.folder)
        self._versions = 0

    def write(self, function, *args):
        with self.site.database.transaction():
            self.site.refresh()
            result = function(self.site, *args)
        self.site.refresh()
        return result

    def send(self, student="aa101", time=EARLY, text=None, is_check=False, is_free=False, is_graded=True):
        self._versions += 1
        work = Submission("", {"main.py": text or f"# {self._versions}".encode()})
        upload, _ = self.write(uploads.accept_upload, student, "hw", work, time, is_check)
        if is_graded:
            self.write(lambda site: site.outcomes.put("hw", str(upload.number), Outcome("", is_free)))
        return upload

    def release(self, student, total, assignment="hw"):
        feedback = ReleasedFeedback("", Fraction(total), Fraction(20))
        self.write(lambda site: site.feedback.put(assignment, student, feedback))
        self.write(lambda site: site.releases.put(assignment, student, Release(GradeSnapshot("", ""), "", "none")))

    def grant(self, student, change):
        self.write(grants.add_grant, Grant(student, "hw", change, "", "irma"))

    def name(self, student, partner, time=EARLY):
        self.write(partners.name_partner, student, "hw", partner, time)

    def schedule(self, student="aa101", time=EARLY, assignment="hw"):
        self.site.refresh()
        return find_schedule(self.site, student, assignment, time)


def test_an_assignment_takes_nothing_before_it_opens(tmp_path):
    driver, opens = SiteDriver(tmp_path), datetime(2027, 2, 1, tzinfo=UTC)
    with pytest.raises(Missing):
        driver.send(time=opens - SECOND, is_check=True)
    assert driver.send(time=opens).number == 1


def test_attempts_run_out_but_checks_and_free_hand_ins_use_none(tmp_path):
    driver = SiteDriver(tmp_path, "attempts: {most: 2}")
    for options in ({"is_check": True}, {"is_free": True}, {}, {"is_graded": False}):
        driver.send(**options)
    with pytest.raises(Refusal, match="used all 2 attempts"):
        driver.send()
    driver.send(is_check=True)
    driver.grant("aa101", "attempts=+1")
    assert driver.schedule().attempts_left == 1


def test_the_limit_for_a_day_ends_at_midnight_in_the_courses_zone(tmp_path):
    driver = SiteDriver(tmp_path, "timezone: America/New_York\nattempts: {per_day: 1}")
    midnight = datetime(2027, 2, 20, 5, tzinfo=UTC)
    driver.send(time=midnight - timedelta(hours=6))
    with pytest.raises(Refusal, match="today's 1 attempt"):
        driver.send(time=midnight - SECOND)
    assert driver.send(time=midnight).number == 2


def test_the_same_files_again_keep_their_receipt_even_after_the_last_attempt_and_closing(tmp_path):
    driver = SiteDriver(tmp_path, "attempts: {most: 1}\nlate: {closes: 0}")
    first = driver.send(text=b"same")
    assert driver.send(text=b"same", time=DUE + DAY) == first


def test_closing_follows_the_students_own_date(tmp_path):
    driver = SiteDriver(tmp_path, "late: {closes: 1d}")
    driver.course.excepting("bb202,hw,+2d,")
    driver.send(time=DUE + DAY)
    with pytest.raises(Refusal, match="has closed"):
        driver.send(time=DUE + DAY + SECOND)
    assert driver.send("bb202", DUE + 3 * DAY).number == 2


def test_without_closes_a_release_closes_it_for_a_student_whose_date_has_passed(tmp_path):
    driver = SiteDriver(tmp_path)
    driver.release("aa101", 10)
    driver.write(lambda site: site.feedback.put("hw", "aa101", None))  # A later release has taken it back.
    assert [driver.schedule(student, DUE + DAY).is_closed for student in ("aa101", "bb202")] == [True, False]
    driver.grant("aa101", "+2d")
    assert not driver.schedule(time=DUE + DAY).is_closed


def test_a_student_is_told_what_being_late_costs(tmp_path):
    driver = SiteDriver(tmp_path, settings="late: {penalty: 10%, per: 1d, grace: 15m, free_days: 1}")
    delays = timedelta(minutes=15), timedelta(hours=1), 2 * DAY
    texts = [describe_lateness(driver.site, driver.schedule(), DUE + delay) for delay in delays]
    assert texts == ["", "late, so it uses 1 free day", "late, so it uses 1 free day and costs points"]


def test_one_student_cannot_fill_the_queue(tmp_path):
    driver = SiteDriver(tmp_path)
    for _ in range(uploads.MAX_WAITING_HAND_INS):
        driver.send(is_graded=False)
    driver.send(is_check=True, is_graded=False)
    for is_check in (False, True):
        with pytest.raises(Refusal, match="can wait in the queue"):
            driver.send(is_check=is_check)
    assert driver.send("bb202").number == uploads.MAX_WAITING_HAND_INS + 2


def test_many_checks_do_not_stop_a_hand_in(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_PER_HOUR", 2)
    driver = SiteDriver(tmp_path)
    for _ in range(2):
        driver.send(is_check=True)
    with pytest.raises(Refusal, match="in an hour"):
        driver.send(is_check=True)
    driver.send()
    assert driver.send(is_check=True, time=EARLY + timedelta(hours=1)).number == 4


def test_past_the_quota_only_small_uploads_are_taken(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_STORED_BYTES", 3 * 2**20)
    driver = SiteDriver(tmp_path)
    driver.send(text=b"1" * 3 * 2**20)
    with pytest.raises(Refusal, match="Leave out the large files"):
        driver.send(text=b"2" * 2 * 2**20)
    assert driver.send().number == 2


def test_partners_share_their_work_their_attempts_and_their_latest_date_once_the_second_accepts(tmp_path):
    driver = SiteDriver(tmp_path, "partners: true\nattempts: {most: 2}")
    driver.course.excepting("bb202,hw,+2d,")
    first = driver.send()
    driver.name("aa101", "BB202@x.edu")
    assert driver.schedule("bb202").hand_ins == []
    driver.name("bb202", "aa101")
    assert driver.schedule("bb202").hand_ins == [first]
    assert driver.schedule("bb202").attempts_left == 1
    assert driver.schedule("aa101").policy.due == DUE + 2 * DAY


def test_nobody_gets_a_second_partner(tmp_path):
    driver = SiteDriver(tmp_path, "partners: true")
    for student, partner in (("aa101", "bb202"), ("cc303", "aa101"), ("aa101", "cc303"), ("bb202", "aa101")):
        driver.name(student, partner)
    assert [sorted(driver.schedule(each).team) for each in ("aa101", "bb202")] == [["aa101", "cc303"], ["bb202"]]
    with pytest.raises(Refusal, match="cannot choose a partner"):
        driver.name("aa101", "bb202")


@pytest.mark.parametrize(("policy", "time"), [("", EARLY), ("partners: true", DUE + SECOND)])
def test_nobody_takes_a_partner_for_individual_work_or_after_the_due_date(tmp_path, policy, time):
    with pytest.raises(Refusal, match="cannot choose a partner"):
        SiteDriver(tmp_path, policy).name("aa101", "bb202", time)


def test_an_extension_does_not_let_a_student_join_work_whose_date_has_passed(tmp_path):
    driver = SiteDriver(tmp_path, "partners: true")
    driver.grant("bb202", "+2d")
    driver.name("aa101", "bb202")
    with pytest.raises(Refusal, match="too late for Ann Ash"):
        driver.name("bb202", "aa101", DUE + DAY)


@pytest.mark.parametrize(
    ("column", "policy", "size"), [("team_hw", "", 3), ("team", "partners: true", 3), ("team", "", 1)]
)
def test_the_rosters_teams_count_only_for_team_work(tmp_path, column, policy, size):
    driver = SiteDriver(tmp_path, policy)
    driver.course.write({"roster.csv": handmade(**{column: dict.fromkeys(["aa101", "bb202", "cc303"], "Owls")})})
    assert len(driver.schedule().team) == size


def test_uploads_follow_a_student_to_a_new_id(tmp_path):
    driver = SiteDriver(tmp_path)
    upload = driver.send()
    driver.site.records.record_roster()
    driver.course.edit("roster.csv", "aa101,", "zz999,")
    assert driver.schedule("zz999").hand_ins == [upload]


@pytest.mark.parametrize(
    ("student", "change", "message"),
    [
        ("nobody", "+2d", "no student `nobody`"),
        ("aa101", "soon", "not a change"),
        ("bb202", "total=1", "another grade"),
    ],
)
def test_a_bad_exception_is_refused(tmp_path, student, change, message):
    driver = SiteDriver(tmp_path)
    driver.course.excepting("bb202,hw,excused,")
    with pytest.raises(Refusal, match=message):
        driver.grant(student, change)
    assert not driver.site.grants.version


def test_a_broken_file_leaves_the_rest_of_the_course_as_it_was(tmp_path):
    driver = SiteDriver(tmp_path)
    driver.course.edit("testcases/hw/assignment.yaml", "due: 2027", "due: [2027").excepting("aa101,hw,+2d,")
    assert driver.schedule().policy.due == DUE + 2 * DAY
    assert "assignment.yaml" in driver.site.problems[0]
    assert Site(driver.course.folder).course.policies["hw"].due == DUE


@pytest.mark.parametrize("broken", ["testcases/task/assignment.yaml", "exceptions.csv", "staff.csv"])
def test_every_thread_and_the_next_start_fall_back_on_the_same_valid_files(tmp_path, broken):
    driver = SiteDriver(tmp_path)
    idle = Site(driver.course.folder)
    driver.course.edit("testcases/hw/assignment.yaml", "03-01", "03-02").excepting("aa101,hw,+2d,")
    driver.site.refresh()
    driver.course.write({broken: "[,"})
    idle.refresh()
    for site in (idle, Site(driver.course.folder)):
        assert find_schedule(site, "aa101", "hw", EARLY).policy.due == DUE + 3 * DAY
        assert Path(broken).name in site.problems[0]


def test_a_renamed_assignment_is_noticed(tmp_path):
    driver = SiteDriver(tmp_path)
    (driver.course.folder / "testcases/hw").rename(driver.course.folder / "testcases/hw1")
    assert driver.schedule(assignment="hw1").policy.due == DUE


def test_a_broken_sheet_does_not_freeze_the_due_dates(tmp_path):
    driver = SiteDriver(tmp_path)
    driver.course.excepting("nobody,hw,+2d,").edit("testcases/hw/assignment.yaml", "03-01", "03-02")
    assert driver.schedule().policy.due == DUE + DAY


def test_the_standing_drops_no_grade_until_its_whole_category_is_released(tmp_path):
    driver = SiteDriver(tmp_path, settings="categories: {all: {assignments: '*', weight: 100, drop_lowest: 1}}")
    add_assignment(driver.course, "hw2")
    totals = []
    for name, total in (("hw", 10), ("hw2", 20), ("task", 15)):
        driver.release("aa101", total, name)
        schedules = [driver.schedule(assignment=each) for each in ("hw", "hw2", "task")]
        totals.append(find_standing(driver.site, "aa101", schedules).total)
    assert totals == [50, 75, 87.5]
