import shutil

import pytest

from grader.model.actions import Call
from grader.model.assignment import RunSettings
from grader.sandbox import Slot
from tests.support import cli, need_program, write

MAIN = """package assignment3;
public class Main {
    public static void initialize() {}
    public static String search() { return new Digger().dig() + "é"; }
}"""
DIGGER = 'package assignment3;\nclass Digger {\n    String dig() { return "é"; }\n}'
JUNIT = (
    "package assignment3;\nimport org.junit.*;\npublic class Checks { @Test public void t() { Main.initialize(); } }"
)
STARTER = "package assignment3;\npublic class Main { public static void initialize() {} }"


@pytest.fixture(autouse=True)
def jdk():
    need_program("javac")


API = """
    f(n: int) -> int
    g(grid: list[list[int]], m: dict[str, list[int]]) -> tuple[int, int]
    isFresh() -> bool
    Node(v: int)
    Node.get() -> int
    """
GROUPS = """
    - {group: f, points: 1, tests: [{call: f, args: {n: 1}, returns: 2}]}
    - {group: g, points: 1, tests: [{call: g, args: {grid: [[1], [2]], m: {a: [3]}}, returns: [2, 3]}]}
    - group: fresh
      points: 1
      tests: [{call: isFresh, returns: true}, {call: isFresh, returns: true}]
    - {group: node, points: 1, tests: [steps: [{call: Node, args: {v: 2}, as: n}, {call: n.get, returns: 2}]]}
    - group: typed
      points: 1
      tests:
        - {call: f, args: {n: 1}, stdin: "1\\n2\\n", returns: 1}
        - {call: f, args: {n: 1}, stdin: "3\\n", returns: 3}
    - group: long
      points: 1
      limits: {time: 600ms}
      tests:
        - {call: f, args: {n: 1}, returns: 1}
        - {call: f, args: {n: 300}, returns: 300, stdout: call 1}
        - {call: f, args: {n: 20000}, returns: 20000}
    """


@pytest.fixture(scope="module")
def java(open_course):
    return open_course(API, public=GROUPS)


def main(body):
    return {"Main.java": f"import java.util.*;\npublic class Main {{\n{body}\n}}"}


def at(folder, main=MAIN, digger=DIGGER):
    return {f"{folder}Main.java": main, f"{folder}Helpers.java": digger}


@pytest.fixture(scope="module")
def search(open_course):
    return open_course(
        "initialize() -> None\nsearch() -> str", "- {call: search, returns: éé}", entry="assignment3.Main"
    )


@pytest.mark.parametrize(
    "files",
    [
        at("src/assignment3/") | {"src/assignment3/Checks.java": JUNIT, "bin/assignment3/Main.class": b"\xca\xfe"},
        at("") | {"__MACOSX/._Main.java": b"\0\5", "Main (copy).java": "broken {", "module-info.java": "module x {}"},
        at("src/") | {"src/OldHelpers.java.bak": "broken {", "old/Digger.java": "package assignment3; class Digger {"},
        at("Project3_x/assignment3/") | {"assignment3/Main.java": STARTER, "p2/src/assignment2/Main.java": "broken {"},
        at("", MAIN.replace("package assignment3;", "")),
        at("", *(text.replace("package assignment3;", "") for text in (MAIN, DIGGER))),
        at("a b/", MAIN.replace("\n", "\r\n").encode("cp1252"), DIGGER.encode("utf-16")),
        {"Main-1.java": MAIN.encode("utf-8-sig"), "Digger-1.java": DIGGER, "Scanner.txt": ""},
    ],
    ids=["handout", "root", "src", "several", "one package line", "no package line", "encodings", "renamed"],
)
def test_every_real_layout_gets_full_marks(search, tmp_path, files):
    archive = shutil.make_archive(str(tmp_path / "Project3_ab123_cd456"), "zip", write(tmp_path / "work", files))
    result = search.grader.grade(search.grader.read(tmp_path / archive), search.plan)
    assert (result.language, result.score) == ("java", 10), [case.message for case in result.cases]


def test_a_compile_error_is_shown_once_with_file_line_and_source(java):
    done = cli("grade", java.folder, java.submit(main("int size = gaol;")))
    assert done.returncode == 1
    assert done.stdout.count("Main.java line 3:    int size = gaol;") == 1


def test_without_a_jdk_java_is_status_3_and_python_is_unaffected(course, monkeypatch, tmp_path):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    course.define(entry="{python: main.py, java: Main}")
    done = cli("grade", course.folder, course.submit(main("")))
    assert done.returncode == 3
    assert "apt-get install default-jdk-headless" in done.stdout
    assert cli("grade", course.folder, course.submit("def f(n): return 2")).returncode == 0


def test_play_runs_the_java_reference(tmp_path):
    done = cli("play", "--language", "java", "wordladder", input="stone SHORE\n/quit\n", cwd=tmp_path)
    assert done.stdout.startswith("a 1-rung word ladder exists between stone and shore.\nstone\n")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("", "is not defined"),
        ("int f(int n) { return 2; }", "is not static"),
        ("static int f(String n) { return 2; }", "the wrong parameters"),
    ],
)
def test_a_missing_method_shows_the_wanted_signature(java, body, said):
    (case,) = java.cases(main(body), "f")
    assert said in case.message
    assert "public static int f(int n)" in case.message


def test_overloads_tuples_and_nested_arrays(java):
    body = """
        static int f(double n) { return 0; }
        static int f(int n) { return 2; }
        static int f(Object n) { return 0; }
        static long[] g(int[][] a, HashMap<String, List<Long>> m) { return new long[] {a[1][0], m.get("a").get(0)}; }
        """
    assert java.verdicts(main(body), "f", "g") == ["passed"] * 2


def test_messages_speak_java(java):
    (case,) = java.cases(main("static Integer f(int n) {\nSystem.out.println(2);\nreturn null; }"), "f")
    assert "printed the right answer but returned null" in case.message
    assert "Main.java line 4" in case.message
    (case,) = java.cases(main("static int f(int n) {\nSystem.exit(0);\nreturn 2; }"), "f")
    assert case.feedback.trace == ("Main.java line 4, in f:    System.exit(0);",)


@pytest.mark.parametrize(
    "check",
    [
        'System.setProperty("left", "1") == null',
        "Locale.getDefault() != Locale.FRANCE; Locale.setDefault(Locale.FRANCE)",
        'new java.io.File("../left").createNewFile()',
        "!System.out.checkError() && System.in.read() < 0; System.out.close(); System.setIn(null)",
        "Thread.activeCount() < 3; new Thread(() -> { try { Thread.sleep(20000); } catch (Exception e) {} }).start()",
        "true; String word = new String(new char[] {120, 113, 122}); fresh = word.intern() == word",
    ],
)
def test_nothing_is_left_for_the_next_case(java, check):
    body = f"static boolean isFresh() throws Exception {{ boolean fresh = {check}; return fresh; }}"
    assert java.verdicts(main(body), "fresh") == ["passed"] * 2


def test_a_clean_jvm_is_reused_but_not_after_trouble_nor_for_a_public_case_after_a_hidden_one(java, monkeypatch):
    started, start, grader = [], Slot.start, java.grader
    source = "class Main { static int calls = 1; static int f(int n) { if (n == 0) System.exit(0); return ++calls; } }"
    built = java.build({"Main.java": source})
    function = grader.assignment.api.functions["f"]
    monkeypatch.setattr(Slot, "start", lambda *args: started.append(1) or start(*args))
    counts = []
    for n, hidden in [(1, False), (1, False), (1, True), (1, False), (0, False), (1, False)]:
        with built.runner.start(RunSettings(grader.assignment.limits, hidden=hidden), 0) as instance:
            assert instance.call(Call(function, {"n": n})).returned == (2 if n else None)
        counts.append(len(started))
    assert counts == [1, 1, 1, 2, 2, 3]


def test_a_reused_jvm_has_none_of_the_last_cases_input(java, monkeypatch):
    started, start = [], Slot.start
    monkeypatch.setattr(Slot, "start", lambda *args: started.append(1) or start(*args))
    body = "static int f(int n) { return new Scanner(System.in).nextInt(); }"
    assert java.verdicts(main(body), "typed") == ["passed"] * 2
    assert len(started) == 1


def test_a_nested_class_does_not_hide_a_top_level_one(java):
    body = "static class Bag { static class Node {} }\nstatic Object made = new Node(1);"
    node = {"Node.JAVA": "class Node { int v; Node(int v) { this.v = v; } int get() { return v; } }"}
    assert java.verdicts(main(body) | node, "node") == ["passed"]


def test_a_case_that_is_too_long_for_the_quick_compiler_starts_over_with_its_whole_limit(java):
    body = """
        static int calls;
        static int f(int n) {
            System.out.println("call " + ++calls);
            for (long end = System.nanoTime() + n * 1000000L; System.nanoTime() < end; ) {}
            return n;
        }"""
    cases = java.cases(main(body), "long")
    assert [case.verdict.value for case in cases] == ["passed", "passed", "time_limit"]
    assert "after 0.6 s" in cases[2].message
