"""Shapes, and much else."""

import collections.abc
import enum
import os
import random
import sys
import threading
import time

import helper
from links import Link

LIMIT = 12
TABLE = {"a": 1}
calls = 0


class ShapeError(ValueError):
    def __init__(self, side):
        super().__init__(f"bad side {side}")
        self.side = side

    def advice(self):
        return "use a positive one"


class Shape:
    """Has an area."""


class Square(Shape):
    made = 0

    def __init__(self, side=1):
        if side <= 0:
            raise ShapeError(side)
        self.side = side
        self.tags = []
        Square.made += 1

    @property
    def area(self):
        return self.side**2

    @classmethod
    def unit(cls):
        return cls(1)

    def grow(self, *, by):
        self.side += by
        return self

    def __eq__(self, other):
        return self.side == other.side

    def __hash__(self):
        return hash(self.side)

    def __lt__(self, other):
        return self.side < other.side

    def __add__(self, other):
        return Square(self.side + other.side)

    def __rmul__(self, factor):
        return Square(self.side * factor)

    def __repr__(self):
        return f"Square({self.side})"


class Bag(collections.abc.Sequence):
    def __init__(self, items):
        self.items = items

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def add(self, item):
        self.items.append(item)


class Names(list):
    pass


class Door:
    is_open = False

    def __enter__(self):
        self.is_open = True
        return self

    def __exit__(self, kind, error, trace):
        self.is_open = False
        return kind is KeyError


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Point(collections.namedtuple("Point", "x y")):
    def swapped(self):
        return Point(self.y, self.x)


def pair_class():
    import dataclasses

    return dataclasses.make_dataclass("Pair", ["left", ("right", int, 0)])


def same(value):
    return value


def count():
    global calls
    calls += 1
    return calls


def area(width: int, height: int = 2) -> int:
    """The area of a rectangle."""
    return width * height


def quadruple(n):
    return helper.twice(double(n))


def double(n):
    return 2 * n


def sort_in_place(items):
    items.sort()


def fill(mapping, members, rows):
    mapping["new"] = rows[0]
    members.add(9)
    rows[0].append(1)


def loop():
    items = [1]
    items.append(items)
    return items


def evens(limit):
    yield from range(0, limit, 2)


def apply(function, *args):
    return function(*args)


def in_thread(function):
    results = []
    thread = threading.Thread(target=lambda: results.append(function()))
    thread.start()
    thread.join()
    return results[0]


def name_of(person):
    return person.name.title()


def first_line(stream):
    with stream as opened:
        return opened.readline()


def chain(*items):
    return Link(items[0], chain(*items[1:])) if items else None


def parse(text):
    import json

    return json.loads(text)


def leave():
    sys.exit(3)


def greet():
    name = input("Name? ")
    print("Hello,", name)
    print("done", file=sys.stderr)


def roll():
    return random.randint(1, 1000)


def nap():
    time.sleep(100)


def setting():
    return os.environ.get("SHAPES")


def total(path):
    with open(path) as file:
        return sum(map(int, file.read().split()))


def save(path, text):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w") as file:
        file.write(text)


async def later(value):
    import asyncio

    await asyncio.sleep(0.001)
    return value


async def countdown(n):
    for each in range(n, 0, -1):
        yield each


if __name__ == "__main__":
    print(*sys.argv[1:], int(input()) * 2)
