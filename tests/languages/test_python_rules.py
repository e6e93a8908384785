import pytest


def broken_lines(course, rule, files):
    """None if the rule holds."""
    (case,) = course.define(public=f"- {{group: R, points: 1, rule: {rule}}}").grade(files).cases
    return None if case.verdict == "passed" else [where.line for where in case.feedback.lines]


RECURSIVE = [
    "def f(n):\n    return f(n)",
    "def f(n):\n    return g(n)\ndef g(n):\n    return h(n)\ndef h(n):\n    return g(n)",
    "def f(n):\n    def go(): go()\n    go()",
    "class S:\n    def go(self): self.go()\ndef f(n):\n    S().go()",
    "class Main:\n    @staticmethod\n    def f(n): Main.f(n)",
    "go = lambda n: go(n)\ndef f(n): return go(n)",
    {"main.py": "import helper\ndef f(n): helper.go()", "helper.py": "def go(): go()"},
    {"main.py": "from helper import *\ndef f(n): go()", "helper.py": "def go(): go()"},
]
NOT_RECURSIVE = [
    "def f(n):\n    # f(n)\n    return 'f(n)'",
    "import math\ndef sqrt(n): return math.sqrt(n)\ndef f(n): return sqrt(n)",
    "class S:\n    def pop(self): return self.items.pop()\ndef f(n): S().pop()",
    "def f(n):\n    f.calls = 1",
    "def g(g): return g()\ndef f(n): return g(int)",
]


@pytest.mark.parametrize("files", RECURSIVE + NOT_RECURSIVE)
def test_recursion_is_found_through_helpers_and_nowhere_else(course, files):
    assert (broken_lines(course, "{recursive: f}", files) is None) == (files in RECURSIVE)
    assert (broken_lines(course, "{not_recursive: true}", files) is None) == (files in NOT_RECURSIVE)


def test_recursion_that_is_never_called_does_not_count(course):
    assert broken_lines(course, "{recursive: f}", "def g(): g()\ndef f(n): pass") == [2]


@pytest.mark.parametrize(
    ("rule", "source", "lines"),
    [
        ("{forbid: exit}", "import sys as s\ndef f(n):\n    s.exit()\n    quit()\n    raise SystemExit", [3, 4, 5]),
        ("{forbid: exit}", "from sys import exit as bye\ndef f(n): bye()", [2]),
        ("{forbid: exit}", "def exit(): pass\ndef f(n):\n    exit()  # sys.exit()\n    n.exit()", None),
        ("{forbid: exit, except_in: [g]}", "def g(): exit()\ndef f(n): exit()", [2]),
        ("{forbid: [sort, sorted]}", "def f(n):\n    n.sort()\n    sorted(n)", [2, 3]),
        ("{forbid: loop}", "def f(n):\n    while n: pass\n    [x for x in n]", [2, 3]),
        ("{forbid: print, at_most: 1}", "def f(n): print()", None),
        ("{forbid: class, except_in: Struct}", "class Struct: pass\nclass Other: pass\ndef f(n): pass", [2]),
        ("{forbid: class, except_in: Struct}", "class Struct:\n    def go(self): pass\ndef f(n): pass", [1]),
        ("{require: g}", "def g(): pass\ndef f(n): pass", []),
        ("{require: g}", "def g(): pass\ndef f(n): g()", None),
        ("{imports: [math, os.path]}", "import math\nfrom os import path\ndef f(n):\n    import re", [4]),
        ("{max_lines: 2}", "def f(n):\n    '''Doc.\n    '''\n\n    # Note\n    pass\ndef g():\n    1\n    2", [7]),
        ("{files: [plan.pdf]}", "def f(n): pass", []),
        ("{header: 'id \\d+'}", "# id 12\ndef f(n): pass", None),
        ("{header: 'id \\d+'}", "def f(n): pass\n# id 12", []),
    ],
)
def test_a_broken_rule_names_its_lines(course, rule, source, lines):
    assert broken_lines(course, rule, source) == lines
