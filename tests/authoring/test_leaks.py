"""What a template may share with the reference, where there is no `api`."""

import pytest

from grader import assignment
from grader.authoring.leaks import find_leaks
from tests.notebooks import notebook
from tests.support import cli, need_system, write

HELPER = "def words(text):\n    return [word.strip('.,').lower() for word in text.split()]\n"
ANSWER = "def longest(text):\n    return max(words(text), key=lambda word: (len(word), word))\n"
STUB = "def longest(text):\n    raise NotImplementedError\n"
SUITE = "import text\n\ndef test_it():\n    assert text.longest('a bc') == 'bc'\n"


def found(root, template, reference=HELPER + ANSWER, tests=SUITE, entry="text.py", group="suite: test_text.py"):
    files = {
        "testcases/task/assignment.yaml": f"{{format: 1, title: T, entry: {{python: {entry}}}}}",
        "testcases/task/public.yaml": f"- {{group: G, points: 1, {group}}}",
        "testcases/task/test_text.py": tests,
        f"reference/task/python/{entry}": reference,
    }
    write(root, files)
    bundle = write(root / "student_template/task/python", template)
    return "\n".join(map(str, find_leaks(assignment.load(root / "testcases/task"), bundle)))


def test_a_helper_may_be_given(tmp_path):
    assert found(tmp_path, {"text.py": HELPER + STUB}) == ""


def test_a_tested_function_is_an_answer(tmp_path):
    assert "would give away `longest`" in found(tmp_path, {"text.py": ANSWER})


def test_a_function_that_doctests_use_is_an_answer(tmp_path):
    tests = '"""\n>>> longest("a")\n\'a\'\n"""'
    assert "`longest`" in found(tmp_path, {"text.py": ANSWER}, tests=tests, group="doctests: test_text.py")


def test_a_helper_that_the_template_lacks_is_an_answer(tmp_path):
    assert "notes.txt would give away `words`" in found(tmp_path, {"text.py": STUB, "notes.txt": HELPER})


@pytest.mark.parametrize(("mark", "leaks_out"), [("", True), ("  # given n", True), ("  # given", False)])
def test_a_helper_that_tests_use_needs_a_mark(tmp_path, mark, leaks_out):
    reference = HELPER.replace(":\n", f":{mark}\n") + ANSWER
    problems = found(tmp_path, {"text.py": HELPER + STUB}, reference, SUITE + "    assert text.words('a')\n")
    assert ("`words`" in problems) is leaks_out


def test_an_answer_is_found_in_a_notebook(tmp_path):
    template = {"text.ipynb": notebook(HELPER, "import math", ANSWER)}
    problems = found(tmp_path, template, notebook(HELPER, ANSWER), entry="text.ipynb")
    assert "`longest`" in problems
    assert "`words`" not in problems


@pytest.mark.parametrize(
    "copy",
    [
        ANSWER.replace("longest", "oracle").replace("text", "line").replace("word:", "w:").replace("word)", "w)"),
        "class Staff:\n    def best(self, t): return max(words(t), key=lambda x: (len(x), x))  # ours",
    ],
)
def test_an_answer_is_found_under_other_names(tmp_path, copy):
    assert "helper.py would give away `longest`" in found(tmp_path, {"text.py": STUB, "helper.py": copy})


@pytest.mark.parametrize(("body", "leaks_out"), [("return t[::-1]", True), ("return t", False), ("pass", False)])
def test_a_short_body_is_an_answer_if_it_computes_something(tmp_path, body, leaks_out):
    reference = f"def longest(t):\n    {body}\n"
    assert ("`longest`" in found(tmp_path, {"text.py": reference}, reference)) is leaks_out


def in_bundle(root, files, bundle, public=(), entry="{python: m.py}", reference=(), cut=()):
    """`bundle` has the files that are copied from the assignment's folder, or given with their text."""
    head = {"assignment.yaml": f"{{format: 1, title: T, entry: {entry}}}"}
    folder = write(root / "testcases/task", head | {"public.yaml": "- {group: G, points: 1, manual: x}"} | files)
    write(root / "reference/task", dict(reference))
    out = write(root / "out", bundle | {f"public_cases/{name}": (files | dict(cut))[name] for name in public})
    return "\n".join(map(str, find_leaks(assignment.load(folder), out, public)))


DIGITS = """
    class {} {{
        static int {}(int {n}) {{{}
            int total = 0;
            for (; {n} > 0; {n} /= 10) total += {n} % 10;
            return total;
        }}
    }}
"""


@pytest.mark.parametrize(("mark", "leaks_out"), [("", True), (" // given", False)])
def test_a_java_method_is_found_under_other_names(tmp_path, mark, leaks_out):
    reference = {"java/Digits.java": DIGITS.format("Digits", "sum", mark, n="n")}
    bundle = {"Staff.java": DIGITS.format("Staff", "oracle", "", n="rest")}
    problems = in_bundle(tmp_path, {}, bundle, entry="{java: Digits}", reference=reference)
    assert ("Staff.java would give away `sum`" in problems) is leaks_out


HIDDEN_TEST = "def test_it():\n    assert m.f('a long and secret input') == 'a long and secret answer'\n"
TWO_SUITES = {
    "public.yaml": "- {group: G, points: 1, suite: test_open.py}",
    "hidden.yaml": "- {group: H, points: 1, suite: test_more.py}",
    "test_open.py": "def test_open(): pass",
    "test_more.py": HIDDEN_TEST,
}


def test_a_copy_of_a_hidden_test_is_found(tmp_path):
    problems = in_bundle(tmp_path, TWO_SUITES, {"old.txt": HIDDEN_TEST + "more"}, ["test_open.py"])
    assert "old.txt would give away the hidden test `test_it`" in problems


def test_a_hidden_test_that_repeats_a_public_one_is_no_secret(tmp_path):
    assert in_bundle(tmp_path, TWO_SUITES | {"test_open.py": HIDDEN_TEST}, {}, ["test_open.py"]) == ""


def test_a_copy_of_a_hidden_file_is_found(tmp_path):
    answer = " ".join(map(str, range(40)))
    assert "README.md would give away" in in_bundle(tmp_path, {"hidden/1.ans": answer}, {"README.md": f"So: {answer}."})


def test_a_copy_of_a_written_hidden_case_is_found(tmp_path):
    case = "{stdin: a long and secret input, stdout: a long and secret answer}"
    files = {"hidden.yaml": f"- {{group: H, points: 1, tests: [{case}]}}"}
    assert "notes.txt would give away this hidden case" in in_bundle(tmp_path, files, {"notes.txt": case})


@pytest.mark.parametrize(("public", "hidden", "leaks_out"), [("d", "d/b", True), ("d/a", "d", False)])
def test_a_public_folder_must_not_take_in_a_hidden_one(tmp_path, public, hidden, leaks_out):
    data = dict.fromkeys(["d/a/1.in", "d/a/1.ans", "d/b/1.in", "d/b/1.ans"], "1")
    groups = {"public.yaml": public, "hidden.yaml": hidden}
    files = data | {name: f"- {{group: G, points: 1, inputs: {folder}}}" for name, folder in groups.items()}
    problems = in_bundle(tmp_path, files, {}, [name for name in data if name.startswith(public)])
    assert ("would give away d/b/1.ans" in problems) is leaks_out


@pytest.mark.parametrize(
    ("table", "leaks_out"),
    [("{'2': 4, '7': 14}", True), ("[('2', 4), ('7', 14)]", True), ("{'2': 4, '3': 7}", False), ("[2, 7]", False)],
)
def test_a_checkers_table_must_have_no_row_for_a_hidden_case(tmp_path, table, leaks_out):
    group = "- {group: G, points: 1, tests: [{stdin: '%s', exit_code: 0}]}"
    files = {"public.yaml": group % 2, "hidden.yaml": group % 7, "checks.py": f"ANSWERS = {table}"}
    problems = in_bundle(tmp_path, files, {"public_cases/checks.py": files["checks.py"]})
    assert ("has a row for this hidden case" in problems) is leaks_out


@pytest.mark.parametrize(("public", "leaks_out"), [("ROWS[:2]", True), ("ROWS[0]", True), ("ROWS", False)])
def test_a_suites_table_must_have_no_row_that_only_hidden_tests_take(tmp_path, public, leaks_out):
    tests = {"test_open.py": f"ROWS = [1, 2, 3]\nuse({public})", "test_more.py": "import test_open\ntest_open.ROWS[2:]"}
    assert ("the rows of `ROWS`" in in_bundle(tmp_path, TWO_SUITES | tests, {}, ["test_open.py"])) is leaks_out


@pytest.mark.parametrize("build", ["cc -o open open.c m.c && cc -o more secret.c m.c", "make"])
def test_a_provided_driver_that_only_hidden_cases_run_is_found(tmp_path, build):
    files = dict.fromkeys(["support/open.c", "support/secret.c"], "")
    program = "./secret" if build == "make" else "./more"
    files["hidden.yaml"] = f"- {{group: H, points: 1, tests: [{{run: {program}, exit_code: 0}}]}}"
    problems = in_bundle(
        tmp_path, files, {}, entry=f"{{c: {{file: m.c, build: {build}, run: ./open}}}}, provided: support"
    )
    assert "secret.c: Only hidden cases use this file" in problems
    assert "open.c" not in problems


def test_a_given_helper_may_have_other_names_for_its_variables(tmp_path):
    assert found(tmp_path, {"text.py": HELPER.replace("word.", "w.").replace("word in", "w in") + STUB}) == ""


def export_with_link(root, link, target):
    need_system("linux", "darwin")
    settings = "{format: 1, title: T, entry: {python: text.py}, provided: support, files: [data.txt]}"
    files = {
        "testcases/task/assignment.yaml": settings,
        "testcases/task/public.yaml": "- {group: G, points: 1, manual: Look.}",
        "testcases/task/data.txt": "7",
        "testcases/task/notes.md": "41",
        "testcases/task/support/given.py": "",
        "testcases/task/hidden/key.txt": "42",
        "testcases/next/assignment.yaml": settings,
        "testcases/next/hidden.yaml": "[]",
        "testcases/next/generators.py": "",
        "testcases/next/test_hard.py": "",
        "testcases/next/hidden/key.txt": "43",
        "reference/task/notes.md": "44",
        "reference/next/python/text.py": "x = 45",
        "student_template/task/python/text.py": STUB,
    }
    write(root, {name: text for name, text in files.items() if not name.startswith(link)})
    (root / link).parent.mkdir(parents=True, exist_ok=True)
    (root / link).symlink_to(root / target)
    return cli("export", "task", "--for", "student", "--out", "handout", cwd=root)


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("testcases/task/support/key.txt", "testcases/task/hidden/key.txt"),
        ("testcases/task/support", "testcases/next/hidden"),
        ("testcases/task/data.txt", "testcases/next/hidden/key.txt"),
        ("testcases/task/data.txt", "testcases/next/generators.py"),
        ("testcases/task/support/old.py", "reference/next/python/text.py"),
        ("student_template/task/python/key.txt", "testcases/next/hidden.yaml"),
        ("student_template/task/key.txt", "testcases/task/hidden/key.txt"),
        ("student_template/task/README.md", "reference/task/notes.md"),
        ("student_template/task/README.md", "testcases/task/notes.md"),
        ("student_template/task/python/old.py", "reference/next/python/text.py"),
        ("student_template/task/python/old.py", "testcases/next/test_hard.py"),
        ("student_template/task/python", "reference/next/python"),
    ],
)
def test_no_link_hands_out_a_file_for_staff_however_short(tmp_path, link, target):
    done = export_with_link(tmp_path, link, target)
    assert done.returncode == 2
    assert "A link would give away" in done.stderr
    assert not (tmp_path / "handout").exists()


def test_a_template_may_link_to_data_that_students_get(tmp_path):
    export_with_link(tmp_path, "student_template/task/python/words.txt", "testcases/task/data.txt")
    assert (tmp_path / "handout/words.txt").read_text() == "7"
