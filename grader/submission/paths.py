"""What the path of a submitted file says about it."""

import re
from collections.abc import Collection

from grader.model.assignment import BUNDLE_FOLDER

ARCHIVE_SUFFIXES = (".zip", ".gz", ".gzip", ".tgz", ".tar", ".bz2", ".xz", ".rar", ".7z")
IGNORED_NAMES = {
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
    """Whether the path is one that tools leave behind: hidden files, caches, installed packages or compiled code."""
    parts = path.split("/")
    return any(part.startswith(".") or part in IGNORED_NAMES for part in parts) or path.endswith((".pyc", ".class"))


def is_source(path: str) -> bool:
    """Whether the file is named like source code, in any common language."""
    return bool(_SOURCE.search(path))


def virtualenv_paths(paths: Collection[str]) -> set[str]:
    """Return the `paths` that belong to a virtual environment, which may share a folder with the student's code."""
    markers = [path for path in paths if path.rpartition("/")[2] == _ENVIRONMENT_MARKER]
    homes = [marker.removesuffix(_ENVIRONMENT_MARKER) for marker in markers]
    parts = {home + part for home in homes for part in _ENVIRONMENT_PARTS}
    return {path for path in paths if path in parts or not parts.isdisjoint(_parent_folders(path))}


def _parent_folders(path: str) -> list[str]:
    """Return `a` and `a/b` for `a/b/c`."""
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def is_too_long(path: str) -> bool:
    """Whether the path is too long or too deep for some file systems."""
    longest_part = max(len(part.encode(errors="replace")) for part in path.split("/"))
    return path.count("/") > 40 or len(path) > 900 or longest_part > 255


def sanitize_path(name: str) -> str | None:
    """Return an archive member's name as a clean relative path, or None if it leads out of the archive."""
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or name.startswith("/") or ".." in parts or re.match(r"[A-Za-z]:/", name) or "\0" in name:
        return None
    return "/".join(parts)
