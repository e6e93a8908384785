"""Loading a notebook goes on after a statement that raises, as a student would go on with the next cell."""

from collections.abc import Callable

from .errors import encode_error
from .hints import Any
from .importer import Importer


def apply_skips(importer: Importer, request: dict[str, Any], report: Callable[[str], None] | None = None) -> None:
    """Make the importer skip the statements that a `load` request names, and the rest of any cell that fails."""
    importer.skipped = {(module, index) for module, index in request["skip"]}
    if "cells" not in request:
        return
    # If the entry's statement `i` fails, those from there up to `ends[i]` are skipped, except `definitions`.
    ends = request["cells"][0]
    definitions = set(request["cells"][1])

    def recover(module: str, index: int, error: BaseException) -> bool:
        """Report a failed statement and skip the rest of its cell. Return False if loading must stop instead."""
        if module != importer.entry or isinstance(error, MemoryError):
            return False
        if report:
            report(f'"failed":true,{encode_error(error, importer.root)}')
        rest = set(range(index + 1, ends[index])) - definitions
        importer.skipped |= {(module, later) for later in rest}
        return True

    importer.recover = recover
