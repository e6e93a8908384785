"""Java submissions that are built with a course's own sources, jars and data."""

import subprocess

import pytest

from grader import assignment, engine
from grader.languages.java import Java
from grader.model.submission import Submission
from tests.java import COUNTER
from tests.support import Course, need_program, verdicts, write

SHAPE = "package course;\npublic interface Shape { int area(); }\n"
TOOLS = """\
import java.util.concurrent.atomic.AtomicInteger;
public class Tools {
    public static final int SIDES = 4;
    static int calls;
    static int next() { for (int i = 0; i < 1; i++) calls++; return calls; }
    static int refuse() { throw new IllegalStateException("no"); }
}
"""
PROVIDED = {
    "course/Shape.java": SHAPE,
    "Tools.java": TOOLS,
    "Demo.java": "class Demo {\n    static int run() { return Main.twice(2); }\n}\n",
    "Settings.java": 'class Settings { static Object set() { return System.setProperty("left", "1"); } }',
    "words/first.txt": "course",
    "tools.py": "print('not Java')",
}


def define(course, provided, api="f() -> str", tests="- {call: f, returns: ok}\n" * 2):
    course.define(api, tests, "provided: support", entry="{java: Main}")
    write(course.folder / "support", provided)
    return course


@pytest.fixture(scope="module")
def grader(tmp_path_factory, jar):
    course = define(Course(tmp_path_factory.mktemp("provided")), PROVIDED | {"deep/down/counter.jar": jar})
    with engine.Grader(assignment.load(course.folder), slots=1) as grader:
        yield grader


def submission(condition, members="", head="", others=None):
    """Its function gives the right answer if `condition` holds."""
    function = f'static String f() throws Exception {{ return {condition} ? "ok" : "wrong"; }}'
    files = {"Main.java": f"{head}import java.util.*;\npublic class Main {{\n{function}\n{members}\n}}"}
    return Submission("", {name: text.encode() for name, text in (files | (others or {})).items()})


def grade(grader, handed_in, cases=2):
    plan = grader.plan()
    return grader.grade(handed_in, plan._replace(cases=plan.cases[:cases]))


def build(grader, handed_in):
    return grader.builder.build(grader.builder.locate(handed_in))


@pytest.mark.parametrize(
    ("condition", "is_reusable"),
    [
        ("Tools.next() == 1 && ((course.Shape) () -> 3).area() == 3", True),
        ("lib.Counter.tick() == 1 && Math.random() < 1", False),
        ("Settings.set() == null", False),
    ],
    ids=["source", "jar", "source that reaches the JVM"],
)
def test_provided_code_starts_afresh_in_every_case(grader, condition, is_reusable):
    assert verdicts(grade(grader, submission(condition))) == ["passed"] * 2
    assert build(grader, submission(condition)).runner.code.compiled.reusable == is_reusable


def test_provided_data_is_a_file_and_a_resource_and_wins_over_a_copy(grader):
    condition = """(word(new java.io.FileInputStream("words/first.txt"))
        + word(Main.class.getResourceAsStream("/words/first.txt"))
        + word(lib.Counter.class.getResourceAsStream("motto.txt"))).equals("coursecoursejarred")"""
    word = "static String word(java.io.InputStream in) { return new Scanner(in).next(); }"
    result = grade(grader, submission(condition, word, others={"words/first.txt": "mine"}), cases=1)
    assert verdicts(result) == ["passed"]
    assert [note[:28] for note in result.notes if "course" in note] == ["Your words/first.txt differs"]


@pytest.mark.parametrize(
    ("head", "others", "note"),
    [
        ("", {"Tools.java": TOOLS.replace("\n", "\r\n"), "Shape.java": SHAPE}, ""),
        ("", {"elsewhere/Tools.java": TOOLS.replace("4", "5")}, "Your Tools.java differs"),
        ("", {"Tools.java": "public class Tools { broken {"}, "Your Tools.java differs"),
        ("package mine;", {"Tools.java": "package mine;" + TOOLS.replace("4", "5")}, "Your Tools.java differs"),
        ("", {"Own.java": "class Tools { static int SIDES; }\nclass Own {}"}, "Your class Tools in Own.java differs"),
        ("", {"Counter.java": COUNTER.replace("++count", "7")}, "Your Counter.java defines Counter"),
    ],
    ids=["same", "changed", "broken", "in a package", "beside another class", "of a jar's class"],
)
def test_the_courses_class_wins_over_a_students_copy(grader, head, others, note):
    others = {"Own.java": "class Own {}"} | others
    handed_in = submission("Tools.SIDES == 4 && lib.Counter.tick() == 1 && new Own() != null", "", head, others)
    result = grade(grader, handed_in, cases=1)
    assert verdicts(result) == ["passed"]
    assert [each[: len(note)] for each in result.notes if "course" in each] == ([note] if note else [])


def test_facts_are_about_the_students_code_alone(grader):
    built = build(grader, submission("Tools.next() == Counter.tick()", head="import lib.Counter;")).build
    assert list(built.sources) == ["Main.java"]
    assert [(each.owner, each.name) for each in built.functions] == [("Main", "f")]
    assert [use.names[0] for use in built.imports] == ["java.util"]
    assert [use.names[0] for use in built.uses] == ["return", "Tools.next", "Counter.tick"]
    assert not any(use.own for use in built.uses)


@pytest.mark.parametrize("call", ["Tools.refuse()", "lib.Counter.refuse()"])
def test_a_trace_has_only_the_students_lines(grader, call):
    case = grade(grader, submission("g()", f"static boolean g() {{ {call}; return true; }}"), cases=1).cases[0]
    assert [line.partition(":")[0] for line in case.feedback.trace] == [
        "Main.java line 3, in f",
        "Main.java line 4, in g",
    ]


def test_provided_code_that_lacks_the_students_method_says_so(grader):
    problem = build(grader, submission("Demo.run() == 4")).build.problem
    assert problem.startswith("The course's Demo.java does not compile with your code.")
    assert "Demo.java line 2:    static int run() { return Main.twice(2); }" in problem
    assert "method twice(int)" in problem


def test_api_may_declare_what_is_provided(course, jar):
    api = """
        SIDES: int
        next() -> int
        tick() -> int
        Counter(start: int)
        Counter.start: int
        start(counter: Counter) -> int
        lib.counter.tick() -> int
        shop.price_list.total() -> int
        """
    tests = """
        - steps: [{get: SIDES, returns: 4}, {call: next, returns: 1}, {call: tick, returns: 1}]
        - steps:
            - {call: Counter, args: {start: 3}, as: counter}
            - {get: counter.start, returns: 3}
            - {call: start, args: {counter: !ref counter}, returns: 3}
        - steps: [{call: lib.counter.tick, returns: 1}, {call: shop.price_list.total, returns: 9}]
        """
    files = {
        "Main.java": "class Main { static int start(lib.Counter counter) { return counter.start; } }",
        "shop/PriceList.java": "package shop; class PriceList { static int total() { return 9; } }",
    }
    result = define(course, PROVIDED | {"counter.jar": jar}, api, tests).grade(files)
    assert verdicts(result) == ["passed"] * 3


@pytest.mark.parametrize(
    ("provided", "said"),
    [({"a.jar": "text"}, "a.jar is damaged"), ({"Tools.java": "class Tools { int }"}, "Tools.java line 1")],
    ids=["jar", "source"],
)
def test_broken_provided_code_is_not_the_students_fault(course, provided, said):
    need_program("javac")
    result = define(course, provided).grade({"Main.java": "class Main { Tools tools; }"})
    assert result.score is None
    assert said in repr(result)


def test_play_has_the_jars(course, jar, tmp_path):
    main = "public class Main { public static void main(String[] args) { System.out.print(lib.Counter.tick()); } }"
    source = write(tmp_path / "source", {"Main.java": main, "lib/counter.jar": jar})
    (entry,) = assignment.load(define(course, PROVIDED).folder).entries
    command = Java().play_command(source, entry, write(tmp_path / "built", {}))
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"1"


def test_provided_code_never_stands_in_for_what_the_reference_declares(course, jar):
    api = "Counter(start: int)\nCounter.start: int\nnext() -> int\ntick() -> int"
    tests = """
        - steps: [{call: Counter, args: {start: 3}, as: counter}, {get: counter.start, returns: 3}]
        - {call: next, returns: 1}
        - {call: tick, returns: 1}
        """
    define(course, {"counter.jar": jar, "Tools.java": TOOLS}, api, tests)
    reference = {
        "Main.java": "class Main { static int next() { return 1; } }",
        "Counter.java": "class Counter { int start; Counter(int start) { this.start = start; } }",
        "Tools.java": TOOLS,
    }
    write(course.root / "course/reference/task/java", reference)
    assert verdicts(course.grade({"Main.java": "class Main {}"}, slots=1)) == ["crashed", "crashed", "passed"]

    write(course.root / "course/reference/task/java", {"Counter.java": COUNTER})
    with engine.Grader(assignment.load(course.folder)) as grader:
        assert "package lib does not exist" in build(grader, submission("lib.Counter.tick() == 1")).build.problem
        own = submission("lib.Counter.tick() == 7", others={"Counter.java": COUNTER.replace("++count", "7")})
        assert list(build(grader, own).build.sources) == ["Main.java", "Counter.java"]
