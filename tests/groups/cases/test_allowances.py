"""A systematic mistake is worked round, and charged once."""

import pytest

from grader import assignment, engine
from grader.model.result import Verdict
from tests.support import Course, cli, cli_json, shared_grader, verdicts, write

CHECKS = """
    from dataclasses import replace

    def capitals(step):
        return step.run(args={'word': step.args['word'].upper()})

    def backwards(step):
        run = step.run()
        return replace(run, returned=run.returned[::-1])
    """
ALLOW = """
    allow:
      - {name: It needs capitals, cost: 1, using: capitals}
      - {name: It runs backwards, cost: 3, using: backwards}
    """
GOOD = "def codes(word): return [ord(letter) - 64 for letter in word.upper()]"
CAPITALS = GOOD.replace(".upper()", "")
HIDDEN = "- {group: H, points: 10, tests: [{call: codes, args: {word: jade}, returns: [10, 1, 4, 5]}]}"


def define_codes(course):
    words = {"ab": [1, 2], "ca": [3, 1], "bad": [2, 1, 4], "aba": [1, 2, 1], "cab": [3, 1, 2]}
    tests = "\n".join(f"- {{call: codes, args: {{word: {word}}}, returns: {codes}}}" for word, codes in words.items())
    return course.define("codes(word: str) -> list[int]", tests, ALLOW, checks=CHECKS, hidden=HIDDEN, reference=GOOD)


@pytest.fixture
def codes(course):
    return define_codes(course)


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with shared_grader(define_codes(Course(tmp_path_factory.mktemp("codes")))) as grade:
        yield grade


def charges(result):
    return {case.name: case.score for case in result.cases if case.score < 0}


@pytest.mark.parametrize(
    ("source", "score", "charged"),
    [
        (GOOD, 20, {}),
        (CAPITALS, 19, {"It needs capitals": -1}),
        (GOOD + "[::-1]", 17, {"It runs backwards": -3}),
        (CAPITALS + "[::-1]", 16, {"It needs capitals": -1, "It runs backwards": -3}),
        ("def codes(word): return None", 0, {}),
        ("def codes(word): raise ValueError", 0, {}),
    ],
)
def test_each_mistake_costs_once(grade, source, score, charged):
    result = grade(source)
    assert (result.score, result.max_score, charges(result)) == (score, 20, charged)


def test_an_allowance_that_costs_more_than_it_gains_is_not_applied(grade):
    result = grade(GOOD + "[::-1 if word.lower() == 'ab' else 1]")
    assert (result.score, charges(result)) == (18, {})
    assert result.cases[0].feedback.advice == "It would pass without this mistake: It runs backwards."


def test_the_charge_shows_a_public_example_and_never_a_hidden_one(grade):
    assert 'codes("ab")' in grade(CAPITALS).for_student().cases[-1].message
    charge = grade(GOOD + "[::-1 if len(word) == 4 else 1]").for_student().cases[-1]
    assert charge.score == -3
    assert "jade" not in charge.message


def test_a_time_out_that_an_allowance_cures_skips_nothing(codes):
    write(
        codes.folder,
        {"assignment.yaml": (codes.folder / "assignment.yaml").read_text() + "limits: {time: 200ms, timeouts: 1}"},
    )
    source = "import time\n" + CAPITALS.replace(
        "return", "\n    while word.islower() and time.process_time() < 5: pass\n    return"
    )
    assert codes.grade(source).score == 19


def test_an_allowance_cures_its_one_case_wherever_that_stands(course):
    groups = []
    for position in range(4):
        tests = [f"{{call: codes, args: {{word: {word}}}, returns: [0]}}" for word in "bcd"]
        tests.insert(position, "{call: codes, args: {word: a}, returns: [1]}")
        groups.append(f"- {{group: G{position}, points: 4, tests: [{', '.join(tests)}]}}")
    course.define("codes(word: str) -> list[int]", extra=ALLOW, checks=CHECKS, public="\n".join(groups))
    passed = [index for index, verdict in enumerate(verdicts(course.grade(CAPITALS))) if verdict == "passed"]
    assert passed == [0, 5, 10, 15]


def test_a_run_that_may_be_cut_short_cures_each_group_before_the_next(codes):
    later = "- {group: Later, points: 1, tests: [{call: codes, args: {word: b}, returns: [2]}]}"
    write(codes.folder, {"public.yaml": (codes.folder / "public.yaml").read_text() + f"\n{later}"})
    seen = []

    def note(so_far):
        seen.append(verdicts(so_far())[:6])

    with engine.Grader(assignment.load(codes.folder), slots=1) as grader:
        result = grader.grade(grader.read(codes.submit(CAPITALS)), grader.plan(), partial=note)
    assert result.score == 20
    assert ["passed"] * 5 + ["skipped"] in seen


def test_an_allowance_that_crashes_withholds_the_score(codes):
    write(codes.folder, {"checks.py": CHECKS.replace("[::-1]", "[99]")})
    result = codes.grade(GOOD + "[::-1]")
    assert result.score is None
    assert "The allowance `backwards` crashed at checks.py:8" in result.cases[0].message


def test_without_the_option_no_allowance_is_tried(codes):
    with engine.Grader(assignment.load(codes.folder), slots=1) as grader:
        submission = grader.read(codes.submit(CAPITALS))
        result = grader.grade(submission, engine.make_plan(grader.assignment), engine.GradingOptions(allow=False))
    assert set(verdicts(result)) == {Verdict.WRONG}


@pytest.mark.parametrize(
    ("template", "body", "claim"),
    [
        ("def codes(word): raise NotImplementedError", "run.returned[::-1]", None),
        ("def codes(word): raise NotImplementedError", "right", "✗ The allowance `backwards` does not help a constant"),
        ("def codes(word): pass", "right if run.returned is None else []", "The allowance `backwards` helps it in"),
    ],
)
def test_verify_fails_an_allowance_that_helps_the_template_or_a_constant(codes, template, body, claim):
    right = "[ord(letter) - 96 for letter in step.args['word']]"
    write(codes.folder, {"checks.py": CHECKS.replace("run.returned[::-1]", body.replace("right", right))})
    write(codes.root / "course/student_template/task/python", {"main.py": template})
    done = cli("verify", codes.folder)
    assert done.returncode == (1 if claim else 0), done.stdout
    assert (claim or "is verified") in done.stdout


def test_a_student_bundle_has_the_allowances(codes):
    write(codes.root / "course/student_template/task/python", {"main.py": CAPITALS})
    assert cli("export", codes.folder, "--for", "student", "--out", codes.root / "bundle").returncode == 0
    assert cli_json("check", cwd=codes.root / "bundle")["score"] == 9


def test_a_class_gets_the_same_scores_and_staff_can_waive_or_make_a_charge(codes):
    def scores(*more):
        done = cli("class", codes.folder, "class", "--out", "out", *more, cwd=codes.root)
        assert done.returncode == 0, done.stderr
        rows = (codes.root / "out/grades.csv").read_text(encoding="utf-8").splitlines()
        return [row.split(",")[:3] for row in rows[1:]]

    marks = "student,group,score,comment\nann,It needs capitals,0,Our mistake\nbo,It runs backwards,-3,Seen by hand\n"
    write(codes.root, {"class/ann/main.py": CAPITALS, "class/bo/main.py": GOOD, "marks.csv": marks})
    for _ in range(2):  # The second time, from cached results.
        assert scores() == [["ann", "19", "20"], ["bo", "20", "20"]]
    assert scores("--marks", "marks.csv") == [["ann", "20", "20"], ["bo", "17", "20"]]


def test_partial_credit_counts_by_the_groups_worth(course):
    scores = {"points: 6": 2, "points: 6, all_or_nothing: true": 0, "penalty: 6": -4}
    groups = [f"- {{group: '{keys}', {keys}, tests: [{{call: f, args: {{n: 1}}, check: third}}]}}" for keys in scores]
    checks = "from grader import Fault\ndef third(run): return Fault('In part.', credit=1 / 3)"
    result = course.define(checks=checks, public="\n".join(groups)).grade("def f(n): return 2")
    assert {case.group: case.score for case in result.cases} == scores
