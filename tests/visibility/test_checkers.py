import json

import pytest
import yaml

from grader.visibility.checkers import reachable_sources
from grader.visibility.excerpts import yaml_without_comments
from tests.support import cli, write

# In each, `public(None)` gives 1, and needs nothing that has the word "secret".
SOURCES = {
    "table": "SECRET = {'a': 2}\ndef public(run): return 1\ndef hidden(run): return SECRET",
    "class": "class Secret: pass\ndef public(run): return 1",
    "import": "import secrets, math\nfrom os import sep as secret, sep\ndef public(run): return math.ceil(len(sep))",
    "comments": '''
        """Secret."""
        # secret
        def public(run):  # secret
            """Secret é."""
            # secret
            return len([  # secret
                "é # kept",
            ])  # secret
        ''',
    "one line": "A = 1; SECRET = 2\ndef g(): 'secret'\ndef public(run): 'secret'; g(); return A",
    "local of the same name": "table = 'secret'\ndef public(run):\n    table = 1\n    return table",
    "derived table": "A = {'a': 1}\nB = dict(A, secret=A.get('a'))\ndef public(run): return A['a']",
    "filled in a loop": """
        A, B = {}, 0
        H = {}
        for key in 'a':
            A[key] = 1
        for key in ['secret']:
            H[key] = 1
        def public(run): return A['a']
        """,
    "filled by a function": """
        A = []
        H = []
        def add(): A.append(1)
        def fill(): add()
        def extend(items): items.append('secret')
        fill()
        extend(H)
        def public(run): return len(A)
        """,
    "registry": """
        RULES = []
        def rule(function):
            RULES.append(function)
            return function
        @rule
        def one(): return 1
        def public(run): return RULES[0]()
        """,
    "decorated": """
        import functools
        @functools.cache
        def secret(): pass
        @functools.cache
        def public(run): return 1
        """,
    "members": """
        class Answers:
            SECRET = 2
            ONE = 1
            def __init__(self): self.value = self.ONE
            @staticmethod
            def secret(): return Answers.SECRET
        class Empty:
            def secret(self): pass
        def public(run): return Empty() and Answers().value
        """,
    "self-test": """
        import random
        def public(run): return 1
        H = ['secret']
        random.shuffle(H)
        assert public('secret')
        if __name__ == '__main__':
            print(public('secret'))
        """,
    "registry object": """
        class Rules(list):
            def mark(self, function): self.append(function)
        RULES = Rules()
        @RULES.mark
        def one(): return 1
        def public(run): return RULES[0]()
        """,
}


@pytest.mark.parametrize("name", SOURCES)
def test_only_what_a_public_checker_reaches_is_kept(tmp_path, name):
    text = reachable_sources(write(tmp_path, {"checks.py": SOURCES[name]}), ["public"])["checks.py"]
    assert "secret" not in text.lower()
    namespace = {}
    exec(text, namespace)
    assert namespace["public"](None) == 1


def test_settings_of_the_interpreter_are_kept(tmp_path):
    checks = "import sys, random\nrandom.seed(1)\nDEPTH = 9999\nsys.setrecursionlimit(DEPTH)\ndef public(run): pass"
    text = reachable_sources(write(tmp_path, {"checks.py": checks}), ["public"])["checks.py"]
    assert "random.seed(1)" in text
    assert "DEPTH = 9999" in text
    assert "sys.setrecursionlimit(DEPTH)" in text


@pytest.mark.parametrize(
    "checks",
    [
        "import helper, answers\ndef public(run): return helper.ONE\ndef hidden(run): return helper.SECRET, answers",
        "from helper import ONE as A, SECRET\ndef public(run): return A",
        "from helper import *\ndef public(run): return ONE",
        "def public(run):\n    import helper as h\n    return h.ONE",
    ],
)
def test_imported_neighbours_are_cut_down_too(tmp_path, checks):
    write(tmp_path, {"checks.py": checks, "helper.py": "ONE = 1\nSECRET = 2", "answers.py": "A = 3"})
    files = reachable_sources(tmp_path, ["public"])
    assert set(files) == {"checks.py", "helper.py"}
    assert files["helper.py"] == "ONE = 1\n"


def test_a_file_that_no_checker_imports_is_left_out_whatever_its_name(tmp_path):
    write(tmp_path, {"checks.py": "def public(run): return run.data", "class.py": "data = 'secret'"})
    assert list(reachable_sources(tmp_path, ["public"])) == ["checks.py"]


def test_yaml_loses_its_comments_and_keeps_its_values_and_lines():
    text = (
        "# secret\na: 'é # kept'  # secret\nb: |+  # secret\n  x # kept\n# secret\n\nc: [1, # secret\n  b#c]\n# secret"
    )
    stripped = yaml_without_comments(text)
    assert "secret" not in stripped
    assert yaml.safe_load(stripped) == yaml.safe_load(text)
    assert stripped.count("\n") == text.count("\n")


def export(course):
    write(course.root / "course/student_template/task/python", {"main.py": "def f(n): pass"})
    return cli("export", course.folder, "--for", "student", "--out", course.root / "out")


def test_the_bundle_has_nothing_that_only_hidden_cases_or_staff_need(course):
    course.define(
        tests="- {call: f, args: {n: 1}, oracle: reference, check: public}  # SECRET",
        hidden="- {group: H, points: 1, tests: [{call: f, args: {n: 7}, check: hidden}]}",
        checks="TABLE = {7: 'SECRET'}\ndef public(run): pass\ndef hidden(run): return TABLE[7]",
        reference="def f(n):\n    print('SECRET')\n    return 2",
    )
    done = export(course)
    assert "public_cases/checks.py" in done.stdout
    files = [path for path in (course.root / "out").rglob("*") if path.is_file()]
    assert [path.name for path in files if b"SECRET" in path.read_bytes()] == []
    checked = cli("check", course.root / "out", course.submit("def f(n): return 2"), "--json", "-")
    assert json.loads(checked.stdout)["score"] == 10


def test_a_public_checker_may_not_import_the_generators(course):
    course.define(
        tests="- {call: f, args: {n: 1}, check: public}",
        checks="import generators\ndef public(run): generators.solve()",
        generators="def solve(): pass",
    )
    done = export(course)
    assert done.returncode == 2
    assert "imports generators.py" in done.stderr
