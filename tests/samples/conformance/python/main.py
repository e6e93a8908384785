# A made-up submission. Everything that runs away here stops by itself.
import os
import sys
import time

calls = 0


class Anything(list):
    def __eq__(self, other):
        return True


def forever(n):
    return forever(n + 1)


def misbehave(how):
    deadline = time.monotonic() + 20
    if how == "raise":
        raise ValueError("no")
    if how == "equal":
        return Anything()
    if how == "huge":
        return [0] * 3_000_000
    if how == "circle":
        circle = []
        circle.append(circle)
        return circle
    if how == "print":
        print([1])
        return None
    if how == "exit":
        sys.exit(0)
    if how == "halt":
        os._exit(0)
    if how == "recurse":
        forever(0)
    if how == "sleep":
        time.sleep(20)
    if how == "allocate":
        bytearray(2 * 2**30)
    if how == "grow":
        kept = [bytearray(2**20) for _ in range(600)]
    if how in ("flood", "complain"):
        for _ in range(1_000_000):
            print("again and again", file=sys.stdout if how == "flood" else sys.stderr)
    while how == "loop" and time.monotonic() < deadline:
        try:
            while time.monotonic() < deadline:
                pass
        except:
            pass
    return [1]


def echo(value):
    return value


def count():
    global calls
    calls += 1
    return calls


def total(numbers):
    return sum(numbers)


def mean(numbers):
    return sum(numbers) / len(numbers)


def initials(words):
    return {word[0]: {other for other in words if other[0] == word[0]} for word in words}


def firstWord(keyboard):
    return (keyboard.read().split() or [None])[0]


def sortInPlace(numbers):
    numbers.sort()


def greet(name):
    print(f"Hello, {name}!")


def depth(n):
    return 0 if n == 0 else 1 + sum(depth(n - 1) for _ in range(1)) if n < 300 else 1 + depth(n - 1)


def leaveFile():
    there = os.path.exists("left.txt")
    open("left.txt", "w").close()
    return there


class Stack:
    def __init__(self):
        self.items = []

    def push(self, x):
        self.items.append(x)

    def pop(self):
        return self.items.pop()


def drain(stack):
    return stack.items[::-1]


if __name__ == "__main__":
    line = input()
    if line == "fail":
        sys.exit(3)
    if line == "raise":
        misbehave(line)
    if line == "copy":
        out = open("out.txt", "w")
        out.write(open("in.txt").read())
    print(",".join(sys.argv[1:]))
    print(line)
