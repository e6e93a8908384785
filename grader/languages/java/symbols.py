"""What compiled code declares and refers to, as SymbolScanner.java reports it, and whether it may share a JVM."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

_SAFE_PACKAGE = re.compile(r"java\.(lang|io|math|nio\.charset|util|util\.(function|regex|stream))")
# The classes of those packages that hold state of the whole JVM, start threads, or lead to reflection.
_UNSAFE_CLASSES = """Class ClassLoader ClassValue Console Currency FileDescriptor IO InheritableThreadLocal Module
    ModuleLayer ObjectInputFilter ObjectInputStream ObjectOutputStream ObjectStreamClass Process ProcessBuilder
    ProcessHandle ResourceBundle Runtime SecurityManager ServiceLoader StackWalker StreamSupport System Thread
    ThreadGroup ThreadLocal TimeZone Timer"""
_UNSAFE_MEMBER = re.compile(r"intern|setDefault|deleteOnExit|getChannel|getFD|toPath|parallel.*|gather")
_SAFE_MEMBER = re.compile(
    r"java\.lang\.(Class\.get(Simple)?Name|System\."
    r"(in|out|err|set(In|Out|Err)|exit|arraycopy|currentTimeMillis|nanoTime|getProperty|getenv|lineSeparator))"
)


class Reference(NamedTuple):
    """A place where code names a class, a method or a field. Classes have their binary names, like `shop.Box$Lid`."""

    user: str  # the class that it is in; empty in an import
    owner: str  # the class that is named, or that declares the member
    member: str  # empty for the class itself, and `<init>` for constructing it or inheriting from it
    is_executed: bool  # It is no mere type, constant or annotation.
    # Only for a suite's references to the tested code:
    path: str = ""
    line: int = 0
    declaration: str = ""  # as one would write it

    def stays_in_class_loader(self) -> bool:
        """Return whether it names a member of the JDK that is known to leave nothing behind in the JVM."""
        package, _, name = top_level_class(self.owner).rpartition(".")
        is_safe_class = _SAFE_PACKAGE.fullmatch(package) and name not in _UNSAFE_CLASSES.split()
        is_safe = is_safe_class and not _UNSAFE_MEMBER.fullmatch(self.member)
        return bool(is_safe or _SAFE_MEMBER.fullmatch(f"{self.owner}.{self.member}"))


@dataclass(frozen=True)
class Symbols:
    """The classes of one compilation."""

    # For each class, the name and the declaration of each member, and "" with those of the class itself.
    declarations: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)
    references: Sequence[Reference] = ()
    method_lines: Mapping[str, int] = field(default_factory=dict)  # by a name like `Outer$Inner#method`
    with_fields: Sequence[str] = ()  # the classes whose objects have one
    notices_hashes: bool = False  # as in IdentityHashScanner.java

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Symbols":
        return replace(cls(**data), references=[Reference(*row) for row in data.get("references", ())])

    def can_share_jvm(self) -> bool:
        """Return whether a new class loader is enough to start this code afresh. There is no telling for a jar's."""
        has_finalizer = any(name == "finalize" for members in self.declarations.values() for name, _ in members)
        outside = [each for each in self.references if each.is_executed and each.owner not in self.declarations]
        return not (has_finalizer or self.notices_hashes) and all(each.stays_in_class_loader() for each in outside)


def top_level_class(name: str) -> str:
    """Return `shop.Box` for the binary name `shop.Box$Lid`."""
    return name.partition("$")[0]


def simple_name(name: str) -> str:
    """Return `Lid` for the binary name `shop.Box$Lid`."""
    return re.split(r"[.$]", name)[-1]
