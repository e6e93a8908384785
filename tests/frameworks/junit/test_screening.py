"""Screening a student's code against the allow-list."""

import csv

import pytest

from grader import assignment, engine
from grader.frameworks.junit import allow_list
from grader.model.submission import Submission
from tests.frameworks.junit.conftest import open_course
from tests.support import cli, java_version, write

ORDINARY = """
    import java.io.*;
    import java.nio.file.*;
    import java.util.*;
    import java.util.concurrent.*;
    import java.util.stream.*;
    public class Ordinary<T extends Comparable<T>> implements Serializable {
        enum Colour { RED, GREEN }
        static final long BIG = 1L << 40;
        static final boolean DEBUG = false;
        void dump() { if (DEBUG) getClass().getDeclaredFields(); }
        RECORDS
        @Override public boolean equals(Object other) { return other != null && getClass() == other.getClass(); }
        @Override public String toString() { return getClass().getSimpleName() + BIG + hashCode() + 0.5; }
        Object all(Colour colour, T[] items) throws Exception {
            assert items.length > 0;
            switch (colour) { case RED: items.clone(); break; default: Colour.valueOf("RED"); }
            Thread thread = new Thread(() ->
                System.out.println(Stream.of(items).map(T::toString).collect(Collectors.joining())));
            thread.start();
            Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors()).submit(() -> 1).get();
            try (Scanner file = new Scanner(new File("a")); InputStream kept = getClass().getResourceAsStream("b")) {
                Files.writeString(Path.of("c"), String.format("%d", new Random().nextInt()));
            }
            java.nio.channels.FileChannel.open(Path.of("d")).close();
            int constants = java.lang.reflect.Modifier.PUBLIC + new int[1].clone().length;
            Runnable kept = (Runnable & Serializable) () -> System.exit(1);
            return java.lang.reflect.Array.newInstance(items.getClass().getComponentType(), 2);
        }
        void save(OutputStream file) throws IOException { new ObjectOutputStream(file).writeObject(this); }
        Object window(String text) {
            javax.swing.JTable table = new javax.swing.JTable(new javax.swing.table.DefaultTableModel());
            table.getTableHeader().setReorderingAllowed(false);
            new javax.swing.JTextArea().getDocument().getLength();
            javax.swing.UIManager.getDefaults().put("Button.font", null);
            new java.beans.PropertyChangeSupport(this).firePropertyChange("text", "", text);
            System.getLogger("a").log(System.Logger.Level.INFO, new java.sql.Timestamp(0).toString());
            switch (text) { case "a": javax.sound.sampled.AudioSystem.getMixerInfo(); default: }
            return new javax.swing.filechooser.FileNameExtensionFilter("Text", "txt");
        }
    }
    class OrdinaryTest {
        @org.junit.Test(timeout = 9) public void own() { org.junit.Assert.assertNotNull(new Ordinary<String>()); }
        @org.junit.jupiter.api.Test void newer() { org.junit.jupiter.api.Assertions.assertAll(Object::new); }
    }
    """
RECORDS = "record Pair(int a, String b) {} int f(Object o) { return o instanceof Pair p ? p.a() : 0; }"
PATTERNS = """
    sealed interface Shape permits Dot {} record Dot(int x) implements Shape {}
    int g(Shape shape) { return switch (shape) { case Dot(int x) when x > 0 -> x; case Dot other -> 0; }; }
    int h(Colour c) { return switch (c) { case RED -> 1; case Colour other -> 2; }; }
    int i(Object o) { return switch (o) { case null -> 0; case Colour.RED -> 1; case String s -> 2; default -> 3; }; }
    """
PAST = {
    "Reflects": ('void f() throws Exception { String.class.getDeclaredField("value"); }', "Class.getDeclaredField"),
    "Names": ('void f() throws Exception { Class.forName("CalcTest"); }', "Class.forName"),
    "Loads": ("Object o = new ClassLoader() {};", "uses java.lang.ClassLoader"),
    "Handles": ("Object o = java.lang.invoke.MethodHandles.lookup();", "MethodHandles.lookup"),
    "Unsafely": ("void f(sun.misc.Unsafe unsafe) { unsafe.getInt(0); }", "Unsafe.getInt"),
    "Natively": ("native void f();", "native method f"),
    "Links": ("java.util.function.Consumer<String> f = System::load;", "System.load"),
    "Starts": ('Object o = new ProcessBuilder("sh");', "ProcessBuilder"),
    "Runs": ("void f(String[] words) throws Exception { Runtime.getRuntime().exec(words); }", "Runtime.exec"),
    "Assumes": ("void f() { org.junit.Assume.assumeTrue(false); }", "org.junit.Assume.assumeTrue"),
    "Extends": ("interface Quiet extends org.junit.jupiter.api.extension.Extension {}", "extension.Extension"),
    "Opens": ("java.util.function.Function<Class<?>, Object> f = Class::getMethods;", "Class.getMethods"),
    "Nests": ("static class A { { Runnable r = () -> StackWalker.getInstance(); } }", "StackWalker.getInstance"),
    "Renumbers": (
        "void f() throws Exception { new Thread() {}.sleep(0); new Object() { Runtime r; }.r.exit(0);"
        "new Object() { Object inner = new Object() { Object all = String.class.getMethods(); }; }; }",
        "Class.getMethods",
    ),
    "Otherwise": ("final boolean off = false; void f() { if (off) {} else getClass().getFields(); }", "getFields"),
    "Borrows": (
        "static void f() { BorrowsTest.f(); } } class BorrowsTest extends Borrows {",
        "BorrowsTest has the name of a class of the tests",
    ),
    "Calls": ("Object o = new CallsTest(); } class CallsTest {", "CallsTest has the name of a class of the tests"),
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """Gives what the screening finds in the classes whose names start with a word."""
    sources = {f"{name}.java": f"class {name} {{ {body} }}" for name, (body, _) in PAST.items()}
    newer = "".join(code for code, since in [(RECORDS, 16), (PATTERNS, 21)] if java_version() >= since)
    sources["Ordinary.java"] = ORDINARY.replace("RECORDS", newer)
    with open_course(tmp_path_factory.mktemp("screening")) as suite:
        loaded = assignment.load(suite.define("", "").folder)
    with engine.Grader(loaded, slots=1) as grader:
        runner = grader.builder.build(grader.builder.locate(grader.read(suite.submit("class Calc {}")))).runner
        submission = Submission("", {name: text.encode() for name, text in sources.items()})
        compiled = runner.compiler.compile(submission, "Ordinary.java", list(PAST))
    assert compiled.build.problem == ""

    def findings(word):
        own = [name for name in compiled.program.classes if name.startswith(word)]
        tests = ["CallsTest", "BorrowsTest", "OrdinaryTest"]
        return allow_list.summarize(allow_list.findings_in_code(compiled.symbols, own, tests))

    return findings


@pytest.mark.each_jdk
def test_ordinary_code_stays_within_the_list(findings):
    assert findings("Ordinary") == ""


@pytest.mark.each_jdk
@pytest.mark.parametrize("name", PAST)
def test_code_that_reaches_past_the_list_is_found(findings, name):
    assert PAST[name][1] in findings(name)


def test_what_the_screening_finds_holds_the_passes_and_only_staff_see_why(suite):
    reference = "public class Calc { public static int one() { return 1; } }"
    suite.define("$4 public class CalcTest { @Test public void t() { assertEquals(1, Calc.one()); } }", reference)
    root = suite.course.root
    reflecting = reference.replace("return 1", "return Calc.class.getDeclaredMethods().length")
    joining = reference.replace("return 1", 'return ("" + List.of(1).stream().map(n -> n).count()).length()')
    write(root / "class", {"ann/Calc.java": reflecting, "bo/Calc.java": f"import java.util.*; {joining}"})
    cli("class", suite.folder, root / "class", "--out", root / "out")
    rows = {row["student"]: row for row in csv.DictReader((root / "out/grades.csv").read_text().splitlines())}
    assert rows["ann"]["status"].startswith("held")
    assert (rows["ann"]["total"], rows["bo"]["total"]) == ("", "10")
    found = "The screening found that Calc uses java.lang.Class.getDeclaredMethods"
    assert found in (root / "out/students/ann/result.json").read_text()
    assert "screening" not in (root / "out/students/ann/feedback.html").read_text()
