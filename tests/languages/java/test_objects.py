"""What is Java's own about objects: accessors, records, the JDK's classes, generic types and the collector."""

import pytest

from grader import assignment, engine
from grader.model.actions import Call
from grader.model.api import Attribute, Parameter, Signature
from grader.model.assignment import RunSettings
from grader.model.observation import Stop
from grader.model.submission import Submission
from grader.model.values import ANY
from tests.support import Course, java_version, need, need_program, verdicts, write

API = """
    Bag(size: int = 0, label: str = "")
    Bag.iterator() -> Iterator
    Bag.weight: int
    Iterator()
    Iterator.hasNext() -> bool
    Pile()
    Tree()
    Tree.size(n: int) -> int
    Chain()
    Chain.size() -> int
    """
SOURCE = """\
import java.util.*;
import java.util.function.*;
class Tree {
    int size(int n) { return n == 0 ? 0 : 1 + size(n - 1); }
    int size() { return 0; }
}
class Chain {
    int size() { return 0; }
    int size(int n) { return n; }
}
class Pile extends ArrayList<Integer> {}
class Bag {
    public int open = 1;
    private int hidden = 2, size = -1, count = -1;
    public int getOpen() { return -1; }
    int size() { return 3; }
    public int getCount() { return count; }
    public void setCount(int half) { count = 2 * half; }
    public boolean isEmpty() { return true; }
    public Iterator<String> iterator() { return new ArrayList<String>().iterator(); }
}
public class Main {
    static Object large() { return new Object() { byte[] data = new byte[10 << 20]; }; }
    static List<Long> longs() { return new ArrayList<>(List.of(1L)); }
    static Function<Long, Long> doubler() { return n -> 2 * n; }
    static long last(List<Long> longs) { return longs.get(longs.size() - 1); }
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    need_program("javac")
    course = Course(tmp_path_factory.mktemp("objects"))
    course.define(API, "- {call: Bag, raises: ValueError}", "limits: {memory: 64MB}", entry="{java: Main}")
    with engine.Grader(assignment.load(course.folder)) as grader:
        submission = Submission("", {"Main.java": SOURCE.encode()})
        program = grader.builder.build(grader.builder.locate(submission))
        assert program.build.problem == ""
        yield program


@pytest.fixture
def instance(program):
    with program.runner.start(RunSettings(program.assignment.limits), 0) as instance:
        yield instance


@pytest.fixture
def call(program, instance):
    """Calls what `api` declares, or else any other function."""

    def call(name, on=None, keep=False, **args):
        undeclared = Signature(name, tuple(Parameter(each, ANY) for each in args), ANY)
        return instance.call(Call(program.assignment.api.functions.get(name, undeclared), args), on, keep)

    return call


@pytest.mark.parametrize(("name", "value"), [("open", 1), ("hidden", 2), ("size", 3), ("empty", True)])
def test_an_attribute_is_a_public_field_then_an_accessor_then_any_field(instance, call, name, value):
    assert instance.get(Attribute(f"Bag.{name}", ANY), call("Bag").returned).returned == value


def test_a_setter_and_a_getter_are_used(instance, call):
    bag = call("Bag").returned
    instance.set(Attribute("Bag.count", ANY), 4, bag)
    assert instance.get(Attribute("Bag.count", ANY), bag).returned == 8


def test_what_is_missing_is_described_in_java(program, instance, call):
    weight = program.assignment.api.attributes["Bag.weight"]
    assert instance.get(weight, call("Bag").returned).detail.endswith("Write it as `public int weight`.")
    assert call("Bag", size=1).detail.endswith("Write it as `public Bag(int size)`.")


def test_the_jdks_own_iterator_is_called(call):
    iterator = call("Bag.iterator", call("Bag").returned).returned
    assert call("Iterator.hasNext", iterator).returned is False


def test_a_declared_class_is_an_object_even_if_it_is_a_list(call):
    assert call("Pile").returned.description == "an object of the class Pile"


def test_values_get_the_type_arguments_of_what_takes_them(call):
    longs = call("longs", keep=True).kept
    call("List.add", longs, n=7)
    assert call("last", longs=longs).returned == 7
    assert call("Function.apply", call("doubler").returned, n=4).returned == 8


def test_results_that_are_not_kept_give_way_to_new_ones(call):
    kept = call("large", keep=True).kept
    results = [call("large") for _ in range(15)]
    assert [result.stop for result in results] == [None] * 15
    assert call("Object.hashCode", kept).has_result
    assert call("Object.hashCode", results[0].returned).stop is Stop.MEMORY


def test_methods_of_one_name_are_told_apart_by_class_and_parameters(program):
    assert program.build.entry_class == "Main"
    assert program.build.definition("Tree.size").where.line == 4
    assert program.build.definition("Chain.size").where.line == 8


def test_records_are_compared_by_their_components_and_null_has_no_methods(course):
    need_program("javac")
    need(java_version() >= 17, "JDK 17 or newer")
    api = """
        Link(first: int, rest: Link | None)
        Link.first: int
        Link.rest: Link | None
        wrap(n: int) -> Link
        """
    tests = """
        - {call: wrap, args: {n: 1}, oracle: reference}
        - {call: wrap, args: {n: 7}, oracle: reference}
        - steps:
            - {call: Link, args: {first: 1, rest: null}, as: a}
            - {get: a.rest, as: b}
            - {get: b.first, returns: 2}
        """
    source = (
        "record Link(int first, Link rest) {}\n"
        "class Main { static Link wrap(int n) { return new Link(0, new Link(n, null)); } }"
    )
    course.define(api, tests, entry="{java: Main}")
    write(course.root / "course" / "reference" / "task" / "java", {"Main.java": source})
    result = course.grade({"Main.java": source.replace("Link(n,", "Link(1,")})
    assert verdicts(result)[:2] == ["passed", "wrong"]
    assert "null" in result.cases[2].message
    assert "not defined" not in result.cases[2].message
