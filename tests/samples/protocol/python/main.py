import threading

LIMIT = 12


class Box:
    made = 0

    def __init__(self, size=1):
        Box.made += 1
        self.size = size
        self.inner = None

    @staticmethod
    def unit():
        return Box(1)

    def grow(self, by):
        self.size += by
        return self

    def __eq__(self, other):
        return self.size == other.size

    def __lt__(self, other):
        return self.size < other.size

    def __hash__(self):
        return self.size

    def __str__(self):
        return f"box of {self.size}"

    def __len__(self):
        return self.size

    def __iter__(self):
        return iter(range(self.size))


def boxes(count):
    return [Box(size) for size in range(count)]


def total(boxes):
    return sum(box.size for box in boxes)


def numbers():
    return [1, 2]


def append(numbers, number):
    numbers.append(number)


def adder(n):
    return lambda x: x + n


def apply(function, n):
    print("before")
    return function(n) + 1


def elsewhere(function, n):
    results = []
    thread = threading.Thread(target=lambda: results.append(function(n)))
    thread.start()
    thread.join()
    return results[0]


def measure(function):
    return function(Box(7))


def attempt(function):
    try:
        return str(function(0))
    except ValueError as error:
        return f"caught {error}"


def fail(text):
    raise ValueError(text)
