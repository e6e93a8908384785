"""Lateness and attempts in a class, from its download and sheets to its rows. No code is run."""

import shutil
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from functools import partial

import pytest
import yaml

from grader import assignment as assignments
from grader.authoring.platforms import policy_warnings
from grader.course.receiving import read_attempt
from grader.gradebook import extensions, times
from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import GradedSubmission
from grader.gradebook.mark_binding import record_overridden_scores
from grader.gradebook.marks import scheme_of
from grader.gradebook.marksheet import MarkImporter
from grader.gradebook.policy_warnings import held_total_warnings, unused_setting_warnings
from grader.hosted import gradescope
from grader.intake import downloads
from grader.intake.roster import Roster
from grader.intake.students import enrol
from grader.model.errors import AuthorError
from grader.sheets import dated_rows
from tests.gradebook.builders import row_builder, scored
from tests.support import write

DUE = "timezone: America/Toronto\ndue: 2027-03-01 22:00\n"
DAILY = DUE + "late: {penalty: 1, per: 1d}\n"
FLAT = DUE + "late: {penalty: 1}\n"
CANVAS = {"ann_LATE_11_901_main.py": "10", "bo_12_902_main.py": "10"}
FOLDERS = {"ann/main.py": "10", "bo/main.py": "10"}
AUTOLAB = {"ann@x.org_0_main.py": "7", "ann@x.org_1_main.py": "10", "ann@x.org_4_main.py": "8"}
MOODLE = {"Ann_7_assignsubmission_file/main.py": "10"}


class PolicyRun:
    """A class for an assignment of 10 points. Each submission is a file that holds its score."""

    def __init__(self, course, policy, files, roster=""):
        self.course = course
        self.book = Gradebook("task")
        self.roster = Roster(self.sheet(roster)) if roster else None
        self.define(policy).hand_in(files)

    def define(self, policy):
        self.scheme = scheme_of(assignments.load(self.course.define(extra=policy).folder))
        return self

    def sheet(self, text):
        return write(self.course.root, {"sheet.csv": text}) / "sheet.csv"

    def hand_in(self, files):
        root = self.course.root
        shutil.rmtree(root / "download", ignore_errors=True)
        download = downloads.read(write(root / "download", files), root / "scratch", (), ())
        self.notes = []
        self.students = enrol(download.attempts, self.roster, self.scheme.policy, self.notes)
        self.book.enrol({each.person.key: () for each in self.students})
        self.graded = {}
        for attempt in (attempt for student in self.students for attempt in student.attempts):
            [score] = read_attempt(attempt).files.values()
            self.graded[attempt] = GradedSubmission(score.decode(), partial(scored, score.decode()))
        self.works = {each.person.key: tuple(self.graded[one].work for one in each.attempts) for each in self.students}
        self.marksheets = MarkImporter(self.book, self.scheme._replace(title="The task"), self.students, root / "out")
        return self

    def read(self, text, layout):
        return dated_rows.read_dated_rows(
            self.sheet(text), layout, self.scheme, self.marksheets.find_student, self.notes
        )

    def times(self, *rows, headings="student,submitted"):
        read = self.read("\n".join([headings, *rows]), times.LAYOUT)
        work = {attempt: graded.work for attempt, graded in self.graded.items()}
        self.notes += times.enter(read, self.book, self.scheme.policy, self.students, work)
        return self

    def extensions(self, *rows, headings="student,due"):
        extensions.enter(self.read("\n".join([headings, *rows]), extensions.LAYOUT), self.book, self.scheme.policy)
        return self

    def mark(self, row):
        self.marksheets.enter(self.sheet(f"student,group,score,comment\n{row}"), self.works, self.notes)
        return self

    @property
    def builder(self):
        return row_builder(self.scheme, self.book, self.students, self.graded, scored(0))

    @property
    def totals(self):
        """Each student's total, or their state if they have none."""
        rows = self.builder.build_rows()
        return [row.state if not row.result or row.result.total is None else row.result.total for row in rows]

    @property
    def statuses(self):
        return [row.status for row in self.builder.build_rows()]

    @property
    def warnings(self):
        rows = self.builder.build_rows()
        held = held_total_warnings(rows)
        own = [each for row in rows for each in row.warnings]
        return [*self.notes, *own, *unused_setting_warnings(self.scheme.policy, self.builder.records), *held]


@pytest.fixture
def gradebook(course):
    return lambda *arguments: PolicyRun(course, *arguments)


def worksheet(status, modified="-"):
    headings = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)"
    return f'{headings}\nParticipant 7,Ann,"{status}",,10.00,"{modified}"\n'


def export(time, score="10", history=(), **fields):
    details = {":submitters": [{":name": "Ann", ":email": "ann"}], ":created_at": time, ":history": list(history)}
    return {"submission_metadata.yml": yaml.dump({"submission_1": details | fields}), "submission_1/main.py": score}


@pytest.mark.parametrize(
    ("status", "total"),
    [
        ("Submitted for grading", 10),
        ("Submitted for grading - 12 secs late", 9),
        ("Submitted for grading - 23 hours 59 mins late - Graded", 9),
        ("Submitted for grading - 1 day late", "held"),
        ("Submitted for grading - 3 days 1 hour late", 6),
        ("Draft (not submitted) - 5 mins 1 sec late", 9),
        ("Submitted for grading - Extension granted until: Friday, 5 March 2027, 9:00 AM", 10),
        ("Submitted for grading - 2 hours late - Extension granted until: Friday, 5 March 2027, 9:00 AM", 9),
        ("Zur Bewertung abgegeben", 10),
        ("Zur Bewertung abgegeben - 2 Tage zu spät", "held"),
        ("No submission - Assignment is overdue by: 1 day", "held"),
    ],
)
def test_a_moodle_status_gives_the_penalty(gradebook, status, total):
    assert gradebook(DAILY, MOODLE, worksheet(status)).totals == [total]


def test_an_extension_in_moodle_counts_for_the_whole_team(gradebook):
    roster = (
        "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
        "Participant 7,Ann,Submitted - 2 hours late - Extension granted until: 4 March 2027 22:00,Red,,10.00\n"
        "Participant 8,Bo,Submitted - 3 days 2 hours late,Red,,10.00\n"
    )
    assert gradebook(DAILY, {"Red_3_assignsubmission_file/main.py": "10"}, roster).totals == [9, 9]


def test_a_moodle_draft_is_graded_with_a_remark(gradebook):
    assert gradebook("", MOODLE, worksheet("Draft (not submitted)")).statuses == ["graded; a draft, never submitted"]


def test_a_moodle_delay_needs_no_due_date(gradebook):
    assert gradebook("late: {penalty: 1, per: 1d}", MOODLE, worksheet("Submitted - 1 day 2 hours late")).totals == [8]


def test_a_moodle_delay_is_set_against_an_extension(gradebook):
    class_ = gradebook(DAILY, MOODLE, worksheet("Submitted for grading - 3 days 1 hour late"))
    assert class_.extensions("Ann,2027-03-04").totals == [9]


def test_a_moodle_delay_that_is_cut_too_short_for_the_period_is_held(gradebook):
    policy = DUE + "late: {penalty: 0.01, per: 10m}"
    assert gradebook(policy, MOODLE, worksheet("Submitted for grading - 1 day 1 hour late")).totals == ["held"]


def test_work_that_changed_after_due_is_held_if_moodle_has_no_due_date(gradebook):
    roster = worksheet("Submitted for grading", "Wednesday, 3 March 2027, 8:15 AM")
    assert gradebook(DAILY, MOODLE, roster).totals == ["held"]


@pytest.mark.parametrize(
    ("delay", "modified", "total"),
    [
        ("1 day", "2 March 2027, 10:01 PM", 8),
        ("1 day", "2 March 2027, 10:00 PM", "held"),
        ("4 days", "2 March 2027, 8:15 AM", "held"),
        ("30 mins", "1 March 2027, 9:00 PM", "held"),
        ("5 hours", "2 March 2027, 8:15 AM", 9),
    ],
)
def test_a_moodle_delay_is_charged_only_as_far_as_the_last_change_agrees(gradebook, delay, modified, total):
    assert gradebook(DAILY, MOODLE, worksheet(f"Submitted for grading - {delay} late", modified)).totals == [total]


@pytest.mark.parametrize(
    ("late", "total"),
    [
        ("{penalty: 1}", 9),
        ("{penalty: 1, per: 1d, most: 1}", 9),
        ("{penalty: 1, per: 1d}", "held"),
        ("{penalty: 1, grace: 15m}", "held"),
    ],
)
def test_late_by_an_unknown_time_is_held_only_if_the_time_matters(gradebook, late, total):
    assert gradebook(f"{DUE}late: {late}", CANVAS).totals == [total, 10]


def test_a_held_student_has_a_task_and_no_grade_to_upload(gradebook):
    row = gradebook(DAILY, CANVAS).builder.build_rows()[0]
    assert row.status == "held; late by an unknown time"
    assert [task.item.name for task in row.tasks] == ["late penalty"]
    assert row.result.automatic_total is None


def test_a_total_of_zero_is_not_held(gradebook):
    assert gradebook(DAILY, {"ann_LATE_11_901_main.py": "0"}).totals == [0]


def test_a_time_or_a_mark_settles_an_unknown_delay(gradebook):
    assert gradebook(DAILY, CANVAS).times("11,2027-03-04 09:00").totals == [7, 10]
    assert gradebook(DAILY, CANVAS).mark("11,late penalty,2,Two days").totals == [8, 10]


def test_a_mark_that_a_later_time_contradicts_gets_a_warning(gradebook):
    class_ = gradebook(DAILY, CANVAS).mark("11,late penalty,2,Two days")
    record_overridden_scores(class_.book, class_.builder.build_rows())
    assert not class_.warnings
    assert class_.times("11,2027-03-04 09:00").totals == [8, 10]
    assert "set to 2 when the grader gave no score. The grader gives 3 now" in class_.warnings[0]


def test_an_extension_does_not_forgive_an_unknown_delay(gradebook):
    class_ = gradebook(FLAT, CANVAS).extensions("11,2027-03-03")
    assert class_.totals == ["held", 10]
    assert class_.times("11,2027-03-03 21:00").totals == [10, 10]
    assert class_.times("11,2027-03-03 23:00").totals == [9, 10]


@pytest.mark.parametrize(
    ("files", "keys"),
    [
        (FOLDERS, "`due`, `late` and `attempts` have"),
        (MOODLE, "`due`, `late` and `attempts` have"),
        (AUTOLAB, "`due` and `late` have"),
        ({"bo_12_902_main.py": "10"}, "`attempts` has"),
    ],
)
def test_a_policy_that_the_download_cannot_serve_gets_one_message(gradebook, files, keys):
    class_ = gradebook(DAILY + "attempts: {most: 3}", files)
    [warning] = class_.warnings
    assert warning.startswith(f"{keys} no effect")
    assert "--times" in warning
    assert "held" not in class_.totals


def test_students_whose_attempts_nothing_counts_are_named(gradebook):
    [warning] = gradebook(DAILY + "attempts: {most: 3}", CANVAS).times("11,2027-03-02 09:00").warnings
    assert warning == "`attempts` has no effect on those whom --times leaves out: bo_12"


def test_a_late_policy_without_a_due_date_is_named(gradebook):
    [warning] = gradebook("late: {penalty: 1}", export("2027-03-09 10:00:00 Z")).warnings
    assert warning.startswith("`late` has no effect without `due`")


def test_an_extension_without_a_late_policy_is_named(gradebook):
    [warning] = gradebook(DUE, export("2027-03-09 10:00:00 Z")).extensions("ann,2027-03-05").warnings
    assert warning.startswith("--extensions changes no grade")


def test_a_bundle_names_the_policy_that_it_cannot_apply(gradebook):
    policy = gradebook(DAILY, FOLDERS).scheme.policy
    assert "cannot apply `due`, `late`" in policy_warnings("autolab", policy)[0]
    assert "`timezone`" in policy_warnings("gradescope", policy._replace(timezone=""))[0]
    assert not policy_warnings("gradescope", policy)


def test_a_student_whom_the_times_leave_out_is_held(gradebook):
    assert gradebook(DAILY, FOLDERS).times("ann,2027-03-02 22:00").totals == [9, "held"]


def test_a_time_overrules_the_downloads_until_it_is_taken_back(gradebook):
    class_ = gradebook(DAILY, export("2027-03-04 10:00:00 Z"))
    assert class_.times("ann,2027-03-01 21:00").totals == [10]
    assert class_.times("ann,none").totals == [7]


def test_an_old_time_does_not_cover_a_resubmission(gradebook):
    class_ = gradebook(DAILY, {"ann/main.py": "5"}).times("ann,2027-03-01 21:00")
    assert class_.hand_in({"ann/main.py": "10"}).totals == ["held"]
    assert class_.times("ann,2027-03-01 21:00").totals == ["held"]
    assert class_.times("ann,2027-03-02 02:00 UTC").totals == ["held"]
    assert class_.times("ann,2027-03-01 09:00", "ann,2027-03-01 21:00").totals == ["held"]
    assert class_.times("ann,2027-03-02 21:00").totals == [9]


def test_a_time_counts_for_a_partner(gradebook):
    assert gradebook(DAILY, {"hw1_ab1_cd2/main.py": "10"}).times("cd2,2027-03-02 09:00").totals == [9, 9]


def test_a_time_needs_its_time_of_day(gradebook):
    with pytest.raises(AuthorError, match=r"sheet.csv:2: `2027-03-02` has no time of day"):
        gradebook(DAILY, FOLDERS).times("ann,2027-03-02")


def test_each_autolab_attempt_has_its_own_time(gradebook):
    rows = [f"ann@x.org,2027-03-0{day} 12:00" for day in (6, 1, 5)]
    assert gradebook(DAILY + "attempts: {counts: best}", AUTOLAB).times(*rows).totals == [7]
    with pytest.raises(AuthorError, match="2 times for 3 attempts"):
        gradebook(DAILY, AUTOLAB).times(*rows[:2])


@pytest.mark.parametrize(("day", "total"), [(1, 10), (2, "held")])
def test_the_time_of_the_latest_attempt_bounds_the_earlier_ones(gradebook, day, total):
    class_ = gradebook(DAILY + "attempts: {counts: best}", AUTOLAB)
    assert class_.times(f"ann@x.org,2027-03-0{day} 12:00").totals == [total]


def test_times_that_show_an_attempt_over_the_limit_hold_it_for_a_mark(gradebook):
    class_ = gradebook(DAILY + "attempts: {most: 1}", FOLDERS)
    class_.times("ann,2027-03-02 12:00", "ann,2027-03-05 12:00", "bo,2027-03-01 12:00")
    assert class_.totals == ["held", 10]
    assert class_.mark("ann,earlier attempt,6,Graded apart").totals == [5, 10]


def test_an_extension_ends_on_the_clock_of_its_own_day(gradebook):
    class_ = gradebook(DAILY, FOLDERS).extensions("ann,2027-03-20", "bo,2027-03-20")
    assert class_.times("ann,2027-03-21T01:59Z", "bo,2027-03-21T02:01Z").totals == [10, 9]


@pytest.mark.parametrize(
    ("time", "total"),
    [("2027-11-07 12:00:00 Z", 9), ("2027-11-07 19:30:00 -08:00", 9), ("2027-11-08 03:30:00 Z", "held")],
)
def test_without_a_zone_only_a_penalty_that_depends_on_it_is_held(gradebook, time, total):
    policy = "due: 2027-11-06T20:00:00-07:00\nlate: {penalty: 1, per: 1d}\n"
    class_ = gradebook(policy, export(time))
    assert class_.totals == [total]
    assert any("`timezone`" in warning for warning in class_.warnings) == (total == "held")
    assert class_.define(policy + "timezone: America/Vancouver").totals == [9]


def test_an_extension_for_another_assignment_is_left_out(gradebook):
    class_ = gradebook(DAILY, FOLDERS).times("ann,2027-03-03 12:00", "bo,2027-03-03 12:00")
    class_.extensions(
        "ann,hw9,2027-04-20", "cy,hw9,2027-02-01", "bo,TASK,2027-03-03", headings="student,assignment,due"
    )
    assert class_.totals == [8, 10]
    assert "2 rows" in class_.warnings[0]
    assert class_.warnings[0].endswith("hw9")


def test_a_mark_for_another_assignment_is_left_out(gradebook):
    class_ = gradebook("", FOLDERS)
    sheet = "student,project,group,score,comment\nann,p9,G,1,Slip\ncy,p9,Design,50,\nbo,the task,G,2,Slip\n"
    class_.marksheets.enter(class_.sheet(sheet), class_.works, class_.notes)
    assert class_.totals == [10, 2]
    assert class_.notes[0].endswith("than `task`: p9")


@pytest.mark.parametrize(
    ("layout", "headings"), [(extensions.LAYOUT, "due,Revised deadline"), (times.LAYOUT, "submitted,Resubmitted on")]
)
def test_two_columns_that_could_hold_the_date_are_refused(gradebook, layout, headings):
    with pytest.raises(AuthorError, match=r"sheet.csv:1: Both `.*` and `Re.*` have dates"):
        gradebook(DAILY, FOLDERS).read(f"student,{headings}\nann,2027-03-02 10:00,2027-03-04 10:00", layout)


def test_other_dates_beside_an_extension_do_not_compete_with_it(gradebook):
    class_ = gradebook(DAILY, FOLDERS)
    class_.extensions("ann,1 Feb,1 March,3 March,2 days", headings="student,timestamp,original due,due,extension")
    assert class_.book.students["ann"].due == datetime(2027, 3, 3, 22)


@pytest.mark.parametrize("rows", [["ann,Chess,3 March"], ["ann,good,3 March", "bo,,3 March"]])
def test_a_column_that_may_not_name_assignments_is_refused(gradebook, rows):
    with pytest.raises(AuthorError, match=r"sheet.csv:1: No row's `Project` is `task`"):
        gradebook(DAILY, FOLDERS).extensions(*rows, headings="student,Project,due")


def test_a_sheet_may_be_only_for_other_assignments(gradebook):
    class_ = gradebook(DAILY, FOLDERS).extensions("ann,Chess,3 March", headings="student,assignment,due")
    assert class_.book.students["ann"].due is None
    assert class_.notes[0].startswith("Left out 1 row")


@pytest.mark.parametrize(("cell", "is_kept"), [("'- Slow", True), ("Fast", False)])
def test_a_comment_without_a_score_gets_a_warning_unless_it_is_kept(gradebook, cell, is_kept):
    class_ = gradebook("", FOLDERS)
    class_.book.students["ann"].unscored_comments["G"] = "- Slow"
    class_.mark(f"ann,G,,{cell}\nbo,G,2,Slip")
    assert bool(class_.notes) is not is_kept


def test_a_row_that_names_no_assignment_is_refused(gradebook):
    with pytest.raises(AuthorError, match="names no assignment"):
        gradebook(DAILY, FOLDERS).extensions("bo,hw9,2027-03-03", "ann,,2027-03-03", headings="student,assignment,due")


@pytest.mark.parametrize(
    ("headings", "row", "due"),
    [
        ("student,due,time", "ann,2027-03-03,9:30 AM", "2027-03-03T09:30"),
        ("student,due,time", "ann,46449,9:30", "2027-03-03T09:30"),
        ("student,due,time", "ann,2027-03-03,", "2027-03-03T22:00"),
        ("student,due,time", "ann,2027-03-03 00:00:00,09:30:00", "2027-03-03T09:30"),
        ("Time,Time zone,Login,Due date", "09:30,UTC,ann,3 March", "2027-03-03T09:30Z"),
    ],
)
def test_an_extension_may_have_its_time_in_a_column_of_its_own(gradebook, headings, row, due):
    class_ = gradebook(DAILY, FOLDERS).extensions(row, headings=headings)
    assert class_.book.students["ann"].due == datetime.fromisoformat(due)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ann,2027-03-03 10:00,9:30", "Cannot read"),
        ("ann,2027-03-03,0.25", "fraction"),
        ("ann,,9:30", "no date"),
    ],
)
def test_a_time_column_that_is_not_clear_is_refused(gradebook, row, message):
    with pytest.raises(AuthorError, match=message):
        gradebook(DAILY, FOLDERS).extensions(row, headings="student,due,time")


@pytest.mark.parametrize(("name", "is_ours"), [("LAB-011", True), ("Lab 1.1", False), ("lab1", False)])
def test_an_assignment_is_named_by_its_words_and_numbers(gradebook, name, is_ours):
    class_ = gradebook(DAILY, FOLDERS)
    class_.scheme = class_.scheme._replace(id="lab11")
    class_.extensions(f"ann,{name},2027-03-03", headings="student,assignment,due")
    assert bool(class_.book.students["ann"].due) is is_ours


def hosted(policy, attempts, due=None):
    """Return the results of each attempt, as an export lists them, from the hosted bundle's own functions."""
    entries, previous = [], []
    for time, score in attempts:
        metadata = {"created_at": time, "previous_submissions": previous, "users": [{"assignment": {"due_date": due}}]}
        history = gradescope.SubmissionHistory.read(metadata, policy)
        if policy.attempts and len(history.scores) >= policy.attempts:
            fields = gradescope.over_the_limit(history, policy)
        else:
            result = replace(scored(score), late_penalty=history.late_penalty(policy, Fraction(10)))
            fields = gradescope.build_results(result, history.scores, policy, history.due)
        previous.append({"submission_time": time, "score": fields["score"], "results": fields})
        entries.append({":created_at": time, ":score": fields["score"], ":results": fields})
    return entries


@pytest.mark.parametrize("has_results", [True, False])
@pytest.mark.parametrize(
    ("attempts", "total"),
    [
        ("{most: 3}", 4),
        ("{most: 3, counts: first}", Fraction(10, 3)),
        ("{most: 3, counts: best}", 6),
        ("{most: 4}", 7),
        ("{counts: best}", 7),
    ],
)
def test_a_class_counts_the_attempt_that_the_hosted_bundle_counted(gradebook, attempts, total, has_results):
    class_ = gradebook(f"{DAILY}attempts: {attempts}", FOLDERS)
    made = [(f"2027-03-0{day}T12:00:00Z", score) for day, score in enumerate(["10/3", "7", "6", "10"], 1)]
    *earlier, active = hosted(class_.scheme.policy, made)
    if not has_results:
        earlier = [{key: entry[key] for key in (":created_at", ":score")} for entry in earlier]
    assert active[":score"] == float(total)
    assert class_.hand_in(export(active[":created_at"], "10", reversed(earlier))).totals == [total]


def test_an_extension_given_later_counts_for_an_earlier_attempt(gradebook):
    class_ = gradebook(DAILY + "attempts: {most: 1}", FOLDERS)
    first, second = hosted(class_.scheme.policy, [("2027-03-03T12:00:00Z", 8), ("2027-03-09T12:00:00Z", 10)])
    assert class_.hand_in(export(second[":created_at"], "10", [first])).totals == [6]
    assert class_.extensions("ann,2027-03-03").totals == [8]


def test_a_class_knows_the_extension_that_the_hosted_bundle_saw(gradebook):
    class_ = gradebook(DAILY, FOLDERS)
    [active] = hosted(class_.scheme.policy, [("2027-03-06T12:00:00Z", 10)], due="2027-03-05T20:00:00Z")
    assert class_.hand_in(export(active[":created_at"], **active)).totals == [active[":score"]] == [9]


def test_a_class_knows_the_earlier_due_date_that_the_hosted_bundle_saw(gradebook):
    class_ = gradebook(DAILY, FOLDERS)
    [active] = hosted(class_.scheme.policy, [("2027-02-27T12:00:00Z", 10)], due="2027-02-25T20:00:00Z")
    assert class_.hand_in(export(active[":created_at"], **active)).totals == [active[":score"]] == [8]
    assert class_.statuses == ["graded; due 2027-02-25 20:00+00:00; late"]
    assert class_.extensions("ann,2027-03-02").totals == [10]


def test_a_due_date_that_moves_past_a_hosted_extension_counts(gradebook):
    class_ = gradebook(DAILY, FOLDERS)
    [active] = hosted(class_.scheme.policy, [("2027-03-06T12:00:00Z", 10)], due="2027-03-05T20:00:00Z")
    class_.define(DAILY.replace("03-01", "03-08"))
    assert class_.hand_in(export(active[":created_at"], **active)).totals == [10]


@pytest.mark.parametrize(
    ("fields", "total"),
    [
        ({":results": {"output": "The grader failed."}, ":score": 0}, 10),
        ({":results": None, ":score": 3}, 3),
        ({":score": None}, "held"),
        ({":score": 85}, "held"),
        ({":results": {"score": 2, "extra_data": {"rungrader": {"points": 2, "if_accepted": 6}}}}, "held"),
    ],
)
def test_an_earlier_attempt_without_a_final_score(gradebook, fields, total):
    files = export("2027-03-01 12:00:00 Z", "10", [{":created_at": "2027-03-01 11:00:00 Z", **fields}])
    assert gradebook("attempts: {most: 1}", files).totals == [total]


def test_an_override_for_an_attempt_that_does_not_count_is_not_used(gradebook):
    files = export("2027-03-01 12:00:00 Z", "5", [{":created_at": "2027-03-01 11:00:00 Z", ":score": 4}])
    class_ = gradebook("attempts: {most: 1}", files).mark("ann,G,6,A slip")
    assert class_.totals == [4]
    assert "another attempt counts" in class_.warnings[0]


@pytest.mark.parametrize(
    ("groups", "totals"),
    [
        (["Team 1", "team1", "Team 2"], [7, 7, 9]),
        (["Team 1.1", "Team 11", "Team 11"], [7, 9, 9]),
        (["A", "A", "A"], [7, "missing", 9]),
        (["-", "-", "B"], [7, "missing", 9]),
        (["n/a", "N/A", "B"], [7, "missing", 9]),
    ],
)
def test_a_groups_only_upload_counts_for_its_other_members(gradebook, groups, totals):
    roster = "student,group\nann,{}\nbo,{}\ncy,{}\n".format(*groups)
    class_ = gradebook("", {"ann/main.py": "7", "cy/main.py": "9"}, roster)
    assert class_.totals == totals
    assert any("2 uploads" in warning for warning in class_.warnings) == (groups[0] == "A")


@pytest.mark.parametrize(
    ("heading", "groups", "is_credited"),
    [
        ("group", ["+--"], True),
        ("group", ["+-", "+-"], True),
        ("group", ["+-", "++"], False),
        ("group", ["+----"], False),
        ("group", ["+-", "+----"], False),
        ("team", ["+----", "+++"], True),
    ],
)
def test_groups_that_may_be_a_tutors_share_no_upload(gradebook, heading, groups, is_credited):
    """Each sign is a member of a group, and `+` is one who uploaded."""
    members = [
        (f"s{number}{seat}", number, sign) for number, group in enumerate(groups, 1) for seat, sign in enumerate(group)
    ]
    roster = f"id,{heading}\n" + "".join(f"{key},{number}\n" for key, number, _ in members)
    class_ = gradebook("", {f"{key}/main.py": "7" for key, _, sign in members if sign == "+"}, roster)
    assert class_.totals[1] == (7 if is_credited else "missing")
    assert any("rename that column to `team`" in warning for warning in class_.warnings) != is_credited


@pytest.mark.parametrize("others", [[], ["cy"], ["cy", "di"], ["cy", "di", "ed"]])
def test_a_teams_grade_does_not_depend_on_the_uploads_of_other_teams(gradebook, others):
    roster = "id,team\nann,1\nbo,1\ncy,2\ndi,2\ned,2\n"
    class_ = gradebook("", {f"{key}/main.py": "7" for key in ["ann", *others]}, roster)
    assert class_.totals[1] == 7


def test_a_groups_upload_is_never_shared_silently(gradebook):
    class_ = gradebook("", {"ann/main.py": "7"}, "id,group\nann,1\nbo,1\n")
    assert class_.statuses == ["graded", "graded; handed in by ann"]
    [warning] = class_.warnings
    assert "got their group's only upload: bo." in warning


@pytest.mark.parametrize("name", ["hw1_ab123_ex12.py", "hw1_ab123_cd456_ex12.py", "ann_11_901_hw1_ab123_ex12.py"])
def test_a_word_that_may_be_a_partners_id_is_named(gradebook, name):
    [warning] = gradebook("", {name: "7"}).warnings
    assert "`ex12`" in warning


def test_a_word_that_cannot_be_an_id_gets_no_warning(gradebook):
    assert not gradebook("", {"hw1_ab123_v2.py": "7", "hw1_cd456_part1_fall26.py": "7"}).warnings


def test_a_partner_on_the_roster_is_credited_whatever_their_id_looks_like(gradebook):
    roster = "Student,ID,SIS Login ID,Section\nAnn,11,ab123,S\nEve,12,ex12,S\n"
    class_ = gradebook("", {"ann_11_901_hw1_ab123_ex12.py": "7"}, roster)
    assert class_.totals == [7, 7]
    assert not class_.warnings


def test_a_team_column_wins_over_a_group_column(gradebook):
    class_ = gradebook("", {"ann/main.py": "7"}, "id,group,team\nann,Mon,A\nbo,Tue,A\ncy,Mon,\n")
    assert class_.totals == [7, 7, "missing"]
    assert "The column `group`" in class_.warnings[0]


@pytest.mark.parametrize(("roster", "names"), [("041,Bo\n41,Ann", ["Bo", "Ann"]), ("41,Ann", ["", "Ann"])])
def test_an_exact_id_wins_over_one_with_other_leading_zeros(gradebook, roster, names):
    class_ = gradebook("", {"041/main.py": "3", "41/main.py": "7"}, f"id,name\n{roster}\n")
    assert [row.name for row in class_.builder.build_rows()] == names
    assert class_.totals == [3, 7]


def matched(class_):
    """Return the id on the roster of each student who has work."""
    return {each.person.key: each.member and each.member.person.key for each in class_.students if each.attempts}


FROM_CANVAS = {"leeann_11_901_main.py": "3", "bergbo_12_902_main.py": "7", "cruzcy_13_903_main.py": "9"}


@pytest.mark.parametrize(
    ("roster", "rows", "is_doubted"),
    [
        ("id,name\n11,Ann Lée\n12,Bo K. Berg\n13,Cyrus Cross\n", ["11", "12", "13"], False),
        ('id,name\n12,"Lee, Ann"\n11,"Berg, Bo"\n', ["12", "11", None], False),
        ("id,name\n12,Ann Lee\n11,Bo Berg\n", ["12", "11", None], False),
        ("id,name\n12,Anna Lee\n11,Bob Berg\n", [None, None, None], True),
        ("id,name\n11,Di Lee\n", [None, None, None], True),
        ("id,canvas_user_id\n12,11\n11,12\n13,14\n", ["12", "11", None], False),
        ("id\n11\n12\n13\n", ["11", "12", "13"], False),
        ("id\n11\n52\n53\n", [None, None, None], True),
    ],
    ids=[
        "Canvas's ids",
        "by name",
        "first name first",
        "swapped",
        "same surname",
        "both ids",
        "no names",
        "no names, by chance",
    ],
)
def test_a_canvas_id_matches_a_rosters_id_only_with_more_evidence(gradebook, roster, rows, is_doubted):
    class_ = gradebook("", FROM_CANVAS, roster)
    assert matched(class_) == dict(zip(["leeann_11", "bergbo_12", "cruzcy_13"], rows, strict=True))
    assert any("rename it to `canvas_user_id`" in warning for warning in class_.warnings) == is_doubted


BOTH_IDS = "Student,ID,SIS User ID,Section\nAnn Lee,11,12,S\nBo Berg,12,77,S\n"


def test_a_folder_named_with_one_students_school_id_and_anothers_canvas_id_is_neither(gradebook):
    class_ = gradebook("", {"12/main.py": "3"}, BOTH_IDS)
    assert matched(class_) == {"12": None}
    assert any("may be another student's Canvas id" in warning for warning in class_.warnings)


def test_a_school_id_from_gradescope_is_not_taken_for_a_canvas_id(gradebook):
    files = export("2027-03-01 09:00:00 Z", **{":submitters": [{":name": "Ann Lee", ":sid": "12"}]})
    assert list(matched(gradebook("", files, BOTH_IDS)).values()) == ["annlee_11"]


def test_a_misread_name_matches_nobody_else(gradebook):
    roster = "id,name\ns1,Łania\n".encode("cp1250")
    assert matched(gradebook("", {"Ania/main.py": "3"}, roster)) == {"Ania": None}


def test_a_canvas_number_is_not_taken_for_another_students_school_id(gradebook):
    class_ = gradebook("", {"zed_41_901_main.py": "3"}, "Student,ID,SIS User ID,Section\nAnn,11,0041,S\n")
    assert class_.statuses == ["missing", "graded; not on the roster"]
