import asyncio
import collections.abc
import copy
import dataclasses
import enum
import inspect
import json
import unittest

import pytest
from links import PRIMES, Link

import shapes
from shapes import *
from shapes import Square, area

AT_IMPORT = Square(5)
NUMBERS = [3, 1, 2]


def test_calls_and_keywords():
    assert area(3) == 6
    assert area(height=1, width=3) == 3
    assert LIMIT == 12
    assert Square(1).grow(by=2).area == 9


@pytest.mark.parametrize("again", [1, 2])
def test_everything_starts_afresh(again, shared_square):
    assert shapes.count() == 1
    assert AT_IMPORT.grow(by=1).side == 6
    assert shared_square.grow(by=1).side == 3
    assert Square.made == 2
    assert NUMBERS == [3, 1, 2]
    shapes.sort_in_place(NUMBERS)


def test_attributes():
    square = Square()
    square.side = 4
    assert square.area == 16
    assert vars(square) == {"side": 4, "tags": []}
    del square.side
    assert not hasattr(square, "side")
    with pytest.raises(AttributeError):
        square.area = 3


def test_operators():
    assert Square(1) + Square(2) == Square(3)
    assert Square(1) != Square(2)
    assert 3 * Square(2) == Square(6)
    assert sorted([Square(2), Square(1)]) == [Square(1), Square(2)]
    assert repr(Square(2)) == str(Square(2)) == f"{Square(2)}" == "Square(2)"


def test_objects_as_keys():
    assert shapes.same({Square(1): "a"})[Square(1)] == "a"
    assert len(shapes.same({Square(1), Square(1), Square(2)})) == 2


def test_classes():
    square = Square.unit()
    assert type(square) is Square
    assert type(square).__name__ == square.__class__.__name__ == "Square"
    assert isinstance(square, shapes.Shape)
    assert not isinstance(square, shapes.Bag)
    assert not isinstance(5, Square)
    assert issubclass(Square, shapes.Shape)
    assert inspect.isclass(Square)
    assert (Square.__bases__, shapes.Shape.__bases__) == ((shapes.Shape,), (object,))
    assert Square.__mro__ == (Square, shapes.Shape, object)
    assert inspect.isabstract(shapes.Bag.__base__)
    assert isinstance(Square.area, property)
    assert "__add__" in Square.__dict__
    assert callable(area)
    assert not callable(square)


def test_documentation():
    assert area.__doc__ == "The area of a rectangle."
    assert shapes.Shape.__doc__ == "Has an area."
    assert shapes.__doc__.startswith("Shapes")
    assert str(inspect.signature(area)) == "(width: int, height: int = 2) -> int"
    assert inspect.getsource(shapes.double) == "def double(n):\n    return 2 * n\n"
    assert "class Bag" in inspect.getsource(shapes)
    assert "class Bag" in open(shapes.__file__).read()


def test_containers():
    bag = shapes.Bag([1, 2])
    assert (len(bag), bag[1], list(bag), 2 in bag, list(reversed(bag))) == (2, 2, [1, 2], True, [2, 1])
    assert isinstance(bag, collections.abc.Sequence)
    assert not isinstance(Square(), collections.abc.Iterable)
    assert shapes.Names([1]) == [1]
    assert isinstance(shapes.Names(), list)


def test_generators():
    assert inspect.isgenerator(shapes.evens(5))
    assert inspect.isgeneratorfunction(shapes.evens)
    assert list(shapes.evens(5)) == [0, 2, 4]
    with pytest.raises(StopIteration):
        next(shapes.evens(0))


def test_with():
    with shapes.Door() as door:
        assert door.is_open
        raise KeyError
    assert not door.is_open


def test_await():
    async def main():
        both = await asyncio.gather(shapes.later(1), shapes.later(2))
        return both, [each async for each in shapes.countdown(2)]

    assert asyncio.run(shapes.later([1])) == [1]
    assert asyncio.run(main()) == ([1, 2], [2, 1])


def test_enums_tuples_and_dataclasses():
    assert [each.name for each in shapes.Colour] == ["RED", "BLUE"]
    assert shapes.Colour(2) is shapes.Colour["BLUE"] is shapes.Colour.BLUE
    point = shapes.Point(1, 2)
    assert point == (1, 2)
    assert isinstance(point, shapes.Point)
    assert point.swapped().x == 2
    assert point._asdict() == {"x": 1, "y": 2}
    pair = shapes.pair_class()
    assert pair(1) == pair(1, 0)
    assert dataclasses.asdict(dataclasses.replace(pair(1), right=2)) == {"left": 1, "right": 2}
    assert not dataclasses.is_dataclass(Square)
    assert issubclass(shapes.Colour, enum.Enum)
    assert isinstance(shapes.Colour.RED, enum.Enum)


def test_copies():
    square = Square(2)
    assert copy.deepcopy(square).grow(by=1) != square


def test_exceptions():
    with pytest.raises(shapes.ShapeError, match="bad side -1") as caught:
        Square(-1)
    assert isinstance(caught.value, ValueError)
    assert (caught.value.args, caught.value.side) == (("bad side -1",), -1)
    assert caught.value.advice() == "use a positive one"
    with pytest.raises(json.JSONDecodeError):
        shapes.parse("{")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        shapes.total("nowhere")
    with pytest.raises(SystemExit) as ended:
        shapes.leave()
    assert ended.value.code == 3


def test_changes_to_arguments():
    mapping, members, row = {}, set(), []
    shapes.fill(mapping, members, [row])
    assert (members, row) == ({9}, [1])
    assert mapping["new"] is row
    for value in (row, (1, 2), "some text", 1.5, 10**9):
        assert shapes.same(value) is value


def test_shared_and_circular_parts():
    items = shapes.loop()
    assert items[1] is items
    part = [1]
    first, second = shapes.same((part, part))
    assert first is second is part


def test_a_list_that_both_sides_keep():
    items = [1]
    bag = shapes.Bag(items)
    bag.add(2)
    assert items == [1, 2]
    items.append(3)
    assert len(bag) == 3
    square = Square()
    square.tags.append("x")
    assert square.tags == ["x"]


def test_callbacks():
    class Person:
        name = "ann"

    def fail():
        raise KeyError("mine")

    assert shapes.apply(lambda n: n + 1, 1) == 2
    assert shapes.apply(len, [1]) == 1
    assert shapes.apply(lambda n: shapes.apply(area, n), 2) == 4
    assert shapes.in_thread(lambda: 7) == 7
    assert shapes.name_of(Person()) == "Ann"
    with pytest.raises(KeyError, match="mine"):
        shapes.apply(fail)


def test_provided_code_is_the_same_on_both_sides():
    assert isinstance(shapes.chain(1, 2).rest, Link)
    assert PRIMES == [2, 3, 5]


def test_approx():
    assert area(0.1, 3) == pytest.approx(0.3)
    assert shapes.same([0.1 + 0.2]) == pytest.approx([0.3])


def test_the_student_fixture(student):
    assert student.area(2) == 4


@pytest.mark.timeout(20)
def test_with_a_time_limit():
    assert area(1) == 2


class TestWithUnittest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.square = Square(3)

    def test_one(self):
        self.assertEqual(self.square.grow(by=1).side, 4)

    def test_another(self):
        self.assertEqual(self.square.grow(by=1).side, 4)

    def test_parts(self):
        for width in range(3):
            with self.subTest(width=width):
                self.assertAlmostEqual(area(width), 2 * width)

    def test_raises(self):
        with self.assertRaisesRegex(shapes.ShapeError, "bad"):
            Square(0)
