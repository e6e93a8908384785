import os
import shutil
import socket

import pytest

from grader import assignment, engine
from grader.model.actions import Call
from grader.model.assignment import RunSettings
from grader.model.errors import AuthorError
from grader.sandbox import Slot
from tests.support import SAMPLES, cli, java_version, need, need_program, verdicts, write

MAIN, _, DIGGER = (SAMPLES / "wordladder/java/src/assignment3/Main.java").read_text().partition("class Digger")
DIGGER = f"package assignment3;\nimport java.util.*;\nclass Digger{DIGGER}"
JUNIT = (
    "package assignment3;\nimport org.junit.*;\npublic class Checks { @Test public void t() { Main.initialize(); } }"
)
STARTER = "package assignment3;\npublic class Main { public static void initialize() {} }"


@pytest.fixture(autouse=True)
def jdk():
    need_program("javac")


@pytest.fixture
def java(course):
    """Defines an assignment, and grades the body of a class Main."""

    def run(body, *definition, files=None, slots=1, level="auto", **more):
        course.define(*definition, entry="{java: Main}", **more)
        source = f"import java.util.*;\npublic class Main {{\n{body}\n}}"
        return course.grade({"Main.java": source} | (files or {}), slots=slots, level=level)

    return run


def at(folder, main=MAIN, digger=DIGGER):
    return {f"{folder}Main.java": main, f"{folder}Helpers.java": digger}


@pytest.fixture(scope="module")
def ladders(tmp_path_factory):
    """A warm grader for `wordladder` with just two searches, of which the second needs the helper class."""
    need_program("javac")
    bundled = assignment.find("wordladder")
    folder = shutil.copytree(bundled, tmp_path_factory.mktemp("layouts") / "testcases" / "wordladder")
    (folder / "hidden.yaml").unlink()
    searches = """
        - group: Searches
          points: 2
          tests:
            - {call: getWordLadderBFS, args: {start: stone, end: shore}, check: valid_ladder}
            - {call: getWordLadderDFS, args: {start: stone, end: shore}, check: valid_ladder}
        """
    write(folder, {"public.yaml": searches})
    with engine.Grader(assignment.load(folder)) as grader:
        yield grader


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
def test_every_real_layout_gets_full_marks(ladders, tmp_path, files):
    archive = shutil.make_archive(str(tmp_path / "Project3_ab123_cd456"), "zip", write(tmp_path / "work", files))
    result = ladders.grade(
        ladders.read(tmp_path / archive), engine.make_plan(ladders.assignment), engine.GradingOptions()
    )
    assert (result.language, result.score) == ("java", 2), [case.message for case in result.cases]


def test_a_compile_error_is_shown_once_with_file_line_and_source(tmp_path):
    done = cli("grade", "wordladder", write(tmp_path, at("", digger=DIGGER.replace("this.goal", "this.gaol"))))
    assert done.returncode == 1 and done.stdout.count("Helpers.java line 8:    this.gaol = goal;") == 1


def test_without_a_jdk_java_is_status_3_and_python_is_unaffected(tmp_path):
    bare = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"} | {"PATH": str(tmp_path)}
    done = cli("grade", "wordladder", SAMPLES / "wordladder/java", "-k", "parse", env=bare)
    assert done.returncode == 3 and "apt-get install default-jdk-headless" in done.stdout
    assert cli("grade", "wordladder", SAMPLES / "wordladder/python", "-k", "parse", env=bare).returncode == 0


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
    (case,) = java(body).cases
    assert said in case.message and "public static int f(int n)" in case.message


def test_overloads_tuples_and_nested_arrays(java):
    body = """
        static int f(double n) { return 0; }
        static int f(int n) { return 2; }
        static int f(Object n) { return 0; }
        static long[] g(int[][] a, HashMap<String, List<Long>> m) { return new long[] {a[1][0], m.get("a").get(0)}; }
        """
    api = "f(n: int) -> int\ng(grid: list[list[int]], m: dict[str, list[int]]) -> tuple[int, int]"
    tests = "- {call: f, args: {n: 1}, returns: 2}\n- {call: g, args: {grid: [[1], [2]], m: {a: [3]}}, returns: [2, 3]}"
    assert verdicts(java(body, api, tests)) == ["passed"] * 2


def test_messages_speak_java(java):
    (case,) = java("static Integer f(int n) {\nSystem.out.println(2);\nreturn null; }").cases
    assert "printed the right answer but returned null" in case.message and "Main.java line 4" in case.message
    (case,) = java("static int f(int n) {\nSystem.exit(0);\nreturn 2; }").cases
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
    body = f"static boolean f() throws Exception {{ boolean fresh = {check}; return fresh; }}"
    assert verdicts(java(body, "f() -> bool", "- {call: f, returns: true}\n" * 3)) == ["passed"] * 3


def test_a_clean_jvm_is_reused_but_not_after_trouble_nor_for_a_public_case_after_a_hidden_one(course, monkeypatch):
    started, start = [], Slot.start
    course.define(entry="{java: Main}")
    source = "class Main { static int calls = 1; static int f(int n) { if (n == 0) System.exit(0); return ++calls; } }"
    with engine.Grader(assignment.load(course.folder)) as grader:
        submission = grader.read(course.submit({"Main.java": source}))
        program = grader.builder.build(submission, *grader.builder.locate(submission))
        function = grader.assignment.api.functions["f"]
        monkeypatch.setattr(Slot, "start", lambda *args: started.append(1) or start(*args))
        counts = []
        for n, hidden in [(1, False), (1, False), (1, True), (1, False), (0, False), (1, False)]:
            with program.runner.start(RunSettings(grader.assignment.limits, hidden=hidden), 0) as instance:
                assert instance.call(Call(function, {"n": n})).returned == (2 if n else None)
            counts.append(len(started))
    assert counts == [1, 1, 1, 2, 2, 3]


@pytest.mark.parametrize("level", ["namespaces", "landlock", "basic"])
def test_java_is_confined_like_python(java, course, level):
    with socket.create_server(("127.0.0.1", 0)) as server:
        body = f"""
            static int f(int n) throws Exception {{
                if (n == 0) new java.io.FileInputStream("{course.folder}/public.yaml");
                if (n == 1) new java.io.FileOutputStream("{course.root}/left");
                if (n == 2) new java.net.Socket("127.0.0.1", {server.getsockname()[1]});
                if (n == 3) java.nio.file.Files.writeString(java.nio.file.Files.createTempFile("a", "b"), "honest");
                return 2;
            }}"""
        tests = "\n".join(f"- {{call: f, args: {{n: {n}}}, returns: 2}}" for n in range(4))
        result = java(body, "f(n: int) -> int", tests, level=level)
    assert verdicts(result) == ["passed" if level == "basic" else "crashed"] * 3 + ["passed"]
    assert ("may not use the network" in result.cases[2].message) == (level != "basic")


@pytest.mark.parametrize(
    ("rule", "body", "lines"),
    [
        (
            "{recursive: f}",
            "static int f(int n) { return new A().go(); }\nstatic class A { int go() { return f(1); } }",
            None,
        ),
        (
            "{recursive: f}",
            "static int f(int n) { return f(n, 1); }\nstatic int f(int n, int m) { return 1; } // f(n)",
            [3],
        ),
        ("{recursive: f}", "static int f(int n) { return 1; }\nstatic int f(int n, int m) { return f(n, m); }", [3]),
        (
            "{recursive: f}",
            "static int f(int n) { new Thread() { public void run() { g(); } }.start(); return 1; }\n"
            "static void g() { g(); }",
            None,
        ),
        (
            "{recursive: f}",
            "interface I { void go(); }\nstatic I i; static int f(int n) { i.go(); return 1; }\n"
            "class A implements I { public void go() { i.go(); } }",
            None,
        ),
        (
            "{recursive: f}",
            "static int f(int n) { return new N().kids(); }\nstatic class N implements Comparable<N> {"
            "int kids() { new N(); return 1; } public int compareTo(N o) { return o.compareTo(this); } }",
            [3],
        ),
        ("{recursive: f}", "static Runnable r = () -> f(1);\nstatic int f(int n) { r.run(); return 1; }", None),
        ("{not_recursive: true}", "static int f(int n) {\nreturn f(n); }", [4]),
        ("{not_recursive: true}", 'List<Integer> all; int size() { return all.size() + "size()".length(); }', None),
        (
            "{forbid: exit, except_in: g}",
            "void g() { System.exit(1); }\nvoid h() { Runtime.getRuntime().halt(1); }\nvoid exit() { exit(); }",
            [4],
        ),
        (
            "{forbid: [Collections.sort, loop]}",
            "void g(List<Long> a) {\nCollections.sort(a);\nfor (long x : a) a.sort(null); }",
            [4, 5],
        ),
        (
            "{forbid: Scanner(System.in), except_in: main}",
            'Scanner a = new Scanner("");\nScanner b = new Scanner(System.in);',
            [4],
        ),
        (
            "{forbid: [break, continue, if, switch, do, return, throw, assert]}",
            "void g(int n) {\nwhile (n > 0) break;\nwhile (n > 0) continue;\nif (n > 0) n++;\nswitch (n) {}\n"
            "do {} while (n > 0);\nassert n > 0;\nthrow new Error(); }\nvoid h() { return; }",
            [4, 5, 6, 7, 8, 9, 10, 11],
        ),
        (
            "{forbid: [System.out.println, Math, Map]}",
            "void g(Map<Long, Long> m) {\nSystem.out.println();\nSystem.err.println();\ndouble x = Math.PI;\n"
            "Math.abs(1);\nm.clear(); }",
            [4, 6, 7, 8],
        ),
        ("{forbid: String}", 'String a = String.valueOf(1);\nString b = new String("");', [4]),
        (
            "{forbid: [List.sort, ArrayList.stream]}",
            "void g(ArrayList<Long> a, Set<Long> s) {\na.sort(null);\na.stream();\ns.stream(); }",
            [4, 5],
        ),
        ("{require: [Main.g, yield]}", "void g() { Thread.yield(); g(); }", None),
        ("{forbid: Scanner, at_most: 1}", 'void g() { new Scanner("").nextLine(); }', None),
        ("{imports: [java.lang, java.util]}", 'String s = "java.io.File";\njava.io.File file;', [4]),
        ("{max_lines: 3}", "void g() {\n// a\n\ng();\n}\nvoid h() {\ng();\ng();\n}", [8]),
        ("{files: [Main.java, plan.pdf]}", "", []),
    ],
    ids=lambda value: str(value)[:24],
)
def test_rules_read_the_syntax_tree(java, rule, body, lines):
    (case,) = java(body, public=f"- {{group: R, points: 1, rule: {rule}}}").cases
    assert case.verdict in ("passed", "wrong"), case.message
    assert (None if case.verdict == "passed" else [where.line for where in case.feedback.lines]) == lines


def test_a_rule_finds_a_field_that_was_imported(java):
    source = "import static java.lang.Math.*;\npublic class Main {\ndouble x = PI;\n}"
    public = "- {group: R, points: 1, rule: {forbid: Math.PI}}"
    (case,) = java("", public=public, files={"Main.java": source}).cases
    assert [where.line for where in case.feedback.lines] == [3]


def test_forbidding_a_name_that_the_jdk_lacks_is_an_error(java):
    with pytest.raises(AuthorError, match=r"`Collections\.sortd` is in no library"):
        java("", public="- {group: R, points: 1, rule: {forbid: [java.util.TreeMap, Collections.sortd]}}")


def test_the_arrows_of_a_switch_are_no_break_and_no_yield(java):
    need(java_version() >= 14, "JDK 14 or later")
    body = (
        "int g(int n) {\nswitch (n) { case 1 -> n++; }\nreturn switch (n) { case 1 -> 2;\ndefault -> { yield 3; } }; }"
    )
    (case,) = java(body, public="- {group: R, points: 1, rule: {forbid: [break, yield]}}").cases
    assert [where.line for where in case.feedback.lines] == [6]


def test_a_nested_class_does_not_hide_a_top_level_one(java):
    body = "static class Bag { static class Node {} }\nstatic Object made = new Node(1);"
    node = {"Node.JAVA": "class Node { int v; Node(int v) { this.v = v; } int get() { return v; } }"}
    tests = "- steps: [{call: Node, args: {v: 2}, as: n}, {call: n.get, returns: 2}]"
    assert java(body, "Node(v: int)\nNode.get() -> int", tests, files=node).score == 10


def test_a_case_that_is_too_long_for_the_quick_compiler_starts_over_with_its_whole_limit(java):
    body = """
        static int calls;
        static int f(int n) {
            System.out.println("call " + ++calls);
            for (long end = System.nanoTime() + n * 1000000L; System.nanoTime() < end; ) {}
            return n;
        }"""
    tests = """
        - {call: f, args: {n: 1}, returns: 1}
        - {call: f, args: {n: 600}, returns: 600, stdout: call 1}
        - {call: f, args: {n: 20000}, returns: 20000}
        """
    result = java(body, "f(n: int) -> int", tests, "limits: {time: 1500ms}")
    assert verdicts(result) == ["passed", "passed", "time_limit"]
    assert "after 1.5 s" in result.cases[2].message
