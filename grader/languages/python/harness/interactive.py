"""Running statements as the interactive prompt does, for doctests."""

import builtins
import sys

from .errors import encode_error
from .hints import Any
from .values import quote

_MAX_SUMMARY_LENGTH = 100_000


class Prompt:
    """An interactive prompt. Its statements share a copy of the entry's names, as the examples of one doctest do."""

    def __init__(self, names: dict[str, Any], as_main: bool, root: str) -> None:
        self.names = dict(names)
        if as_main:  # Under `python -m doctest`, a text file does not meet the entry's variables, like `_` or `sum`.
            hiding = {name for name in ("_", *vars(builtins)) if name == "_" or not callable(names.get(name))}
            self.names = {name: value for name, value in names.items() if name not in hiding}
            self.names["__name__"] = "__main__"
        self.root = root
        self.showed_value = False

    def execute(self, source: str) -> str:
        """Run one statement, and return the JSON members of the reply: whether it showed a value, or its error."""
        self.showed_value = False
        sys.displayhook = self.show
        try:
            exec(compile(source, "<doctest>", "single", dont_inherit=True, optimize=0), self.names)
        except BaseException as error:
            return f'{encode_error(error, self.root)},"summary":{quote(_summary(error)[:_MAX_SUMMARY_LENGTH])}'
        return '"returned":true' if self.showed_value else '"returned":false'

    def show(self, value: object) -> None:
        """Act as `sys.displayhook`, and note whether there was a value to show."""
        self.showed_value = value is not None
        sys.__displayhook__(value)


def _summary(error: BaseException) -> str:
    """Return the last lines of an exception's traceback. The `traceback` module would make every fork slower."""
    kind = type(error)
    name = kind.__qualname__
    if kind.__module__ not in ("__main__", "builtins"):
        name = f"{kind.__module__}.{name}"
    try:
        text = (error.msg or "<no detail available>") if isinstance(error, SyntaxError) else str(error)
        notes = [f"{note}\n" for note in getattr(error, "__notes__", ())]
    except BaseException:
        return f"{name}: <exception str() failed>\n"
    return "".join([f"{name}: {text}\n" if text else f"{name}\n", *notes])
