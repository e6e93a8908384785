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


def boxes(count):
    return [Box(size) for size in range(count)]


def total(boxes):
    return sum(box.size for box in boxes)


def numbers():
    return [1, 2]


def append(numbers, number):
    numbers.append(number)


def fail(text):
    raise ValueError(text)
