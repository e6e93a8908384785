"""Loading a notebook goes on after a statement that raises, as a student would go on with the next cell."""

from .errors import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .importing import Importer


class Cells:
    def __init__(
        self, importer: "Importer", report: "Callable[[str], None] | None", ends: list[int], definitions: list[int]
    ) -> None:
        """If the entry's statement `i` fails, those from there up to `ends[i]` are left out, but for `definitions`."""
        self.importer = importer
        self.ends = ends
        self.definitions = set(definitions)
        self.report = report

    def recover(self, module: str, index: int, error: BaseException) -> bool:
        """Whether loading can go on."""
        if module != self.importer.entry or isinstance(error, MemoryError):
            return False
        if self.report:
            self.report(f'"failed":true,{describe(error, self.importer.root)}')
        rest = range(index + 1, self.ends[index])
        self.importer.skipped |= {(module, later) for later in rest if later not in self.definitions}
        return True
