"""A suite's tests in JUnit's own order: which come before one, and where other code may add variants."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from grader.model.suites import After, Test

_NUMBER = re.compile(r"(?<=#)\d+(?=]|$)")
_MAKES_VARIANTS = re.compile(r"(-factory|-template):[^/]*$")
_VARIANT_IN_ID = re.compile(r"\[\d+]")


class Address(NamedTuple):
    """How the harness finds a test. The selector of a variant has its number, as in `#3`."""

    framework: str
    root: str  # the class that JUnit is given
    selector: str

    @classmethod
    def of(cls, test: Test) -> "Address":
        assert test.uses
        return cls(*test.uses[:3])

    def following(self) -> "Address":
        """Return the address whose last number is one higher."""
        *_, last = _NUMBER.finditer(self.selector)
        return self._replace(selector=f"{self.selector[: last.start()]}{int(last[0]) + 1}{self.selector[last.end() :]}")

    @property
    def numbers(self) -> str:
        """Like `[3]` for the third variant."""
        return "".join(f"[{number}]" for number in _NUMBER.findall(self.selector))


Order = Sequence[Sequence[str]]  # Each row is a test's id, and then its address.


def rows(tests: Iterable[Test]) -> list[list[str]]:
    return [[test.id, *Address.of(test)] for test in tests]


def earlier(test: Test, order: Order) -> list[Address]:
    """Return the tests that `test.after` names."""
    found = []
    for name, *address in order if test.after is not After.NONE else ():
        if name == test.id:
            break
        if test.after is After.SUITE or name.partition("::")[0] == test.file:
            found.append(Address(*address))
    return found


def request(address: Address, before: Sequence[Address]) -> dict[str, Any]:
    """Return the part of a request that names the tests. Those of one class are run together, to share its fixtures."""
    *others, own = (list(batch) for _, batch in groupby([*before, address], _class_run))
    batches = [_batch(batch[0], batch) for batch in others]
    return _batch(address, own[:-1]) | {"selector": address.selector, "earlier_classes": batches}


def _class_run(address: Address) -> tuple[str, str]:
    """JUnit 5 runs a nested class within the outer one."""
    return address.framework, address.root.partition("$")[0] if address.framework == "5" else address.root


def _batch(address: Address, before: Iterable[Address]) -> dict[str, Any]:
    return {"framework": int(address.framework), "class": address.root, "earlier": [each.selector for each in before]}


def first_extras(test: Test, order: Order, counted: Sequence[str], is_selected: Callable[[str], bool]) -> list[Address]:
    """Return where the variants would start that the reference lacks, and that count towards `test`.

    Those of a method count towards its last case or, if the reference has no variant of it, towards the suite's last.
    """
    family = _family(test.id)
    if next((name for name in reversed(counted) if name.startswith(family) and _family(name) == family), "") != test.id:
        return []
    found = _successors([Address(*row[1:]) for row in order if row[0] != family and _family(row[0]) == family])
    if test.id == counted[-1]:
        empty = [row for row in order if _MAKES_VARIANTS.search(row[3]) and row[0] not in counted]
        found += [Address(*row[1:]) for row in empty if is_selected(row[0])]
    return found


def _family(name: str) -> str:
    """Return a test's id up to its variant's numbers."""
    return _VARIANT_IN_ID.split(name, maxsplit=1)[0]


def _successors(variants: Collection[Address]) -> list[Address]:
    """Return what would follow the last variant in each container."""
    known = dict.fromkeys(each for variant in variants for each in _containers(variant))
    taken = set(map(_as_test, known))
    return [each.following() for each in known if _as_test(each.following()) not in taken]


def _containers(variant: Address) -> list[Address]:
    """Return the address up to each of its numbers, with the unnumbered parts that follow that."""
    starts = [variant.selector.rfind("/[", 0, number.start()) for number in _NUMBER.finditer(variant.selector)]
    return [*(variant._replace(selector=variant.selector[:start]) for start in starts[1:]), variant]


def _as_test(address: Address) -> str:
    return address.selector.replace("[dynamic-container:", "[dynamic-test:")
