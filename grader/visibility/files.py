"""Which files of an assignment's folder a public suite runs with. A student bundle holds the same ones."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.model.text import decode
from grader.visibility import java_source, python_source
from grader.visibility.folder import is_hidden
from grader.visibility.python_source import PYTEST_IMPLICIT_FILES
from grader.visibility.syntax import walk_source
from grader.visibility.units import HOLE

_SOURCES = (".py", ".java")
_LONGEST_COMMAND = 200
_BETWEEN_WORDS = re.compile(r"""[\s<>|;=,"']+""")


@dataclass
class FileUsage:
    """The files that some groups need, from the surest evidence down."""

    opened: set[str] = field(default_factory=set)  # on the reference, or imported anywhere
    named: set[str] = field(default_factory=set)  # by a string that can mean no other file
    listed: set[str] = field(default_factory=set)  # the data files of folders whose entries were looked through
    guessed: set[str] = field(default_factory=set)  # that a string may mean

    @classmethod
    def union(cls, usages: Iterable["FileUsage"]) -> "FileUsage":
        total = cls()
        for usage in usages:
            total.opened |= usage.opened
            total.named |= usage.named
            total.listed |= usage.listed
            total.guessed |= usage.guessed
        return total


def public_files(usage: FileUsage, public: FileUsage, hidden: FileUsage) -> set[str]:
    """Return the files of a public suite with this `usage`. `public` and `hidden` are of all the groups."""
    only_hidden = (hidden.opened | hidden.named | hidden.listed) - public.opened - public.named - public.listed
    allowed = (
        usage.opened | ((usage.named | usage.listed) - disputed_files(public, hidden)) | (usage.guessed - only_hidden)
    )
    allowed -= {name for name in hidden.opened - public.opened if is_source(name)}
    markers = {(folder / "__init__.py").as_posix() for name in allowed for folder in PurePosixPath(name).parents}
    return {name for name in allowed | markers if not is_hidden(name)}


def disputed_files(public: FileUsage, hidden: FileUsage) -> set[str]:
    """Return the data files that a public test may need, though only hidden tests are seen to use them."""
    wanted = (public.named | public.listed) - public.opened
    found = wanted & (hidden.opened | (hidden.named - public.named))
    return {name for name in found if not is_hidden(name) and not is_source(name)}


def is_source(name: str) -> bool:
    return name.endswith(_SOURCES)


class SuiteFolder:
    """The files that a suite was run with. Those called like one of `entries` are copies of the solution.

    No string or import leads to those, nor to a Java source, which counts only if the compiler has used it.
    """

    def __init__(self, files: Mapping[str, bytes], entries: Collection[str]) -> None:
        self._files = files
        self._by_ending: defaultdict[str, set[str]] = defaultdict(set)
        self._by_folder: defaultdict[str, set[str]] = defaultdict(set)
        for name in files:
            path = PurePosixPath(name)
            self._by_folder[path.parent.as_posix()].add(name)
            for start in range(len(path.parts)) if path.name not in entries and path.suffix != ".java" else ():
                self._by_ending["/".join(path.parts[start:])].add(name)

    def usage(self, paths: Collection[str], opened: Iterable[str], listed_folders: Iterable[str]) -> FileUsage:
        """Return what a suite needs, from what it did on the reference and from its sources."""
        usage = FileUsage(opened={*paths, *opened} & self._files.keys())
        usage.listed = {name for folder in listed_folders for name in self._by_folder[folder] if not is_source(name)}
        folders = {folder for path in paths if path.endswith(".py") for folder in PurePosixPath(path).parents}
        usage.opened |= {
            (each / name).as_posix() for each in folders for name in PYTEST_IMPLICIT_FILES
        } & self._files.keys()
        seen: set[str] = set()
        while sources := set(filter(is_source, usage.opened | usage.named)) - seen:
            seen |= sources
            for source in sorted(sources):
                text = decode(self._files[source])
                if source.endswith(".py"):
                    self._add_imports(source, python_source.imported_paths(walk_source(text)), usage)
                    self._add_strings(source, python_source.strings(text), usage)
                else:  # The compiler has found the classes that it uses.
                    self._add_strings(source, java_source.strings(text), usage)
        return usage

    def _add_imports(self, source: str, paths: Iterable[str], usage: FileUsage) -> None:
        # Any code may add to the import path, so each folder from which something was loaded may be on it.
        import_path = [*PurePosixPath(source).parents, *sorted(_folders(usage.opened))]
        for path in paths:
            usage.opened |= self._resolved(path, import_path[:1] if path.startswith(".") else import_path)

    def _add_strings(self, source: str, strings: Iterable[str], usage: FileUsage) -> None:
        own_folder, used_folders = PurePosixPath(source).parent, _folders(usage.opened)
        for string in strings:
            for word in _words(string):
                if HOLE in word:
                    usage.guessed |= self._siblings(word, usage.opened)
                elif (candidates := self._by_ending.get(_ending(word), set())) and not candidates <= usage.opened:
                    near = self._resolved(word, [own_folder, PurePosixPath()])
                    near = near or {name for name in candidates if PurePosixPath(name).parent in used_folders}
                    usage.named |= near
                    usage.guessed |= set() if near else candidates

    def _resolved(self, path: str, folders: Iterable[PurePosixPath]) -> set[str]:
        """Return the file that a relative path means from the first of these folders in which it means one."""
        for folder in folders:
            name = posixpath.normpath(folder / path)
            if name in self._by_ending.get(name, ()):
                return {name}
        return set()

    def _siblings(self, word: str, opened: set[str]) -> set[str]:
        """Return the data files that fit a name with holes, and are like one that was opened.

        That one fits too and lies in the same folder, or it has the same stem, as a second accepted answer may.
        """
        folder, _, pattern = _ending(word).rpartition("/")
        fits = re.compile("[^/]*".join(map(re.escape, pattern.split(HOLE)))).fullmatch
        data = [PurePosixPath(name) for name in opened if not is_source(name)]
        homes = data if pattern.strip(HOLE) else []  # Every name fits a bare hole.
        folders = {path.parent for path in homes if fits(path.name)}
        places = {(path.parent, path.stem) for path in homes}
        stems = {path.stem for path in data}
        return {
            path.as_posix()
            for path in map(PurePosixPath, self._files)
            if fits(path.name) and not is_source(path.name)
            if path.parent in folders
            or (path.parent, path.stem) in places
            or (path.stem in stems and f"/{path.parent}".endswith(f"/{folder}"))
        }


def _folders(names: Iterable[str]) -> set[PurePosixPath]:
    return {PurePosixPath(name).parent for name in names}


def _ending(path: str) -> str:
    """Return a path without the `/`, `./` and `../` at its start."""
    return re.sub(r"^(\.{0,2}/)+", "", path)


def _words(string: str) -> Iterator[str]:
    """Yield a string and, as it may be a shell command, its words."""
    if len(string) <= _LONGEST_COMMAND and "\n" not in string:
        yield from filter(None, {re.sub(f"{HOLE}+", HOLE, each) for each in (string, *_BETWEEN_WORDS.split(string))})
