"""A suite's tests in JUnit's own order: which come before one, and where other code may add variants."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from grader.languages.java.symbols import top_level_class
from grader.model.suites import After, Test

_NUMBER = re.compile(r"(?<=#)\d+(?=]|$)")
_MAKES_VARIANTS = re.compile(r"(-factory|-template):[^/]*$")
_VARIANT_IN_ID = re.compile(r"\[\d+]")


class JUnitAddress(NamedTuple):
    """How the harness finds a test. The selector of a variant has its number, as in `#3`."""

    framework: str
    root: str  # the class that JUnit is given
    selector: str

    @classmethod
    def of(cls, test: Test) -> "JUnitAddress":
        """Return a test's address, which is stored at the start of its `uses`."""
        assert test.uses
        return cls(*test.uses[:3])

    def following(self) -> "JUnitAddress":
        """Return the address whose last number is one higher."""
        *_, last = _NUMBER.finditer(self.selector)
        return self._replace(selector=f"{self.selector[: last.start()]}{int(last[0]) + 1}{self.selector[last.end() :]}")

    @property
    def numbers(self) -> str:
        """Like `[3]` for the third variant."""
        return "".join(f"[{number}]" for number in _NUMBER.findall(self.selector))


Order = Sequence[Sequence[str]]  # Each row is a test's id, and then its address.


def rows(tests: Iterable[Test]) -> list[list[str]]:
    """Return each test as its id followed by its address, the form in which the order is stored."""
    return [[test.id, *JUnitAddress.of(test)] for test in tests]


def earlier(test: Test, order: Order) -> list[JUnitAddress]:
    """Return the addresses of the tests that must run before `test`: none, those of its file, or all earlier ones."""
    found = []
    for name, *address in order:
        if name == test.id:
            break
        if test.after is After.SUITE or (test.after is After.FILE and name.partition("::")[0] == test.file):
            found.append(JUnitAddress(*address))
    return found


def request(address: JUnitAddress, before: Sequence[JUnitAddress]) -> dict[str, Any]:
    """Return the part of a request that names the tests. Those of one class are run together, to share its fixtures."""
    *others, own = (list(batch) for _, batch in groupby([*before, address], _batch_key))
    batches = [_batch(batch[0], batch) for batch in others]
    return _batch(address, own[:-1]) | {"selector": address.selector, "earlier_classes": batches}


def _batch_key(address: JUnitAddress) -> tuple[str, str]:
    """Return a key that is equal for tests that JUnit runs together. JUnit 5 runs a nested class in the outer one."""
    root = top_level_class(address.root) if address.framework == "5" else address.root
    return address.framework, root


def _batch(address: JUnitAddress, before: Iterable[JUnitAddress]) -> dict[str, Any]:
    """Return the members of a request that name the class at `address`, and its tests that run first."""
    return {"framework": int(address.framework), "class": address.root, "earlier": [each.selector for each in before]}


def first_extras(
    test: Test, order: Order, counted: Sequence[str], is_selected: Callable[[str], bool]
) -> list[JUnitAddress]:
    """Return the addresses at which a student's code may add variants that count towards `test`.

    Those of a method count towards its last case or, if the reference has no variant of it, towards the suite's last.
    """
    family = _family(test.id)
    siblings = [name for name in counted if name.startswith(family) and _family(name) == family]
    if siblings[-1:] != [test.id]:
        return []
    variants = [JUnitAddress(*address) for name, *address in order if name != family and _family(name) == family]
    found = _successors(variants)
    if test.id == counted[-1]:
        for name, framework, root, selector in order:
            if _MAKES_VARIANTS.search(selector) and name not in counted and is_selected(name):
                found.append(JUnitAddress(framework, root, selector))
    return found


def _family(name: str) -> str:
    """Return a test's id up to its variant's numbers."""
    return _VARIANT_IN_ID.split(name, maxsplit=1)[0]


def _successors(variants: Collection[JUnitAddress]) -> list[JUnitAddress]:
    """Return the address that would follow the last of `variants` in each of their containers."""
    known = dict.fromkeys(each for variant in variants for each in _containers(variant))
    taken = set(map(_as_test, known))
    return [each.following() for each in known if _as_test(each.following()) not in taken]


def _containers(variant: JUnitAddress) -> list[JUnitAddress]:
    """Return the address up to each of its numbers, with the unnumbered parts that follow that."""
    starts = [variant.selector.rfind("/[", 0, number.start()) for number in _NUMBER.finditer(variant.selector)]
    return [*(variant._replace(selector=variant.selector[:start]) for start in starts[1:]), variant]


def _as_test(address: JUnitAddress) -> str:
    """Return the selector with dynamic containers written as tests, as other code may make one for the other."""
    return address.selector.replace("[dynamic-container:", "[dynamic-test:")
