"""YAML text → nodes that keep their lines and leave every scalar as text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from grader.model.errors import Location, Problem, suggest
from grader.model.text import compose_accents, decode

MAX_DEPTH = 60
MAX_ALIASED = 1_000_000  # nodes that aliases may add to a file
_STANDARD_TAG = "tag:yaml.org,2002:"  # what `!!` stands for
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TOO_DEEP = f"This is nested more than {MAX_DEPTH} levels deep. Use a generator."
_INDENTS = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)*(?:\w+:[ \xa0]+)?", re.MULTILINE)


class YamlError(Exception):
    """One mistake in a YAML file. Whoever catches it continues with the next entry."""

    def __init__(self, where: Location, text: str) -> None:
        self.problem = Problem(where, text)


class AlreadyReported(Exception):
    """An entry cannot be parsed, because of a mistake that is among the problems already."""


class Node:
    """A scalar, a list or a mapping, with its line. The `value` is a string, a list of nodes or a tuple of pairs."""

    __slots__ = ("depth", "file", "is_block", "line", "plain", "size", "tag", "value")

    def __init__(self, file: str, line: int, value: Any, tag: str | None = None, style: str | None = '"') -> None:
        self.file, self.line = file, line
        self.value: str | list[Node] | tuple[tuple[Node, Node], ...] = value
        self.tag = (tag or "").replace(_STANDARD_TAG, "!!")
        self.plain = not style and self.tag != "!!str"  # a scalar without quotes
        self.is_block = style in ("|", ">")  # Its text starts on the next line.
        self.size = self.depth = 1  # of its tree, with aliases expanded

    @property
    def where(self) -> Location:
        return Location(self.file, self.line)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, tuple)

    @property
    def is_null(self) -> bool:
        """Whether it is an unquoted null, or nothing at all."""
        return self.plain and self.value in ("", "~", "null", "Null", "NULL", "None")

    def error(self, text: str) -> YamlError:
        return YamlError(self.where, text)

    def mismatch(self, wanted: str) -> YamlError:
        """Return an error that says "Expected `wanted`, but found" this node."""
        if isinstance(self.value, str):
            found = "nothing" if self.plain and not self.value else f"`{self.value[:60]}`"
            found = found if self.plain else f"the quoted text {found}"
        else:
            found = "a list" if isinstance(self.value, list) else "a mapping"
        return self.error(f"Expected {wanted}, but found {found}.")

    def text(self) -> str:
        """Return a scalar's text. Raises `YamlError` for a list or a mapping."""
        if not isinstance(self.value, str):
            raise self.mismatch("text (put it in quotes if it starts with a bracket or holds `: `)")
        if self.tag == "!ref":
            raise self.error("`!ref` can only be used in an argument.")
        return self.value

    def word(self) -> str:
        """Return a scalar's text as a name: stripped, and in NFC. Raises `YamlError` if it is blank."""
        if not self.text().strip():
            raise self.mismatch("a name")
        return compose_accents(self.text().strip())

    def items(self) -> list["Node"]:
        """Return a list's items. Raises `YamlError` for any other node."""
        if not isinstance(self.value, list):
            raise self.mismatch("a list, like [a, b]")
        return self.value

    def one_or_more(self) -> list["Node"]:
        """Return a list's items, or a scalar as a list of one."""
        return [self] if isinstance(self.value, str) else self.items()

    def words(self) -> tuple[str, ...]:
        """Return one name, or a list of names, as a tuple."""
        return tuple(item.word() for item in self.one_or_more())

    def pairs(self) -> tuple[tuple["Node", "Node"], ...]:
        """Return a mapping's keys with their values. Raises `YamlError` for any other node."""
        if not isinstance(self.value, tuple):
            raise self.mismatch("a mapping, like {key: value}")
        return self.value


class Problems(list[Problem]):
    """The errors found so far, so that all are shown at once. It also gathers warnings."""

    def __init__(self) -> None:
        super().__init__()
        self.warnings: list[Problem] = []

    def warn(self, where: Location, text: str) -> None:
        self.warnings.append(Problem(where, text))

    def warn_ignored(self, where: Location, what: str, why: str) -> None:
        """Warn that `what` has no effect. It is no error, as existing files may have it."""
        self.warn(where, f"`{what}` has no effect: {why}.")

    def warn_ignored_keys(self, fields: dict[str, Node], keys: Iterable[str], why: str) -> None:
        """Warn that each of `keys` that is among the `fields` has no effect."""
        for key in keys:
            if key in fields:
                self.warn_ignored(fields[key].where, key, why)

    def refuse(self, fields: dict[str, Node], keys: Iterable[str], why: str) -> None:
        """Record an error for each of `keys` that is among the `fields`. `why` continues after the key's name."""
        for key in keys:
            if key in fields:
                self.add(fields[key].where, f"`{key}` {why}.")

    def add(self, where: Location, text: str) -> None:
        self.append(Problem(where, text))

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Record a `YamlError` that the block raises, and continue after the block."""
        try:
            yield
        except YamlError as error:
            self.append(error.problem)
        except AlreadyReported:
            assert self

    def fields(self, node: Node, allowed: Iterable[str], noun: str = "key") -> dict[str, Node]:
        """Return a mapping's values by key. A key that is not `allowed` is recorded as an error, and left out."""
        found = {}
        for key, value in node.pairs():
            name = compose_accents(key.text().strip())
            if name in allowed:
                found[name] = value
            elif value.plain and not value.value and " " in name:
                self.add(key.where, f"Unknown {noun} `{name}`. Text that holds a comma needs quotes inside {{ }}.")
            else:
                self.add(key.where, f"Unknown {noun} `{name}`. {suggest(name, allowed)}")
        return found


def peek_fields(node: Node | None) -> dict[str, Node]:
    """Return a mapping's values by key, without validating it; empty for any other node."""
    if node is None or not isinstance(node.value, tuple):
        return {}
    return {key.value.strip(): value for key, value in node.value if isinstance(key.value, str)}


def read_text(path: Path) -> str:
    """Return the text of one of an assignment's files. Raises `YamlError` if it cannot be read."""
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise YamlError(Location(str(path)), f"Cannot read this file: {error.strerror}.") from None


def read(path: Path, problems: Problems) -> Node | None:
    """Parse a YAML file into its root node; None if it is empty. Raises `YamlError`."""
    return compose(read_text(path), str(path), problems)


def with_plain_indents(text: str) -> str:
    """Replace no-break spaces in indentation and after a key with spaces. Text pasted from a web page has them."""
    return _INDENTS.sub(lambda start: start[0].replace("\xa0", " "), text)


def compose(text: str, file: str, problems: Problems) -> Node | None:
    """Parse YAML text into the root node of its one document; None if it is empty. Raises `YamlError`."""
    text = with_plain_indents(text)
    try:
        return _build_tree(iter(LOADER(text).get_event, None), file, problems)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in (error.problem or ""):  # Some builds of the C parser notice first.
            raise YamlError(Location(file, line), _TOO_DEEP) from None
        start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        tabbed = any("\t" in row for row in text.split("\n")[line - 1 : line])
        advice = "Indent with spaces, not tabs." if tabbed else "Check the indentation, brackets and quotes."
        raise YamlError(Location(file, line), f"This is not valid YAML: {error.problem}{start}. {advice}") from None
    except yaml.YAMLError:
        bad = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, bad.start()) + 1 if bad else 1
        raise YamlError(
            Location(file, line), "YAML cannot hold a control character. Remove it, or write it as an escape."
        ) from None


def _build_tree(events: Iterable[Any], file: str, problems: Problems) -> Node | None:
    """Build the root node from the parser's events, limiting the depth and the expansion of aliases.

    It uses no recursion. PyYAML's C composer crashes on deep nesting, and cannot count aliases.
    """
    anchors: dict[str, Node] = {}
    documents: list[Node] = []
    open_nodes: list[tuple[Node, str | None, list[Node]]] = []
    children, aliased = documents, 0
    for event in events:
        kind, line = type(event), event.start_mark.line + 1
        if kind is yaml.ScalarEvent:
            node, anchor = Node(file, line, event.value, event.tag, event.style), event.anchor
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            open_nodes.append((Node(file, line, [], event.tag), event.anchor, children))
            children = []
            if len(open_nodes) > MAX_DEPTH:
                raise YamlError(Location(file, line), _TOO_DEEP)
            continue
        elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
            node, anchor, siblings = open_nodes.pop()
            node.value = children if kind is yaml.SequenceEndEvent else _merge_pairs(children, problems)
            node.size += sum(child.size for child in children)
            node.depth += max((child.depth for child in children), default=0)
            children = siblings
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise YamlError(Location(file, line), f"`*{event.anchor}` needs a finished `&{event.anchor}` above it.")
            node, anchor = anchors[event.anchor], None
            aliased += node.size
            if aliased > MAX_ALIASED or node.depth + len(open_nodes) > MAX_DEPTH:
                raise YamlError(
                    Location(file, line), "These aliases expand to too much data. Use a generator for large inputs."
                )
        else:
            continue
        if node.tag not in ("", "!ref", "!!str"):
            problems.warn_ignored(node.where, node.tag, "remove the tag, or quote text that starts with `!`")
        if anchor:
            anchors[anchor] = node
        children.append(node)
    documents = [node for node in documents if not node.is_null]
    if len(documents) > 1:
        raise documents[1].error("A second document starts here. Remove the `---` above it.")
    return documents[0] if documents else None


def _merge_pairs(children: list[Node], problems: Problems) -> tuple[tuple[Node, Node], ...]:
    """Pair up a mapping's alternating keys and values, expand `<<` merge keys, and report duplicate keys."""
    own: dict[object, tuple[Node, Node]] = {}
    merged: dict[object, tuple[Node, Node]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if key.plain and key.value == "<<":
            for source in value.value if isinstance(value.value, list) else [value]:
                for pair in source.pairs():
                    merged.setdefault(_key_identity(pair[0]), pair)
            continue
        first_key, first_value = own.setdefault(_key_identity(key), (key, value))
        if first_value is not value:
            problems.add(key.where, f"The key `{key.value}` is already on line {first_key.line}. Remove one of them.")
    return tuple((merged | own).values())


def _key_identity(key: Node) -> object:
    """Return what makes two keys duplicates: a scalar's text, or else the node itself."""
    return key.value if isinstance(key.value, str) else key
