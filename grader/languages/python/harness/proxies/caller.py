"""The end that runs tests. It must never send a value that a test expects."""

from __future__ import annotations

import operator
import unittest
from types import ModuleType

from . import classes, subclasses
from .guard import Guard
from .peer import Peer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any, NoReturn

# With these a test compares a plain result, so their operands are what it expects.
_COMPARING = classes.ARITHMETIC | classes.ORDER | {"__contains__"}
_PREDICATES = frozenset(
    [
        "startswith",
        "endswith",
        "count",
        "index",
        "rindex",
        "find",
        "rfind",
        "issubset",
        "issuperset",
        "isdisjoint",
        "equals",
        "isin",
        "eq",
    ]
)
_BY_VALUE, _MAX_SCALARS = (str, int, float), 1000
_ITERATING = ("__next__", "__anext__")


class Caller(Peer):
    """`permitted` is what the reference was seen to need, as `uses` names it. None permits everything."""

    def __init__(self, permitted: Collection[str] | None = None) -> None:
        super().__init__(first_copy_number=0)
        self.guard = Guard(self, opens_modules=False)
        self.permitted = permitted
        self.uses: set[str] = set()
        self.explanations: list[str] = []  # of what was refused, in case the test fails
        self.last_called = ""
        self.error_reports: dict[int, str] = {}  # by the id of each exception from the other end, the harness's reply
        self._scalars: dict[object, object] = {}  # arguments, so that an equal result is the same object
        self._names: dict[int, str] = {}  # by the id of each proxy, the attribute that it came from

    def fail(self, reason: str) -> NoReturn:
        """Fail the test, in a way that it cannot catch."""
        raise NotImplementedError

    def permits(self, use: str) -> bool:
        self.uses.add(use)
        return self.permitted is None or use in self.permitted

    def get(self, target: object, name: str) -> Any:
        __tracebackhide__ = True
        value = super().get(target, name)
        is_method = name in _PREDICATES and callable(value) and not issubclass(type(target), type | ModuleType)
        if is_method and not self.permits(f".{name}"):
            kind = next((each for each in (str, set) if hasattr(each, name) and not hasattr(list, name)), list)
            return getattr(self._plain_or_fail(target, kind, f"`.{name}`"), name)
        if self.is_proxy(value):
            self._names[id(value)] = name
        return value

    def call(self, function: object, args: Sequence[object], keywords: dict[str, object]) -> Any:
        __tracebackhide__ = True
        self.last_called = self._names.get(id(function), self.last_called)
        for value in (*args, *keywords.values()):
            if type(value) in _BY_VALUE and len(self._scalars) < _MAX_SCALARS:
                self._scalars[_identity(value)] = value
        result = super().call(function, args, keywords)
        if type(result) not in _BY_VALUE:
            return result
        return self._scalars.get(_identity(result), result)

    def operate(self, name: str, target: object, *args: object) -> Any:
        __tracebackhide__ = True
        if name in ("__eq__", "__ne__"):
            result = self._compare(name, target, *args)
            return self._compare_data(name, target, *args) if result is NotImplemented else result
        if name in _COMPARING and not all(map(self.is_proxy, args)) and not self.permits(_family(name)):
            return self._operate_here(name, target, *args)
        if name in ("__iter__", "__getitem__") and type(target).__module__ != "builtins":
            self.uses.add("__contains__")  # With either, `in` works too.
        result = super().operate(name, target, *args)
        if name in ("__exit__", "__aexit__") and is_failure(args[1]):
            return _discarded(result) if name == "__aexit__" else False
        return result

    def _compare(self, name: str, target: object, other: object) -> Any:
        if not self.is_proxy(other):
            if plain := self._plain(target):
                return getattr(operator, name)(plain[0], other)
            if (converted := self._converted(target, type(other))) and converted[0] == other:
                return super().operate(name, target, other)  # The code has given that value itself, so it is no secret.
            if other is not None:
                self.explain_comparison(target)
            return self._compare_with_blank(name, target, type(other))
        result = super().operate(name, target, other)
        says_equal = result is not NotImplemented and result is not (name == "__ne__")
        if says_equal and self.ask("equals anything", target) is not False:
            kind = classes.name_of(type(target))
            self.explanations.append(f"`{kind}.__eq__` claims that its object equals anything, so it does not count.")
            return name == "__ne__"
        return result

    def _compare_data(self, name: str, target: object, other: object) -> Any:
        """Compare as Python does when a subclass of `list` or `dict` declines, but with its present items."""
        base = subclasses.base_of(type(target))
        if base in subclasses.MUTABLE and type(other) is base and (converted := self._converted(target, base)):
            return getattr(operator, name)(converted[0], other)
        return NotImplemented

    def _compare_with_blank(self, name: str, target: object, kind: type) -> Any:
        """A blank value of the same type shows whether `__eq__` can cope with one, and gives nothing away."""
        __tracebackhide__ = True
        if kind in (type(None), bool, *classes.DATA_TYPES):
            try:
                super().operate("__eq__", target, kind())
            except AttributeError:
                raise
            except Exception:  # It may be for the blank value alone.
                pass
        if name == "__ne__" and self.ask("equals anything", target) is not False:
            return False
        return NotImplemented

    def explain_comparison(self, target: object) -> None:
        self.explanations.append(
            f"The test compares an object of the class `{classes.name_of(type(target))}` with a value of its own, "
            "and the object's `__eq__` is not shown what a test expects."
        )

    def _plain(self, target: object) -> tuple[Any, ...]:
        """The list, number or the like that a proxy is, if its class derives from one."""
        if not isinstance(target, classes.DATA_TYPES):
            return ()
        plain = tuple(self.ask("plain", target))
        return plain if plain and type(plain[0]) in classes.DATA_TYPES else ()

    def _converted(self, target: object, kind: type) -> tuple[Any, ...]:
        """What `list(target)`, `float(target)` or the like gives, if `kind` is such a type and that works."""
        converted = tuple(self.ask("convert", target, kind.__name__)) if kind in classes.DATA_TYPES else ()
        return converted if converted and type(converted[0]) is kind else ()

    def _plain_or_fail(self, target: object, kind: type, what: str) -> Any:
        plain = self._plain(target) or self._converted(target, kind)
        if not plain:
            name = classes.name_of(type(target))
            self.fail(f"The test uses {what} on a plain value, but the code gave an object of the class `{name}`.")
        return plain[0]

    def _operate_here(self, name: str, target: Any, *args: object) -> Any:
        """Use an operator on the plain value of an object, so that the other operand stays on this end."""
        if name == "__contains__":
            is_iterable = not self._plain(target) and {"__iter__", "__getitem__"} & vars(type(target)).keys()
            return args[0] in (iter(target) if is_iterable else self._plain_or_fail(target, list, "`in`"))
        kind = float if type(args[0]) is int else type(args[0])
        method = getattr(self._plain_or_fail(target, kind, f"`{name}`"), name, None)
        return method(*args) if method else NotImplemented

    def exception_to_raise(self, op: str, args: Sequence[Any], reply: Sequence[Any]) -> BaseException:
        error: BaseException = reply[0]
        if self.is_proxy(error):
            error = self._made_harmless(error, ends_iteration=op == "operate" and args[1] in _ITERATING)
        elif is_failure(error):  # The test's own has come back.
            return error
        if len(reply) > 1 and type(reply[1]) is str:
            self.error_reports[id(error)] = reply[1]
            self.local.number(error)  # This keeps it alive, and so its id its own.
        return error

    def _made_harmless(self, error: BaseException, ends_iteration: bool) -> BaseException:
        self.uses.add(f"raises {classes.name_of(type(error))}")
        if isinstance(error, StopIteration) and not ends_iteration and not self.permits("StopIteration"):
            return RuntimeError("StopIteration")  # It would end a loop of the test's as if all were well.
        if classes.name_of(type(error)) == "SkipTest" and self.permits("SkipTest"):
            return unittest.SkipTest(*error.args)
        return error

    def split_exception(self, error: BaseException) -> list[Any]:
        if is_failure(error):  # Its message has the expected value.
            return ["", (), (), None]
        return [*super().split_exception(error)[:3], None]


def _family(name: str) -> str:
    """One solution may have `__imul__` or `__gt__` where Python falls back on another's `__mul__` or `__lt__`."""
    if name in classes.ORDER:
        return "__lt__"
    plain = f"__{name[3:]}"
    return plain if name[2] in "ri" and plain in classes.ARITHMETIC else name


def _identity(scalar: object) -> object:
    """1 equals 1.0, and 0.0 equals -0.0."""
    return type(scalar), scalar.hex() if type(scalar) is float else scalar


def is_failure(error: object) -> bool:
    """Whether an exception says that the test has failed."""
    return isinstance(error, AssertionError) or (
        isinstance(error, BaseException) and type(error).__name__ in ("Failed", "Skipped", "XFailed", "Exit")
    )


async def _discarded(result: Any) -> bool:
    await result
    return False
