"""Java code that works outside the grader works inside it, and gives the same result every time."""

import pytest

from grader.groups.cases.runner import observe
from grader.languages.java import launcher
from grader.model.submission import Submission
from tests.support import java_version, need, need_program

IMPORTS = "import java.io.*; import java.util.*; import java.util.function.*; import java.util.stream.*;"


@pytest.fixture(autouse=True)
def javac():
    need_program("javac")


def main(body, head=""):
    return f"{head}{IMPORTS}\npublic class Main {{\n{body}\n}}"


def returning(expression, members=""):
    return main(f'{members}\nstatic String f() throws Exception {{ return "" + ({expression}); }}')


@pytest.fixture(scope="module")
def java(open_course):
    return open_course("f() -> str", "- {call: f, returns: ''}")


@pytest.fixture
def grader(java):
    return java.grader


@pytest.fixture(scope="module")
def packaged(open_course):
    return open_course("f() -> str", "- {call: f, returns: found}", entry="p.Main")


def build(grader, source):
    submission = Submission("", {"Main.java": source.encode()})
    return grader.builder.build(grader.builder.locate(submission))


def outcomes(grader, source, slots=(0, 0, 1)):
    """By default: in a new JVM, in a used one if the code allows that, and in another new one."""
    program = build(grader, source)
    assert not program.build.problem
    (case,) = grader.plan().cases
    return [observe(case, program, slot).outcomes[0] for slot in slots]


def is_reusable(grader, source):
    program = build(grader, source)
    assert not program.build.problem
    return program.runner.code.compiled.reusable


TYPES = """
    enum Suit { A, B, C, D, E, F, G, H }
    static class Plain {}
    static class Valued { int n; public int hashCode() { return Objects.hash(n, "a"); } }
    static class Child extends Valued {}
    """


@pytest.mark.parametrize(
    "code",
    [
        "Object o = new HashSet<Suit>();",
        "Object o = new HashSet();",
        "Object o = new HashMap<Object, String>();",
        "Object o = new HashSet<List<Plain>>();",
        "Object o = new HashSet<int[]>();",
        "Object o = new HashSet<StringBuilder>();",
        "Object o = new HashSet<Plain>() {};",
        "Object o = new IdentityHashMap<String, String>();",
        "class Graph<T> { Object o = new HashMap<T, T>(); }",
        "class Bag extends HashSet<Plain> {}",
        "Supplier<Collection<Plain>> s = HashSet::new;",
        "Object o = Stream.of(Suit.A).collect(Collectors.groupingBy(s -> s));",
        "Object o = Set.of(Suit.A, Suit.B);",
        "int h = Objects.hash(1, Suit.A);",
        "int h = Suit.A.hashCode();",
        "int h = List.of(Suit.A).hashCode();",
        "int h = Arrays.hashCode(new int[1][1]);",
        "int h = hashCode();",
        "public int hashCode() { return super.hashCode(); }",
        "Object o = Comparator.comparing(Plain::hashCode);",
        'String s = "" + new Plain();',
        "String s = new int[0].toString();",
    ],
)
def test_code_that_may_notice_identity_hashes_gets_a_new_jvm(grader, code):
    assert not is_reusable(grader, main(TYPES + code))


@pytest.mark.each_jdk
def test_ordinary_code_shares_a_jvm(grader):
    code = """
        Map<String, Set<Plain>> a = new HashMap<>();
        Set<List<Integer>> b = new HashSet<>(Set.of(List.of(1), List.of(2)));
        Set<Child> c = new HashSet<>();
        Map<Suit, String> d = new EnumMap<>(Suit.class);
        Set<Plain> e = new LinkedHashSet<>();
        Object f = Stream.of("a").collect(Collectors.groupingBy(String::length));
        int g = Arrays.deepHashCode(new int[1][1]) + "a".hashCode() + new Random().nextInt();
        String h = String.valueOf(new char[1]) + Suit.A + a + Math.random();
        int i = new int[1].clone().length + Suit.values().length;
        IntFunction<int[]> j = int[]::new;
        """
    assert is_reusable(grader, main(TYPES + code))


@pytest.mark.parametrize(
    "code",
    [
        "class Job extends Thread {}",
        "Runnable job = System::gc;",
        "Object o = List.of(1).parallelStream();",
        "protected void finalize() {}",
    ],
)
def test_code_that_reaches_beyond_its_class_loader_gets_a_new_jvm(grader, code):
    assert not is_reusable(grader, main(code))


def test_a_record_hashes_like_its_components(grader):
    need(java_version() >= 17, "JDK 17 or newer")
    assert is_reusable(grader, main("record R(int n, String s, R next) {}\nObject o = new HashSet<R>();"))
    members = f"{TYPES}\nrecord Card(Suit suit) {{}}"
    source = returning("Stream.of(Suit.values()).map(Card::new).collect(Collectors.toSet())", members)
    first, *others = outcomes(grader, source)
    assert first.returned.count("Card") == 8
    assert others == [first, first]


RANDOM = {
    "new": "new Random().nextLong()",
    "anonymous": "new Random() {}.nextLong()",
    "subclass": "new Die().nextLong()",
    "reference": "((Supplier<Random>) Random::new).get().nextLong()",
    "splittable": "new SplittableRandom().nextLong()",
    "math": "Math.random() + java.lang.StrictMath.random() + DoubleStream.generate(Math::random).limit(2).sum()",
    "imported": "random()",
    "shuffle": "shuffled()",
    "set": 'Set.of("a", "b", "c", "d", "e", "f", "g") + "" + Set.<Integer>copyOf(numbers())',
    "map": 'Map.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) + "" + Map.ofEntries(Map.entry(1, 2), Map.entry(3, 4))',
    "nested map": "Map.<Object, Object>of(Math.random(), Set.of(1, 2),\n 3, Map.of(1, 2, 3, 4))",
    "functions": "Map.<Integer, IntSupplier>of(1, () -> 2, 3, () -> 4, 5, () -> 6).keySet()",
    "collected": "numbers().stream().collect(Collectors.toUnmodifiableSet())",
    "collected map": "numbers().stream().collect(Collectors.toUnmodifiableMap(n -> n, n -> n))",
}
RANDOM_MEMBERS = """
    static class Die extends Random { Die() { super(); } }
    static List<Integer> numbers() { return IntStream.range(0, 30).boxed().collect(Collectors.toList()); }
    static Object shuffled() { List<Integer> all = numbers(); Collections.shuffle(all); return all; }
    """


PER_THREAD = pytest.param("java.util.concurrent.ThreadLocalRandom.current().nextLong()", marks=pytest.mark.each_jdk)


@pytest.mark.parametrize("extra", ["0", PER_THREAD])
def test_chance_is_the_same_in_every_case(grader, extra):
    lines = ", ".join(f'"{name}: " + ({expression})' for name, expression in (RANDOM | {"extra": extra}).items())
    source = "import static java.lang.Math.random;" + returning(f'String.join("\\n", {lines})', RANDOM_MEMBERS)
    first, *others = (outcome.returned.split("\n") for outcome in outcomes(grader, source))
    assert others == [first, first]


def test_generators_still_differ_and_keep_their_own_seeds(grader):
    source = returning('(new Random().nextLong() == new Random().nextLong()) + " " + new Random(42).nextInt(100)')
    assert outcomes(grader, source, [0])[0].returned == "false 30"


@pytest.mark.parametrize(
    ("call", "exception"),
    [
        ("Set.of(1, 1)", "IllegalArgumentException"),
        ("Map.of(1, 2, 3, null)", "NullPointerException"),
        ("Set.of(1, 2).add(3)", "UnsupportedOperationException"),
    ],
)
def test_repeatable_collections_fail_as_the_real_ones_do_on_the_same_line(grader, call, exception):
    source = returning(call, "Object o = java.util\n.Set.of(1, 2);")
    raised = outcomes(grader, source, [0])[0].raised
    assert raised.names[0] == exception
    assert [frame.where.line for frame in raised.frames] == [5]


def test_code_that_cannot_be_seeded_runs_as_it_is(grader):
    assert outcomes(grader, returning("Math.random() < 1", "static int rungrader;"), [0])[0].returned == "true"


@pytest.mark.parametrize(
    "imported", ["sun.awt.*", "org.junit.Test", "org.junit.*", "static org.junit.Assert.*", "java.util.Nothing"]
)
def test_an_unused_import_that_does_not_compile_is_left_out(grader, imported):
    built = build(grader, main("", f"// A header\nimport {imported};\n")).build
    name = imported.removeprefix("static ")
    assert built.problem == ""
    assert built.notes == (
        f"Main.java line 2: the import of {name} does not compile. Nothing uses it, so it was left out.",
    )


@pytest.mark.parametrize(
    ("imported", "body", "line"),
    [
        ("org.junit.Test", "@Test void t() {}", 1),
        ("org.junit.*", "@Test void t() {}", 1),
        ("missing.List", "List<String> all;", 1),
        ("org.junit.Test", "int n = unknown;", 4),
        ("org.junit.*", 'int n = "";', 4),
    ],
)
def test_a_used_import_or_another_error_still_stops_the_build(grader, imported, body, line):
    assert f"Main.java line {line}:" in build(grader, main(body, f"import {imported};\n")).build.problem


@pytest.mark.parametrize(
    ("source", "resource", "lookup"),
    [
        ("Main.java", "a.txt", 'Main.class.getResourceAsStream("a.txt")'),
        ("x/src/p/Main.java", "x/src/p/a.txt", 'Main.class.getResource("a.txt").openStream()'),
        ("p/Main.java", "a.txt", 'ClassLoader.getSystemResourceAsStream("a.txt")'),
        ("src/p/Main.java", "a.txt", 'new FileInputStream(new File(Main.class.getResource("/a.txt").toURI()))'),
        (
            "src/main/java/p/Main.java",
            "src/main/resources/d/a.txt",
            'Thread.currentThread().getContextClassLoader().getResources("d/a.txt").nextElement().openStream()',
        ),
    ],
)
def test_resources_are_found(packaged, source, resource, lookup):
    files = {source: "package p; " + returning(f"new Scanner({lookup}).next()"), resource: "found"}
    assert packaged.verdicts(files) == ["passed"]


@pytest.mark.parametrize("case", ["{call: f, returns: a}", "{exit_code: 1}"])
def test_a_jvm_that_does_not_start_is_not_the_students_fault(course, monkeypatch, case):
    monkeypatch.setattr(launcher, "heap_size", lambda limits: 1024)
    course.define("f() -> str", f"- {case}", entry="{java: Main}")
    (result,) = course.grade({"Main.java": returning("1")}).cases
    assert result.verdict == "grader_error"
    assert "did not start" in result.message
    assert "Too small maximum heap" in result.message


def test_a_refused_thread_is_the_students_fault_only_past_the_limit(course):
    body = """static String f(int n) {
        Runnable nap = () -> java.util.concurrent.locks.LockSupport.parkNanos(5_000_000_000L);
        for (int i = 0; i < n; i++) new Thread(null, nap, "", n == 1 ? 1L << 60 : 0).start();
        return "";
    }"""
    tests = "- {call: f, args: {n: 1}, returns: ''}\n- {call: f, args: {n: 60}, returns: ''}"
    course.define("f(n: int) -> str", tests, "limits: {processes: 4}", entry="{java: Main}")
    refused, too_many = course.grade({"Main.java": main(body)}).cases
    assert refused.verdict == "grader_error"
    assert too_many.verdict != "grader_error"
    assert "processes" in too_many.message
