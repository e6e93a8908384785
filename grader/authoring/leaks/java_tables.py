"""The tables in the fields of a Java suite, and the keys with which its code reads them."""

from collections.abc import Iterator

from grader.authoring.leaks.rows import Keys, RowTree, sequence_table
from grader.visibility.java_source import match_brackets, read_units, tokenize

_FACTORIES = {"of", "asList"}


class JavaTables:
    """The arrays, lists and maps in the fields of one Java file. Private methods take positions in its tokens."""

    def __init__(self, file: str, text: str) -> None:
        self._file = file
        self._text = text
        self._tokens = tokenize(text)
        self._words = [*(token.text for token in self._tokens), "", "", "", "", ""]  # Padding makes looking ahead safe.
        self._closers = match_brackets(self._words)

    def tables(self) -> Iterator[tuple[str, RowTree]]:
        """Yield each field that has a value, with the rows of that value and those that `put` adds."""
        for unit in read_units(self._file, self._text).walk():
            inside = (at for at, token in enumerate(self._tokens) if unit.span[0] <= token.start < unit.span[1])
            sign = next((at for at in inside if self._words[at] in ("=", "{", ";")), 0)
            if self._words[sign] == "=" and (name := self._words[sign - 1]) in unit.names:
                table = self._parse_row(sign + 1)
                for at in self._positions(name):
                    if self._words[at + 1 : at + 4] == [".", "put", "("]:
                        table.rows[self._literal_at(at + 4)] = self._parse_row(at + 6)
                yield name, table

    def declares(self, name: str) -> bool:
        """Return whether the file gives a value to a variable of this name."""
        return any(self._is_assigned(at) for at in self._positions(name))

    def uses(self, name: str) -> Iterator[Keys]:
        """Yield the keys of each read of a name, as far as they are written out."""
        for at in self._positions(name):
            if not self._is_assigned(at) and self._words[at + 1 : at + 3] not in ([".", "put"], [".", "length"]):
                yield self._keys_at(at + 1)

    def _positions(self, name: str) -> list[int]:
        return [at for at, word in enumerate(self._words) if word == name]

    def _is_assigned(self, at: int) -> bool:
        return self._words[at + 1] == "=" and self._words[at + 2] != "="

    def _keys_at(self, at: int) -> Keys:
        """Return the literal keys of the chain of `[key]` and `.get(key)` that starts at token `at`."""
        opening = at + 2 if self._words[at : at + 3] == [".", "get", "("] else at
        is_read = opening > at or self._words[at] == "["
        if is_read and self._closers.get(opening) == opening + 2 and (key := self._literal_at(opening + 1)) is not None:
            return key, *self._keys_at(opening + 3)
        return ()

    def _literal_at(self, at: int) -> object:
        """Return the token at `at` as a key if it is an integer, string or character literal, and otherwise None."""
        word = self._words[at]
        if word.isdecimal():
            return int(word)
        return word if word.startswith(('"', "'")) else None

    def _parse_row(self, start: int) -> RowTree:
        """Return the value that starts at token `start`. An array, `List.of(...)` or `Map.of(...)` has rows."""
        line = self._text.count("\n", 0, self._tokens[min(start, len(self._tokens) - 1)].start) + 1
        at = start
        while self._words[at].isidentifier() or self._words[at] in (".", "[", "]"):
            at += 1
        if self._words[at] != "{" and (self._words[at] != "(" or self._words[at - 1] not in _FACTORIES):
            return RowTree(self._file, line)
        items = self._item_starts(at)
        if "Map" in self._words[start:at]:
            pairs = zip(items[::2], items[1::2], strict=False)
            return RowTree(self._file, line, {self._literal_at(key): self._parse_row(value) for key, value in pairs})
        return sequence_table(self._file, line, map(self._parse_row, items))

    def _item_starts(self, opening: int) -> list[int]:
        """Return the position of each comma-separated item inside the bracket at `opening`."""
        starts = []
        at = opening + 1
        while at < self._closers.get(opening, opening):
            if at == opening + 1 or self._words[at - 1] == ",":
                starts.append(at)
            at = self._closers.get(at, at) + 1
        return starts
