"""The source files of an assignment's suites, and where each test stands in them."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.model.suites import Test
from grader.model.text import decode
from grader.visibility import java_source, python_source
from grader.visibility.units import Unit

_PARSERS = {".py": python_source.read_units, ".java": java_source.read_units}


class DefinitionSite(NamedTuple):
    container: Unit  # the class or file that a test is collected from
    definition: tuple[Unit, ...]  # its function, which may be inherited; nothing if the test is generated


class SuiteSources:
    """The files of an assignment's suites, by path. Each is parsed into units when it is first needed."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        self._units: dict[str, Unit] = {}

    def unit(self, name: str) -> Unit:
        """Return the unit of a whole file. One that is no source has no members."""
        if name not in self._units:
            parser = _PARSERS.get(PurePosixPath(name).suffix) if name in self.files else None
            self._units[name] = parser(name, decode(self.files[name])) if parser else Unit(name, set())
        return self._units[name]

    def all_units(self) -> list[Unit]:
        """Return the root unit of every Python and Java file."""
        return [self.unit(name) for name in self.files if PurePosixPath(name).suffix in _PARSERS]

    def locate(self, test: Test) -> DefinitionSite:
        """Find a test's class or file by its name, and its function there or, if it is inherited, by its line."""
        file = self._file_of(test)
        container = self.unit(file)
        if file.endswith(".py"):
            *classes, function = test.name.partition("[")[0].split("::")
        elif file.endswith(".java"):
            *classes, function = re.sub(r"\[.*?\]| \(\d+\)$", "", test.name).split(".")
            if not (classes and container.members_named(classes[0])):  # The name may leave out the file's own class.
                classes.insert(0, PurePosixPath(file).stem)
        else:
            return DefinitionSite(container, ())
        for name in classes:
            container = next(reversed(container.members_named(name)), container)
        if own := container.members_named(function):
            return DefinitionSite(container, tuple(own))
        for unit in self.unit(test.where.file).walk():
            if unit.parent and function in unit.names and unit.lines[0] <= test.where.line <= unit.lines[1]:
                return DefinitionSite(container, tuple(unit.parent.members_named(function)))
        return DefinitionSite(container, ())

    def _file_of(self, test: Test) -> str:
        """Return the path of the file that a test is collected from. A JUnit test's id has only the file's name."""
        if PurePosixPath(test.where.file).name == test.file:
            return test.where.file
        if test.file in self.files:
            return test.file
        return next((name for name in self.files if PurePosixPath(name).name == test.file), test.where.file)
