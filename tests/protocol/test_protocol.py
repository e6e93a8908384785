"""Every harness does what docs/contributors/protocol.md says."""

import pytest

from grader import assignment, engine
from grader.judge.exceptions import is_expected
from grader.model.actions import Call
from grader.model.api import Attribute
from grader.model.assignment import RunSettings
from grader.model.objects import Handle
from grader.model.observation import Stop
from grader.model.values import ANY, TypeKind, ValueType
from tests.support import SAMPLES, Course, need_program

API = """
    LIMIT: int
    Box(size: int = 1)
    Box.size: int
    Box.inner: Box | None
    Box.made: int
    Box.unit() -> Box
    Box.grow(by: int) -> Box
    boxes(count: int) -> list[Box]
    total(boxes: list[Box]) -> int
    numbers() -> list[int]
    append(numbers: list[int], number: int) -> None
    fail(text: str) -> None
    absent() -> int
    prices.twice(n: int) -> int
    prices.TAX: int
    nowhere.f() -> int
    """


@pytest.fixture(scope="module", params=["python", "java"])
def program(request, tmp_path_factory, shared_compiler):
    if request.param == "java":
        need_program("javac")
    course = Course(tmp_path_factory.mktemp("protocol"))
    course.define(API, "- {get: LIMIT, returns: 12}", entry="{python: main.py, java: Main}")
    with engine.Grader(assignment.load(course.folder)) as grader:
        submission = grader.read(SAMPLES / "protocol" / request.param)
        program = grader.builder.build(grader.builder.locate(submission))
        assert program.build.problem == ""
        yield program


class Student:
    """Asks an instance by the names in `api`."""

    def __init__(self, instance, api):
        self.instance = instance
        self.api = api

    def call(self, name, on=None, keep=False, watch=(), **args):
        return self.instance.call(Call(self.api.functions[name], args), on, keep, watch)

    def get(self, name, on=None):
        return self.instance.get(self.api.attributes[name], on)

    def box(self, size):
        return self.call("Box", size=size).returned


@pytest.fixture
def student(program):
    with program.runner.start(RunSettings(program.assignment.limits), 0) as instance:
        assert instance.prepare(None) is None
        yield Student(instance, program.assignment.api)


def test_a_constant_is_read(student):
    assert student.get("LIMIT").returned == 12


def test_an_object_comes_back_as_a_handle_and_keeps_its_number(student):
    box = student.box(3)
    assert isinstance(box, Handle)
    assert box.description == "an object of the class Box"
    assert student.call("Box.grow", box, by=2).returned.number == box.number
    assert student.box(5).number != box.number
    assert student.get("Box.size", box).returned == 5


def test_an_argument_that_is_left_out_is_not_passed(student):
    assert student.get("Box.size", student.call("Box").returned).returned == 1


def test_attributes_are_set(student):
    outer, inner = student.box(1), student.box(2)
    assert student.instance.set(student.api.attributes["Box.size"], 9, outer).has_result
    assert student.instance.set(student.api.attributes["Box.inner"], inner, outer).has_result
    assert student.get("Box.size", outer).returned == 9
    assert student.get("Box.inner", outer).returned.number == inner.number


@pytest.mark.parametrize("again", [1, 2])
def test_a_class_has_static_members_that_start_afresh(student, again):
    assert student.get("Box.size", student.call("Box.unit").returned).returned == 1
    assert student.get("Box.made").returned == 1


def test_other_modules_are_reached(student):
    assert student.call("prices.twice", n=4).returned == 8
    assert student.get("prices.TAX").returned == 7


def test_handles_travel_inside_collections(student):
    boxes = student.call("boxes", count=4).returned
    assert student.call("total", boxes=[boxes[3], boxes[2], boxes[3]]).returned == 8


def test_kept_data_is_the_same_object_later(student):
    made = student.call("numbers", keep=True)
    assert made.returned == [1, 2]
    assert student.call("append", numbers=made.kept, number=3, watch=["numbers"]).after == {"numbers": [1, 2, 3]}
    assert student.instance.read([made.kept], ValueType(TypeKind.LIST, (ANY,))).returned == [[1, 2, 3]]


def test_an_exception_has_its_text_and_the_students_frame(student):
    raised = student.call("fail", text="full").raised
    assert is_expected(raised, "ValueError")
    assert raised.text == "full"
    assert [frame.function for frame in raised.frames] == ["fail"]
    assert student.get("LIMIT").returned == 12


def test_what_is_not_there_is_missing(student):
    box = student.box(1)
    assert student.call("absent").stop is Stop.MISSING
    assert student.call("nowhere.f").stop is Stop.MISSING
    assert student.instance.get(Attribute("Box.colour", ANY), box).stop is Stop.MISSING
    assert student.instance.get(Attribute("COLOUR", ANY)).stop is Stop.MISSING


@pytest.mark.parametrize("program", ["python"], indirect=True)
def test_a_request_that_arrives_together_with_the_handing_over_is_answered(program):
    """On a busy machine, a suite's first request can overtake the start of the student's process."""
    handing_over = '{"op":"proxies","usual_recursion":false,"guarded":false,"setup":[]}'
    with program.runner.start(RunSettings(program.assignment.limits._replace(time=1)), 0) as instance:
        instance.restart_clock()
        instance.process.send(f'{handing_over}\n{{"op":"entry","args":[]}}'.encode())
        assert instance.process.receive().startswith(b'{"op":"return"')
