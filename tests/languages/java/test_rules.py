"""Source rules on Java code."""

import pytest

from grader.model.errors import AuthorError
from tests.support import java_version, need_program

# A rule, the body of a class Main, and the lines that break the rule, or None if it passes.
RULES = [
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
]
FIELD_RULE, SWITCH_RULE = "{forbid: Math.PI}", "{forbid: [break, yield]}"
EVERY_RULE = list(dict.fromkeys([*(rule for rule, _, _ in RULES), FIELD_RULE, SWITCH_RULE]))


@pytest.fixture(scope="module")
def broken_lines(open_course):
    """Checks a class Main against one rule, and returns the lines that break it, or None."""
    groups = [f"- {{group: R{number}, points: 1, rule: {rule}}}" for number, rule in enumerate(EVERY_RULE)]
    java = open_course(public="\n".join(groups))

    def check(rule, body, head="import java.util.*;"):
        (case,) = java.cases({"Main.java": f"{head}\npublic class Main {{\n{body}\n}}"}, f"R{EVERY_RULE.index(rule)}")
        assert case.verdict in ("passed", "wrong"), case.message
        return None if case.verdict == "passed" else [where.line for where in case.feedback.lines]

    return check


@pytest.mark.parametrize(("rule", "body", "lines"), RULES, ids=lambda value: str(value)[:24])
def test_rules_read_the_syntax_tree(broken_lines, rule, body, lines):
    assert broken_lines(rule, body) == lines


def test_a_rule_finds_a_field_that_was_imported(broken_lines):
    assert broken_lines(FIELD_RULE, "double x = PI;", head="import static java.lang.Math.*;") == [3]


@pytest.mark.each_jdk
def test_the_arrows_of_a_switch_are_no_break_and_no_yield(broken_lines):
    if java_version() < 14:
        pytest.skip("applies only from JDK 14 on")
    body = (
        "int g(int n) {\nswitch (n) { case 1 -> n++; }\nreturn switch (n) { case 1 -> 2;\ndefault -> { yield 3; } }; }"
    )
    assert broken_lines(SWITCH_RULE, body) == [6]


def test_forbidding_a_name_that_the_jdk_lacks_is_an_error(course):
    need_program("javac")
    public = "- {group: R, points: 1, rule: {forbid: [java.util.TreeMap, Collections.sortd]}}"
    with pytest.raises(AuthorError, match=r"`Collections\.sortd` is in no library"):
        course.define(entry="{java: Main}", public=public).grade({"Main.java": "class Main {}"})
