"""Finding JUnit: among the course's jars, in the folder that JUNIT_HOME names, or where Debian installs it."""

import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.model.errors import NotInstalled

PACKAGES = ("org.junit.", "junit.", "org.hamcrest.", "org.opentest4j.", "org.apiguardian.")
RESOURCES = ".class-path"  # the folder of a suite's resources, in the working folder
SYSTEM = Path("/usr/share/java")
_MARKERS = {
    4: {"org/junit/runner/JUnitCore.class"},
    5: {"org/junit/platform/launcher/Launcher.class", "org/junit/jupiter/engine/JupiterTestEngine.class"},
}
_DEBIAN = {
    4: "junit4",
    5: """junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-jupiter-migrationsupport
        junit-platform-commons junit-platform-engine junit-platform-launcher opentest4j apiguardian-api
        univocity-parsers""",
}
_IMPORTS = {
    4: re.compile(r"\borg\.junit\.(\*|Test\b|runner\.)|\bjunit\.framework\."),
    5: re.compile(r"\borg\.junit\.jupiter\."),
}


class JUnitJars(NamedTuple):
    """The versions of JUnit that can be run, and their jars."""

    versions: tuple[int, ...]  # that can be run
    installed: tuple[str, ...]  # the jars that the course does not provide
    class_path: tuple[str, ...]  # with the course's jars

    def needed_by(self, sources: Iterable[str]) -> list[int]:
        """Return the versions of JUnit that these sources use. Raise `NotInstalled` if one is missing."""
        text = "\n".join(sources)
        needed = [version for version, pattern in _IMPORTS.items() if pattern.search(text)]
        for version in needed:
            if version not in self.versions:
                raise NotInstalled(
                    f"These tests need JUnit {version}. On Debian or Ubuntu: apt-get install junit{version}. "
                    "Elsewhere, download the jar `junit-platform-console-standalone` from junit.org, and set the "
                    "variable JUNIT_HOME to its folder. A course can also put that jar among its `provided` files."
                )
        return needed


def find(provided: Sequence[str]) -> JUnitJars:
    """Locate JUnit 4 and 5, given the course's jars, and fill in from JUNIT_HOME and then from the system.

    A course that has only part of a JUnit gets the installed one whole, as parts of two versions do not fit.
    """
    versions = _versions_in(provided)
    first: list[str] = []
    if home := os.environ.get("JUNIT_HOME"):
        jars = sorted(str(path.resolve()) for path in Path(home).glob("*.jar"))
        if added := _versions_in(jars) - versions:
            first += jars
            versions |= added
    for version in sorted(_DEBIAN.keys() - versions):
        jars = [str(SYSTEM / f"{name}.jar") for name in _DEBIAN[version].split()]
        if os.path.isfile(jars[0]):
            first += filter(os.path.isfile, jars)
            versions.add(version)
    last = [str(path) for path in [SYSTEM / "hamcrest.jar"] if path.is_file()]
    return JUnitJars(tuple(sorted(versions)), (*first, *last), (*first, *provided, *last))


def _versions_in(jars: Iterable[str]) -> set[int]:
    """Return the major versions of JUnit that these jars together can run."""
    names: set[str] = set()
    for jar in jars:
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
            names.update(archive.namelist())
    return {version for version, markers in _MARKERS.items() if markers <= names}
