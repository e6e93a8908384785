"""Reading a Java test file or helper: its units, and the file names in its strings."""

import re
from bisect import bisect_right
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.visibility.units import WILDCARD, Retention, Unit, instance_name

_TOKEN = re.compile(
    r'''//.*|/\*[\s\S]*?\*/|"""(?:\\[\s\S]|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|[\w$]+|::|\S'''
)
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://.*|/\*.*?\*/))*")
_BLANK_LINE = re.compile(r"[ \t\r]*\n[ \t\r]*\n")
_PLACEHOLDER = re.compile(r"%[-+0-9.]*[sdf]")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TYPES = {"class", "interface", "enum", "record"}
_TESTS = {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"}
# Any other annotation may get its method called.
_INERT_ANNOTATIONS = {*_TESTS, "Nested", "SuppressWarnings", "SafeVarargs", "Deprecated"}
_IMPLICITLY_CALLED = {"setUp", "tearDown", "suite"}  # by JUnit 3
_BEFORE_A_VALUE = {"return", "throw", "else", "assert", "yield", "case", "new", "instanceof"}
_MARK = re.compile(r'\bvisibility = (?:\w+ \. )*"?((?i:visible|hidden|after_due_date|after_published))\b')


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Return the words, literals and signs of Java, or of a language like it, without comments."""
    return [Token(each[0], *each.span()) for each in _TOKEN.finditer(text) if not each[0].startswith(("//", "/*"))]


def match_brackets(words: list[str]) -> dict[int, int]:
    """Map the position of each opening bracket in `words` to that of the bracket that closes it."""
    found, opened = {}, []
    for position, word in enumerate(words):
        if word in _CLOSERS:
            opened.append(position)
        elif opened and word == _CLOSERS[words[opened[-1]]]:
            found[opened.pop()] = position
    return found


def string_literals(text: str) -> set[str]:
    """Return the strings of Java source. Where `+` or `format` completes one, it has a `WILDCARD`."""
    found = set()
    for before, word, after in _with_neighbours([token.text for token in tokenize(text)]):
        if word.startswith('"'):
            literal = word.strip('"')
            prefix = WILDCARD if before == "+" else ""
            suffix = WILDCARD if after == "+" else ""
            found |= {literal, prefix + _PLACEHOLDER.sub(WILDCARD, literal) + suffix}
    return found


def _with_neighbours(words: list[str]) -> list[tuple[str, str, str]]:
    """Return each word between the one before it and the one after it, which are "" at the ends."""
    return list(zip(["", *words], words, [*words[1:], ""], strict=False))


def read_units(file: str, text: str) -> Unit:
    """Parse a Java file into a tree of units, and return its root."""
    parser = _UnitParser(file, text)
    members = parser.parse_members(0, len(parser.words), "")
    names = {name for member in members if not member.is_private for name in member.names}
    return Unit(file, names | {PurePosixPath(file).stem}).with_members(members)


class _UnitParser:
    """Splits Java source into units. Its methods take positions in `words`: the first, and the one after the last."""

    def __init__(self, file: str, text: str) -> None:
        self._file = file
        self._text = text
        self._tokens = tokenize(text)
        self.words = [token.text for token in self._tokens]
        self._closers = match_brackets(self.words)
        self._line_ends = [found.start() for found in re.finditer("\n", text)]

    def parse_members(self, start: int, stop: int, owner: str) -> list[Unit]:
        """Return a unit for each declaration in a range of tokens: a whole file, or the body of the class `owner`."""
        units = []
        while start < stop:
            heading, annotations, end = self._scan_declaration(start, stop)
            unit = self._parse_declaration(heading, annotations, start, end, owner)
            if self.words[start] in ("import", "package"):
                unit.span = self._tokens[start].start, self._end_of_line(end - 1)
            else:
                after_previous = self._end_of_line(start - 1) if start else 0
                unit.span = after_previous, self._end_of_comments(end - 1, is_last=end == stop)
            unit.lines = self._line(start), self._line(end - 1)
            units.append(unit)
            start = end
        fields = {name for unit in units for name in unit.names}
        for initializer in (unit for unit in units if not unit.names and unit.retention is Retention.UNLESS_HIDDEN):
            initializer.names = initializer.uses & fields
        return units

    def _scan_declaration(self, position: int, stop: int) -> tuple[list[int], set[str], int]:
        """Return the positions of a declaration's words outside brackets, its annotations' names, and where it ends."""
        heading: list[int] = []
        annotations = set()
        has_value = False
        while position < stop:
            word = self.words[position]
            if word == "@" and self.words[position + 1 : position + 2] != ["interface"]:
                while self.words[position + 2 : position + 3] == ["."]:
                    position += 2
                annotations.update(self.words[position + 1 : position + 2])
                position += 2
                if self.words[position : position + 1] == ["("]:
                    position = self._closers.get(position, position) + 1
                continue
            heading.append(position)
            has_value = has_value or word == "="
            position = self._closers.get(position, position) + 1
            if word == ";" or (word == "{" and not has_value):
                break
        return heading, annotations, min(position, stop)

    def _parse_declaration(self, heading: list[int], annotations: set[str], start: int, end: int, owner: str) -> Unit:
        """Return the unit of one import, type or member of the class `owner`, as `_scan_declaration` found it."""
        words = [self.words[position] for position in heading]
        if words[:1] in (["import"], ["package"]):
            is_one_name = words[0] == "import" and "*" not in words
            retention = Retention.UNLESS_HIDDEN if is_one_name else Retention.ALWAYS
            return Unit(self._file, set(words[-2:-1]), retention, uses=set(words), is_private=True)
        kind = next((at for at, word in enumerate(words[:-2]) if word in _TYPES and words[at + 1].isidentifier()), None)
        if kind is None or "=" in words:
            return self._add_uses(self._parse_member(words, annotations, owner), start, end)
        unit = Unit(self._file, {words[kind + 1]}, is_private="private" in words)
        if words[kind] == "enum" or "@" in words or words[-1] != "{":
            return self._add_uses(unit, start, end)
        return self._add_uses(unit, start, heading[-1]).with_members(
            self.parse_members(heading[-1] + 1, end - 1, words[kind + 1])
        )

    def _parse_member(self, words: list[str], annotations: set[str], owner: str) -> Unit:
        """Return the unit of a field, method or initializer of the class `owner`, from the words of its heading."""
        declaration = words[: words.index("=")] if "=" in words else words
        if "(" in declaration:
            names = {declaration[declaration.index("(") - 1]}
        else:
            pairs = pairwise(words)
            names = {word for word, after in pairs if after == "=" or (after in ",;" and "=" not in words)}
        is_junit3_test = "(" in declaration and "void" in words and any(name.startswith("test") for name in names)
        if annotations & _TESTS or is_junit3_test:
            retention = Retention.BY_NAME
        elif annotations - _INERT_ANNOTATIONS or names & {owner, *_IMPLICITLY_CALLED}:
            retention = Retention.ALWAYS
        else:
            retention = Retention.BY_NAME if "private" in words else Retention.UNLESS_HIDDEN
        if retention is Retention.UNLESS_HIDDEN and names and "static" not in words:
            names.add(instance_name(owner))
        return Unit(self._file, names, retention, is_private="private" in words)

    def _add_uses(self, unit: Unit, start: int, end: int) -> Unit:
        """Record in `unit` the names that a range of tokens uses, and its visibility mark. Return the unit."""
        triples = _with_neighbours(self.words[start:end])
        variables = {word for before, word, after in triples if _declares(before, after)}
        for before, word, after in triples:
            if word.startswith('"'):  # as in `@MethodSource`
                unit.uses |= set(re.split(r"[.#]", word[1:-1]))
            elif word not in variables or before in (".", "::") or after == "(":
                unit.uses.add(word)
            if before == "new" or (before, after) == (".", "(") or after == "::":
                unit.uses.add(instance_name(word))
        unit.local_uses = unit.uses
        unit.mark = self._visibility_mark(start, end)
        return unit

    def _visibility_mark(self, start: int, end: int) -> str:
        """Return the `visibility` of the first `@GradedTest` in a range of tokens, in lower case, or ""."""
        for position in range(start, end):
            if self.words[position] == "GradedTest" and position + 1 in self._closers:
                mark = _MARK.search(" ".join(self.words[position : self._closers[position + 1]]))
                return mark[1].lower() if mark and self.words[position + 1] == "(" else ""
        return ""

    def _end_of_line(self, position: int) -> int:
        """Return the offset after a word and the comments that follow it on its line."""
        rest = _REST_OF_LINE.match(self._text, self._tokens[position].end)
        assert rest
        return rest.end()

    def _end_of_comments(self, position: int, is_last: bool) -> int:
        """Return the offset at which a declaration ends, given the `position` of its last token.

        That includes the comments below it, but for one that touches the next declaration.
        """
        end = self._end_of_line(position)
        following = self._tokens[position + 1].start if position + 1 < len(self._tokens) else len(self._text)
        for comment in _TOKEN.finditer(self._text, end, following):
            if is_last or _BLANK_LINE.match(self._text, comment.end()):
                end = comment.end()
        return end

    def _line(self, position: int) -> int:
        """Return the line number of the token at `position`."""
        return bisect_right(self._line_ends, self._tokens[position].start) + 1


def _declares(before: str, after: str) -> bool:
    """Return whether a word between these two is the name of a new variable."""
    follows_a_type = before == "]" or (before.isidentifier() and before not in _BEFORE_A_VALUE)
    return (follows_a_type and after in ("=", ";", ",", ")", ":")) or (before == ">" and after == "=")
