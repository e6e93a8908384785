"""From an upload to its result, its place in the class, and the student's feedback."""

import json
from datetime import UTC, datetime

import pytest

from tests.course.graded_course import BAD, GOOD, HIDDEN, PAST
from tests.intake.builders import folder
from tests.site.running_site import OPEN, SLIP, STYLE, UNBUILT, add_assignment, score_of, student_path
from tests.support import cli, write
from tests.web.marking import wait_until

FAILING_CHECKER = {
    "public.yaml": "- {group: G, points: 10, tests: [{call: f, args: {n: 1}, check: two}]}",
    "checks.py": "def two(run):\n    return None if 1 / run.returned == 0.5 else 'but that is not 2.'",
}


@pytest.fixture
def ann(site):
    return site.visitor("aa101")


def test_a_result_is_the_one_that_grade_gives_a_student(site, ann, tmp_path):
    name = add_assignment(site.course, "same")
    options = {"cwd": write(tmp_path, {"main.py": BAD}), "env": {"XDG_CONFIG_HOME": str(tmp_path / ".config")}}
    submitted = cli("submit", name, "--link", site.links["aa101"], "--json", "-", **options)
    graded = cli(
        "grade", site.course.folder / "testcases" / name, ".", "--audience", "student", "--json", "-", **options
    )
    ours, theirs = (json.loads(done.stdout) for done in (submitted, graded))
    for result in (ours, theirs):
        result["submission"] = result["cases"][0]["cpu_seconds"] = None
    assert (ours, submitted.returncode) == (theirs, 1)
    assert "Receipt: same-1-" in submitted.stderr

    again = cli("submit", name, "main.py", **options)
    assert "the files of your latest hand-in" in again.stderr
    assert "10 / 20" in again.stdout


def test_the_handout_is_a_bundle_from_which_submit_needs_no_arguments(site, ann, tmp_path):
    name = add_assignment(site.course, "bundled")
    assert "<h3>Add <em>one</em></h3>" in ann.page(f"/assignments/{name}")
    files = ann.get(f"/assignments/{name}/handout/python").unzipped() | {f"{name}/main.py": GOOD}
    assert "424242" not in str(files)
    environment = {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    done = cli("submit", "--link", site.links["aa101"], cwd=write(tmp_path, files) / name, env=environment)
    assert done.returncode == 0, done
    assert site.await_class(name)["aa101"] == "20"


def test_a_check_and_work_that_does_not_build_cost_nothing_and_replace_nothing(site, ann):
    name = add_assignment(site.course, "free", OPEN + "attempts: {most: 2}")
    check = ann.hand_in(name, GOOD, "checks")
    assert [case["hidden"] for case in check["result"]["cases"]] == [False]
    assert "cost no attempt" in ann.hand_in(name, UNBUILT)["progress"]
    assert site.await_class(name)["aa101"] == "0"
    assert ann.hand_in(name, BAD)["progress"] == "This is attempt 1 of 2."
    ann.hand_in(name, UNBUILT | {"more.txt": ""})
    assert site.await_class(name)["aa101"] == "10"
    assert ann.hand_in(name, GOOD)["progress"] == "This is attempt 2 of 2."
    assert ann.send(name, SLIP).status == 409
    assert site.await_class(name)["aa101"] == "20"


def test_a_syntax_error_that_earns_nothing_is_free_and_shows_no_hidden_case(site, ann):
    name = add_assignment(site.course, "syntax", OPEN + "attempts: {most: 2}")
    ann.hand_in(name, BAD)
    status = ann.hand_in(name, "def f(n) return n + 1")
    assert "cost no attempt" in status["progress"]
    assert [case["hidden"] for case in status["result"]["cases"]] == [False]
    assert site.await_class(name)["aa101"] == "10"


@pytest.mark.parametrize("later", [f"{SLIP}\nprint(f(int(input())))", "def f(n) return"])
def test_later_work_is_marked_in_an_assignment_without_automatic_points(site, ann, later):
    name = add_assignment(site.course, f"essay{len(later)}", hidden="[]", **{"public.yaml": STYLE})
    ann.hand_in(name, "def f(n): pass")
    assert ann.hand_in(name, later)["progress"] == "This is attempt 2."


def test_staff_are_told_of_a_last_hand_in_that_does_not_build_once_it_is_due(site, ann):
    name, tom = add_assignment(site.course, "passed-over"), site.visitor("tom")
    for work in (BAD, UNBUILT):
        ann.hand_in(name, work)
    site.await_class(name)
    assert "a later upload did not build" in site.course.column(f"{name}/grades.csv", "status")["aa101"]
    assert "It may need a fix" not in tom.page(student_path(name, "aa101"))
    site.course.edit(f"testcases/{name}/assignment.yaml", OPEN, f"opens: 2020-01-01\ndue: {PAST}\n")
    assert "It may need a fix" in tom.page("/queue")


def test_hidden_cases_are_not_shown_in_full_to_a_student_who_can_still_hand_in(site, ann):
    name = add_assignment(site.course, "revealed", f"opens: 2020-01-01\ndue: {PAST}\nlate: {{closes: 60d}}")
    ann.hand_in(name, BAD)
    site.await_class(name)
    site.visitor("irma").post(f"/staff/{name}/release", reveal="failed")
    assert "424242" not in ann.page(f"/assignments/{name}/feedback")
    site.course.edit(f"testcases/{name}/assignment.yaml", "60d", "1d")
    assert "424242" in ann.page(f"/assignments/{name}/feedback")


def test_a_graders_error_costs_no_attempt_shows_nothing_and_is_graded_again(site, ann):
    name = add_assignment(site.course, "error", OPEN + "attempts: {most: 1}", **FAILING_CHECKER)
    status = ann.hand_in(name, "def f(n): return 0 if n == 1 else n + 1")
    assert [case["verdict"] for case in status["result"]["cases"]] == ["grader_error"]
    assert "ZeroDivisionError" not in json.dumps(status)
    assert "1 of 1" in ann.page(f"/assignments/{name}")
    wait_until(lambda: "The grader failed on this work" in site.visitor("tom").page("/queue"))
    site.course.edit(f"testcases/{name}/checks.py", "1 / run.returned == 0.5", "run.returned == 2")
    wait_until(lambda: site.await_class(name)["aa101"] == "10")
    assert score_of(ann.await_result(name, status["number"])) == 10


@pytest.mark.parametrize(
    ("visibility", "scores"),
    [("after_due_date", [10, 20, 20]), ("after_published", [10, 10, 20]), ("hidden", [10] * 3)],
)
def test_hidden_results_wait_for_their_time(site, ann, visibility, scores):
    name = add_assignment(site.course, visibility, f"{OPEN}hidden_results: {visibility}")
    number = ann.hand_in(name, GOOD)["number"]
    seen = [score_of(ann.await_result(name, number))]
    site.course.edit(f"testcases/{name}/assignment.yaml", OPEN, f"opens: 2020-01-01\ndue: {PAST}\n")
    seen.append(score_of(ann.await_result(name, number)))
    site.await_class(name)
    site.course.run("release", name)
    assert [*seen, score_of(ann.await_result(name, number))] == scores


def test_partners_get_one_grade_until_an_instructor_separates_them(site, ann):
    name, bo = add_assignment(site.course, "pairs", OPEN + "partners: true"), site.visitor("bb202")
    number = ann.hand_in(name, {"hw1_aa101_cc303/main.py": GOOD})["number"]
    ann.post(f"/assignments/{name}/partner", partner="bb202")
    assert bo.get(f"/assignments/{name}/uploads/{number}").status == 404
    bo.post(f"/assignments/{name}/partner", partner="aa101")
    assert "Handed in by Ann Ash" in bo.page(f"/assignments/{name}/uploads/{number}")
    assert site.await_class(name) == {"aa101": "20", "bb202": "20", "cc303": "", "dd404": ""}
    site.visitor("irma").post(f"{student_path(name, 'bb202')}/separate")
    assert site.await_class(name) == {"aa101": "20", "bb202": "", "cc303": "", "dd404": ""}


def test_late_work_costs_what_its_receipt_says_and_an_exception_corrects_that(site, ann):
    name = add_assignment(site.course, "late", f"opens: 2020-01-01\ndue: {PAST}\nlate: {{penalty: 25%}}")
    number = ann.hand_in(name, GOOD)["number"]
    assert site.await_class(name)["aa101"] == "15"
    assert "costs 5 of the 20 points" in ann.page(f"/assignments/{name}/uploads/{number}")
    instructor = site.visitor("irma")
    instructor.post("/exceptions", student="aa101@x.edu", assignment=name, change="+60d")
    instructor.post(f"/staff/{name}/release")
    assert site.course.column(f"{name}/grades.csv", "total")["aa101"] == "20"
    assert "Feedback: 20 / 20" in ann.page(f"/assignments/{name}")


def test_a_changed_assignment_regrades_its_class_when_an_instructor_asks(site, ann):
    name = add_assignment(site.course, "changed")
    number = ann.hand_in(name, BAD)["number"]
    site.await_class(name)
    site.course.edit(f"testcases/{name}/hidden.yaml", "{n: 424242}, returns: 424243", "{n: 1}, returns: 2")
    instructor = site.visitor("irma")
    assert "has changed since it was graded" in instructor.post(f"/staff/{name}/release", 409).text
    instructor.post(f"/staff/{name}/regrade")
    wait_until(lambda: score_of(ann.await_result(name, number)) == 20)


def test_a_download_and_the_site_add_to_one_class(site, ann):
    name = add_assignment(site.course, "mixed")
    ann.hand_in(name, BAD)
    site.await_class(name)
    site.course.write({"times.csv": f"student,submitted\nbb202,{PAST}\n"})
    site.course.run("class", name, site.course.download(folder(bb202=GOOD)), "--times", "times.csv")
    site.visitor("cc303").hand_in(name, GOOD)
    assert site.await_class(name) == {"aa101": "10", "bb202": "20", "cc303": "20", "dd404": ""}

    site.course.write({"times.csv": f"student,submitted\naa101,{datetime.now(UTC):%Y-%m-%d %H:%M:%S}\n"})
    site.course.run("class", name, site.course.download(folder(aa101=SLIP)), "--times", "times.csv")
    assert ann.hand_in(name, BAD)["progress"] == "This is attempt 2."
    assert site.await_class(name)["aa101"] == "10"


def test_a_fix_is_graded_for_its_charge_and_the_original_is_kept(site, ann):
    name, tom = add_assignment(site.course, "fixed"), site.visitor("tom")
    number = ann.hand_in(name, SLIP)["number"]
    site.await_class(name)
    fix = f"{student_path(name, 'aa101')}/attempts/site-{number}/fix"
    form = {"name-0": "main.py", "text-0": GOOD, "charge": "2", "reason": "A wrong name."}
    for wrong in ({"text-0": SLIP}, {"charge": "21"}, {"reason": " "}, {"name-0": "../main.py"}):
        tom.post(fix, 400, **form | wrong)
    tom.post(fix, **form)
    assert site.await_class(name)["aa101"] == "18"
    page = ann.page(f"/assignments/{name}/uploads/{number}")
    assert all(text in page for text in (f"-{SLIP}", f"+{GOOD}", "A wrong name."))
    assert ann.get(f"/assignments/{name}/uploads/{number}/files").unzipped() == {"main.py": SLIP}
    tom.post(f"{fix}/remove")
    assert site.await_class(name)["aa101"] == "0"


def test_a_fix_never_lowers_a_grade(site, ann):
    name, tom = add_assignment(site.course, "unfixed"), site.visitor("tom")
    number = ann.hand_in(name, BAD)["number"]
    site.await_class(name)
    form = {"name-0": "main.py", "text-0": GOOD, "charge": "15", "reason": "Rewritten."}
    tom.post(f"{student_path(name, 'aa101')}/attempts/site-{number}/fix", **form)
    assert site.await_class(name)["aa101"] == "10"
    assert "The fix by tom is not used" in tom.page(student_path(name, "aa101"))


@pytest.mark.parametrize(("earlier", "total"), [(GOOD, "20"), (BAD, "18")])
def test_a_fix_of_work_that_did_not_build_replaces_an_earlier_attempt_only_if_it_is_better(site, ann, earlier, total):
    name = add_assignment(site.course, f"renamed{total}")
    ann.hand_in(name, earlier)
    number = ann.hand_in(name, {"notes.txt": "My notes.", "main.md": GOOD})["number"]
    site.await_class(name)
    form = {"name-0": "main.py", "text-0": GOOD, "name-1": "notes.txt", "text-1": "My notes."}
    fix = f"{student_path(name, 'aa101')}/attempts/site-{number}/fix"
    site.visitor("tom").post(fix, **form, charge="2", reason="A wrong file name.")
    assert site.await_class(name)["aa101"] == total


def test_a_mark_is_seen_only_once_it_is_released_and_a_reply_releases_only_its_own_student(site, ann):
    name, tom, bo = (
        add_assignment(site.course, "marked", hidden=HIDDEN + STYLE),
        site.visitor("tom"),
        site.visitor("bb202"),
    )
    for student in (ann, bo):
        student.hand_in(name, f"{GOOD}  # The same")
    site.await_class(name)
    for student in ("aa101", "bb202"):
        tom.mark(name, student, 1)
    assert ann.get(f"/assignments/{name}/feedback").status == 404
    site.visitor("irma").post(f"/staff/{name}/release")
    ann.post(f"/assignments/{name}/requests", item="Style", text="Look again.")
    ann.post(f"/assignments/{name}/requests", 409, item="Style", text="And again.")
    tom.post(f"{student_path(name, 'aa101')}/flags", text="A staff's doubt")
    queue = tom.page("/queue")
    assert all(text in queue for text in ("Look again.", "A staff&#39;s doubt", "The same source files as bb202."))

    site.course.edit("roster.csv", "Di Dove", "Di Dunn")
    wait_until(lambda: "needs a regrade" not in tom.page(f"/staff/{name}"))
    for student in ("aa101", "bb202"):
        tom.mark(name, student, 4)
    tom.post(f"{student_path(name, 'aa101')}/requests/1", text="You are right.")
    tom.post(f"{student_path(name, 'aa101')}/requests/1", 409, text="You are wrong.")
    feedback = ann.page(f"/assignments/{name}/feedback")
    assert all(text in feedback for text in ("Total: 24 / 25", "whose total was 21", "You are right."))
    assert "doubt" not in feedback
    assert "Total: 21 / 25" in bo.page(f"/assignments/{name}/feedback")
    assert "Look again." not in tom.page("/queue")
