"""The end that runs tests. It must never send a value that a test expects."""

import operator
from abc import abstractmethod
from collections.abc import Collection, Sequence
from types import ModuleType
from typing import Any, NoReturn

from . import classes, subclasses
from .exceptions import is_failure
from .peer import Peer

__tracebackhide__ = True  # pytest leaves this file out of the tracebacks that it shows.

# With these a test compares a plain result, so their operands are what it expects.
_COMPARING = classes.ARITHMETIC | classes.ORDER | {"__contains__"}
_PREDICATE_NAMES = "startswith endswith count index rindex find rfind issubset issuperset isdisjoint equals isin eq"
_PREDICATES = frozenset(_PREDICATE_NAMES.split())
_BY_VALUE = (str, int, float)
_MAX_SCALARS = 1000
_ITERATING = ("__next__", "__anext__")


class Caller(Peer):
    """The tests' end. It evaluates comparisons locally, so that the code never sees an expected value.

    Some operations could leak such a value or fake a pass. Each has a name, which `uses` records. `permitted` has the
    names that the test needed with the reference; None permits all.
    """

    def __init__(self, permitted: Collection[str] | None = None, is_guarded: bool = True) -> None:
        super().__init__(holds_code=False, is_guarded=is_guarded)
        self.permitted = permitted
        self.uses: set[str] = set()
        self.explanations: list[str] = []  # of what was refused, in case the test fails
        self.error_reports: dict[int, str] = {}  # by the id of each exception from the other end, the harness's reply
        self._scalars: dict[object, object] = {}  # arguments, so that an equal result is the same object

    @abstractmethod
    def fail(self, reason: str) -> NoReturn:
        """Fail the test, in a way that it cannot catch."""

    def permits(self, use: str) -> bool:
        """Record that the test needs the risky operation `use`, and return whether it is permitted."""
        self.uses.add(use)
        return self.permitted is None or use in self.permitted

    def get(self, target: object, name: str) -> Any:
        """Return a remote attribute. A method like `startswith` is taken from a local copy, unless it is permitted."""
        value = super().get(target, name)
        is_method = name in _PREDICATES and callable(value) and not issubclass(type(target), type | ModuleType)
        if is_method and not self.permits(f".{name}"):
            kind = next((each for each in (str, set) if hasattr(each, name) and not hasattr(list, name)), list)
            return getattr(self._plain_or_fail(target, kind, f"`.{name}`"), name)
        return value

    def call(self, function: object, args: Sequence[object], keywords: dict[str, object]) -> Any:
        """Call a remote function. A scalar result that equals an earlier argument is that same object, for `is`."""
        for value in (*args, *keywords.values()):
            if type(value) in _BY_VALUE and len(self._scalars) < _MAX_SCALARS:
                self._scalars[_scalar_key(value)] = value
        result = super().call(function, args, keywords)
        if type(result) not in _BY_VALUE:
            return result
        return self._scalars.get(_scalar_key(result), result)

    def operate(self, name: str, target: object, *args: object) -> Any:
        """Apply a special method to a proxy. Comparisons run locally, and `__exit__` cannot swallow a failure."""
        if name in ("__eq__", "__ne__"):
            result = self._compare(name, target, *args)
            return self._compare_data(name, target, *args) if result is NotImplemented else result
        if name in _COMPARING and not all(map(self.is_proxy, args)) and not self.permits(_operator_family(name)):
            return self._operate_locally(name, target, *args)
        if name in ("__iter__", "__getitem__") and type(target).__module__ != "builtins":
            self.uses.add("__contains__")  # With either, `in` works too.
        result = super().operate(name, target, *args)
        if name in ("__exit__", "__aexit__") and is_failure(args[1]):
            return _await_and_return_false(result) if name == "__aexit__" else False
        return result

    def _compare(self, name: str, target: object, other: object) -> Any:
        """Evaluate `__eq__` or `__ne__` on a proxy without sending a value of the test's. May give NotImplemented.

        Between two proxies the code's own method decides, unless it also claims to equal an unrelated object.
        """
        if not self.is_proxy(other):
            if plain := self._fetch_plain(target):
                return getattr(operator, name)(plain[0], other)
            converted = self._fetch_converted(target, type(other))
            if converted and converted[0] == other:
                return super().operate(name, target, other)  # The code has given that value itself, so it is no secret.
            if other is not None:
                self.explanations.append(
                    f"The test compares an object of the class `{classes.name_of(type(target))}` with a value of its "
                    "own, and the object's `__eq__` is not shown what a test expects."
                )
            return NotImplemented
        result = super().operate(name, target, other)
        says_equal = result is not NotImplemented and result is not (name == "__ne__")
        if says_equal and self.ask("equals anything", target) is not False:
            kind = classes.name_of(type(target))
            self.explanations.append(f"`{kind}.__eq__` claims that its object equals anything, so it does not count.")
            return name == "__ne__"
        return result

    def _compare_data(self, name: str, target: object, other: object) -> Any:
        """Compare the current items of a remote `list` or `dict` subclass with a plain one.

        Python does so when the subclass's own method declines. For other operands, return NotImplemented.
        """
        base = subclasses.base_of(type(target))
        if base in subclasses.MUTABLE and type(other) is base and (converted := self._fetch_converted(target, base)):
            return getattr(operator, name)(converted[0], other)
        return NotImplemented

    def _fetch_plain(self, target: object) -> tuple[Any, ...]:
        """Return, in a tuple, the built-in value of a proxy whose class derives from a built-in type; else ()."""
        if not isinstance(target, classes.DATA_TYPES):
            return ()
        plain = tuple(self.ask("plain", target))
        return plain if plain and type(plain[0]) in classes.DATA_TYPES else ()

    def _fetch_converted(self, target: object, kind: type) -> tuple[Any, ...]:
        """Return, in a tuple, what `kind(target)` gives on the other end for a built-in `kind`; else ()."""
        converted = tuple(self.ask("convert", target, kind.__name__)) if kind in classes.DATA_TYPES else ()
        return converted if converted and type(converted[0]) is kind else ()

    def _plain_or_fail(self, target: object, kind: type, what: str) -> Any:
        """Return the built-in value of a proxy, converted to `kind` if need be, or else fail the test."""
        plain = self._fetch_plain(target) or self._fetch_converted(target, kind)
        if not plain:
            name = classes.name_of(type(target))
            self.fail(f"The test uses {what} on a plain value, but the code gave an object of the class `{name}`.")
        return plain[0]

    def _operate_locally(self, name: str, target: Any, *args: object) -> Any:
        """Use an operator on the plain value of an object, so that the other operand stays on this end."""
        if name == "__contains__":
            is_iterable = not self._fetch_plain(target) and {"__iter__", "__getitem__"} & vars(type(target)).keys()
            return args[0] in (iter(target) if is_iterable else self._plain_or_fail(target, list, "`in`"))
        kind = float if type(args[0]) is int else type(args[0])
        method = getattr(self._plain_or_fail(target, kind, f"`{name}`"), name, None)
        return method(*args) if method else NotImplemented

    def exception_to_raise(self, op: str, args: Sequence[Any], reply: Sequence[Any]) -> BaseException:
        """Return the exception for a `raise` reply, made safe for the test, and record where it came from."""
        error: BaseException = reply[0]
        if self.is_proxy(error):
            # To `doctest`, what an example raises is a result like any other.
            is_expected = op == "example" or (op == "operate" and args[1] in _ITERATING)
            if isinstance(error, StopIteration) and not is_expected and not self.permits("StopIteration"):
                error = RuntimeError("StopIteration")  # It would end a loop of the test's as if all were well.
        elif is_failure(error):  # The test's own has come back.
            return error
        if len(reply) > 1 and type(reply[1]) is str:
            self.error_reports[id(error)] = reply[1]
            self.tables.local.number(error)  # Keep a reference, so that Python cannot reuse the id.
        return error


def _operator_family(name: str) -> str:
    """Return the name under which an operator is permitted: `__mul__` for `__imul__` and `__rmul__` too.

    One solution may have `__imul__` or `__gt__` where Python falls back on another's `__mul__` or `__lt__`.
    """
    if name in classes.ORDER:
        return "__lt__"
    plain = f"__{name[3:]}"
    return plain if name[2] in "ri" and plain in classes.ARITHMETIC else name


def _scalar_key(scalar: object) -> object:
    """Return a dict key for a scalar that tells 1 from 1.0, and 0.0 from -0.0."""
    return type(scalar), scalar.hex() if type(scalar) is float else scalar


async def _await_and_return_false(result: Any) -> bool:
    await result
    return False
