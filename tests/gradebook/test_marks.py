"""Sheets, the book and the rows of the gradebook, on constructed results."""

from dataclasses import replace
from fractions import Fraction

import pytest

from grader import assignment as assignments
from grader.engine import make_plan, scores
from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import GradedSubmission
from grader.gradebook.mark_binding import record_overridden_scores
from grader.gradebook.marks import scheme_of
from grader.gradebook.marksheet import MarkImporter
from grader.model.attempts import Attempt
from grader.model.errors import AuthorError
from grader.model.people import Person
from grader.model.result import Result, Verdict
from grader.model.students import Student
from tests.gradebook.builders import row_builder
from tests.held import BLANK

STYLE = "- {group: Style, points: 5, manual: Neat}\n"
TESTS = "tests: [{call: f, args: {n: 1}, returns: 2}]"


class Marking:
    """One student, `ann`, whose automatic cases all have the same verdict."""

    def __init__(self, course):
        self.course = course
        self.ann = Student(Person("ann"), attempts=[Attempt(())])
        self.book = Gradebook("task")
        self.book.enrol({"ann": ()})
        self.define(hidden=STYLE)

    def define(self, **files):
        self.assignment = assignments.load(self.course.define(**files).folder)

    def give(self, row, name="m.csv", headings="student,group,score,comment"):
        path = self.course.root / name
        path.write_text(f"{headings}\n{row}\n", encoding="utf-8")
        sheets = MarkImporter(self.book, scheme_of(self.assignment), [self.ann], self.course.root / "out")
        return sheets.enter(path, {"ann": ("work",)}, [])

    def row(self, verdict=Verdict.PASSED):
        result = Result("task", "Task", "", "python", "basic", self._cases(verdict))
        graded = {attempt: GradedSubmission("work", lambda: result) for attempt in self.ann.attempts}
        empty = replace(result, cases=self._cases(Verdict.NOT_BUILT))
        (row,) = row_builder(scheme_of(self.assignment), self.book, [self.ann], graded, empty).build_rows()
        record_overridden_scores(self.book, [row])
        return row

    def _cases(self, verdict):
        return scores.score(BLANK, make_plan(self.assignment), {}, scores.not_run_outcome(verdict, "")).cases

    @property
    def total(self):
        return self.row().result.total


@pytest.fixture
def marking(course):
    return Marking(course)


@pytest.mark.parametrize("name", ["first.csv", "a copy.csv"])
@pytest.mark.parametrize(("correction", "total"), [("5", 15), ("none", None)])
def test_a_row_that_was_applied_changes_nothing(marking, name, correction, total):
    marking.give("ann,Style,3,", "first.csv")
    marking.give(f"ann,Style,{correction},", "fix.csv")
    (line,) = marking.give("ann,Style,3,", name)
    assert "was applied before" in line
    assert marking.total == total


def test_an_old_none_does_not_take_back_a_later_mark(marking):
    marking.give("ann,Style,none,", "first.csv")
    marking.give("ann,Style,4,", "fix.csv")
    marking.give("ann,Style,none,", "first.csv")
    assert marking.total == 14


def test_a_row_can_be_edited_back_to_an_earlier_score(marking):
    assert marking.give("ann,Style,3,") == []
    marking.give("ann,Style,5,")
    assert marking.give("ann,Style,3,") == ["Changed the mark of ann for `Style` from 5 of 5 to 3 of 5."]
    assert marking.total == 13


def test_a_sheet_with_an_error_enters_nothing(marking):
    with pytest.raises(AuthorError):
        marking.give("ann,Style,3,\nann,G,11,Too many")
    assert marking.book.students["ann"].marks == {}


@pytest.mark.parametrize("text", ["4.5", '"4,5"', "4.5E+00", "45e-1", '"4,50E+00"', "+4.50"])
def test_a_score_may_be_written_as_a_spreadsheet_does(marking, text):
    marking.give(f"ann,Style,{text},")
    assert marking.total == Fraction("14.5")


@pytest.mark.parametrize("text", ["1e999999999", "nan", "inf", "4/5", "1e", "-1"])
def test_an_impossible_score_is_refused(marking, text):
    with pytest.raises(AuthorError, match=r"not a number|below the minimum"):
        marking.give(f"ann,Style,{text},")


def test_a_name_that_excel_has_garbled_is_recognised(marking):
    marking.ann.person = Person("zoë")
    marking.book.enrol({"zoë": ()})
    marking.give("zoÃ«,Style,2,")
    assert marking.book.students["zoë"].marks["Style"].score == 2


def test_a_new_row_for_an_old_maximum_is_refused(marking):
    with pytest.raises(AuthorError, match="This row is out of 2, but `Style` is worth 5"):
        marking.give("ann,Style,2,2", headings="student,group,score,max_score")


@pytest.mark.parametrize(
    "changed",
    [
        "{group: Style, points: 50, manual: Neat}",
        "{group: Style, points: 2, manual: Neat}",
        f"{{group: Style, points: 5, {TESTS}}}",
    ],
)
def test_a_mark_counts_only_on_its_own_scale(marking, changed):
    marking.give("ann,Style,4,")
    marking.define(hidden=f"- {changed}")
    assert marking.give("ann,Style,4,") == []
    row = marking.row()
    assert row.result.total is None
    assert row.status == "pending; Style must be marked again"
    assert [task.item.name for task in row.tasks] == ["Style"]

    marking.define(hidden=STYLE)
    assert marking.total == 14


@pytest.mark.parametrize("mark", ["Extra,2,", "Auto,1,Why", "late penalty,1,Why"])
def test_an_outdated_bonus_or_override_keeps_every_total_empty(marking, mark):
    groups = f"- {{group: Extra, bonus: NUMBER, manual: Wow}}\n- {{group: Auto, points: NUMBER, {TESTS}}}"
    marking.define(hidden=groups.replace("NUMBER", "2"))
    marking.give(f"ann,{mark}")
    assert marking.total is not None

    marking.define(hidden=groups.replace("NUMBER", "20"))
    result = marking.row().result
    assert result.total is None
    assert result.automatic_total is None


def test_a_mark_for_a_group_that_has_gone_can_be_taken_back(marking):
    marking.give("ann,Style,4,")
    marking.define(hidden=STYLE.replace("Style", "Design"))
    marking.give("ann,Style,none,")
    assert marking.book.students["ann"].marks == {}


@pytest.mark.parametrize("before", [Verdict.WRONG, Verdict.GRADER_ERROR])
def test_an_override_is_flagged_until_it_is_confirmed(marking, before):
    marking.give("ann,G,5,Nearly")
    assert marking.row(before).remarks == []
    assert marking.row(before).warnings == []
    for _ in range(2):
        assert marking.row().remarks == ["G is set to 5, but the grader gives 10"]
    marking.give("ann,G,5,Copied from a book")
    assert marking.row().remarks == []


def test_an_override_that_lowers_a_score_gets_one_warning(marking):
    marking.give("ann,G,5,Nearly")
    assert marking.row().warnings == ["An override lowers `G` of ann from 10 to 5."]
    assert marking.row().warnings == []


@pytest.mark.parametrize(("automatic_file", "manual_file"), [("public", "hidden"), ("hidden", "public")])
def test_a_group_that_is_automatic_in_one_file_and_manual_in_the_other(marking, automatic_file, manual_file):
    automatic = f"- {{group: G, points: 5, {TESTS}}}\n- {{group: Design, points: 3, {TESTS}}}"
    marking.define(**{automatic_file: automatic, manual_file: "- {group: Design, points: 2, manual: Look}"})
    with pytest.raises(AuthorError, match="above the maximum of 2"):
        marking.give("ann,Design,3,")
    marking.give("ann,Design,2,")
    assert marking.total == 10
    marking.give("ann,Design (automatic),1,Hard-coded")
    assert marking.total == 8


def test_a_group_that_is_manual_in_both_files_takes_one_mark(marking):
    marking.define(public=f"- {{group: G, points: 10, {TESTS}}}\n{STYLE}", hidden=STYLE)
    assert [task.item.maximum for task in marking.row().tasks] == [10]
    marking.give("ann,Style,7,")
    assert marking.total == 17


@pytest.mark.parametrize("mark", ["Style,4,", "late penalty,0,Ill"])
def test_a_submission_that_is_absent_from_the_download_gets_no_grade(marking, mark):
    marking.give(f"ann,{mark}")
    marking.ann.attempts = []
    row = marking.row()
    assert row.result is None
    assert "kept but not used" in row.warnings[0]


@pytest.mark.parametrize(
    ("later", "renamed"),
    [
        ({"kim_1": ("Canvas:1",)}, {"kim_1": "lee_1"}),
        ({"kim_1": ("roster:1",)}, {}),
        ({"bo_2": ("Canvas:1",)}, {}),
        ({"kim_1": ("Canvas:1",), "lee_1": ("Canvas:1",)}, {}),
        ({"kim_1": ("Canvas:1",), "cho_1": ("Canvas:1",)}, {}),
    ],
)
def test_a_record_moves_only_to_one_newcomer_with_its_id(later, renamed):
    book = Gradebook("task")
    book.enrol({"lee_1": ("Canvas:1",), "bo_2": ("Canvas:2",)})
    assert book.enrol(later) == renamed


def test_a_newcomer_does_not_inherit_through_an_id_that_was_corrected():
    book = Gradebook("task")
    book.enrol({"ann": ("roster:2",)})
    book.enrol({"ann": ("roster:1",)})
    assert book.enrol({"bo": ("roster:2",)}) == {}


def test_a_student_is_found_by_an_id_that_lost_its_zeros(marking):
    marking.ann.person = Person("ann", ids=("00123",))
    marking.give("123,Style,3,")
    assert marking.total == 13


def test_a_row_between_two_stray_quotation_marks_is_not_a_comment(marking):
    with pytest.raises(AuthorError, match=r"m.csv:2: A quotation mark .* takes in `bo,Style,1,It is 12`"):
        marking.give('ann,Style,3,"Good\nbo,Style,1,It is 12"')
    marking.give('ann,Style,3,"Good\nStyle, too\nNames, spacing, comments"')
    assert marking.total == 13


def test_a_comment_that_spills_into_the_maximum_is_refused(marking):
    with pytest.raises(AuthorError, match="If a comma split the comment"):
        marking.give("ann,Style,3,Good, but slow", headings="student,group,score,comment,max_score")


def test_a_record_follows_an_id_that_lost_its_zeros():
    book = Gradebook("task")
    book.enrol({"00123": ("roster:00123",), "00124": ("Canvas:124",)})
    assert book.enrol({"123": ("roster:123",), "124": ("roster:124",)}) == {"123": "00123"}


def test_a_score_without_a_student_is_refused(marking):
    with pytest.raises(AuthorError, match="This row names no student"):
        marking.give(",Style,3,")
