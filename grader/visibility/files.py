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
from grader.visibility.syntax import walk_source
from grader.visibility.units import WILDCARD

_MAX_COMMAND_LENGTH = 200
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
    """Return the files that a public suite with this `usage` may have.

    `public` and `hidden` are the usage of all public groups, and of all hidden ones.
    """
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
    """Return whether a file of a suite is code, and not data."""
    return name.endswith((".py", ".java"))


class SuiteFolder:
    """The files that a suite was run with, indexed to find which of them an import or a string means.

    Neither leads to a file called like one of `entries`, which is a copy of the solution, nor to a Java source, which
    counts only if the compiler has used it.
    """

    def __init__(self, files: Mapping[str, bytes], entries: Collection[str]) -> None:
        self._files = files
        self._by_tail: defaultdict[str, set[str]] = defaultdict(set)
        self._by_folder: defaultdict[str, set[str]] = defaultdict(set)
        for name in files:
            path = PurePosixPath(name)
            self._by_folder[path.parent.as_posix()].add(name)
            if path.name not in entries and path.suffix != ".java":
                for start in range(len(path.parts)):
                    self._by_tail["/".join(path.parts[start:])].add(name)

    def usage(self, paths: Collection[str], opened: Iterable[str], listed_folders: Iterable[str]) -> FileUsage:
        """Return the files that the suite in `paths` needs.

        They are those that it `opened` or listed on the reference, and those that its imports and strings lead to.
        """
        usage = FileUsage(opened={*paths, *opened} & self._files.keys())
        usage.listed = {name for folder in listed_folders for name in self._by_folder[folder] if not is_source(name)}
        implicit = python_source.implicit_files(path for path in paths if path.endswith(".py"))
        usage.opened |= implicit & self._files.keys()
        seen: set[str] = set()
        while sources := set(filter(is_source, usage.opened | usage.named)) - seen:
            seen |= sources
            for source in sorted(sources):
                text = decode(self._files[source])
                if source.endswith(".py"):
                    self._add_imports(source, python_source.imported_paths(walk_source(text)), usage)
                    self._add_strings(source, python_source.string_literals(text), usage)
                else:  # The compiler has found the classes that it uses.
                    self._add_strings(source, java_source.string_literals(text), usage)
        return usage

    def _add_imports(self, source: str, paths: Iterable[str], usage: FileUsage) -> None:
        """Add to `usage.opened` the files that the imported `paths` of the file `source` resolve to."""
        # Any code may add to the import path, so each folder from which something was loaded may be on it.
        import_path = [*PurePosixPath(source).parents, *sorted(_parent_folders(usage.opened))]
        for path in paths:
            usage.opened |= self._resolve(path, import_path[:1] if path.startswith(".") else import_path)

    def _add_strings(self, source: str, strings: Iterable[str], usage: FileUsage) -> None:
        """Add to `usage` the files that the `strings` of the file `source` name for certain, or may name."""
        own_folder, used_folders = PurePosixPath(source).parent, _parent_folders(usage.opened)
        for string in strings:
            for word in _words(string):
                candidates = self._by_tail.get(_strip_leading_dots(word), set())
                if WILDCARD in word:
                    usage.guessed |= self._match_wildcards(word, usage.opened)
                elif not candidates <= usage.opened:
                    near = self._resolve(word, [own_folder, PurePosixPath()])
                    near = near or {name for name in candidates if PurePosixPath(name).parent in used_folders}
                    usage.named |= near
                    usage.guessed |= set() if near else candidates

    def _resolve(self, path: str, folders: Iterable[PurePosixPath]) -> set[str]:
        """Return, in a set, the first existing file that `path` names from one of `folders`; or an empty set."""
        for folder in folders:
            name = posixpath.normpath(folder / path)
            if name in self._by_tail.get(name, ()):
                return {name}
        return set()

    def _match_wildcards(self, word: str, opened: set[str]) -> set[str]:
        """Return the data files that match a file name with wildcards, and resemble one that was `opened`.

        That one matches too and lies in the same folder, or it has the same stem, as a second accepted answer may.
        """
        folder, _, pattern = _strip_leading_dots(word).rpartition("/")
        fits = re.compile("[^/]*".join(map(re.escape, pattern.split(WILDCARD)))).fullmatch
        data = [PurePosixPath(name) for name in opened if not is_source(name)]
        models = data if pattern.strip(WILDCARD) else []  # Every name fits a bare wildcard.
        folders = {path.parent for path in models if fits(path.name)}
        places = {(path.parent, path.stem) for path in models}
        stems = {path.stem for path in data}
        return {
            path.as_posix()
            for path in map(PurePosixPath, self._files)
            if fits(path.name) and not is_source(path.name)
            if path.parent in folders
            or (path.parent, path.stem) in places
            or (path.stem in stems and f"/{path.parent}".endswith(f"/{folder}"))
        }


def _parent_folders(names: Iterable[str]) -> set[PurePosixPath]:
    return {PurePosixPath(name).parent for name in names}


def _strip_leading_dots(path: str) -> str:
    """Return a path without the `/`, `./` and `../` at its start."""
    return re.sub(r"^(\.{0,2}/)+", "", path)


def _words(string: str) -> Iterator[str]:
    """Yield a string and, as it may be a shell command, its words."""
    if len(string) <= _MAX_COMMAND_LENGTH and "\n" not in string:
        yield from filter(
            None, {re.sub(f"{WILDCARD}+", WILDCARD, each) for each in (string, *_BETWEEN_WORDS.split(string))}
        )
