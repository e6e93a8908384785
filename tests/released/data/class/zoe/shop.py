# By Zoe
import sys

import yaml


def reset():
    pass


def total(prices):
    result = 0
    for price in prices:
        if price < 0:
            raise ValueError("a negative price")
        result += min(price, 60)
    return result


def mean(prices):
    return sum(prices) / len(prices)


def pair(prices, budget):
    return next(((a, b) for i, a in enumerate(prices) for b in prices[:i] if a + b == budget), None)


def tidy(prices):
    prices.sort()


def stock(names):
    return {name: name == "tea" for name in names}


def first(keyboard):
    return keyboard.read().split()[0]


def echo(value):
    return yaml.safe_load(yaml.safe_dump(value))


def lines(name):
    return len(open(name).readlines())


def greet():
    print("Hello", input())


def depth(n):
    return depth(n - 1) + 1 if n else 0


class Basket:
    def __init__(self):
        self.held = []

    def add(self, price):
        self.held.append(price)

    def prices(self):
        return self.held


if __name__ == "__main__":
    words = input().split()
    if not words[0].isdigit():
        sys.exit(2)
    bill = open(sys.argv[1], "w") if sys.argv[1:] else sys.stdout
    print(total([int(word) for word in words]), file=bill, flush=True)
