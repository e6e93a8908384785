"""The source files of an assignment's suites, and where each test stands in them."""

from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.model.suites import Test
from grader.model.text import decode
from grader.visibility import java_source, python_source
from grader.visibility.units import Unit


class _Language(NamedTuple):
    read_units: Callable[[str, str], Unit]
    test_names: Callable[[Test], list[str]]


_LANGUAGES = {
    ".py": _Language(python_source.read_units, python_source.test_names),
    ".java": _Language(java_source.read_units, java_source.test_names),
}


class DefinitionSite(NamedTuple):
    container: Unit  # the class or file that a test is collected from
    definition: tuple[Unit, ...]  # its function, which may be inherited; nothing if the test is generated


class SuiteSources:
    """Each file is parsed when it is first asked for."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        self._units: dict[str, Unit] = {}
        self._places: dict[tuple[str, str], DefinitionSite] = {}
        self._by_name: dict[str, list[str]] = {}
        for name in files:
            self._by_name.setdefault(PurePosixPath(name).name, []).append(name)

    def unit(self, name: str) -> Unit:
        """Return the unit of a whole file. One that is no source has no members."""
        if name not in self._units:
            language = _LANGUAGES.get(PurePosixPath(name).suffix) if name in self.files else None
            self._units[name] = language.read_units(name, decode(self.files[name])) if language else Unit(name, set())
        return self._units[name]

    def all_units(self) -> list[Unit]:
        return [self.unit(name) for name in self.files if PurePosixPath(name).suffix in _LANGUAGES]

    def locate(self, test: Test) -> DefinitionSite:
        key = test.id, test.where.file
        if key not in self._places:
            self._places[key] = self._find(test)
        return self._places[key]

    def _find(self, test: Test) -> DefinitionSite:
        file = self._file_of(test)
        container = self.unit(file)
        if not (language := _LANGUAGES.get(PurePosixPath(file).suffix)):
            return DefinitionSite(container, ())
        *classes, function = language.test_names(test)
        if language is _LANGUAGES[".java"] and not (classes and container.named(classes[0])):
            classes.insert(0, PurePosixPath(file).stem)
        for name in classes:
            container = next(reversed(container.named(name)), container)
        if own := container.named(function):
            return DefinitionSite(container, tuple(own))
        for unit in self.unit(test.where.file).walk():
            if unit.parent and function in unit.names and unit.lines[0] <= test.where.line <= unit.lines[1]:
                return DefinitionSite(container, tuple(unit.parent.named(function)))
        return DefinitionSite(container, ())

    def _file_of(self, test: Test) -> str:
        """Return the path of the file that a test is collected from. A JUnit test's id has only the file's name."""
        if PurePosixPath(test.where.file).name == test.file:
            return test.where.file
        return test.file if test.file in self.files else self._by_name.get(test.file, [test.where.file])[0]
