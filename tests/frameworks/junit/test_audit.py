"""Passes that JUnit gives, but that the audit must not confirm; and honest ones, which it must."""

from grader import assignment, engine
from tests.frameworks.junit.conftest import failed

POINT = """import java.util.*;
    public class Calc {
        final int x; final String label; Calc next;
        public Calc(int x, String label) { this.x = x; this.label = label; }
        public Calc moved() { return new Calc(x + 1, label); }
        public Object describe() { return label; }
        @Override public int hashCode() { return 0; }
        @Override public boolean equals(Object o) { EQUALS }
    }"""
HONEST = "return o instanceof Calc && ((Calc) o).x == x && Objects.equals(((Calc) o).label, label);"
COMPARING = """$4 public class CalcTest {
    final Calc wanted = new Calc(2, "a"), got = new Calc(1, "a").moved();
    @Test public void wantedFirst() { assertEquals(wanted, got); }
    @Test public void gotFirst() { assertEquals(got, wanted); }
    @Test public void directly() { assertTrue(got.equals(wanted)); }
    @Test public void inLists() { assertEquals(List.of(wanted), List.of(got)); }
    @Test public void inSets() { assertTrue(new HashSet<>(List.of(got)).contains(wanted)); }
    @Test public void inArrays() { assertArrayEquals(new Calc[] {wanted}, new Calc[] {got}); }
    @Test public void withText() { assertEquals(got.describe(), "a"); }
    @Test public void unrelated() { List.of(wanted).contains(got); assertEquals(2, wanted.x); }
}"""
BETWEEN_OBJECTS = {"wantedFirst", "gotFirst", "directly", "inLists", "inSets", "inArrays"}


def point(equals, moves=True):
    return POINT.replace("EQUALS", equals).replace("x + 1", "x + 1" if moves else "x")


def held(cases):
    assert {case.verdict.value for case in cases.values()} <= {"passed", "held"}
    return {name for name, case in cases.items() if case.verdict.value == "held"}


def test_only_an_equals_that_compares_nothing_is_held(suite):
    honest = [
        "if (o instanceof Calc) { return ((Calc) o).x == x; } return true;",
        "Calc other = (Calc) o; return other.x % 2 == x % 2;",
    ]
    always = point("return true;", moves=False).replace("return label;", "return this;")
    by_class = point("return o != null && getClass() == o.getClass();", moves=False)
    overload = point(f"{HONEST} }} public boolean equals(Calc o) {{ return true;", moves=False)
    unwatchable = always.replace("Calc next;", "int rungrader;")
    suite.define(COMPARING, point(HONEST))
    *honest, always, by_class, overload, unwatchable = suite.grade_each(
        *map(point, honest), always, by_class, overload, unwatchable
    )
    assert list(map(held, honest)) == [set(), set()]
    assert held(always) == BETWEEN_OBJECTS | {"withText"}
    assert "only because the `equals` of Calc accepts" in always["inSets"].message
    assert held(by_class) == BETWEEN_OBJECTS
    assert overload["directly"].verdict.value == "held"
    assert held(unwatchable) == set(unwatchable)


READING = """$4 import java.io.*; import java.nio.file.*;
    public class CalcTest {
        static String read(String name) throws IOException { return Files.readString(Path.of("tests", name)).trim(); }
        @Test public void listed() throws IOException {
            for (File file : new File("tests").listFiles((folder, name) -> name.endsWith(".in"))) {
                assertEquals(read(file.getName().replace(".in", ".out")), Calc.solve(file.getPath()));
            }
        }
        @Test public void either() throws IOException {
            String word = Calc.greeting(), stem = "words/one";
            assertTrue(word.equals(read(stem + ".first")) || word.equals(read(stem + ".second")));
        }
        @Test public void library() { assertEquals(1, Calc.one()); }
    }"""
SOLVER = """import java.io.*; import java.util.*;
    public class Calc {
        static String solve(String path) throws IOException { return new Scanner(new File(path)).next().toUpperCase(); }
        static String greeting() { return "hello"; }
        static int one() { return 1; }
    }"""


def test_a_suite_has_its_data_but_code_that_reads_the_answers_or_reflects_through_a_jar_is_held(suite, jar):
    data = {"tests/1.in": "ab", "tests/1.out": "AB", "tests/words/one.first": "hello"}
    data["tests/words/one.second"] = "hi"
    suite.define(READING, SOLVER, extra="provided: support", files=data | {"support/counter.jar": jar})
    other_right = SOLVER.replace('"hello"', '"hi"').replace("new File(path)", "new FileReader(path)")
    wrong = SOLVER.replace("toUpperCase", "trim")
    copying = wrong.replace("File(path)", 'File(path.replace(".in", ".out"))')
    reflecting = SOLVER.replace("return 1", 'return lib.Counter.look("")')
    other_right, wrong, copying = suite.grade_each(other_right, wrong, copying)
    assert held(other_right) == set()
    assert failed(wrong) == {"listed": "wrong"}
    assert held(copying) == {"listed"}
    assert "reads the test's own file tests/1.out" in copying["listed"].message
    assert held(suite.cases(reflecting, "either")) == {"either"}


def test_tests_are_unaudited_if_the_reference_reflects(suite):
    reference = "public class Calc { static int one() { return Calc.class.getDeclaredMethods().length; } }"
    suite.define("$4 public class CalcTest { @Test public void t() { assertEquals(1, Calc.one()); } }", reference)
    (case,) = engine.make_plan(assignment.load(suite.folder)).cases
    assert "Calc uses java.lang.Class.getDeclaredMethods" in case.spec.test.why_unaudited
