"""YAML text → nodes that keep their lines and leave every scalar as text."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import yaml

from grader.model.errors import Location, Problem, suggest
from grader.model.text import compose_accents, decode

MAX_DEPTH = 60
MAX_ALIASED = 1_000_000  # nodes that aliases may add to a file
STANDARD_TAG = "tag:yaml.org,2002:"  # what `!!` stands for
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TOO_DEEP = f"This is nested more than {MAX_DEPTH} levels deep. Use a generator."
_INDENTS = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)*(?:\w+:[ \xa0]+)?", re.MULTILINE)


class YamlError(Exception):
    """One mistake of the author's. Whoever catches it goes on with the next entry."""

    def __init__(self, where: Location, text: str) -> None:
        self.problem = Problem(where, text)


class AlreadyReported(Exception):
    """An entry cannot be read, because of a mistake that is among the problems already."""


class Node:
    __slots__ = ("depth", "file", "is_block", "line", "plain", "size", "tag", "tag_applies", "value")

    def __init__(self, file: str, line: int, value: Any, tag: str | None = None, plain: bool = False) -> None:
        self.file, self.line, self.tag, self.plain = file, line, tag, plain
        self.value: str | list[Node] | tuple[tuple[Node, Node], ...] = value
        self.size = self.depth = 1
        self.tag_applies = False
        self.is_block = False  # Text that starts on the next line, below a `|` or a `>`.

    def read_as(self, kind: str) -> None:
        """Record that the node was taken for this type of YAML's, so a tag that says the same was not ignored."""
        if self.tag and self.tag == STANDARD_TAG + kind:
            self.tag_applies = True

    @property
    def where(self) -> Location:
        return Location(self.file, self.line)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, tuple)

    @property
    def is_null(self) -> bool:
        return self.plain and self.value in ("", "~", "null", "Null", "NULL", "None")

    def error(self, text: str) -> YamlError:
        return YamlError(self.where, text)

    def mismatch(self, wanted: str) -> YamlError:
        if isinstance(self.value, str):
            found = "nothing" if self.plain and not self.value else f"`{self.value[:60]}`"
            found = found if self.plain else f"the quoted text {found}"
        else:
            found = "a list" if isinstance(self.value, list) else "a mapping"
        return self.error(f"Expected {wanted}, but found {found}.")

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.mismatch("text (put it in quotes if it starts with a bracket or holds `: `)")
        self.read_as("str")
        return self.value

    def word(self) -> str:
        """Text that names something, so cannot be empty."""
        if not self.text().strip():
            raise self.mismatch("a name")
        return compose_accents(self.text().strip())

    def items(self) -> list["Node"]:
        if not isinstance(self.value, list):
            raise self.mismatch("a list, like [a, b]")
        self.read_as("seq")
        return self.value

    def one_or_more(self) -> list["Node"]:
        return [self] if isinstance(self.value, str) else self.items()

    def words(self) -> tuple[str, ...]:
        """One name, or a list of them."""
        return tuple(item.word() for item in self.one_or_more())

    def pairs(self) -> tuple[tuple["Node", "Node"], ...]:
        if not isinstance(self.value, tuple):
            raise self.mismatch("a mapping, like {key: value}")
        self.read_as("map")
        return self.value


class Problems(list[Problem]):
    """The mistakes found so far, so that all are shown at once."""

    def __init__(self) -> None:
        super().__init__()
        self.warnings: list[Problem] = []
        self.tagged: list[Node] = []

    def warn_ignored(self, where: Location, what: str, why: str) -> None:
        """Warn of something that is accepted, as existing files may have it, but does nothing."""
        self.warnings.append(Problem(where, f"`{what}` has no effect: {why}."))

    def warn_ignored_keys(self, fields: dict[str, Node], keys: Iterable[str], why: str) -> None:
        for key in keys:
            if key in fields:
                self.warn_ignored(fields[key].where, key, why)

    def refuse(self, fields: dict[str, Node], keys: Iterable[str], why: str) -> None:
        """Note an error for each of `keys` that is among the fields."""
        for key in keys:
            if key in fields:
                self.add(fields[key].where, f"`{key}` {why}.")

    def add(self, where: Location, text: str) -> None:
        self.append(Problem(where, text))

    def collect(self) -> AbstractContextManager[None, bool]:
        """Note the mistake that ends the block, if one does, and go on after it."""
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, YamlError):
            self.append(error.problem)
        elif isinstance(error, AlreadyReported):
            assert self
        else:
            return False
        return True

    def fields(self, node: Node, allowed: Iterable[str], noun: str = "key") -> dict[str, Node]:
        """A mapping's values by key. Unknown keys are noted and left out."""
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
    """A mapping's values by key, and nothing for any other node. Whoever reads the node reports its mistakes."""
    if node is None or not isinstance(node.value, tuple):
        return {}
    return {key.value.strip(): value for key, value in node.value if isinstance(key.value, str)}


def read(path: Path, problems: Problems) -> Node | None:
    try:
        return compose(decode(path.read_bytes()), str(path), problems)
    except OSError as error:
        raise YamlError(Location(str(path)), f"Cannot read this file: {error.strerror}.") from None


def with_plain_indents(text: str) -> str:
    """Text pasted from a web page has no-break spaces in its indentation, and in the gap after a key."""
    if "\xa0" not in text:
        return text
    return _INDENTS.sub(lambda start: start[0].replace("\xa0", " "), text)


def compose(text: str, file: str, problems: Problems) -> Node | None:
    """The file's one document, or None if it is empty."""
    text = with_plain_indents(text)
    try:
        return _compose(iter(LOADER(text).get_event, None), file, problems)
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


def _compose(events: Iterable[Any], file: str, problems: Problems) -> Node | None:
    # Built from events, without recursion: the C composer crashes on deep nesting and cannot count aliases.
    anchors: dict[str, Node] = {}
    documents: list[Node] = []
    open_nodes: list[tuple[Node, str | None, list[Node]]] = []
    children, aliased = documents, 0
    has_anchors = False  # Until then, no size or depth is needed.
    for event in events:
        kind, line = type(event), event.start_mark.line + 1
        if kind is yaml.ScalarEvent:
            node, anchor = Node(file, line, event.value, event.tag, not event.style), event.anchor
            node.is_block = event.style in ("|", ">")
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            open_nodes.append((Node(file, line, [], event.tag), event.anchor, children))
            children = []
            if event.anchor:
                has_anchors = True
            if len(open_nodes) > MAX_DEPTH:
                raise YamlError(Location(file, line), _TOO_DEEP)
            continue
        elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
            node, anchor, siblings = open_nodes.pop()
            node.value = children if kind is yaml.SequenceEndEvent else _pairs(children, problems)
            if has_anchors:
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
        if node.tag:
            problems.tagged.append(node)
        if anchor:
            anchors[anchor] = node
        children.append(node)
    documents = [node for node in documents if not node.is_null]
    if len(documents) > 1:
        raise documents[1].error("A second document starts here. Remove the `---` above it.")
    return documents[0] if documents else None


def _pairs(children: list[Node], problems: Problems) -> tuple[tuple[Node, Node], ...]:
    own: dict[object, tuple[Node, Node]] = {}
    merged: dict[object, tuple[Node, Node]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if key.plain and key.value == "<<":
            for source in value.value if isinstance(value.value, list) else [value]:
                for pair in source.pairs():
                    merged.setdefault(_identity(pair[0]), pair)
        elif (first := own.setdefault(_identity(key), (key, value)))[1] is not value:
            problems.add(key.where, f"The key `{key.value}` is already on line {first[0].line}. Remove one of them.")
    return tuple((merged | own).values())


def _identity(key: Node) -> object:
    return key.value if isinstance(key.value, str) else key
