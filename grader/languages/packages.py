"""Where the installed packages that an assignment names, and those that they need, lie."""

import csv
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grader.model.errors import GraderError

if TYPE_CHECKING:
    from importlib.metadata import Distribution


def package_paths(names: tuple[str, ...]) -> list[Path]:
    """The files and folders at the top of site-packages that belong to these distributions, and to those they need."""
    installed = _with_dependencies(names)
    for name in names:
        if name not in installed:
            raise GraderError(f"The assignment needs the package {name}. Install it: pip install {name}")
    paths: set[Path] = set()
    for name, distribution in installed.items():
        if distribution.name != "rungrader":
            tops = _top_names(distribution) - {"..", "__pycache__"}
            tops |= {*(distribution.read_text("top_level.txt") or "").split(), name}
            paths |= {path for top in tops if (path := Path(str(distribution.locate_file(top)))).exists()}
    return sorted(paths)


def _with_dependencies(names: tuple[str, ...]) -> dict[str, "Distribution"]:
    """Return these distributions and all that they need, by name, without those that are not installed."""
    if not names:
        return {}
    from importlib import metadata

    installed = {}
    pending = [(name, "") for name in names]
    seen = set(pending)
    while pending:
        name, extra = pending.pop()
        with suppress(metadata.PackageNotFoundError):
            installed[name] = metadata.distribution(name)
            if installed[name].name != "rungrader":
                needed = set(_dependencies(installed[name], extra)) - seen
                seen |= needed
                pending += needed
    return installed


def _dependencies(distribution: "Distribution", extra: str) -> Iterator[tuple[str, str]]:
    """Yield the name and extra of each distribution that pip would install for `distribution[extra]`."""
    from packaging.requirements import Requirement

    for requirement in map(Requirement, distribution.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
            yield from ((requirement.name, each) for each in ("", *requirement.extras))


def public_modules(names: tuple[str, ...]) -> list[str]:
    """The public modules at the top of these distributions, which must be installed."""
    from importlib import metadata

    modules = []
    for distribution in map(metadata.distribution, names):
        for top in sorted(_top_names(distribution)):
            is_package = Path(str(distribution.locate_file(top)), "__init__.py").is_file()
            if (is_package or top.endswith(".py")) and not top.startswith(("_", ".")):
                modules.append(top.removesuffix(".py"))
    return modules


def installed_versions(names: tuple[str, ...]) -> str:
    """Return the installed versions of these distributions, and of all that they need."""
    return ", ".join(sorted({f"{each.name} {each.version}" for each in _with_dependencies(names).values()}))


def _top_names(distribution: "Distribution") -> set[str]:
    """`files` makes an object for each of thousands of files, which takes longer than grading a small submission."""
    if record := distribution.read_text("RECORD"):
        return {row[0].partition("/")[0] for row in csv.reader(record.splitlines()) if row} - {""}
    return {file.parts[0] for file in distribution.files or ()}


def link_or_copy(package: Path, place: Path) -> None:
    with suppress(OSError):  # Windows lets few users make links, and Wine only pretends to.
        place.symlink_to(package)
    if place.exists():
        return
    if package.is_dir():
        shutil.copytree(package, place)
    else:
        shutil.copy(package, place)
