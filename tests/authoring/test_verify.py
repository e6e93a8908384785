import pytest

from grader import assignment
from tests.support import ROOT, cli, need_program, write

LARGE = ["wordladder", "boggle"]  # bundled assignments whose mutants take minutes

REFERENCE, CASES = "reference/mine/python/main.py", "testcases/mine/public.yaml"
RIGHT = "def sumOfPositives(xs): return sum(x for x in xs if x > 0)"
HASTY = "- {group: Examples, points: 1, limits: {time: 0.6s}, tests: [%s]}"
HASTY %= "{call: sumOfPositives, args: {numbers: [5, -2]}, returns: 5}"
CHECKED = "- {group: Examples, points: 1, tests: [{call: sumOfPositives, args: {numbers: [2]}, check: two}]}"
SLOW = "import time\ndef sumOfPositives(xs):\n    while len(xs) == 2 and time.process_time() < 0.3: pass\n"
SLOW += "    return sum(x for x in xs if x > 0)"


@pytest.fixture
def mine(tmp_path):
    assert cli("new", "mine", cwd=tmp_path).returncode == 0
    hidden = tmp_path / "testcases/mine/hidden.yaml"
    hidden.write_text(hidden.read_text().replace("count: 20", "count: 3"))
    return tmp_path


def test_a_new_assignment_verifies_as_it_stands_and_is_never_overwritten(tmp_path):
    assert cli("new", "mine", cwd=tmp_path).returncode == 0
    done = cli("verify", "mine", "--mutants", cwd=tmp_path)
    assert done.returncode == 0 and "!" not in done.stdout
    assert cli("new", "mine", cwd=tmp_path).returncode == cli("new", "../up", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({REFERENCE: "def sumOfPositives(xs): return sum(xs)"}, "✗ The python reference earns all"),
        ({REFERENCE: "def sumOfPositives(xs): return 1 / 0"}, "The reference fails this case"),
        ({REFERENCE: SLOW, CASES: HASTY}, "Raise `limits.time`"),
        ({REFERENCE: "import os\ndef sumOfPositives(xs): return os.urandom(3)[0]"}, "came out differently"),
        ({"student_template/mine/python/main.py": "def sumOfPositives(xs): return sum(xs)"}, "✗ The python template"),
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


def test_a_faulty_solution_is_run_only_until_it_fails_and_the_next_starts_there(course, monkeypatch):
    tests = "".join(f"- {{name: n{n}, call: f, args: {{n: {n}}}, returns: {n}}}\n" for n in range(3))
    course.define(tests=tests, reference="def f(n): return n")
    for name in "ab":
        write(course.root / "course/reference/task/faulty" / name, {"main.py": "def f(n): return 0", "fails.txt": "G"})
    kind, ran = type(assignment.load(course.folder).groups[0].kind), []
    run = kind.run
    monkeypatch.setattr(kind, "run", lambda self, case, ctx: ran.append(case.name) or run(case, ctx))
    assert cli("verify", course.folder).returncode == 0
    assert ran == ["n0", "n1", "n2"] * 2 + ["n0", "n1"] + ["n1"]


def test_a_faulty_solution_fails_a_group_that_requires_one_which_it_fails(course):
    groups = "- {group: A, points: 1, inputs: a}\n- {group: B, points: 1, inputs: b, requires: A}"
    course.define(api="", public=groups, reference="print(input())")
    write(course.folder, {"a/1.in": "1", "a/1.ans": "1", "b/1.in": "2", "b/1.ans": "2"})
    write(course.root / "course/reference/task/faulty/two", {"main.py": "print(2)", "fails.txt": "A\nB"})
    assert "✓ faulty/two fails A, B" in cli("verify", course.folder).stdout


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


def verify_with_template(course, template):
    write(course.root / "course/student_template/task/python", {"main.py": template})
    return cli("verify", course.folder)


@pytest.mark.parametrize(("others", "status", "mark"), [(4, 0, "!"), (3, 1, "✗")])
def test_the_tests_that_a_template_passes_are_named_and_a_few_are_a_warning(course, others, status, mark):
    tests = "- {name: It raises, call: f, args: {n: -1}, raises: Exception}\n"
    tests += "".join(f"- {{call: f, args: {{n: {n}}}, returns: {n + 1}}}\n" for n in range(others))
    course.define(tests=tests, reference="def f(n): return (n + 1) ** 2 // (n + 1)")
    done = verify_with_template(course, "def f(n): raise NotImplementedError")
    assert done.returncode == status
    assert f"{mark} The python template earns 2" in done.stdout
    assert "G: It raises" in done.stdout


def test_a_template_that_earns_points_by_a_rule_fails(course):
    course.define(hidden="- {group: R, points: 1, rule: {forbid: print}}", reference="def f(n): return n + 1")
    done = verify_with_template(course, "def f(n): raise NotImplementedError")
    assert done.returncode == 1
    assert "It keeps the rule of: R." in done.stdout


@pytest.mark.parametrize(
    ("public", "hidden", "warns"),
    [
        ("stdout: {contains: Hi Al}", "stdout: 'Your name:  Hi Bo'", True),
        ("stdout: {tokens: 'Your name: Hi Al'}", "oracle: reference", True),
        ("stdout: 'Your name:  Hi Al'", "stdout: 'Your name:  Hi Bo'", False),
        ("stdout: {contains: Hi Al}", "stdout: {contains: Hi Bo}", False),
    ],
)
def test_a_prompt_whose_spacing_only_a_hidden_case_demands_gets_a_warning(course, public, hidden, warns):
    course.define(
        api="",
        tests=f"- {{stdin: Al, {public}}}",
        hidden=f"- {{group: H, points: 5, tests: [{{stdin: Bo, {hidden}}}]}}",
        reference="print('Hi', input('Your name:  '))",
    )
    done = cli("verify", course.folder)
    assert done.returncode == 0
    assert ('needs the exact spacing of "Your name:  "' in done.stdout) == warns


def test_a_prompt_in_a_format_string_gets_that_warning_too(course):
    course.define(
        api="",
        tests="- {stdin: Al, stdout: {contains: Hi Al}}",
        hidden="- {group: H, points: 5, tests: [{stdin: Bo, oracle: reference}]}",
        reference="number = 1\nprint('Hi', input(f'Player {number}: '))",
    )
    assert 'needs the exact spacing of "Player {number}: "' in cli("verify", course.folder).stdout


def test_verify_shows_the_hint_and_names_a_stale_diff(mine):
    diff = "--- a/main.py\n+++ b/main.py\n@@ -4 +4 @@\n-line 4\n+four\n"
    write(mine / "reference/mine/faulty/a-stale-one", {"change.diff": diff})
    done = cli("verify", "mine", cwd=mine)
    assert done.returncode == 1
    assert "change.diff:3: This hunk no longer applies" in done.stdout
    assert "✓ faulty/keeps-negatives fails Examples, Random lists\n    Negative numbers are added too." in done.stdout
