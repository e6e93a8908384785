"""Tests that build on earlier ones, and variants that only the student's code has."""

from grader.frameworks.junit import order
from grader.model.errors import Location
from grader.model.suites import Test as SuiteTest
from tests.frameworks.junit.conftest import failed

CALC = """import java.util.*;
    public class Calc {
        static int count;
        static void start() { System.out.println("earlier"); }
        static void pause() throws Exception { }
        static int next() { return ++count; }
        static List<Integer> evens() { return List.of(2, 4); }
        static List<Integer> odds() { return List.of(); }
    }"""
TESTS = {
    "tests/ATest.java": """$4 import org.junit.runners.Parameterized;
        @org.junit.runner.RunWith(Parameterized.class)
        public class ATest {
            @Parameterized.Parameters public static List<Integer> rows() { return Calc.evens(); }
            @Parameterized.Parameter public int n;
            @Test public void even() { Calc.next(); assertEquals(0, n % 2); }
        }""",
    "tests/BTest.java": """$5 import java.util.stream.*;
        @TestMethodOrder(MethodOrderer.MethodName.class)
        class BTest {
            @Test void a() { Calc.start(); }
            @Test void b() throws Exception { Calc.pause(); }
            @Test void c() throws Exception { Calc.pause(); }
            @Test void d() throws Exception { Calc.pause(); assertTrue(Calc.next() > 2); }
            @TestFactory Stream<DynamicTest> even() { return check(Calc.evens(), 0); }
            @TestFactory Stream<DynamicTest> odd() { return check(Calc.odds(), 1); }
            @Test void z() {}
            Stream<DynamicTest> check(List<Integer> numbers, int rest) {
                return numbers.stream().map(n -> DynamicTest.dynamicTest("" + n, () -> assertEquals(rest, n % 2)));
            }
        }""",
}


def test_earlier_tests_cost_nothing_and_a_failing_extra_variant_costs_a_case(suite):
    suite.define(TESTS, CALC, extra="limits: {time: 1s}")
    # Together, the pauses of `b`, `c` and `d` are over the limit on sleep, which is 3 s.
    exits_and_sleeps = CALC.replace('System.out.println("earlier")', "System.exit(1)")
    exits_and_sleeps = exits_and_sleeps.replace("{ }", "{ Thread.sleep(1100); }")
    extras = CALC.replace("of(2, 4)", "of(2, 4, 6, 7)").replace("of()", "of(1, 8)").replace("++count", "0")
    lacking = CALC.replace("start()", "begin()").replace("of(2, 4)", "of(2, 4, 6)")
    extras, lacking = suite.grade_each(extras, lacking)
    assert [case.verdict for case in suite.grade(exits_and_sleeps, "::d").cases] == ["passed"]
    assert failed(lacking) == {"BTest.java::a": "crashed"}
    assert set(failed(extras)) == {"ATest.java::even[2]", "BTest.java::d", "BTest.java::even[2]", "BTest.java::z"}
    assert "is of a further variant [4], which only your code" in extras["BTest.java::even[2]"].message
    assert "earlier" not in extras["BTest.java::d"].message


def test_a_test_that_empties_shared_state_runs_after_those_that_fill_it(suite):
    tests = """$4 @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
        public class CartTest {
            @Test public void a() { assertEquals(1, Calc.next()); }
            @Test public void b() { assertEquals(2, Calc.next()); }
            @Test public void c() { Calc.reset(); assertEquals(1, Calc.next()); }
        }"""
    source = "public class Calc { static int n; static int next() { return ++n; } static void reset() { n = 0; } }"
    suite.define({"tests/CartTest.java": tests}, source)
    [cases] = suite.grade_each(source.replace("n = 0;", ""))
    assert failed(cases) == {"c": "wrong"}


def test_extra_variants_are_sought_after_the_last_in_each_container():
    def selector(*numbers):
        kinds = ["container"] * (len(numbers) - 1) + ["test"]
        return "[test-factory:f()]" + "".join(f"/[dynamic-{kind}:#{n}]" for kind, n in zip(kinds, numbers, strict=True))

    variants = {"T::f[1][1]": (1, 1), "T::f[1][2]": (1, 2), "T::f[2]": (2,), "T::f[3]": (3,)}
    rows = [[name, "5", "T", selector(*numbers)] for name, numbers in variants.items()]
    counted = ["T::f[1][2]", "T::f[2]"]
    extras = [order.first_extras(SuiteTest(name, Location("T")), rows, counted, bool) for name in counted]
    assert [[each.selector for each in found] for found in extras] == [[], [selector(1, 3), selector(4)]]
