"""Random courses, graded by the gradebook and by `term_model`. No student's code is run."""

import csv
from collections import Counter
from dataclasses import replace
from datetime import timezone
from fractions import Fraction
from functools import partial

import pytest
import yaml

from grader.course import records as course_records
from grader.course.enrolment import enrol_in_book
from grader.course.records import CourseRecords
from grader.course.roster_source import RosterChoice
from grader.course.term import report_term
from grader.gradebook.class_results import ClassInfo, ClassResults
from grader.gradebook.class_store import StoredSubmission
from grader.gradebook.exceptions import Exceptions
from grader.gradebook.totals import compute_totals
from grader.model.course import Category
from grader.model.policy import Cost, Policy
from grader.model.term import TermCell
from tests.gradebook.builders import MadeUpClass, course_rows, roster_entry, scored, simple_scheme
from tests.gradebook.random_courses import CLOCK_CHANGES, RandomCourse
from tests.gradebook.term_model import EXCUSED, Grades, grade_term
from tests.support import write

NEW_YORK = "America/New_York"


def local(time, course):
    return time.astimezone(timezone(time.astimezone(course.zone).utcoffset()))


def policy_of(assignment, course):
    return Policy(
        attempts=assignment.attempts,
        counts=assignment.counts,
        due=local(assignment.due, course),
        cost=Cost(Fraction(assignment.penalty)),
        per=assignment.per.total_seconds() if assignment.per else 0,
        grace=assignment.grace.total_seconds(),
        most=Cost(Fraction(assignment.most, assignment.points), is_share=True),
        timezone=course.zone.key if course.is_zone_named else "",
        free_days=assignment.free_days,
        closes=None if assignment.closes is None else assignment.closes.total_seconds(),
    )


def exceptions_sheet(course):
    forms = {"days": "+{}d", "date": "{}", "excused": "excused", "total": "total={}", "attempts": "attempts=+{}"}
    lines = ["student,assignment,change,reason"]
    for target, assignment, kind, value in course.changes:
        lines.append(f"{target},{assignment},{forms[kind].format(local(value, course) if kind == 'date' else value)},")
    return "\n".join(lines)


def made_up_class(assignment, course, shuffle=None):
    """Return an assignment's class. Each of a team's uploads is in another download; `shuffle` reorders those."""
    teams = {key: team[0] for team in assignment.teams if len(team) > 1 for key in team}
    members = [roster_entry(key, section, group=teams.get(key, "")) for key, section in course.sections.items()]
    made_up = MadeUpClass(simple_scheme(assignment.id, policy_of(assignment, course), assignment.points), members)
    for team in assignment.teams:
        uploads = [each for each in assignment.uploads if each.owners == team]
        if shuffle:
            shuffle(uploads)
        for arrival, upload in enumerate(uploads):
            facts = {"time": {"time": upload.time}, "flag": {"late": upload.time > assignment.due}, "nothing": {}}
            made_up.hand_in(team, upload.score, arrival=arrival, **facts[upload.known])
    for key, points in assignment.penalty_marks.items():
        made_up.mark_penalty(key, points)
    return made_up


def grade_in_memory(course, folder, shuffle=None):
    """Return each student's `Grades`, as the gradebook computes them."""
    classes = [made_up_class(each, course, shuffle) for each in course.assignments]
    members = [roster_entry(*each) for each in course.sections.items()]
    sheet = write(folder, {"exceptions.csv": exceptions_sheet(course)}) / "exceptions.csv"
    exceptions = Exceptions(sheet, members, {each.scheme.id: each.scheme.policy for each in classes}, str)
    for each in classes:
        each.terms = exceptions.terms(each.scheme.id)
    rows, bank = course_rows(classes, course.bank, course.now)

    maximum = {each.scheme.id: each.scheme.points for each in classes}
    categories = [Category(*each) for each in course.categories]
    grades = {}
    for key in course.sections:
        cells = {name: TermCell(each[key].total, each[key].state, each[key].free_days) for name, each in rows.items()}
        means, _, total = compute_totals(cells, maximum, categories)
        points = {name: EXCUSED if cell.is_excused else cell.points for name, cell in cells.items()}
        grades[key] = Grades(
            points, {name: cell.free_days for name, cell in cells.items()}, bank.spent(key), means, total
        )
    return grades


def grade_by_model(course):
    return {key: grade_term(course, key) for key in course.sections}


def flatten(grades):
    """Return every number of a term by its student, its field of `Grades` and its assignment or category."""
    numbers = {}
    for key, student in grades.items():
        for field, values in student._asdict().items():
            by_name = values if isinstance(values, dict) else {"": values}
            numbers |= {(key, field, name): value for name, value in by_name.items()}
    return numbers


def wrong_numbers(grades, course):
    """Return each number that is given and is not the model's, with the model's."""
    right = flatten(grade_by_model(course))
    return {key: (value, right[key]) for key, value in flatten(grades).items() if value not in (None, right[key])}


@pytest.mark.parametrize("zone", CLOCK_CHANGES)
def test_a_term_with_known_times_equals_the_model(zone, tmp_path):
    for seed in range(30):
        course = RandomCourse(seed, zone).course
        assert flatten(grade_in_memory(course, tmp_path)) == flatten(grade_by_model(course)), seed


@pytest.mark.parametrize("zone", CLOCK_CHANGES)
def test_a_number_that_is_given_holds_for_every_time_that_fits(zone, tmp_path):
    outcomes = Counter()
    for seed in range(20):
        random = RandomCourse(seed, zone, hidden_share=0.3)
        grades = grade_in_memory(random.course, tmp_path)
        for _ in range(6):
            assert wrong_numbers(grades, random.course) == {}, seed
            random.redraw_hidden_times()
        for assignment in random.course.assignments:
            hidden = [each.owners[0] for each in assignment.uploads if each.known != "time"]
            outcomes.update("held" if grades[key].points[assignment.id] is None else "given" for key in hidden)
    assert min(outcomes["held"], outcomes["given"]) > outcomes.total() / 4


def test_without_a_zone_a_number_that_is_given_holds_whether_or_not_the_clocks_changed(tmp_path):
    held = 0
    for seed in range(5):
        course = RandomCourse(seed, NEW_YORK, is_zone_named=False).course
        grades = grade_in_memory(course, tmp_path)
        assert wrong_numbers(grades, course) == {}, seed
        held += flatten(grades) != flatten(grade_by_model(course))
    assert held


def test_the_order_of_assignments_exceptions_and_downloads_does_not_matter(tmp_path):
    for seed in range(100, 115):
        random = RandomCourse(seed, NEW_YORK)
        course, shuffle = random.course, random.random.shuffle
        in_order = grade_in_memory(course, tmp_path)
        shuffle(course.assignments)
        shuffle(course.changes)
        assert grade_in_memory(course, tmp_path, shuffle) == in_order, seed


def write_course(course, folder):
    """Write course.yaml, the sheets, and each assignment.yaml."""
    categories = {
        each.name: {"assignments": list(each.assignments), "weight": each.weight, "drop_lowest": each.drop_lowest}
        for each in course.categories
    }
    settings = {"format": 1, "timezone": course.zone.key, "roster": "roster.csv", "exceptions": "exceptions.csv"}
    settings |= {"late": {"penalty": 1, "free_days": course.bank}, "categories": categories}
    roster = [["id", "name", "section", *(f"team {each.id}" for each in course.assignments)]]
    for key, section in course.sections.items():
        teams = [team for each in course.assignments for team in each.teams if key in team]
        roster.append([key, key.title(), section, *(f"t{team[0]}" if len(team) > 1 else "" for team in teams)])
    files = {"course.yaml": yaml.dump(settings), "exceptions.csv": exceptions_sheet(course)}
    files["roster.csv"] = "\n".join(map(",".join, roster))

    for each in course.assignments:
        spans = {"per": each.per, "grace": each.grace, "closes": each.closes}
        late = {key: f"{span.total_seconds() / 60:.0f}m" for key, span in spans.items() if span is not None}
        late |= {"penalty": f"{100 * each.penalty // each.points}%", "most": each.most, "free_days": each.free_days}
        attempts = {"counts": each.counts} | ({"most": each.attempts} if each.attempts else {})
        policy = {"format": 1, "due": local(each.due, course).isoformat(), "late": late, "attempts": attempts}
        policy |= {"title": each.id, "entry": {"python": "main.py"}}
        files[f"testcases/{each.id}/assignment.yaml"] = yaml.dump(policy)
    write(folder, files)


def store_class(made_up, folder):
    """Credit the class's attempts by the course's roster, and store them as `grader class` does."""
    records = CourseRecords.at(folder)
    name = made_up.scheme.id
    output = records.output(name)
    scheme = made_up.scheme._replace(policy=records.course.policies[name])
    roster = records.class_roster(name, RosterChoice(), {}, [])
    graded = {replace(attempt, owners=attempt.owners[:1]): each for attempt, each in made_up.graded.items()}
    students = roster.enrol(list(graded), scheme.policy, [])
    work = {attempt: each.work for attempt, each in graded.items()}
    with output.book.edit() as book:
        enrol_in_book(book, students)
        for key, record in made_up.book.students.items():
            book.students[key].marks |= record.marks
        output.classes.save_submissions([StoredSubmission(*each) for each in work.items()])
        info = roster.record(ClassInfo(scheme, "folder", None, "total"), students, work, records.database)
        results = ClassResults(info, students, graded, partial(scored, 0, scheme.points), output.classes.files)
        output.classes.save(results, with_empty_result=True)


def term_sheet(folder):
    """Run `grader term`, and return the cells of term.csv by student and column."""

    def parse(text):
        return None if not text else text if text == EXCUSED else float(text)

    report_term(folder)
    rows = csv.DictReader((folder / "out/term.csv").read_text("utf-8-sig").splitlines())
    return {(row["student"], name): parse(text) for row in rows for name, text in list(row.items())[3:]}


def model_sheet(course):
    cells = {}
    for key, grades in grade_by_model(course).items():
        row = grades.points | grades.categories | {"late_days_used": grades.days_used, "total": grades.total}
        cells |= {(key, name): float(value) if isinstance(value, Fraction) else value for name, value in row.items()}
    return pytest.approx(cells, abs=0.00501)


@pytest.fixture
def stored_course(tmp_path, monkeypatch):
    def store(random):
        course = random.course
        folder = tmp_path / f"course{len(list(tmp_path.iterdir()))}"
        monkeypatch.setattr(course_records, "now", lambda: course.now)
        write_course(course, folder)
        (folder / "out").mkdir()
        for assignment in random.random.sample(course.assignments, len(course.assignments)):
            store_class(made_up_class(assignment, course, random.random.shuffle), folder)
        return folder

    return store


@pytest.mark.parametrize("zone", CLOCK_CHANGES)
def test_term_csv_equals_the_model(zone, stored_course):
    for seed in range(200, 202):
        random = RandomCourse(seed, zone)
        assert term_sheet(stored_course(random)) == model_sheet(random.course), seed


def test_moving_a_due_date_gives_what_a_fresh_course_would(stored_course):
    random = RandomCourse(301, NEW_YORK)
    course, folder = random.course, stored_course(random)
    sheets = [term_sheet(folder)]
    for assignment in course.assignments:
        assignment.due = random.date()
        write_course(course, folder)
        sheets.append(term_sheet(folder))
        assert sheets[-1] == model_sheet(course), assignment.id
    assert sheets[0] != sheets[-1]
