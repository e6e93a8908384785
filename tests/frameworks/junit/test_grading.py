"""What a student's faults cost in a JUnit suite, and what authors are told."""

import pytest

from grader.languages.java import junit
from grader.model.errors import AuthorError, NotInstalled
from tests.frameworks.junit.conftest import failed, open_course
from tests.support import verdicts, write

METHODS = {
    "loop": "for (long end = System.nanoTime() + 20_000_000_000L; System.nanoTime() < end; ) {} return 1;",
    "exit": "System.exit(0); return 1;",
    "hog": "return new long[100_000_000].length;",
    "crash": "return helper(null);",
    "skip": "return 1;",
    "fine": "return 1;",
    "deep": "return 1;",
}


def calc(bodies):
    methods = "\n".join(f"public static int {name}() {{ {body} }}" for name, body in bodies.items())
    return f"public class Calc {{\nstatic int helper(String text) {{ return text.length(); }}\n{methods}\n}}"


def one_test_each(methods):
    tests = "\n".join(f"@Test public void {name}() {{ assertEquals(1, Calc.{name}()); }}" for name in methods)
    return f"$4 public class CalcTest {{\n{tests}\n}}"


def test_a_crash_or_an_exceeded_limit_costs_only_the_tests_that_meet_it(suite):
    groups = {
        "G": "points: 6, suite: tests, select: not deep, limits: {time: 600ms, memory: 200MB}",
        # Filling and unwinding the stack takes longer than that limit, so this has the default one.
        "Deep": "points: 1, suite: tests, select: deep",
    }
    suite.define(one_test_each(METHODS), calc(dict.fromkeys(METHODS, "return 1;")), groups)
    cases = suite.cases(calc(METHODS))
    expected = dict.fromkeys(["exit", "crash"], "crashed")
    assert failed(cases) == expected | {"loop": "time_limit", "hog": "memory_limit"}
    assert "Calc.java line 4, in exit" in cases["exit"].message
    lines = cases["crash"].message.split("\n")
    assert lines[0].startswith("tests/CalcTest.java line 5:")
    assert lines[1].startswith("It raised NullPointerException")
    assert [line.partition(":")[0] for line in lines[2:]] == [
        "Calc.java line 6, in crash",
        "Calc.java line 2, in helper",
    ]

    skipping = calc(METHODS | {"skip": 'throw new org.junit.AssumptionViolatedException("not today");'})
    assert failed(suite.cases(skipping, "skip")) == {"skip": "wrong"}

    cases = suite.cases(calc(dict.fromkeys(METHODS, "return 1;") | {"deep": "return 1 + deep();"}))
    assert failed(cases) == {"deep": "crashed"}
    assert "It raised StackOverflowError" in cases["deep"].message
    assert cases["fine"].score == 1


HELD_UP = "java.util.concurrent.locks.LockSupport.parkNanos(600_000_000)"  # To a test, a busy machine looks like this.
SOON = "@Timeout(value = 200, unit = java.util.concurrent.TimeUnit.MILLISECONDS)"
SLOW = {
    "loop": METHODS["loop"],
    "sleep": "try { Thread.sleep(900); } catch (InterruptedException e) {} return 1;",
    "nap": "try { java.util.concurrent.TimeUnit.SECONDS.sleep(1); } catch (InterruptedException e) {} return 1;",
}


TIMED = {
    "Four": f"""$4 public class Four {{
        @Test(timeout = 200) public void waits() {{ {HELD_UP}; }}
        @Test(timeout = 200) public void polls() throws Exception {{
            Thread other = new Thread(() -> {HELD_UP});
            for (other.start(); other.isAlive(); ) {{ Thread.sleep(10); }} }}
        @Test(timeout = 200) public void sleeps() {{ Calc.sleep(); }}
        @Test(timeout = 200) public void naps() {{ Calc.nap(); }}
        @Test(timeout = 200) public void computes() {{ Calc.loop(); }} }}""",
    "Five": f"""$5 class Five {{
        @Test {SOON} void computes() {{ Calc.loop(); }}
        @Nested class Prepared {{ @BeforeEach {SOON} void prepare() {{ Calc.sleep(); }} @Test void any() {{}} }}
        @Nested {SOON} class Exempt {{
            @BeforeEach void prepare() {{ Calc.sleep(); }}
            @Test void waits() {{ assertTimeout(java.time.Duration.ofMillis(200), () -> {HELD_UP}); }} }}
        @TestFactory {SOON} DynamicTest made() {{ Calc.sleep(); return DynamicTest.dynamicTest("one", () -> {{}}); }}
        @Test void says() {{ assertTimeout(java.time.Duration.ofMillis(200), Calc::sleep, "Use a map"); }}
    }}""",
}


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    """The cases of a slow submission by name, for each class of `TIMED`."""
    files = {f"tests/{name}.java": text for name, text in TIMED.items()}
    groups = {name: f"points: 1, suite: tests/{name}.java" for name in TIMED}
    with open_course(tmp_path_factory.mktemp("timed")) as suite:
        suite.define(files, calc(dict.fromkeys(SLOW, "return 1;")), groups, extra="limits: {timeouts: 20}")
        cases = suite.grade(calc(SLOW)).cases
    return {name: {case.name: case for case in cases if case.group == name} for name in TIMED}


def test_a_suites_own_time_out_counts_computing_and_sleep_but_not_a_busy_machine(timed):
    assert failed(timed["Four"]) == dict.fromkeys(["computes", "sleeps", "naps"], "time_limit")


def test_time_outs_hold_on_tests_fixtures_factories_and_assertions(timed):
    assert failed(timed["Five"]) == dict.fromkeys(["computes", "Prepared.any", "made[1]", "says"], "time_limit")
    assert "The test says: Use a map" in timed["Five"]["says"].message


@pytest.mark.parametrize("name", TIMED)
def test_a_time_out_shows_its_length_and_the_students_line(timed, name):
    assert "still running after 0.2 s" in timed[name]["computes"].message
    assert "Calc.java line 3, in loop" in timed[name]["computes"].message


BOX = """
    package shop;
    import java.util.*;
    public class Box<T> {
        public static final int MOST = 3;
        public Integer size() { return 0; }
        public ArrayList<T> items() { return new ArrayList<>(); }
        public T peek(int depth) { return null; }
        public int room() { return MOST; }
    }
    """
LID = "package shop; public class Lid { public boolean fits() { return true; } }"
BOX_TESTS = """package shop; $4
    public class BoxTest {
        final Box<String> box = new Box<>();
        Lid spare;
        @Test public void size() { int size = box.size(); assertEquals(0, size); }
        @Test public void items() { List<String> items = box.items(); assertTrue(items.isEmpty()); }
        @Test public void room() { assertEquals(Box.MOST, box.room()); }
        @Test public void peek() { assertNull(box.peek(0)); }
        @Test public void caught() { try { look(); } catch (Throwable any) {} }
        void look() { box.peek(1); }
        @Test public void lid() { spare = new Lid(); assertTrue(spare.fits()); }
    }
    """


def define_boxes(suite):
    return suite.define({"tests/BoxTest.java": BOX_TESTS}, {"Box.java": BOX, "Lid.java": LID}, entry="shop.Box")


@pytest.fixture(scope="module")
def boxes(tmp_path_factory):
    with open_course(tmp_path_factory.mktemp("boxes")) as suite:
        yield define_boxes(suite)


def test_what_compiles_for_the_student_passes(boxes):
    box = BOX.replace("Integer size", "int size").replace("public ArrayList", "public List").replace("= 3", "= 4")
    files = {"src/Box.java": box.replace("import", "import hw3.Lid; import"), "src/Lid.java": LID}
    assert (
        failed(boxes.cases({name: text.replace("package shop", "package hw3") for name, text in files.items()})) == {}
    )


def test_what_is_missing_or_misdeclared_fails_only_the_tests_that_use_it(boxes):
    cases = boxes.cases({"Box.java": BOX.replace("peek(int depth)", "peek()")})
    assert failed(cases) == dict.fromkeys(["peek", "caught", "lid"], "crashed")
    assert "tests/BoxTest.java line 8:" in cases["peek"].message
    assert "It needs `public T peek(int depth)` in Box." in cases["peek"].message
    assert "It needs `public T peek(int depth)` in Box." in cases["caught"].message
    assert "It needs `public class Lid`." in cases["lid"].message

    cases = boxes.cases({"Box.java": BOX, "Lid.java": LID.replace("true", "yes")})
    assert failed(cases) == {"lid": "crashed"}
    assert "The test needs Lid. It does not compile.\nLid.java line 1:" in cases["lid"].message


def test_a_missing_or_broken_entry_costs_only_the_tests_that_need_it(suite):
    tests = """package shop; $4 public class CalcTest {
        @Test public void box() { assertEquals(3, new Box<String>().room()); }
        @Test public void lid() { assertTrue(new Lid().fits()); }
        @Test public void neither() {} }"""
    suite.define(tests, {"Box.java": BOX, "Lid.java": LID}, entry="shop.Box")
    without_package = LID.replace("package shop;", "")
    broken = {"Box.java": BOX.replace("MOST;", "MOST"), "Lid.java": LID}
    broken, absent, empty = suite.grade_each(broken, {"Lid.java": without_package, "Tag.java": ""}, {"notes.txt": ""})
    assert failed(broken) == failed(absent) == {"box": "not_built"}
    assert "Box.java line 8:" in broken["box"].message
    assert failed(empty) == dict.fromkeys(["box", "lid", "neither"], "not_built")


def test_only_the_suite_configures_junit(suite):
    tests = {
        "tests/CalcTest.java": "$5 class CalcTest { @Test void t() { Calc.sleep(); } }",
        "tests/Setup.java": """import org.junit.jupiter.api.extension.*;
            public class Setup implements BeforeEachCallback {
            public void beforeEach(ExtensionContext test) { if (Calc.one() != 1) throw new Error("not one"); } }""",
        "tests/META-INF/services/org.junit.jupiter.api.extension.Extension": "Setup",
        "tests/junit-platform.properties": "junit.jupiter.execution.timeout.test.method.default = 200 ms\n"
        "junit.jupiter.extensions.autodetection.enabled = true",
    }
    suite.define(tests, calc({"sleep": "return 1;", "one": "return 1;"}))
    slow = {"Calc.java": calc({"sleep": SLOW["sleep"], "one": "return 1;"}), "junit-platform.properties": "# none"}
    assert failed(suite.cases(slow)) == {"t": "time_limit"}
    assert failed(suite.cases(calc({"sleep": "return 1;", "one": "return 2;"}))) == {"t": "wrong"}


def test_a_fault_cannot_make_a_test_check_less(suite):
    """A class of the JDK does not stand in for a missing one, and no fixture or override is silently left out."""
    tests = """$4 class Pair { int left = 1; }
        public class CalcTest {
            static class Spy extends Calc { int calls; @Override protected void grow() { calls++; } }
            @Test public void stack() { Stack<Integer> stack = new Stack<>(); assertTrue(stack.isEmpty()); }
            @Test public void spy() { assertEquals(0, new Spy().calls); }
            @Test public void pair() { assertEquals(new Pair().left, Calc.one()); }
        }"""
    after = """$4 public class AfterTest {
        @After public void check() throws Empty { assertEquals(2, Calc.two()); }
        @Test public void after() {} }"""
    reference = {
        "Calc.java": "public class Calc { protected void grow() {} static int one() { return 1; }"
        " static int two() { return 2; } }",
        "Stack.java": "public class Stack<T> { boolean isEmpty() { return true; } }",
        "Empty.java": "public class Empty extends Exception {}",
    }
    own = reference["Calc.java"].replace("protected", "private").replace("return 2", "return 0")
    own = own.replace("return 1", "return new Pair(1).value") + "class Pair { int value; Pair(int n) { value = n; } }"
    result = suite.define({"tests/CalcTest.java": tests, "tests/AfterTest.java": after}, reference).grade(own)
    cases = {case.name.partition("::")[2]: case for case in result.cases}
    assert failed(cases) == {"stack": "crashed", "spy": "crashed", "after": "wrong"}
    assert "It needs `public class Stack<T>`." in cases["stack"].message
    assert not result.notes


def test_chance_differs_between_repetitions_but_hashes_do_not(suite):
    tests = """$4 import org.junit.runners.Parameterized;
        @org.junit.runner.RunWith(Parameterized.class) public class CalcTest {
        @Parameterized.Parameters public static Object[][] twice() { return new Object[2][0]; }
        @Test public void t() { Calc.see(new Random().nextInt() + " " + new Object().hashCode()); } }"""
    suite.define(tests, "public class Calc { static void see(String text) {} }")
    result = suite.grade("public class Calc { static void see(String text) { throw new Error(text); } }")
    numbers, hashes = zip(*(case.feedback.reason.split()[-2:] for case in result.cases), strict=True)
    assert (len(set(numbers)), len(set(hashes))) == (2, 1)


ONE = "public class Calc { public static int one() { return 1; } }"


def test_broken_suites_are_the_authors_errors(suite):
    bodies = {
        "A": "\n@Test public void t() { Calc.two(); }",
        "B": "\n\n@Test public void t() { assertEquals(2, Calc.one()); }",
        "C": "public void t() {}",
        "D": "@Test public void t() {}",
    }
    files = {f"tests/{name}Test.java": f"$4 public class {name}Test {{ {body} }}" for name, body in bodies.items()}
    groups = {name: f"points: 1, suite: tests/{name}Test.java" for name in bodies}
    groups["D"] += ", select: a b"
    with pytest.raises(AuthorError) as raised:
        suite.define(files, ONE, groups).grade(ONE)
    assert "ATest.java:2: The suite cannot be loaded" in str(raised.value)
    assert "BTest.java:3: `t` fails on the reference" in str(raised.value)
    assert "This file has no tests. A test is a method with JUnit's `@Test`" in str(raised.value)
    assert "`select` is malformed" in str(raised.value)


def test_without_junit_the_message_says_how_to_get_it(suite, monkeypatch, tmp_path):
    monkeypatch.setattr(junit, "SYSTEM", tmp_path / "nowhere")
    suite.define("$5 class CalcTest { @Test void t() {} }", ONE)
    with pytest.raises(NotInstalled, match=r"apt-get install junit5.*JUNIT_HOME"):
        suite.grade(ONE)


def diff(old, new):
    return f"--- a/java/Calc.java\n+++ b/java/Calc.java\n@@ -1 +1 @@\n-{ONE}\n+{ONE.replace(old, new)}\n"


@pytest.fixture(scope="module")
def with_faults(tmp_path_factory):
    faults = {"zero/change.diff": diff("1;", "0;"), "two/change.diff": diff("1;", "2;"), "two/hint.txt": "Too large."}
    with open_course(tmp_path_factory.mktemp("faults")) as suite:
        suite.define({}, f"{ONE}\n", 'points: 2, student_tests: "*Test.java"')
        write(suite.reference / "faulty", faults)
        yield suite


def test_a_students_tests_earn_the_faults_that_they_catch(with_faults):
    tests = """package hw; $4 public class MyTest {
        @Test public void positive() { assertTrue(Calc.one() > 0); }
        @Test public void wrong() { assertEquals(5, Calc.one()); }
        @Test public void ownHelper() { Calc.helper(); }
        @Test public void noSource() { assertFalse(new java.io.File("Calc.java").exists()); }
    }"""
    old = "$4 public class MyTest { @Test public void t() {} }"
    result = with_faults.grade(
        {"MyTest.java": tests, "old/MyTest.java": old, "Calc.java": "package hw; class Calc { broken"}
    )
    assert verdicts(result) == ["wrong", "passed"]
    assert result.cases[0].hint == "Too large."
    assert result.notes[0].startswith("MyTest.java was graded, not old/MyTest.java")
    assert [note.split("`")[1] for note in result.notes[1:]] == ["wrong", "ownHelper"]


def test_a_students_tests_cannot_look_into_a_solution(with_faults):
    tests = "$4 public class MyTest { @Test public void t() { fail(Calc.class.getDeclaredMethods()[0].getName()); } }"
    result = with_faults.grade({"MyTest.java": tests})
    assert result.score == 0
    assert "MyTest uses java.lang.Class.getDeclaredMethods" in result.notes[0]
