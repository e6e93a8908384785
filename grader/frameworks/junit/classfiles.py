"""Reading what a class declares and uses from its class file. See chapter 4 of the JVM's specification."""

import base64
import re
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

PRIVATE, STATIC, NATIVE, ABSTRACT, SYNTHETIC = 0x2, 0x8, 0x100, 0x400, 0x1000
_TEXT, _LONG, _DOUBLE, _STRING = 1, 5, 6, 8
_MEMBER_TAGS = (9, 10, 11)
# The layout of each other kind of constant, by its tag.
_LAYOUTS = {3: "4s", 4: "4s", 5: "8s", 6: "8s", 15: "BH"} | dict.fromkeys((7, 8, 16, 19, 20), "H")


class ClassMember(NamedTuple):
    name: str
    flags: int
    types: str  # all that a caller is compiled against: its descriptor, its generic signature, and what it throws
    value: str  # of a constant, which a caller holds a copy of


class ClassFile(NamedTuple):
    heading: ClassMember  # with the classes that it inherits from as its types
    members: tuple[ClassMember, ...]
    uses: tuple[tuple[str, str], ...]  # the class and the name of each method or field that it refers to

    @property
    def parents(self) -> list[str]:
        """The class that it extends, and then its interfaces."""
        return self.heading.types.split(" ")[:-1]


def top_level_class(name: str) -> str:
    """Return `shop.Box` for the binary name `shop.Box$Lid`."""
    return name.partition("$")[0]


def simple_name(name: str) -> str:
    """Return `Lid` for the binary name `shop.Box$Lid`."""
    return re.split(r"[.$]", name)[-1]


def read_all(classes: Mapping[str, str]) -> dict[str, ClassFile]:
    """Parse class files, which are given in Base64 by name."""
    return {name: _Reader(base64.b64decode(data)).read() for name, data in classes.items()}


def with_fields(classes: Mapping[str, ClassFile]) -> list[str]:
    """Return the classes whose objects have a field, of their own or from another of `classes`."""

    def has_field(name: str) -> bool:
        if name not in classes:
            return False
        fields = [member for member in classes[name].members if not member.types.startswith("(")]
        return any(not field.flags & (STATIC | SYNTHETIC) for field in fields) or has_field(classes[name].parents[0])

    return sorted(filter(has_field, classes))


class _Reader:
    """Parses one class file from front to back."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 8  # after the magic number and the version
        self._pool: dict[int, tuple[int, Any]] = {}

    def read(self) -> ClassFile:
        self._read_pool()
        flags, this, parent, count = self._take("HHHH")
        parents = [self._class(index) for index in (parent, *self._take("H" * count)) if index]
        members = [*self._members(), *self._members()]  # the fields, then the methods
        attributes = self._attributes()
        inner = attributes.get("InnerClasses", b"")[2:]
        for index, _, _, own_flags in struct.iter_unpack(">HHHH", inner):
            if index == this:
                flags = own_flags
        heading = ClassMember(self._class(this), flags, " ".join([*parents, self._signature(attributes)]), "")
        references = [value for tag, value in self._pool.values() if tag in _MEMBER_TAGS]
        uses = [(self._class(owner), self._text(self._pool[name][1][0])) for owner, name in references]
        return ClassFile(heading, tuple(members), tuple(uses))

    def _take(self, layout: str) -> tuple[Any, ...]:
        """Unpack the next bytes by a big-endian `struct` layout, and move past them."""
        values = struct.unpack_from(f">{layout}", self._data, self._position)
        self._position += struct.calcsize(f">{layout}")
        return values

    def _take_bytes(self, length_layout: str) -> bytes:
        """Read a length with this layout, and then that many bytes."""
        (length,) = self._take(length_layout)
        self._position += length
        return self._data[self._position - length : self._position]

    def _read_pool(self) -> None:
        """Read the constant pool, in which a long or a double takes two indexes."""
        (count,) = self._take("H")
        index = 1
        while index < count:
            (tag,) = self._take("B")
            value = self._take_bytes("H") if tag == _TEXT else self._take(_LAYOUTS.get(tag, "HH"))
            self._pool[index] = tag, value
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def _text(self, index: int) -> str:
        """Return the string at an index of the constant pool."""
        return bytes(self._pool[index][1]).decode(errors="backslashreplace")

    def _class(self, index: int) -> str:
        """Return the dotted name of the class at an index of the constant pool."""
        return self._text(self._pool[index][1][0]).replace("/", ".")

    def _members(self) -> list[ClassMember]:
        """Read the table of fields, or that of methods."""
        members = []
        for _ in range(self._take("H")[0]):
            flags, name, descriptor = self._take("HHH")
            attributes = self._attributes()
            exceptions = attributes.get("Exceptions", b"")[2:]
            thrown = [self._class(index) for (index,) in struct.iter_unpack(">H", exceptions)]
            types = " ".join([self._text(descriptor).replace("/", "."), self._signature(attributes), *thrown])
            members.append(ClassMember(self._text(name), flags, types, self._constant(attributes)))
        return members

    def _attributes(self) -> dict[str, bytes]:
        """Read a table of attributes, and return their contents by name."""
        return {self._text(self._take("H")[0]): self._take_bytes("I") for _ in range(self._take("H")[0])}

    def _signature(self, attributes: Mapping[str, bytes]) -> str:
        """Return the generic signature among the attributes, or ""."""
        index = int.from_bytes(attributes.get("Signature", b""))
        return self._text(index).replace("/", ".") if index else ""

    def _constant(self, attributes: Mapping[str, bytes]) -> str:
        """Return a field's constant value as text, in hexadecimal if it is a number, or "" if it has none."""
        if "ConstantValue" not in attributes:
            return ""
        tag, (value,) = self._pool[int.from_bytes(attributes["ConstantValue"])]
        return self._text(value) if tag == _STRING else bytes(value).hex()
