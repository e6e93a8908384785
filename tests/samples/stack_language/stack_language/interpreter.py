"""Runs a program such as `read read + print`. A word is a whole number, an operator, `dup`, `read` or `print`."""

import operator
import re
import sys

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}
NUMBER = re.compile(r"-?[0-9]+")


def is_word(word: str) -> bool:
    return word in (*OPERATORS, "dup", "read", "print") or bool(NUMBER.fullmatch(word))


def run(words: list[str]) -> None:
    typed = (int(word) for line in sys.stdin for word in line.split())
    stack: list[int] = []
    for word in words:
        if word in OPERATORS:
            right = stack.pop()
            left = stack.pop()
            stack.append(OPERATORS[word](left, right))
        elif word == "dup":
            stack.append(stack[-1])
        elif word == "read":
            stack.append(next(typed))
        elif word == "print":
            print(stack.pop())
        else:
            stack.append(int(word))


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        program = file.read().split()
    try:
        run(program)
    except IndexError:
        sys.exit("The stack is empty.")
    except StopIteration:
        sys.exit("There is nothing left to read.")
