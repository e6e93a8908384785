import base64
import hashlib
import re
from dataclasses import replace
from fractions import Fraction

from grader.model.course import Category
from grader.model.term import Term, TermAssignment, TermCell, TermRow
from grader.reports.staff_pages import histogram
from grader.reports.term import render


def row(key, cell, total=None, left_out=()):
    cells = {"hw1": cell, "hw2": TermCell(None, "not graded")}
    return TermRow(key, key.title(), "A", cells, {"homework": total}, frozenset(left_out), cell.free_days, total)


TERM = Term(
    "Programming",
    [TermAssignment("hw1", "Loops", Fraction(10)), TermAssignment("hw2", "Lists", None)],
    [Category("homework", ("hw1", "hw2"), Fraction(100), drop_lowest=1)],
    2,
    [
        row("ann", TermCell(Fraction(9), "graded", 1), Fraction(90)),
        row("bo", TermCell(Fraction(6), "graded"), Fraction(60)),
        row("cy", TermCell(Fraction(0), "missing"), Fraction(0), ["hw1"]),
        row("di", TermCell(None, "held", None)),
        row("ed", TermCell(None, "excused")),
    ],
    ["hw2 has no grades."],
)


def cells_of(key):
    [line] = re.findall(rf'<tr data-names="{key} .*?</tr>', render(TERM), re.DOTALL)
    return [re.sub("<.*?>", "", cell) for cell in re.findall("<td.*?</td>", line)]


def test_a_row_has_the_total_the_categories_the_free_days_and_each_assignment():
    assert cells_of("ann") == ["ann", "Ann", "A", "90", "90", "1", "9 1 free day", "not graded"]


def test_a_grade_that_is_not_final_shows_its_state():
    assert cells_of("di")[3:7] == ["not final", "", "", "held"]


def test_only_a_dropped_grade_is_struck_through():
    assert re.findall('<s title="left out">(.*?)</s>', render(TERM)) == ["0"]


def test_statistics_count_final_grades_only():
    page = render(TERM)
    assert "Mean 5, median 6, of 10." in page
    assert "Mean 50%, median 60%." in page
    assert "graded: 2 · missing: 1 · held: 1 · excused: 1" in page


def test_only_a_graded_assignment_has_a_link():
    assert re.findall('href="([^#].*?)"', render(TERM)) == ["hw1/index.html"]


def test_warnings_and_weights_are_shown():
    page = render(TERM)
    assert "<li>hw2 has no grades.</li>" in page
    assert '<td>homework</td><td class="number">100%</td>' in page


def test_a_term_with_no_students_has_a_page():
    assert "Nobody has a total yet" in render(replace(TERM, rows=[], categories=[]))


def test_scores_outside_the_range_count_at_its_ends():
    bars = histogram(map(Fraction, [-3, 0, 5, 10, 12]), Fraction(10))
    assert [bar.students for bar in bars] == [2, 0, 0, 0, 0, 1, 0, 0, 0, 2]


def test_users_text_stays_text():
    text = '"><img src=x>'
    student = TermRow(text, text, text, {text: TermCell(None, text)}, {text: None}, frozenset(), 0, None)
    assignments = [TermAssignment(text, text, Fraction(1))]
    assert "<img" not in render(Term(text, assignments, [Category(text, (text,), Fraction(100))], 1, [student], [text]))


def test_the_pages_policy_allows_its_script():
    page = render(TERM)
    [script] = re.findall("<script>(.*)</script>", page, re.DOTALL)
    assert f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'" in page
