"""Each test's verdict is that of JUnit itself, for right and for mutated code."""

import os
import subprocess
from pathlib import Path

from grader.languages.java import jdk, junit
from tests.frameworks.junit.conftest import with_imports
from tests.support import ROOT, need, write

NEW_JUNIT = ROOT / ".venv-junit" / "jars"

CALC = """
    import java.util.*;
    public class Calc {
        final List<Integer> items = new ArrayList<>();
        public static int twice(int n) { return 2 * n; }
        public static int divide(int a, int b) { return a / b; }
        public static String name() { return "calc"; }
        public void add(int n) { items.add(n); }
        public int size() { return items.size(); }
        @Override public boolean equals(Object o) { return o instanceof Calc && items.equals(((Calc) o).items); }
        @Override public int hashCode() { return size(); }
    }
    """
MUTANT = CALC.replace("2 * n", "n == 3 ? 0 : 2 * n").replace("a / b", "b == 0 ? 0 : a / b")
MUTANT = MUTANT.replace('"calc"', "null").replace("items.add(n)", "if (n != 3) items.add(n)")
# Prints the class, the method and the result of each test, with a runner that knows nothing of the grader.
RUNNER = """
    import java.util.*;
    import org.junit.platform.engine.*;
    import org.junit.platform.engine.discovery.DiscoverySelectors;
    import org.junit.platform.engine.support.descriptor.MethodSource;
    import org.junit.platform.launcher.*;
    import org.junit.platform.launcher.core.*;
    import org.junit.runner.*;
    import org.junit.runner.notification.*;
    public class Plain {
        public static void main(String[] names) throws Exception {
            for (String name : names) {
                four(Class.forName(name));
                five(name);
            }
        }
        static void print(String type, String method, Object result) {
            System.out.println(type + " " + method + " " + result);
        }
        static void four(Class<?> type) {
            JUnitCore core = new JUnitCore();
            core.addListener(new RunListener() {
                String result;
                public void testStarted(Description test) { result = "SUCCESSFUL"; }
                public void testFailure(Failure failure) { result = "FAILED"; }
                public void testAssumptionFailure(Failure failure) { result = "ABORTED"; }
                public void testFinished(Description test) {
                    print(test.getClassName(), test.getMethodName().split("\\\\[")[0], result);
                }
            });
            if (type.getName().startsWith("Four")) core.run(type);
        }
        static void five(String name) {
            LauncherDiscoveryRequest request =
                LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(name)).build();
            LauncherFactory.create().execute(request, new TestExecutionListener() {
                public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                    if (test.isTest()) {
                        MethodSource source = (MethodSource) test.getSource().get();
                        print(source.getClassName(), source.getMethodName(), result.getStatus());
                    }
                }
            });
        }
    }
    """
SUITE = {
    "FourTest.java": """$4
        @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
        public class FourTest {
            static Calc calc = new Calc();
            @Test public void c_third() { calc.add(3); assertEquals(3, calc.size()); }
            @Test public void b_second() { calc.add(2); assertEquals(2, calc.size()); }
            @Test public void a_first() { calc.add(1); assertEquals(6, Calc.twice(3)); }
            @Test(expected = ArithmeticException.class) public void divides() { Calc.divide(1, 0); }
            @Test public void equal() { Calc two = new Calc(); two.add(2); assertNotEquals(new Calc(), two); }
            @Test @Ignore public void ignored() { fail(); }
            @Test public void unassumed() { Assume.assumeTrue(false); }
        }""",
    "FourRowsTest.java": """$4 import org.junit.runners.Parameterized;
        @org.junit.runner.RunWith(Parameterized.class)
        public class FourRowsTest {
            @Parameterized.Parameters(name = "same") public static Object[] rows() { return new Object[] {1, 3, 4}; }
            @Parameterized.Parameter public int n;
            @Test public void twice() { assertEquals(n + n, Calc.twice(n)); }
        }""",
    "FourOldTest.java": """public class FourOldTest extends junit.framework.TestCase {
            public void testName() { assertEquals(4, Calc.name().length()); }
            public void testEqual() { assertEquals(new Calc(), new Calc()); }
        }""",
    "FiveTest.java": """$5 import java.util.stream.*;
        class FiveTest {
            final Calc calc = new Calc();
            int base;
            @BeforeAll void once() { base = 1; }
            @Test @Order(2) void second() { calc.add(2); assertEquals(2, calc.size()); }
            @Test @Order(1) void first() { calc.add(base); assertEquals("calc", Calc.name()); }
            @RepeatedTest(2) @Order(3) void grows(RepetitionInfo info) {
                calc.add(5);
                assertEquals(2 + info.getCurrentRepetition(), calc.size());
            }
            @TestFactory Stream<DynamicNode> made() {
                Calc own = new Calc();
                return Stream.of(2, 3).map(n -> DynamicContainer.dynamicContainer("of " + n, List.of(
                    DynamicTest.dynamicTest("twice", () -> { own.add(1); assertEquals(n + n, Calc.twice(n)); }),
                    DynamicTest.dynamicTest("counts", () -> assertEquals(n - 1, own.size())))));
            }
            @Test @Disabled void switchedOn() { assertThrows(ArithmeticException.class, () -> Calc.divide(1, 0)); }
            @Nested class Inner { @Test void last() { assertEquals(4, calc.size()); } }
        }""",
    "junit-platform.properties": """
        junit.jupiter.testinstance.lifecycle.default = per_class
        junit.jupiter.conditions.deactivate = org.junit.*DisabledCondition
        junit.jupiter.testmethod.order.default = org.junit.jupiter.api.MethodOrderer$OrderAnnotation
        """,
}
TEMPLATES = {
    "FiveTest.java": """$5 import java.util.stream.*; import org.junit.jupiter.api.extension.*;
        @ClassTemplate @ExtendWith(FiveTest.Rows.class) @TestMethodOrder(MethodOrderer.MethodName.class)
        class FiveTest {
            static int n;
            static Calc calc = new Calc();
            @Test void adds() { calc.add(n); assertEquals(n + n, Calc.twice(n)); }
            @Test void counts() { assertEquals(n - 1, calc.size()); }
            @RepeatedTest(2) void named() { assertNotNull(Calc.name()); }
            @Nested class Inner { @Test void twice() { assertTrue(Calc.twice(n) > n); } }

            static class Rows implements ClassTemplateInvocationContextProvider {
                public boolean supportsClassTemplate(ExtensionContext context) { return true; }
                public Stream<ClassTemplateInvocationContext> provideClassTemplateInvocationContexts(
                        ExtensionContext context) {
                    return Stream.of(2, 3).map(row -> new ClassTemplateInvocationContext() {
                        public void prepareInvocation(ExtensionContext context) { n = row; }
                    });
                }
            }
        }"""
}


def results_of_junit(folder, files):
    """Return whether each variant of each test passes on the mutant, by file and method."""
    java, jars = jdk.find(), list(map(Path, junit.find(()).class_path))
    write(folder, with_imports(files) | {"Plain.java": RUNNER, "Calc.java": MUTANT})
    java.compile(sorted(folder.glob("*.java")), folder, jars)
    names = [name.removesuffix(".java") for name in files if name.endswith(".java")]
    command = [java.java, "-ea", jdk.QUICK_JIT, "-cp", os.pathsep.join(map(str, (folder, *jars))), "Plain", *names]
    results = {}
    for line in subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines():
        owner, method, result = line.split()
        if result != "ABORTED":
            verdict = "passed" if result == "SUCCESSFUL" else "failed"
            results.setdefault((f"{owner.partition('$')[0]}.java", method), []).append(verdict)
    return results


def results_of_grader(suite, files):
    """Return the same for the grader's cases, each of which has passed on the right code."""
    suite.define({f"tests/{name}": text for name, text in files.items()}, CALC)
    results = {}
    for name, case in suite.cases(MUTANT).items():
        file, _, name = name.rpartition("::")
        verdict = "failed" if case.verdict.value in ("wrong", "crashed") else case.verdict.value
        method = name.partition("[")[0].rpartition(".")[2]
        results.setdefault((file or next(iter(files)), method), []).append(verdict)
    return results


def compare(suite, folder, files):
    expected = results_of_junit(folder, files)
    assert {verdict for verdicts in expected.values() for verdict in verdicts} == {"passed", "failed"}
    assert results_of_grader(suite, files) == expected


def test_junit_4_and_junit_5_give_the_same_verdicts(suite, tmp_path):
    compare(suite, tmp_path / "plain", SUITE)


def test_class_templates_give_the_same_verdicts(suite, tmp_path, monkeypatch):
    need(NEW_JUNIT.is_dir(), "JUnit 5.13 or newer, from scripts/install-junit")
    monkeypatch.setenv("JUNIT_HOME", str(NEW_JUNIT))
    compare(suite, tmp_path / "plain", TEMPLATES)
