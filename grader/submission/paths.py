"""What the path of a submitted file says about it."""

import re
from collections.abc import Iterable

from grader.model.assignment import BUNDLE_FOLDER

ARCHIVE_SUFFIXES = (".zip", ".gz", ".gzip", ".tgz", ".tar", ".bz2", ".xz", ".rar", ".7z")
_CLUTTER = {
    BUNDLE_FOLDER,
    "__MACOSX",
    "__pycache__",
    "node_modules",
    "site-packages",
    "venv",
    "Thumbs.db",
    "desktop.ini",
}
_ENVIRONMENT_MARKER = "pyvenv.cfg"
_ENVIRONMENT_PARTS = (_ENVIRONMENT_MARKER, "bin", "etc", "include", "Include", "Lib", "lib64", "Scripts", "share")
_SOURCE = re.compile(
    r"(\.(py|ipynb|java|kt|scala|c|h|cc|cpp|cxx|hpp|cs|go|rs|js|ts|rb|hs|ml|rkt|scm|r|jl|lua|php|pl|swift|s|sh|sql)"
    r"|makefile)(\.txt)?$",
    re.IGNORECASE,
)


def is_ignored(path: str) -> bool:
    """Whether tools left it behind: hidden files, caches, installed packages and compiled code."""
    parts = path.split("/")
    return any(part.startswith(".") or part in _CLUTTER for part in parts) or path.endswith((".pyc", ".class"))


def is_source(path: str) -> bool:
    """Whether it is named like source code, in any common language."""
    return bool(_SOURCE.search(path))


def in_environments(paths: Iterable[str]) -> set[str]:
    """Those of `paths` that belong to a virtual environment. One may share its folder with the student's code."""
    paths = list(paths)
    markers = [path for path in paths if path.rpartition("/")[2] == _ENVIRONMENT_MARKER]
    homes = [marker.removesuffix(_ENVIRONMENT_MARKER) for marker in markers]
    parts = {home + part for home in homes for part in _ENVIRONMENT_PARTS}
    if not parts:
        return set()
    return {path for path in paths if path in parts or not parts.isdisjoint(_folders(path))}


def _folders(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def is_too_long(path: str) -> bool:
    """Whether some file systems could not hold it."""
    longest_part = max(len(part.encode(errors="replace")) for part in path.split("/"))
    return path.count("/") > 40 or len(path) > 900 or longest_part > 255


def safe_path(name: str) -> str | None:
    """A member's name as a clean relative path, or None if it climbs out."""
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or name.startswith("/") or ".." in parts or re.match(r"[A-Za-z]:/", name) or "\0" in name:
        return None
    return "/".join(parts)
