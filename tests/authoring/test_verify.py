import pytest

from grader import assignment
from grader.engine import Grader, Options, make_plan
from tests.support import ROOT, cli, need_program, verdicts, write

LARGE = ["wordladder", "boggle"]  # bundled assignments whose mutants take minutes

REFERENCE, CASES = "reference/mine/python/main.py", "testcases/mine/public.yaml"
RIGHT = "def sumOfPositives(xs): return sum(x for x in xs if x > 0)"
CHECKED = "- {group: Examples, points: 1, tests: [{call: sumOfPositives, args: {numbers: [2]}, check: two}]}"
SLOW = "import time\ndef sumOfPositives(xs):\n    while len(xs) == 2 and time.process_time() < 1: pass\n"
SLOW += "    return sum(x for x in xs if x > 0)"


@pytest.fixture
def mine(tmp_path):
    assert cli("new", "mine", cwd=tmp_path).returncode == 0
    return tmp_path


def test_a_new_assignment_verifies_as_it_stands_and_is_never_overwritten(mine):
    done = cli("verify", "mine", "--mutants", cwd=mine)
    assert done.returncode == 0 and "!" not in done.stdout
    assert cli("new", "mine", cwd=mine).returncode == cli("new", "../up", cwd=mine).returncode == 2


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({REFERENCE: "def sumOfPositives(xs): return sum(xs)"}, "✗ The python reference earns all"),
        ({REFERENCE: "def sumOfPositives(xs): return 1 / 0"}, "The reference fails this case"),
        ({REFERENCE: SLOW}, "Raise `limits.time`"),
        ({REFERENCE: "import os\ndef sumOfPositives(xs): return os.urandom(3)[0]"}, "came out differently"),
        ({"student_template/mine/python/main.py": "def sumOfPositives(xs): return 0"}, "It earns points in: Examples"),
        (
            {"reference/mine/faulty/keeps-negatives/main.py": RIGHT},
            "It passes 2",
        ),
        ({"reference/mine/faulty/keeps-negatives/fails.txt": "Exampels"}, "Did you mean `Examples`?"),
        (
            {
                CASES: CHECKED,
                "testcases/mine/checks.py": "def two(run): return None if 2 / run.returned == 1 else 'no'",
            },
            "checks.py:1",
        ),
        ({CASES: CHECKED, "testcases/mine/checks.py": "def two(run): pass"}, "accepts anything"),
    ],
    ids=range(9),
)
def test_verify_says_what_to_mend(mine, files, said):
    done = cli("verify", "mine", cwd=write(mine, files))
    assert done.returncode == 1 and said in done.stdout


def test_an_assignment_without_a_template_gets_a_warning(course):
    done = cli("verify", course.define(reference="def f(n): return n + 1").folder)
    assert done.returncode == 0
    assert "There is no template" in done.stdout


def test_weak_cases_get_a_warning_and_miss_mutants(mine):
    weak = "- {group: Examples, points: 1, tests: [{call: sumOfPositives, args: {numbers: [5]}, returns: 5}]}"
    write(mine, {CASES: weak, "testcases/mine/hidden.yaml": ""})
    write(
        mine,
        {
            "reference/mine/faulty/keeps-negatives/main.py": "",
            "reference/mine/faulty/keeps-negatives/fails.txt": "Examples",
        },
    )
    done = cli("verify", "mine", "--mutants", cwd=mine)
    assert done.returncode == 1 and "! A constant answer earns 1 of 1" in done.stdout
    assert "+     return sum(max(number, 1)" in done.stdout and "below the floor of 90%" in done.stdout


def test_a_faulty_solution_is_run_only_until_it_fails_each_group(course):
    wrong, right = "{call: f, args: {n: 1}, returns: 0}", "{call: f, args: {n: 1}, returns: 2}"
    course.define(tests=f"- {right}\n- {wrong}\n- {right}", hidden=f"- {{group: H, points: 1, tests: [{right}]}}")
    with Grader(assignment.load(course.folder), lanes=1) as grader:
        submission = grader.read(course.submit("def f(n): return 2"))
        result = grader.grade(submission, make_plan(grader.assignment), Options(fail_fast=True))
    assert verdicts(result) == ["passed", "wrong", "skipped", "passed"]


@pytest.mark.parametrize("name", LARGE)
def test_a_bundled_assignment_verifies(name):
    need_program(*["javac"] * (ROOT / "reference" / name / "java").exists())
    done = cli("verify", name)
    assert done.returncode == 0, done.stdout
    assert "\n! " not in done.stdout


@pytest.mark.parametrize("name", ["hw7", *(pytest.param(name, marks=pytest.mark.lengthy) for name in LARGE)])
def test_a_bundled_assignment_verifies_and_each_surviving_mutant_is_explained(name):
    need_program(*["javac"] * (ROOT / "reference" / name / "java").exists())
    done = cli("verify", name, "--mutants")
    assert done.returncode == 0 and "\n! " not in done.stdout, done.stdout
