"""Exceptions cross as copies, of a class with the same name and bases."""

from typing import Any

from .classes import ProxyType

# Attributes that built-in exceptions do not keep in their `__dict__`.
_FIELDS: dict[type[BaseException], str] = {
    OSError: "errno strerror filename filename2",
    SystemExit: "code",
    StopIteration: "value",
    UnicodeError: "encoding object start end reason",
    SyntaxError: "msg filename lineno offset text",
    ImportError: "msg name path",
    NameError: "name",
    AttributeError: "name",
}
_MAX_CAUSES = 20


def is_failure(error: object) -> bool:
    """Return whether an exception is an assertion, or one with which pytest ends a test."""
    return isinstance(error, AssertionError) or (
        isinstance(error, BaseException) and type(error).__name__ in ("Failed", "Skipped", "XFailed", "Exit")
    )


def split(error: BaseException, is_from_tests: bool) -> list[Any]:
    """Return an exception's text, arguments, public attributes and cause, as far as the other end may see them."""
    if is_from_tests and is_failure(error):  # Its message has the expected value, as may the cause of any other.
        return ["", (), (), None]
    attributes = {name: value for name, value in vars(error).items() if not name.startswith("_")}
    for kind, names in _FIELDS.items():
        for name in names.split() if isinstance(error, kind) else ():
            if (value := getattr(error, name, None)) is not None:
                attributes[name] = value
    attributes = {name: value for name, value in attributes.items() if value is not error}
    args = (error.message, error.exceptions) if isinstance(error, BaseExceptionGroup) else error.args
    return [_text(error), args, tuple(attributes.items()), None if is_from_tests else _cause(error)]


def _text(error: BaseException) -> str:
    """Return `str(error)`, or "" if its `__str__` raises."""
    try:
        return str(error)
    except Exception:
        return ""


def _cause(error: BaseException) -> BaseException | None:
    """Return an exception's cause, or None if the chain of causes is circular or too long."""
    cause = error.__cause__
    for _ in range(_MAX_CAUSES):
        cause = None if cause is None else cause.__cause__
    return error.__cause__ if cause is None else None


def join(kind: Any, text: str, args: Any, attributes: Any, cause: Any) -> BaseException:
    """Build an exception of the class `kind` from the parts that `split` gives.

    The class's constructor is not called, as it may not accept the exception's `args`.
    """
    if not issubclass(kind, BaseException):
        raise TypeError("not an exception")
    built_in: Any = next(base for base in kind.__mro__ if type(base) is type and base.__module__ == "builtins")
    error: BaseException = built_in.__new__(kind, *(args if issubclass(kind, BaseExceptionGroup) else ()))
    error.args = args
    error.__cause__ = cause
    for name, value in attributes:
        if type(name) is not str or name.startswith("_"):
            raise ValueError("not a public attribute")
        setattr(error, name, value)
    if isinstance(kind, ProxyType):
        vars(error)["_text"] = str(text)
    return error
