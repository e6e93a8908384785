"""Reading a course's sheet of exceptions."""

from datetime import datetime
from fractions import Fraction

import pytest

from grader.gradebook.course_rules import StudentExceptions
from grader.gradebook.exceptions import Exceptions
from grader.intake.course_roster import CourseRoster
from grader.model.errors import AuthorError
from grader.model.policy import Cost, Policy
from grader.reports import html
from tests.gradebook.builders import MadeUpClass, course_rows, roster_entry, simple_scheme
from tests.support import write

ROSTER = "id,name,email,section\nann,Ann Lee,ann@x.org,003\nbo,Bo Kim,bo@x.org,003 and Lab A\n0042,Cy Day,cy@x.org,001"
NEW_YORK = Policy(timezone="America/New_York")
POLICIES = {
    "hw1": NEW_YORK._replace(due=datetime.fromisoformat("2027-03-01 22:00-05:00"), attempts=2),
    "hw2": NEW_YORK._replace(due=datetime.fromisoformat("2027-03-13 22:00-05:00")),  # The clocks change that night.
    "survey": NEW_YORK,
}


@pytest.fixture
def read(tmp_path):
    def read(*rows, policies=POLICIES, dropped=(), former=()):
        sheet = "\n".join(["student,assignment,change,reason", *rows])
        write(tmp_path, {"roster.csv": ROSTER, "exceptions.csv": sheet})
        roster = CourseRoster(tmp_path / "roster.csv", list(policies), {each.course_id: each for each in dropped})
        return Exceptions(tmp_path / "exceptions.csv", roster.roster.members, policies, roster.find_student, former)

    return read


def due(text):
    return StudentExceptions(due=datetime.fromisoformat(text))


@pytest.mark.parametrize(
    ("change", "terms"),
    [
        ("+2d", due("2027-03-03 22:00-05:00")),
        ("2 Days", due("2027-03-03 22:00-05:00")),
        ("+1w", due("2027-03-08 22:00-05:00")),
        ("+3h", due("2027-03-02 01:00-05:00")),
        ("+90 min", due("2027-03-01 23:30-05:00")),
        ("2027-03-08 18:00", due("2027-03-08 18:00-05:00")),
        ("2027-03-20 18:00", due("2027-03-20 18:00-04:00")),
        ("2027-03-08 18:00 UTC", due("2027-03-08 18:00+00:00")),
        ("2027-03-08", due("2027-03-08 22:00-05:00")),
        ("Excused", StudentExceptions(is_excused=True)),
        ("total=0", StudentExceptions(total=Fraction(0))),
        ("total = 7.5", StudentExceptions(total=Fraction(15, 2))),
        ('"total=7,5"', StudentExceptions(total=Fraction(15, 2))),
        ("attempts=+1", StudentExceptions(extra_attempts=1)),
    ],
)
def test_each_form_of_change_is_read(read, change, terms):
    assert read(f"ann,hw1,{change},why").terms("hw1") == {"ann": terms}


@pytest.mark.parametrize("change", ["'+2d", "=+2d", '"=""+2d"""', "3/3/2027 10:00:00 PM", "46449.9166666667"])
def test_a_change_is_read_as_a_spreadsheet_saves_it(read, change):
    assert read(f"ann,hw1,{change},").terms("hw1") == {"ann": due("2027-03-03 22:00-05:00")}


@pytest.mark.parametrize(
    ("target", "keys"),
    [
        ("ANN@x.org", {"ann"}),
        ("Bo Kim", {"bo"}),
        ("42", {"0042"}),
        ("section:003", {"ann", "bo"}),
        ("Section: 3", {"ann", "bo"}),
        ("section:lab a", {"bo"}),
    ],
)
def test_a_row_names_a_student_or_a_section(read, target, keys):
    assert set(read(f"{target},hw1,excused,").terms("hw1")) == keys


@pytest.mark.parametrize(("cell", "names"), [("HW 01", ["hw1"]), ("hw*", ["hw1", "hw2"]), ("*", list(POLICIES))])
def test_a_row_names_an_assignment_or_a_pattern(read, cell, names):
    exceptions = read(f"ann,{cell},excused,")
    assert [name for name in POLICIES if exceptions.terms(name)] == names


def test_an_extension_in_days_keeps_the_time_of_day_when_the_clocks_change(read):
    assert read("ann,hw2,+1d,").terms("hw2") == {"ann": due("2027-03-14 22:00-04:00")}


PRECEDENCE = {
    "extensions add up": (["ann,*,+2d,a", "ann,hw1,+1d,b", "section:003,hw1,+1h,c"], due("2027-03-04 23:00-05:00")),
    "the same for another reason adds up": (["ann,hw1,+1d,ill", "ann,hw1,+1d,snow"], due("2027-03-03 22:00-05:00")),
    "attempts add up": (["ann,hw1,attempts=+1,", "section:003,*,attempts=+2,"], StudentExceptions(extra_attempts=3)),
    "an earlier date replaces due": (["section:003,hw1,2027-02-25 09:00,"], due("2027-02-25 09:00-05:00")),
    "an extension follows the section's date": (
        ["ann,*,+2d,", "section:003,hw1,2027-03-08 09:00,"],
        due("2027-03-10 09:00-05:00"),
    ),
    "an own date beats both": (
        ["ann,*,+2d,", "section:003,hw1,2027-03-08 09:00,", "ann,hw1,2027-03-05 12:00,"],
        due("2027-03-05 12:00-05:00"),
    ),
    "a student beats a section": (["section:003,hw1,excused,", "ann,*,total=0,"], StudentExceptions(total=Fraction(0))),
    "an id beats a pattern": (["ann,hw*,total=0,", "ann,hw1,excused,"], StudentExceptions(is_excused=True)),
}


@pytest.mark.parametrize(("rows", "terms"), PRECEDENCE.values(), ids=PRECEDENCE)
def test_rows_combine_in_either_order(read, rows, terms):
    assert read(*rows).terms("hw1")["ann"] == terms
    assert read(*reversed(rows)).terms("hw1")["ann"] == terms


def test_a_student_of_two_sections_has_the_later_date(read):
    exceptions = read("section:003,hw1,2027-03-08 09:00,", "section:Lab A,hw1,2027-03-05 09:00,")
    assert exceptions.terms("hw1")["bo"] == due("2027-03-08 09:00-05:00")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("anne,hw1,+1d,", "no student `anne`.*`ann`"),
        (",hw1,+1d,", "names no student"),
        ("section:004,hw1,+1d,", "no section `004`"),
        ("ann,hw9,+1d,", "no assignment `hw9`"),
        ("ann,lab*,+1d,", r"no assignment `lab\*`"),
        ("ann,,+1d,", "names no assignment"),
        ("ann,hw1,,ill", "Say what changes"),
        ("ann,hw1,later,", "`later` is not a change"),
        ("ann,hw1,2,", "`2` is not a change"),
        ("ann,hw1,-1d,", "`-1d` is not a change"),
        ("ann,hw1,attempts=3,", "`attempts=3` is not a change"),
        ("ann,hw1,#NAME?,", r"spreadsheet has turned this change into `#NAME\?`.*like 2d"),
        ("ann,hw1,Err:509,", "spreadsheet has turned"),
        ("ann,hw1,+400d,", "more than a year"),
        ("ann,hw1,total=-1,", "points from 0 up"),
        ("ann,hw1,total=50%,", "points from 0 up"),
        ("ann,hw1,total=7,5", "comma may have split"),
        ("ann,hw1,March 8, 2027 18:00", "comma may have split"),
        ("ann,hw1,3/8/2027 22:00,", "ambiguous"),
        ("ann,hw1,2025-03-08 22:00,", "more than a year from `due`"),
        ("ann,hw1,2027-03-08 midnight,", "either end of that day"),
        ("ann,survey,+1d,", "`survey` has no `due` to extend"),
        ("bo,hw1,+2d,ill", "repeats row 2"),
        ("bo@x.org,HW 1,2 days,Ill", "repeats row 2"),
    ],
)
def test_a_bad_row_is_an_error_with_its_file_and_row(read, row, message):
    with pytest.raises(AuthorError, match=rf"^\S*exceptions\.csv:3: .*{message}.*$"):
        read("bo,hw1,+2d,ill", row)


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("ann,hw1,excused,", "ann,hw1,total=0,", "grade"),
        ("ann,hw1,total=1,", "ann,hw1,total=2,", "grade"),
        ("ann,hw1,2027-03-08 22:00,", "ann,hw1,2027-03-09 22:00,", "date"),
        ("section:003,hw1,2027-03-08 22:00,", "section:3,hw1,2027-03-09 22:00,", "date"),
    ],
)
def test_rows_that_contradict_each_other_are_an_error(read, first, second, kind):
    with pytest.raises(AuthorError, match=rf"exceptions\.csv:3: Row 2 gives another {kind} for `hw1`"):
        read(first, second)


def test_two_sections_that_give_one_student_different_grades_need_a_row_for_that_student(read):
    rows = "section:003,hw1,excused,", "section:Lab A,hw1,total=0,"
    with pytest.raises(AuthorError, match=r"csv:3: Row 2 gives another grade for `hw1`, and bo is in both"):
        read(*rows)
    assert read(*rows, "bo,hw1,total=5,").terms("hw1")["bo"].total == 5


def test_all_bad_rows_are_reported_at_once(read):
    with pytest.raises(AuthorError, match=r"csv:2: .*\n.*csv:4: "):
        read("zz,hw1,+1d,", "ann,hw1,+1d,", "ann,hw1,soon,")


def test_a_reason_may_start_with_a_number(read):
    exceptions = read("ann,hw1,total=7,2nd offence", "bo,hw1,2027-03-08 18:00,2 days ill")
    assert exceptions.terms("hw1") == {"ann": StudentExceptions(total=Fraction(7)), "bo": due("2027-03-08 18:00-05:00")}


def test_a_total_above_the_points_is_an_error(read):
    exceptions = read("bo,hw1,total=10,", "bo,hw2,total=85,", "ann,hw1,total=85,")
    with pytest.raises(AuthorError, match=r"^\S*exceptions\.csv:4: `hw1` has only 10 points.*$"):
        exceptions.check_totals("hw1", Fraction(10))


def test_an_extension_for_all_passes_over_an_assignment_that_cannot_be_late(read):
    assert read("ann,*,+2d,").terms("survey")["ann"].due is None


def test_an_extension_for_all_does_not_stop_the_course_where_a_penalty_has_no_due(read):
    exceptions = read("ann,*,+2d,", policies=POLICIES | {"survey": NEW_YORK._replace(cost=Cost(Fraction(1)))})
    assert exceptions.terms("survey")["ann"].lacks_due


def test_an_own_date_that_gives_less_time_gets_a_warning(read):
    [warning] = read("ann,*,+2d,", "ann,hw1,2027-03-02 22:00,").warnings
    assert "exceptions.csv:3 gives ann less time for `hw1`" in warning


def test_a_sections_date_that_gives_less_time_gets_a_warning(read):
    [warning] = read("section:001,hw1,2027-02-27 22:00,").warnings
    assert "exceptions.csv:2 gives section 001 less time for `hw1`" in warning


def test_extra_attempts_without_a_limit_get_a_warning(read):
    [warning] = read("ann,hw2,attempts=+1,").warnings
    assert "exceptions.csv:2 has no effect" in warning


@pytest.mark.parametrize("target", ["di", "section:009"])
def test_a_row_still_applies_to_a_student_who_has_dropped(read, target):
    exceptions = read(f"{target},hw1,excused,", dropped=[roster_entry("di", "009")])
    assert exceptions.terms("hw1") == {"di": StudentExceptions(is_excused=True)}


def test_a_row_about_a_section_whose_students_have_moved_changes_nothing(read):
    assert read("section:009,hw1,excused,", former=[roster_entry("ann", "009")]).terms("hw1") == {}


@pytest.mark.parametrize("change", ["+1d", "2027-02-25 09:00", "excused", "total=3", "attempts=+1"])
def test_a_reason_reaches_no_row_page_or_warning(read, change):
    exceptions = read(f"ann,hw1,{change},migraine")
    made_up = MadeUpClass(simple_scheme("hw1", POLICIES["hw1"]), [roster_entry("ann")])
    made_up.hand_in(["ann"], time=datetime(2027, 3, 5))
    made_up.terms = exceptions.terms("hw1")
    rows, _ = course_rows([made_up], 0, POLICIES["hw2"].due)
    row = rows["hw1"]["ann"]
    assert row.personal_note
    assert "migraine" not in f"{row!r} {html.render(row.result)} {exceptions.warnings}"
