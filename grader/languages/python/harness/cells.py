"""Loading a notebook goes on after a statement that raises, as a student would go on with the next cell."""

from .errors import encode_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .importer import Importer


def apply_skips(importer: "Importer", request: "dict[str, Any]", report: "Callable[[str], None] | None" = None) -> None:
    """Make the importer skip the statements that a `load` request names, and the rest of any cell that fails."""
    importer.skipped = {(module, index) for module, index in request["skip"]}
    if "cells" in request:
        importer.recover = CellRecovery(importer, report, *request["cells"]).recover


class CellRecovery:
    def __init__(
        self, importer: "Importer", report: "Callable[[str], None] | None", ends: list[int], definitions: list[int]
    ) -> None:
        """If the entry's statement `i` fails, those from there up to `ends[i]` are skipped, except `definitions`."""
        self.importer = importer
        self.ends = ends
        self.definitions = set(definitions)
        self.report = report

    def recover(self, module: str, index: int, error: BaseException) -> bool:
        """Report a failed statement and skip the rest of its cell. Return False if loading must stop instead."""
        if module != self.importer.entry or isinstance(error, MemoryError):
            return False
        if self.report:
            self.report(f'"failed":true,{encode_error(error, self.importer.root)}')
        rest = range(index + 1, self.ends[index])
        self.importer.skipped |= {(module, later) for later in rest if later not in self.definitions}
        return True
