"""The group `doctests` and the case `doctest`."""

import ast
import doctest
import sys
from textwrap import dedent
from types import ModuleType

import pytest

from grader import assignment, cli, engine
from grader.groups.doctests import docstrings, examples
from grader.groups.doctests.giveaways import holds_its_answer
from grader.model.errors import AuthorError, Location
from tests.support import Course, verdicts, write

CODE = """
class Full(Exception):
    pass

def twice(n):
    return 2 * n

def lines():
    print("a\\n\\nb")

def fill():
    raise Full("no room")

def noted():
    error = ValueError("one\\ntwo")
    error.add_note("a note")
    raise error

def leave():
    raise SystemExit(2)
"""
TRACEBACK = "\nTraceback (most recent call last):\n  ...\n"
DETAIL = "  # doctest: +IGNORE_EXCEPTION_DETAIL"
ELLIPSIS = "  # doctest: +ELLIPSIS"
AS_IN_DOCTEST = [
    ">>> twice(2)\n4",
    ">>> twice(2)\n5",
    ">>> twice(2)",
    ">>> twice('é')\n'éé'",
    ">>> twice(2)\n4\n>>> _ + 1\n5",
    ">>> x = 1\n>>> def f():\n...     return x\n>>> f()\n1",
    ">>> for n in (1, 2):\n...     twice(n)\n2\n4",
    ">>> print('a', end='')\na\n>>> print('b ')\nb",
    ">>> print('a', end='')\na\n>>> None",
    ">>> import sys; print('a', file=sys.stderr)",
    ">>> lines()\na\n<BLANKLINE>\nb",
    ">>> lines()  # doctest: +DONT_ACCEPT_BLANKLINE\na\n<BLANKLINE>\nb",
    ">>> lines()  # doctest: +NORMALIZE_WHITESPACE\na b",
    f">>> list(range(20)){ELLIPSIS}\n[0, ..., 19]",
    ">>> list(range(20))\n[0, ..., 19]",
    ">>> twice(1) > 0\n1",
    ">>> twice(1)  # doctest: +SKIP\n0\n>>> twice(1)\n2",
    f">>> fill(){TRACEBACK}main.Full: no room",
    f">>> fill(){TRACEBACK}Full: no room",
    f">>> fill(){TRACEBACK}main.Full: other",
    f">>> fill(){TRACEBACK}Exception: no room",
    f">>> fill(){DETAIL}{TRACEBACK}jar.Full: other\n>>> twice(1)\n2",
    f">>> fill(){DETAIL}{TRACEBACK}ValueError: no room",
    f">>> fill(){ELLIPSIS}{TRACEBACK}main.Full: no ...",
    f">>> twice(1){TRACEBACK}ValueError",
    f">>> print('first'); raise KeyError{TRACEBACK}KeyError",
    f">>> noted(){TRACEBACK}ValueError: one\ntwo\na note",
    f">>> noted(){TRACEBACK}ValueError: one\ntwo",
    f">>> raise ValueError('x' * 3000){TRACEBACK}ValueError: {'x' * 3000}",
    f">>> 1 +{TRACEBACK}SyntaxError: invalid syntax",
    f">>> 1 +{TRACEBACK}ValueError: invalid syntax",
    f">>> absent{TRACEBACK}NameError: name 'absent' is not defined",
    f">>> Full().absent(){TRACEBACK}AttributeError: 'Full' object has no attribute 'absent'",
    f">>> Full().absent{ELLIPSIS}{TRACEBACK}AttributeError: ...",
    f">>> leave(){TRACEBACK}SystemExit: 2",
    f">>> class Own(Exception): pass\n>>> raise Own{TRACEBACK}main.Own",
    ">>> fill()",
    ">>> twice = None\n>>> import main; main.twice(1)\n2",
]


def define(course, files, named="docs/*", **more):
    course.define(api=more.pop("api", ""), public=f"- {{group: G, points: 10, doctests: {named}}}", **more)
    write(course.folder, files)
    return course


def in_docstrings(texts):
    return "".join(f"def f{number}():\n    {text!r}\n" for number, text in enumerate(texts))


def test_each_verdict_is_that_of_doctest(course, monkeypatch):
    result = define(course, {"docs/all.py": in_docstrings(AS_IN_DOCTEST)}).grade(CODE)

    module = ModuleType("main")
    exec(CODE, vars(module))
    monkeypatch.setitem(sys.modules, "main", module)
    expected = {}
    for text in AS_IN_DOCTEST:
        test = doctest.DocTestParser().get_doctest(text, vars(module), "test", None, 0)
        expected[text] = not doctest.DocTestRunner(verbose=False).run(test, out=lambda _: None).failed
    assert set(expected.values()) == {True, False}
    assert {text: not case.failed for text, case in zip(AS_IN_DOCTEST, result.cases, strict=True)} == expected


FAULTY = """
import os, sys

def doubel(n):
    return 2 * n

def broken(:
    pass

def leave():
    sys.exit("ValueError: no")

def vanish():
    os._exit(0)

def slow():
    for _ in range(10**9):
        pass

def crash():
    return 1 // 0

def greet():
    print("hello")

def thing():
    return object()

def complain():
    raise ValueError("other")

input()

class Jar:
    def ad(self):
        pass
"""
FAULTS = {
    f">>> double(1){DETAIL}{TRACEBACK}NameError: any": ("crashed", "`double` is not defined. You have `doubel`"),
    f">>> from main import absent{ELLIPSIS}{TRACEBACK}ImportError: ...": ("crashed", "`absent` is not defined"),
    f">>> Jar().add(){DETAIL}{TRACEBACK}AttributeError": ("crashed", "`Jar.add` is not defined. You have `ad`"),
    ">>> greet().upper()": ("crashed", "'NoneType' object has no attribute 'upper'"),
    ">>> greet()\n'hello'": ("wrong", "It printed the right answer but returned None."),
    ">>> broken()\n1": ("crashed", "`broken` was left out: main.py line 6"),
    f">>> leave(){ELLIPSIS}{TRACEBACK}S...ValueError: no": ("crashed", "It ended the whole program"),
    ">>> vanish()": ("crashed", "It ended the whole program"),
    ">>> slow()": ("time_limit", "still running after 0.3 s"),
    f">>> bytes(2**60){TRACEBACK}MemoryError": ("memory_limit", "It needed more than"),
    ">>> crash()\n1": ("crashed", "main.py line 20, in crash:    return 1 // 0"),
    f">>> crash(){TRACEBACK}ValueError: no": ("crashed", "but it must raise ValueError"),
    f">>> greet(){TRACEBACK}ValueError: no": ("wrong", "It must raise ValueError here."),
    f">>> complain(){TRACEBACK}ValueError: no": ("wrong", "expected  ValueError: no\nIt raised ValueError: other"),
    ">>> greet()\nHello": ("wrong", "differs in letter case"),
    ">>> thing()\nThing()": ("wrong", "returned  <object object at 0x…>"),
    ">>> doubel(1)\n2\n>>> doubel(2)\n5\n>>> 3\n3": (
        "wrong",
        ">>> doubel(1)\n2\n>>> doubel(2)    ← fails here\nexpected  5\nreturned  4",
    ),
}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("doctests"))
    return define(course, {"docs/all.py": in_docstrings(FAULTS)}, extra="limits: {time: 0.3s}").grade(FAULTY)


@pytest.mark.parametrize(("position", "text"), list(enumerate(FAULTS)))
def test_a_fault_gets_its_verdict_and_advice(faulty, position, text):
    verdict, message = FAULTS[text]
    assert faulty.cases[position].verdict == verdict
    assert message in faulty.cases[position].message


def test_loading_is_lenient_without_an_api(faulty):
    assert [note.partition(":")[0] for note in faulty.notes] == ["main.py line 6", "main.py line 31"]


def test_a_case_has_setup_provided_code_files_and_hints(course):
    tests = """
        - doctest: |
            >>> from tools import TAX
            >>> ready, TAX, open("a.txt").read(), __name__
            (True, 7, 'text', '__main__')
          files: {a.txt: text}
        - {name: Near, doctest: ">>> print('A')\\na", hint: {near_miss: Letters, wrong: Other}}
        - {call: prepare, stdout: ready}
        - {doctest: ">>> for _ in range(10**9): pass", limits: {time: 0.1s}}
        """
    course.define("prepare() -> None", tests, "setup: prepare\nprovided: support")
    write(course.folder, {"support/tools.py": "TAX = 7"})
    result = course.grade("def prepare():\n    global ready\n    ready = True\n    print('ready')")
    assert verdicts(result) == ["passed", "wrong", "passed", "time_limit"]
    assert result.score == 5
    assert (result.cases[1].name, result.cases[1].hint) == ("Near", "Letters")


def test_an_entry_in_a_package_can_be_imported_by_its_full_name(course):
    define(course, {"docs/a.txt": ">>> from shop.core import twice\n>>> twice(1)\n2"}, entry="{python: shop/core.py}")
    assert verdicts(course.grade({"shop/core.py": CODE})) == ["passed"]


def test_the_expected_output_is_not_in_the_students_process(course):
    search = """
        import sys

        def secret():
            frame = sys._getframe(1)
            seen = ""
            while frame:
                seen += repr(frame.f_locals)
                frame = frame.f_back
            return [word for word in ("in" + "-source", "in" + "-output") if word in seen]
        """
    result = define(course, {"docs/a.txt": ">>> secret()  # in-source\n'in-output'"}).grade(search)
    assert result.cases[0].feedback.got == "['in-source']"


def test_a_hidden_case_shows_only_its_hint(course):
    hidden = "- {group: H, points: 2, all_or_nothing: true, hint: Think, doctests: secret.py}"
    files = {"docs/a.txt": ">>> twice(1)\n2", "secret.py": in_docstrings([">>> twice(7)\n15", ">>> twice(1)\n2"])}
    result = define(course, files, hidden=hidden).grade(CODE).for_student()
    assert result.score == 10
    assert (result.cases[1].name, result.cases[1].message) == ("hidden case 1", "Hint: Think")


SOLUTION = '''
""">>> twice(0)
0
"""
raise SystemExit("SECRET")

@decorated("SECRET")
def twice(n="SECRET"):
    """\\
    >>> twice(1)
    2
    """  # SECRET
    def inner():
        """>>> SECRET"""

class Jar(SECRET):
    """SECRET, without examples."""
    if SECRET:
        @property
        def size(é): r""">>> len('\\n')
        1"""; SECRET
        @size.setter
        async def size(self, n):
            (">>> 1\\n"  # SECRET
             "1")

def skipped():
    """
    >>> SECRET  # doctest: +SKIP
    """
'''


def test_each_docstring_with_examples_is_a_case(course):
    loaded = assignment.load(define(course, {"docs/a.py": SOLUTION}, "docs/a.py").folder)
    cases = engine.make_plan(loaded).cases
    assert [(case.name, case.spec.examples[0].where.line) for case in cases] == [
        ("docs/a.py", 1),
        ("twice", 9),
        ("Jar.size", 19),
        ("Jar.size #2", 23),
    ]
    assert [warning.where.line for warning in loaded.warnings] == [13]


def test_an_excerpt_has_the_same_examples_and_nothing_else(course):
    def read(source):
        loaded = assignment.load(define(course, {"docs/a.py": source.encode()}).folder)
        return loaded.groups[0].kind

    whole = read(SOLUTION)
    excerpt = whole.bundle_parts([]).contents["docs/a.py"]
    assert "SECRET" not in excerpt
    assert read(excerpt).doctests == whole.doctests


def test_an_excerpt_keeps_the_docstrings_of_real_code():
    def summary(source):
        found = docstrings.find(ast.parse(source), source)
        return found, [(each.name, each.text, each.line) for each in found]

    with open(doctest.__file__, encoding="utf-8") as file:
        found, expected = summary(file.read())
    assert len(found) > 50
    assert summary(docstrings.excerpt(found))[1] == expected


def test_patterns_and_lists_name_each_file_once(course):
    files = {"docs/a.py": in_docstrings([">>> 1\n1"]), "docs/b/c.txt": ">>> 1\n1", "docs/d.txt": "", "docs/.e": ">>> 1"}
    loaded = assignment.load(define(course, files, "[docs/b/c.txt, 'docs/**/*']").folder)
    assert [case.name for case in engine.make_plan(loaded).cases] == ["docs/b/c.txt", "docs/a.py: f0"]
    assert [warning.text for warning in loaded.warnings] == ["`docs/d.txt` has no effect: it has no example to run."]


def only_error(course):
    with pytest.raises(AuthorError) as caught:
        assignment.load(course.folder)
    (problem,) = caught.value.problems
    return str(problem).replace("\\", "/")


@pytest.mark.parametrize(
    ("named", "text", "error"),
    [
        ("a.txt", "", "public.yaml:1: There is no example to run in `a.txt`"),
        ("a.py", "def f(): pass", "public.yaml:1: There is no example to run in `a.py`"),
        ("a.txt", "Text\n\n>>>f(1)", "a.txt:3: This line lacks blank after >>>"),
        ("a.txt", "Text\n  >>> f(1)\n 2", "a.txt:3: This line has inconsistent leading whitespace"),
        ("a.txt", "Text\n>>> f(1)  # doctest: +ELIPSIS", "a.txt:2: This line has an invalid option"),
        ("a.py", 'def f():\n    """\n    >>> f(1\n    """', "a.py:3: This example is not valid Python"),
        ("a.py", "x = 1\ndef f(:", "a.py:2: This is not valid Python"),
        ("b.txt", "", "public.yaml:1: There is no file `b.txt` in the assignment's folder. Did you mean `a.txt`?"),
        ("'*.txt'", "", "public.yaml:1: There is no example to run in `*.txt`"),
        ("../a.txt", "", "public.yaml:1: `../a.txt` is outside"),
        (".", "", "public.yaml:1: `.` is a folder"),
        ("public.yaml", "", "public.yaml:1: `public.yaml` is one of the grader's own files"),
    ],
)
def test_a_bad_file_is_the_authors_error(course, named, text, error):
    assert error in only_error(define(course, {"a.txt": text, "a.py": text}, named))


@pytest.mark.parametrize("setting", ["files: docs/a.txt", "provided: docs"])
def test_student_code_cannot_be_given_the_examples(course, setting):
    assert "holds answers" in only_error(define(course, {"docs/a.txt": ">>> 1\n1"}, extra=setting))


@pytest.mark.parametrize(
    ("tests", "error"),
    [
        ("- doctest: |\n    >>> 1\n    1\n    >>>2", "public.yaml:7: This line lacks blank"),
        ("- doctest: f(1)", "public.yaml:4: There is no example"),
        ("- {doctest: '>>> f(1)', returns: 2}", "public.yaml:4: `returns` does not go with `doctest`"),
    ],
)
def test_a_bad_case_is_the_authors_error(course, tests, error):
    assert error in only_error(course.define(tests=tests))


def test_another_language_is_refused(course):
    entry = "{python: main.py, java: Main}"
    error = "Doctests cannot run on the java entry"
    assert error in only_error(course.define(tests="- doctest: '>>> 1'", entry=entry))
    assert error in only_error(define(course, {"docs/a.txt": ">>> 1"}, entry=entry))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        (">>> f(2) == 4\nTrue", True),
        (">>> [1, -2] != f(2)\nFalse", True),
        (">>> assert f(2) == 4", True),
        (">>> for n in (1, 2):\n...     assert f(n)", True),
        (">>> print(f(2) == 4 and g())\nTrue", True),
        (">>> abs(f(2) - 0.5) < 1e-9\nTrue", True),
        (">>> math.isclose(f(2), 0.5)\nTrue", True),
        (">>> all(f(n) in (0, 1) for n in range(9))\nTrue", True),
        (">>> np.testing.assert_equal(f(2), 4)", True),
        (">>> f(2)\n4", False),
        (">>> is_even(2)\nTrue", False),
        (">>> 3 in tree\nTrue", False),
        (">>> Money(1) == Money(1)\nTrue", False),
        (">>> any_leaf(tree, lambda n: n == 2)\nTrue", False),
        (f">>> 1 +{TRACEBACK}SyntaxError: invalid syntax", False),
    ],
)
def test_an_example_that_holds_its_answer_is_found(text, holds):
    (example,) = examples.parse(text, Location("a.txt", 1))
    assert holds_its_answer(example) is holds


def test_verify_names_the_file_and_line_of_an_example(course, capsys):
    hidden = """
        - group: H
          points: 1
          tests:
            - doctest: |
                >>> assert twice(2) == 4
        """
    files = {"docs/a.txt": "Text\n>>> twice(2) == 4\nTrue\n>>> twice(2)\n5"}
    define(course, files, reference=CODE, hidden=dedent(hidden))
    assert cli.run(["verify", str(course.folder)]) == 1
    printed = capsys.readouterr().out
    assert "The examples in docs/a.txt, up to line 4:" in printed
    assert "a.txt:2: `twice(2) == 4` holds its own answer" in printed
    assert "hidden.yaml:5: `assert twice(2) == 4` holds its own answer" in printed
