"""The files and versions of installed Python distributions, and of those that they need."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grader.model.errors import GraderError

if TYPE_CHECKING:
    from importlib.metadata import Distribution


def package_paths(names: tuple[str, ...]) -> list[Path]:
    """Return the files and folders at the top of site-packages of these distributions, and of all that they need."""
    installed = _with_dependencies(names)
    for name in names:
        if name not in installed:
            raise GraderError(f"The assignment needs the package {name}. Install it: pip install {name}")
    return sorted({path for name, each in installed.items() for path in _top_paths(each, name)})


def public_modules(names: tuple[str, ...]) -> list[str]:
    """Return the public top-level modules of these installed distributions, but not of those that they need."""
    installed = _with_dependencies(names)
    paths = [path for name in names for path in sorted(_top_paths(installed[name], name))]
    modules = [path for path in paths if path.suffix == ".py" or (path / "__init__.py").is_file()]
    return [path.name.removesuffix(".py") for path in modules if not path.name.startswith(("_", "."))]


def _top_paths(distribution: "Distribution", name: str) -> set[Path]:
    """Return a distribution's files and folders directly in site-packages. The grader's own are never given out."""
    if distribution.name == "rungrader":
        return set()
    tops = {file.parts[0] for file in distribution.files or () if not file.is_absolute()} - {"..", "__pycache__"}
    tops |= {name, *(distribution.read_text("top_level.txt") or "").split()}  # A system's package may list no files.
    paths = {Path(str(distribution.locate_file(top))) for top in tops}
    return set(filter(Path.exists, paths))


def _with_dependencies(names: tuple[str, ...]) -> dict[str, "Distribution"]:
    """Return these distributions and all that pip would install with them, by name, except those that are missing."""
    if not names:
        return {}
    from importlib import metadata  # Both are slow to load, and most assignments have no packages.

    from packaging.requirements import Requirement

    installed = {}
    pending = [(name, "") for name in names]  # each with one of its extras
    seen = set(pending)
    while pending:
        name, extra = pending.pop()
        try:
            distribution = installed[name] = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        requirements = distribution.requires if distribution.name != "rungrader" else None
        for requirement in map(Requirement, requirements or ()):
            if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
                needed = {(requirement.name, each) for each in ("", *requirement.extras)} - seen
                seen |= needed
                pending += needed
    return installed


def installed_versions(names: tuple[str, ...]) -> str:
    """Return the installed versions of these distributions, and of all that they need."""
    return ", ".join(sorted({f"{each.name} {each.version}" for each in _with_dependencies(names).values()}))


def link_or_copy(package: Path, target: Path) -> None:
    """Make `target` a link to a package's file or folder or, where links do not work, a copy of it."""
    with suppress(OSError):  # Windows lets few users make links, and Wine only pretends to.
        target.symlink_to(package)
    if target.exists():
        return
    if package.is_dir():
        shutil.copytree(package, target)
    else:
        shutil.copy(package, target)
