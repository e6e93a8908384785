"""Hidden tests and files, from an assignment's folder to its results and its student bundle."""

import json
import os
import shutil
import subprocess
from fractions import Fraction

import pytest

from grader import assignment, engine
from grader.authoring import bundle
from grader.engine.builder import Builder
from grader.engine.plan import check_held_back, make_public_plan
from grader.model import holds
from grader.model.errors import AuthorError
from tests.held import FORGED
from tests.support import cli, grade, need_program, need_system, write

RIGHT = "def f(n):\n    return n + n\n"
MIXED = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import visibility, weight
    import calc
    ZEBRA = 987654

    class T(unittest.TestCase):
        @weight(3)
        @visibility("after_due_date")
        def test_zebra(self):
            self.assertEqual(calc.f(493827), ZEBRA)

        @weight(1)
        def test_open(self):
            self.assertEqual(calc.f(1), 2)
"""


def define(root, files, group="points: 8", entry="{python: calc.py}", reference=None, template=None):
    head = {"assignment.yaml": f"format: 1\ntitle: T\nentry: {entry}\n"}
    write(root / "reference/a", reference or {"python/calc.py": RIGHT})
    write(root / "student_template/a", template or {"python/calc.py": "def f(n):\n    pass\n"})
    return write(root / "testcases/a", head | {"public.yaml": f"- {{group: G, suite: tests, {group}}}"} | files)


def exported(folder, out, language="python"):
    out.mkdir()
    bundle.export(assignment.load(folder), language, out)
    return b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file()).decode().lower()


def errors(folder):
    with pytest.raises(AuthorError) as raised:
        engine.make_plan(assignment.load(folder))
    return str(raised.value)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return define(tmp_path_factory.mktemp("mixed"), {"tests/test_calc.py": MIXED})


def test_a_marked_test_of_a_public_group_is_a_hidden_case(mixed, tmp_path):
    result = grade(mixed, write(tmp_path, {"calc.py": "def f(n):\n    return 2\n"})).for_student()
    shown = [(case.group, case.name, case.score, case.max_score) for case in result.cases]
    assert shown == [("G", "T::test_open", 2, 2), ("G", "hidden case 1", 0, 6)]
    assert "987654" not in repr(result)


def test_a_check_counts_it_as_hidden_points_and_runs_no_reference_again(mixed, monkeypatch):
    engine.make_plan(assignment.load(mixed))
    monkeypatch.setattr(Builder, "build_reference", lambda *_: pytest.fail("The reference was run."))
    plan = make_public_plan(assignment.load(mixed))
    assert plan.unseen == (6, 0)
    assert [(case.share, case.points_per_weight) for case in plan.cases] == [(Fraction(1, 4), 2)]
    assert b"zebra" not in plan.cases[0].spec.suite.files["tests/test_calc.py"].lower()


def test_its_mark_holds_its_result_back_on_gradescope(mixed, tmp_path):
    need_system("linux")
    assert cli("export", mixed, "--for", "gradescope", "--allow-basic", "--out", tmp_path / "a.zip").returncode == 0
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "source")
    write(tmp_path, {"submission/calc.py": RIGHT, "submission_metadata.json": '{"created_at": "2027-01-01T10:00:00Z"}'})
    environment = os.environ | {"AUTOGRADER": str(tmp_path), "TMPDIR": str(tmp_path)}
    subprocess.run(["sh", tmp_path / "source/run_autograder"], env=environment, check=True)
    tests = json.loads((tmp_path / "results/results.json").read_text())["tests"]
    assert [(test["score"], test["visibility"]) for test in tests] == [(2, "visible"), (6, "after_due_date")]


def test_the_bundle_has_its_points_and_nothing_else_of_it(mixed, tmp_path):
    assert "zebra" not in exported(mixed, tmp_path / "out")
    plan = make_public_plan(assignment.load(tmp_path / "out/public_cases"))
    assert [case.group.amount * case.share for case in plan.cases] == [2]
    assert plan.unseen == (6, 0)


@pytest.fixture(scope="module")
def all_or_nothing(tmp_path_factory):
    root = tmp_path_factory.mktemp("all")
    folder = define(root, {"tests/test_calc.py": MIXED}, "all_or_nothing: true")
    with engine.Grader(assignment.load(folder), slots=1) as grader:
        plan = grader.plan()
        yield plan, lambda source: grader.grade(grader.read(write(root / "ann", {"calc.py": source})), plan)


def test_all_or_nothing_counts_the_hidden_cases(all_or_nothing):
    result = all_or_nothing[1]("def f(n):\n    return 2\n")
    assert (result.score, result.max_score) == (0, 4)


def test_all_or_nothing_cannot_hold_them_back_on_gradescope(all_or_nothing):
    with pytest.raises(AuthorError, match="shows how the hidden tests went"):
        check_held_back(all_or_nothing[0])


def test_rejecting_a_hidden_case_forfeits_the_public_ones_of_an_all_or_nothing_group(all_or_nothing):
    result = all_or_nothing[1](FORGED)
    assert [case.verdict for case in result.cases] == ["passed", "held"]
    assert [holds.decide(result, {1: is_accepted}).score for is_accepted in (False, True)] == [0, 4]


LOOP = "import glob, calc\ndef test_it():\n    for name in glob.glob('%s'):\n        assert calc.f(len(name))"
COMPUTED = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import visibility
    LATER = "after_published"
    @visibility(LATER)
    class U(unittest.TestCase):
        def test_later(self): pass
"""


@pytest.fixture(scope="module")
def separate(tmp_path_factory):
    files = {
        "tests/test_open.py": LOOP % "samples/*" + " or open('tests/other.txt')",
        "tests/test_computed.py": COMPUTED,
        "tests/test_zebra.py": "import calc\ndef test_zebra():\n    assert calc.f(2) == 4",
        "hidden.yaml": "- {group: H, points: 1, suite: tests/test_zebra.py}",
        **dict.fromkeys(["tests/other.txt", "samples/cat.png", "hidden/answers.txt", ".notes", ".git/config"], ""),
    }
    return engine.make_plan(assignment.load(define(tmp_path_factory.mktemp("separate"), files)))


def test_a_public_suite_has_the_files_that_it_names_and_the_folders_that_it_lists(separate):
    assert set(separate.cases[0].spec.suite.files) == {"tests/test_open.py", "tests/other.txt", "samples/cat.png"}


def test_a_hidden_suite_has_the_whole_folder(separate):
    public, *hidden = (set(case.spec.suite.files) for case in separate.cases)
    assert hidden == [{*public, "tests/test_zebra.py", "tests/test_computed.py", "hidden/answers.txt", ".notes"}] * 3


def test_a_class_with_a_computed_mark_is_hidden(separate):
    assert [case.group.hidden for case in separate.cases if case.name.endswith("U::test_later")] == [True]


def test_a_hidden_file_in_a_public_folder_is_not_handed_out(separate, tmp_path):
    assert "zebra" not in exported(separate.assignment.folder, tmp_path / "out")


def test_a_public_test_cannot_open_a_hidden_file_even_by_a_link(tmp_path):
    need_system("linux", "darwin")
    tests = "def test_it():\n    open('hidden/n.txt').close()\n    open('tests/a.txt').close()"
    folder = define(tmp_path, {"tests/test_calc.py": tests, "hidden/n.txt": "", "hidden/a.txt": "zebra"})
    (folder / "tests/a.txt").symlink_to("../hidden/a.txt")
    assert "Public tests run without hidden/n.txt, tests/a.txt" in errors(folder)


@pytest.mark.parametrize(
    "files",
    [
        {"public.yaml": "- {group: G, points: 1, suite: hidden/test_it.py}"},
        {"public.yaml": "- {group: G, points: 1, suite: .}"},
        {"public.yaml": "- {group: G, points: 1, inputs: hidden}"},
        {"public.yaml": "- {group: G, points: 1, tests: [{stdin: '', stdout: {file: ./hidden/1.ans}}]}"},
        {"assignment.yaml": "{format: 1, title: T, entry: {python: calc.py}, files: hidden/1.in}"},
        {"assignment.yaml": "{format: 1, title: T, entry: {python: calc.py}, provided: hidden}"},
    ],
)
def test_only_hidden_groups_may_name_the_hidden_folder(tmp_path, files):
    there = dict.fromkeys(["tests/test_it.py", "hidden/test_it.py", "hidden/1.in", "hidden/1.ans"], "")
    with pytest.raises(AuthorError, match=r"hidden groups only|holds answers"):
        assignment.load(define(tmp_path, there | files))


def test_a_junit_class_is_handed_out_without_its_hidden_tests(tmp_path):
    need_program("javac")
    tests = """
        import static org.junit.jupiter.api.Assertions.*;
        import org.junit.jupiter.api.*;
        class ShopTest {
            static final int ZEBRA = 987654;
            @Test void large() { assertEquals(ZEBRA, Shop.twice(493827)); }
            @Test void open() { assertEquals(2, Shop.twice(1)); }
        }
    """
    files = {"tests/ShopTest.java": tests, "hidden.yaml": "- {group: H, points: 1, suite: tests, select: large}"}
    shop = "public class Shop { public static int twice(int n) { return %s; } }"
    solutions = {"reference": {"java/Shop.java": shop % "n + n"}, "template": {"java/Shop.java": shop % "0"}}
    text = exported(define(tmp_path, files, entry="{java: Shop}", **solutions), tmp_path / "out", "java")
    assert "void open" in text
    assert "zebra" not in text
    assert "large" not in text


@pytest.mark.parametrize(
    ("listed", "error"), [("samples/*", "Move it to hidden/"), ("hidden/*", "looks through hidden/")]
)
def test_a_public_test_may_not_list_a_hidden_tests_file(tmp_path, listed, error):
    files = {
        "tests/test_calc.py": LOOP % listed,
        "hidden/test_more.py": "def test_more():\n    open('samples/big.txt').close()",
        "hidden.yaml": "- {group: H, points: 1, suite: hidden}",
        "samples/big.txt": "",
    }
    assert error in errors(define(tmp_path, files))


def test_a_listed_folder_that_does_not_fit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.groups.suites.files._MAX_BYTES", 1000)
    tests = {"tests/test_calc.py": "import os\ndef test_it(): os.listdir('data')", "data/a": "", "data/b": "x" * 2000}
    assert "data/b: A test looks through this file's folder" in errors(define(tmp_path, tests))
