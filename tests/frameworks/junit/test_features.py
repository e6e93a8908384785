"""What JUnit suites do, unchanged."""

from fractions import Fraction
from pathlib import Path

import pytest

from tests.frameworks.junit.conftest import failed, open_course

CALC = """
    public class Calc {
        static int calls;
        public static int twice(int n) { calls++; return 2 * n; }
        public static int divide(int a, int b) { return a / b; }
        public static void greet() { System.out.println("hello"); }
        public static void quit() { System.exit(3); }
        public static void pause() throws Exception { }
    }
    """
WRONG = CALC.replace("2 * n", "n == 3 ? 0 : 2 * n").replace("a / b", "b == 0 ? 0 : a / b")
WRONG = WRONG.replace("{ }", "{ int n = 1 / 0; }")
GRADED = """
    import java.lang.annotation.*;
    @Retention(RetentionPolicy.RUNTIME)
    public @interface GradedTest { String name() default "Unnamed"; double max_score() default 1; }
    """
FOUR = {
    "tests/GradedTest.java": GRADED,
    "tests/Base.java": """$4
        public abstract class Base { @Test @GradedTest public void inherited() { assertEquals(0, Calc.calls++); } }
        """,
    "tests/CalcTest.java": """$4
        import java.io.*;
        import org.junit.rules.*;
        public class CalcTest extends Base {
            static int started;
            @Rule public Timeout limit = Timeout.seconds(30);
            @Rule public TemporaryFolder folder = new TemporaryFolder();
            final ByteArrayOutputStream out = new ByteArrayOutputStream();
            @BeforeClass public static void once() { started++; }
            @Before public void capture() { System.setOut(new PrintStream(out)); }
            @Test @GradedTest(name = "Fresh state", max_score = 2.5)
            public void fresh() { assertEquals(1, started); assertEquals(0, Calc.calls++); }
            @Test(timeout = 20000) @GradedTest
            public void prints() { Calc.greet(); assertEquals("hello", out.toString().trim()); }
            @Test(expected = ArithmeticException.class) @GradedTest(max_score = 3)
            public void expects() { Calc.divide(1, 0); }
            @Test @GradedTest public void writes() throws IOException { assertTrue(folder.newFile().exists()); }
            @Test @GradedTest public void readsData() throws IOException {
                assertEquals(Calc.twice(2), new Scanner(new File("tests/data/four.txt")).nextInt());
                assertEquals(4, new Scanner(getClass().getResourceAsStream("/four.txt")).nextInt());
            }
            @Test @GradedTest public void catchesExit() {
                System.setSecurityManager(new SecurityManager() {
                    @Override public void checkPermission(java.security.Permission any) {}
                    @Override public void checkExit(int status) {
                        super.checkExit(status);
                        throw new SecurityException("exit " + status);
                    }
                });
                assertEquals("exit 3", assertThrows(SecurityException.class, Calc::quit).getMessage());
            }
            @Test @Ignore public void ignored() { fail(); }
            @Test public void assumes() { Assume.assumeTrue(false); }
        }
        """,
    "tests/TwiceTest.java": """$4
        import org.junit.runner.RunWith;
        import org.junit.runners.Parameterized;
        @RunWith(Parameterized.class)
        public class TwiceTest {
            @Parameterized.Parameters(name = "twice({0})") public static Object[] data() { return new Object[] {1, 3}; }
            @Parameterized.Parameter public int n;
            @Test @GradedTest public void twice() { assertThat(Calc.twice(n), org.hamcrest.CoreMatchers.is(n + n)); }
        }
        """,
    "tests/All.java": """
        @org.junit.runner.RunWith(org.junit.runners.Suite.class)
        @org.junit.runners.Suite.SuiteClasses({CalcTest.class, TwiceTest.class})
        public class All {}
        """,
    "tests/data/four.txt": "4",
}


@pytest.mark.each_jdk
def test_junit_4(suite):
    result = suite.define(FOUR, CALC, "suite: tests").grade(WRONG)
    cases = {case.name.partition("::")[2]: case for case in result.cases}
    assert len(result.cases) == 9
    assert failed(cases) == {"expects": "wrong", "twice[2]": "wrong"}
    assert (result.score, result.max_score) == (Fraction(17, 2), Fraction(25, 2))
    assert "Expected exception: ArithmeticException" in cases["expects"].message
    assert cases["twice[2]"].message.startswith("twice[twice(3)]\ntests/TwiceTest.java line 8:")
    assert not result.notes


FIVE = """$5
    import java.nio.file.*;
    import java.time.Duration;
    import java.util.stream.*;
    import org.junit.jupiter.api.io.TempDir;
    import org.junit.jupiter.params.*;
    import org.junit.jupiter.params.provider.*;
    class CalcTest {
        static int started;
        int ready;
        @BeforeAll static void once() { started++; }
        @BeforeEach void prepare() { ready++; }
        @RepeatedTest(2) void fresh() { assertEquals(List.of(1, 1, 0), List.of(started, ready, Calc.calls++)); }
        @Test void all() { assertAll(() -> assertEquals(6, Calc.twice(3)), () -> Calc.pause()); }
        @ParameterizedTest @ValueSource(ints = {1, 3}) void twice(int n) {
            assertEquals(n + n,
                Calc.twice(n), "twice " + n);
        }
        @TestFactory Stream<DynamicTest> made() {
            return Stream.of(2, 3).map(n -> DynamicTest.dynamicTest("of " + n, () -> assertTrue(Calc.twice(n) > n)));
        }
        @Nested class Dividing {
            @Test @DisplayName("By zero")
            void byZero() { assertThrows(ArithmeticException.class, () -> Calc.divide(1, 0)); }
            @Test void writes(@TempDir Path folder) throws Exception {
                Files.writeString(folder.resolve("a"), "" + ready); }
        }
        @Test void plainAssert() { assert Calc.twice(3) == 6 : "not six"; }
        @Test @Timeout(20) void inTime() {
            assertEquals(4, assertTimeoutPreemptively(Duration.ofSeconds(9), () -> Calc.twice(2))); }
        @Test void some() { assertAll(
            () -> assertEquals(2, 1 + 1),
            () -> assertEquals(6, Calc.twice(3))); }
        @Test @Disabled void disabled() { fail(); }
    }
    """


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    with open_course(tmp_path_factory.mktemp("five")) as suite:
        return suite.define(FIVE, CALC).cases(WRONG)


def test_junit_5(five):
    assert len(five) == 12
    wrong = dict.fromkeys(["twice[2]", "made[2]", "Dividing.byZero", "plainAssert", "some"], "wrong")
    assert failed(five) == wrong | {"all": "crashed"}


def test_a_failure_shows_the_title_the_statement_the_message_and_the_method(five):
    assert five["twice[2]"].message == (
        '[2] n=3\ntests/CalcTest.java line 16:\n    assertEquals(n + n,\n        Calc.twice(n), "twice " + n);\n'
        "twice 3 ==> expected: <6> but was: <0>\n"
        "Calc.java line 3:    public static int twice(int n) { calls++; return n == 3 ? 0 : 2 * n; }"
    )
    assert five["Dividing.byZero"].message.startswith("By zero\n")


def test_assert_all_shows_the_codes_exception_or_else_the_first_failed_assertion(five):
    for part in ("CalcTest.java line 14:", "Calc.java line 7, in pause", "expected: <6> but was: <0>"):
        assert part in five["all"].message
    assert "CalcTest.java line 33:" in five["some"].message


def test_a_test_that_changes_the_jvm_leaves_nothing_for_the_next(suite):
    tests = """$4 public class CalcTest {
        @Test public void a() { assertNull(System.setProperty("seen", "yes")); }
        @Test public void b() { assertNull(System.getProperty("seen")); }
    }"""
    assert [case.verdict for case in suite.define(tests, CALC).grade(CALC).cases] == ["passed"] * 2


def test_the_courses_own_jars_are_used(suite, jar):
    tests = """$4 public class CalcTest {
        @Test public void one() { assertEquals(1, lib.Counter.tick()); assertEquals(6, Calc.twice(3)); }
        @Test public void two() { assertEquals(1, lib.Counter.tick()); }
    }"""
    files = {"support/counter.jar": jar, "support/junit.jar": Path("/usr/share/java/junit4.jar").read_bytes()}
    assert failed(suite.define(tests, CALC, extra="provided: support", files=files).cases(WRONG)) == {"one": "wrong"}
