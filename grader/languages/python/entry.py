"""The code of a submission's entry file."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from grader.languages.python import analysis, modules, source
from grader.languages.python.modules import Module


class EntryFile(NamedTuple):
    """A submission's entry, and the files around it."""

    module: str  # its dotted name
    name: str  # its path from the source root
    script: str  # the path from there that a Python file with its code should have
    own: Mapping[str, bytes]  # the student's files, by path from the source root
    path: str  # in the submission
    submitted: Mapping[str, bytes]

    @property
    def data(self) -> bytes:
        return self.submitted[self.path]


class EntryCode:
    """An entry that is a plain Python file. Subclasses in `notebooks` add what Jupyter would provide."""

    def __init__(self, entry: EntryFile, text: str, cut_at: str, sources: dict[str, str] | None = None) -> None:
        self.file = entry.name
        self.sources = sources or {self.file: text}  # as the student wrote them, by the name of the file or cell
        self.sources_below_cut: frozenset[str] = frozenset()  # the names of those that lie wholly below `cut_at`
        self.header = analysis.header(text)  # where students write their names
        self.support: dict[str, bytes] = {}  # helper modules of the grader's that must lie beside the code
        self.cell_files: dict[str, bytes] = {}  # in which tracebacks and `inspect` find the source of cells
        self.notes: list[str] = []  # on what Jupyter would have run, and the grader does not
        self._entry = entry
        self._text = text
        self._above, self.below_cut = source.cut(text, cut_at)

    def own_files(self, data: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the student's files that the code can reach. `data` are the assignment's data files."""
        return dict(self._entry.own)

    def module(self, root: str, whole: bool, files: Collection[str] = ()) -> Module:
        """Compile the code as if it lay among `files` in the folder `root`. Unless `whole`, stop at `cut_at`."""
        return modules.compile_module(self.file, self._text if whole else self._above, root)

    def not_run(self, module: Module) -> dict[str, str]:
        """Return, by name, why something that the file seems to define is not in its compiled `module`."""
        return {}

    def script(self, whole: Module) -> bytes:
        """Return the code as the contents of a file that Python can run."""
        return self._entry.data
