"""The code of a submission's entry file."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from grader.languages.python import analysis, modules, source
from grader.languages.python.modules import Module


class EntryFile(NamedTuple):
    name: str  # from the source root
    path: str  # in the submission
    submitted: Mapping[str, bytes]
    script: str  # what a Python file with its code should be called

    @property
    def data(self) -> bytes:
        return self.submitted[self.path]


class EntryCode:
    """An entry that is a plain Python file. Subclasses in `notebooks` add what Jupyter would provide."""

    def __init__(self, entry: EntryFile, text: str, cut_at: str) -> None:
        self.file = entry.name
        self.support: dict[str, bytes] = {}  # helper modules of the grader's that must lie beside the code
        self._entry = entry
        self._text = text
        self._above, self.below_cut = source.cut(text, cut_at)

    def own_files(self, own: Mapping[str, bytes], data: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the student's files that the code can reach, by path from the source root.

        `own` are those below the source root, and `data` are the assignment's data files.
        """
        return dict(own)

    def module(self, root: str, whole: bool) -> Module:
        """Compile the code as if it lay in the folder `root`: all of it if `whole`, or else what is above `cut_at`."""
        return modules.compile_module(self.file, self._text if whole else self._above, root)

    def add_script_imports(self, module: Module, files: Collection[str]) -> None:
        """Make `module` import the scripts among `files` that it starts with `%run`. Plain Python has no `%run`."""

    def notes(self) -> list[str]:
        """Return a note for each thing that Jupyter would have run, and the grader does not."""
        return []

    def not_run(self, module: Module) -> dict[str, str]:
        """Return, by name, why something that the file seems to define is not in its compiled `module`."""
        return {}

    def script(self, whole: Module) -> bytes:
        """Return the code as the contents of a file that Python can run."""
        return self._entry.data

    def staged(self) -> dict[str, bytes]:
        """Return the extra files that tracebacks of the compiled code refer to, by name."""
        return {}

    def sources(self) -> dict[str, str]:
        """Return the source text as the student wrote it, by the name of its file or cell."""
        return {self.file: self._text}

    def sources_below_cut(self) -> frozenset[str]:
        """Return the names in `sources` whose whole text lies below `cut_at`."""
        return frozenset()

    def header(self) -> str:
        """Return the text above the first definition, where students write their names."""
        return analysis.header(self._text)
