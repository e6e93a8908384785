"""What a template may share with the reference, where there is no `api`."""

import pytest

from grader import assignment
from grader.authoring.leaks import leaks
from tests.notebooks import notebook
from tests.support import write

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
    return "\n".join(map(str, leaks(assignment.load(root / "testcases/task"), bundle)))


def test_a_helper_may_be_given(tmp_path):
    assert found(tmp_path, {"text.py": HELPER + STUB}) == ""


def test_a_tested_function_is_an_answer(tmp_path):
    assert "would give away `longest`" in found(tmp_path, {"text.py": ANSWER})


def test_a_function_that_doctests_use_is_an_answer(tmp_path):
    tests = '"""\n>>> longest("a")\n\'a\'\n"""'
    assert "`longest`" in found(tmp_path, {"text.py": ANSWER}, tests=tests, group="doctests: test_text.py")


def test_a_helper_that_the_template_lacks_is_an_answer(tmp_path):
    assert "notes.txt would give away `words`" in found(tmp_path, {"text.py": STUB, "notes.txt": HELPER})


@pytest.mark.parametrize(("mark", "leaks_out"), [("", True), ("  # given", False)])
def test_a_helper_that_tests_use_needs_a_mark(tmp_path, mark, leaks_out):
    reference = HELPER.replace(":\n", f":{mark}\n") + ANSWER
    problems = found(tmp_path, {"text.py": HELPER + STUB}, reference, SUITE + "    assert text.words('a')\n")
    assert ("`words`" in problems) is leaks_out


def test_an_answer_is_found_in_a_notebook(tmp_path):
    template = {"text.ipynb": notebook(HELPER, "import math", ANSWER)}
    problems = found(tmp_path, template, notebook(HELPER, ANSWER), entry="text.ipynb")
    assert "`longest`" in problems
    assert "`words`" not in problems
