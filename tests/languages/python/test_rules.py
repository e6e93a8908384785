import pytest

from grader.languages.python import libraries
from grader.languages.python.constructs import RULE_WORDS
from grader.model.errors import AuthorError
from tests.notebooks import notebook
from tests.support import write


def broken_lines(course, rule, files, among=()):
    """None if the rule holds. Tests that pass the same rules as `among` share one grader."""
    rules = list(dict.fromkeys([*among, rule]))
    groups = [f"- {{group: R{number}, points: 1, rule: {each}}}" for number, each in enumerate(rules)]
    case = course.define(public="\n".join(groups)).grade(files).cases[rules.index(rule)]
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
    rules = "- {group: A, points: 1, rule: {recursive: f}}\n- {group: B, points: 1, rule: {not_recursive: true}}"
    passed = [case.verdict == "passed" for case in course.define(public=rules).grade(files).cases]
    assert passed == [files in RECURSIVE, files in NOT_RECURSIVE]


def test_recursion_that_is_never_called_does_not_count(course):
    assert broken_lines(course, "{recursive: f}", "def g(): g()\ndef f(n): pass") == [2]


BROKEN_LINES = [
    ("{forbid: exit}", "import sys as s\ndef f(n):\n    s.exit()\n    quit()\n    raise SystemExit", [3, 4, 5]),
    ("{forbid: exit}", "from sys import exit as bye\ndef f(n): bye()", [2]),
    ("{forbid: exit}", "def exit(): pass\ndef f(n):\n    exit()  # sys.exit()\n    n.exit()", None),
    ("{forbid: exit, except_in: [g]}", "def g(): exit()\ndef f(n): exit()", [2]),
    ("{forbid: str}", "def f(n):\n    max(n, key=str.lower)\n    str.strip(n)\n    str(n)", [4]),
    ("{forbid: if}", "def f(n): ...\nif __name__ == '__main__':\n    if f: f(1)", [3]),
    ("{forbid: pass}", {"main.ipynb": notebook("%matplotlib inline\n!ls")}, None),
    ("{forbid: pass}", "class A:\n    def broken(self): )\n    def g(self): ...", None),
    ("{forbid: math}", "from math import *\nimport os\ndef f(n):\n    sqrt(n)\n    pi\n    len(n), os", [4, 5]),
    ("{forbid: [math.sqrt, os]}", "from math import *\nfrom os import *\nsqrt(1)\nsin(1)", [3]),
    ("{forbid: math}", "from math import *\ntry: ...\nexcept OSError as e: print(e)", None),
    ("{require: match}", "import re\ndef f(n): re.match('a', n)", None),
    ("{require: Tree.size}", "class Tree:\n    def size(self): self.size()", None),
    ("{require: Tree.size}", "def f(n): n.size()", None),
    ("{require: Tree.size}", "def size(): size()", []),
    ("{forbid: [sort, sorted]}", "def f(n):\n    n.sort()\n    sorted(n)", [2, 3]),
    ("{forbid: loop}", "def f(n):\n    while n: pass\n    [x for x in n]", [2, 3]),
    ("{forbid: match}", "import re\ndef f(n):\n    re.match('a', n)\n    n.match()", None),
    ("{forbid: .match}", "import re\ndef f(n):\n    re.match('a', n)\n    n.match()", [3, 4]),
    ("{forbid: if}", "def f(n):\n    1 if n else 2\n    [x for x in n\n     if x]\n    [x for x in n]", [2, 4]),
    ("{forbid: math}", "import math as m\nfrom math import pi\ndef f(n):\n    m.sqrt(n)\n    pi", [4, 5]),
    ("{forbid: math}", "def f(math):\n    math.sqrt()", None),
    ("{forbid: sys.argv}", "import sys\ndef f(n):\n    sys.argv[1]\n    sys.argv.pop()\n    sys.path", [3, 4]),
    ("{forbid: os.path.join, at_most: 1}", "import os\ndef f(n): os.path.join(n)", None),
    ("{forbid: queue.Queue}", "import queue\ndef f(n: queue.Queue) -> queue.Queue:\n    q: queue.Queue", None),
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
]


@pytest.mark.parametrize(("rule", "source", "lines"), BROKEN_LINES)
def test_a_broken_rule_names_its_lines(course, rule, source, lines):
    assert broken_lines(course, rule, source, among=[each for each, _, _ in BROKEN_LINES]) == lines


CONSTRUCTS = {
    "assert": "assert n",
    "async": "async def g(): return",
    "await": "async def g(): await n",
    "break": "while n: break",
    "class": "class C: x = 1",
    "comprehension": "{x for x in n}",
    "continue": "while n: continue",
    "def": "def g(): 1",
    "del": "del n",
    "exit": "quit()",
    "for": "for x in n: 1",
    "global": "global g",
    "if": "if n: 1",
    "lambda": "lambda: 1",
    "loop": "while n: 1",
    "match": "match n:\n        case 1: 1",
    "nonlocal": "def g(): nonlocal n",
    "pass": "pass",
    "raise": "raise n",
    "return": "return",
    "slicing": "n[::-1]",
    "try": "try: 1\n    except* OSError: 2",
    "while": "while n: 1",
    "with": "with n: 1",
    "yield": "yield from n",
}


def test_every_construct_can_be_forbidden(course):
    assert CONSTRUCTS.keys() == RULE_WORDS.constructs
    groups = [f"- {{group: '{name}', points: 1, rule: {{forbid: '{name}', except_in: f}}}}" for name in CONSTRUCTS]
    course.define(public="\n".join(groups))
    functions = {name: f"def uses_{name}(n):\n    {statement}\n" for name, statement in CONSTRUCTS.items()}
    source = "".join(functions.values())
    for case in course.grade(source).cases:
        line = source[: source.index(functions[case.group])].count("\n") + 2
        assert line in [where.line for where in case.feedback.lines], case.group
    assert course.grade("f = abs").score == len(CONSTRUCTS)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("recursion", "`not_recursive: true`"),
        ("import", "the rule `imports`"),
        ("While", "Write `while`"),
        ("loops", "Write `loop`"),
        ("else", "or one of: assert"),
        ("switch", "no construct in python"),
        ("sortd", "Did you mean `sorted`"),
        (".apend", "Did you mean `.append`"),
        ("math.sqroot", "Did you mean `math.sqrt`"),
        ("shuffle_twice_quickly", "Check its spelling"),
        ("sort()", "Name a call"),
        ("list comprehension", "Name a call"),
    ],
)
def test_forbidding_what_no_code_can_use_is_an_error(course, name, advice):
    with pytest.raises(AuthorError, match=advice):
        broken_lines(course, f"{{forbid: ['{name}']}}", "")


@pytest.mark.parametrize(
    "name",
    [
        *("signal.getsignal", "signal.strsignal", "hashlib.md5", "sha3_256", "ast.BinOp", "contextvars.copy_context"),
        *("tracemalloc.get_traced_memory", "readline.parse_and_bind", "winsound.Beep", "pwd.getpwall"),
    ],
)
def test_a_standard_name_is_known_without_its_source_and_on_any_system(name):
    assert libraries.may_have(name, ())


def test_a_name_of_a_library_or_of_the_course_can_be_forbidden(course):
    write(course.root / "course/student_template/task/python", {"main.py": "def from_pairs(): pass"})
    names = "heappush, most_common, median, executemany, scipy.stats.mode, from_pairs, .shuffle_twice_quickly"
    assert broken_lines(course, f"{{forbid: [{names}]}}", "def f(n):\n    n.from_pairs()") == [2]


@pytest.mark.parametrize("kind", ["forbid", "require"])
@pytest.mark.parametrize(("name", "better"), [("list.sort", ".sort"), ("np.sort", "numpy.sort"), ("for_loop", "for")])
def test_a_name_that_would_be_missed_is_refused_with_the_right_one(course, kind, name, better):
    with pytest.raises(AuthorError) as caught:
        broken_lines(course, f"{{{kind}: {name}}}", "")
    assert f"Write `{better}`." in str(caught.value)
