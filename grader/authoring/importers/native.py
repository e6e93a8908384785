"""C and C++, which both problem packages and autograders have solutions in."""

from typing import NamedTuple


class Language(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    compiler: str
    empty_program: str


C = Language("c", (".c",), "gcc", "int main(void) {}\n")
CPP = Language("cpp", (".cc", ".cpp"), "g++", "int main() {}\n")
