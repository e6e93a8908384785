"""The names that Python's libraries have. A rule that forbids another can never fire."""

import builtins
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import BuiltinImporter, ExtensionFileLoader
from importlib.util import find_spec
from pathlib import Path

from grader.languages.packages import package_paths
from grader.model.errors import GraderError

_COMMON = "bisect collections copy functools heapq itertools math operator os os.path random re string sys time"
_COMPUTE_NAMES = ("hashlib", "types")  # Their sources do not show all of their names.
_NEVER_IMPORTED = {"readline"}  # It would take over the terminal.
# Courses forbid these without installing them.
_WELL_KNOWN = """
    PIL bs4 cv2 jax keras matplotlib more_itertools networkx nltk numba numpy pandas polars pygame requests scipy
    seaborn skimage sklearn sortedcontainers statsmodels sympy tensorflow torch
"""
_NOT_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idlelib", "lib2to3", "__pycache__"}


@cache
def common_names() -> frozenset[str]:
    """Return the names of the built-ins, of the standard modules, and of the members of the commonest modules."""
    names = _attribute_names([builtins, *map(import_module, _COMMON.split())]) | sys.stdlib_module_names
    return frozenset({*names, "exit", "quit", "help"})


def have(name: str, packages: tuple[str, ...]) -> bool:
    """Return whether the standard library or one of `packages` has each part of a dotted name, in some module."""
    parts = name.split(".")
    if parts[0] in _WELL_KNOWN.split() and not _is_listed(parts[0], packages):
        return True
    if parts[0] in _NEVER_IMPORTED or (parts[0] in sys.stdlib_module_names and not find_spec(parts[0])):
        return True  # Another machine may have the module, like `winsound` or `tkinter`.
    return all(part in common_names() or _is_defined(part, packages) for part in parts)


def _is_listed(module: str, packages: tuple[str, ...]) -> bool:
    return module in (package.lower() for package in packages)


@cache
def _is_defined(word: str, packages: tuple[str, ...]) -> bool:
    """Return whether the standard library or one of `packages` may define `word`.

    Their sources are searched, as importing all of a library is slow and has side effects.
    """
    try:
        roots = package_paths(packages)
    except GraderError:  # Grading will say which one is missing.
        return True
    library = Path(sysconfig.get_path("stdlib"))
    if word in _names_without_source() or not (library / "os.py").is_file():
        return True
    plain = word.encode()
    defines = re.compile(
        rb"(?:\b(?:def|class|as) +%b\b|^[ \t]*(?:self\.)?%b *[=:])" % ((re.escape(plain),) * 2), re.MULTILINE
    )
    for path in _source_files([*roots, library]):
        if word in (path.stem, path.parent.name):
            return True
        with suppress(OSError):
            text = path.read_bytes()
            if plain in text and defines.search(text):
                return True
            # A package may make its names in C, or in a loop.
            if plain in text and not path.is_relative_to(library) and _has_string_literal(text, plain):
                return True
    return False


def _has_string_literal(text: bytes, word: bytes) -> bool:
    return bool(re.search(rb"""['"]%b['"]""" % re.escape(word), text))


def _source_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield the Python files at or below `paths`, except in folders such as tests and site-packages."""
    for path in paths:
        if path.suffix in (".py", ".pyi"):
            yield path
        elif path.name not in _NOT_LIBRARY and path.is_dir():
            yield from _source_files(sorted(path.iterdir()))


@cache
def _names_without_source() -> set[str]:
    """Return the names in the standard modules that are written in C or compute their names, by importing those."""
    modules = []
    for name in sorted(sys.stdlib_module_names - _NEVER_IMPORTED):
        with suppress(ImportError, ValueError), warnings.catch_warnings(action="ignore"):  # Some are deprecated.
            if name in _COMPUTE_NAMES or _is_compiled(name):
                modules.append(import_module(name))
    return _attribute_names(modules)


def _is_compiled(module: str) -> bool:
    """Return whether this system has the top-level module, and it is written in C."""
    spec = find_spec(module)
    loader: object = spec.loader if spec else None
    return loader is BuiltinImporter or isinstance(loader, ExtensionFileLoader)


def _attribute_names(owners: Iterable[object]) -> set[str]:
    """Return the attribute names of these modules, and of the classes in them."""
    names: set[str] = set()
    for owner in owners:
        classes = [value for value in vars(owner).values() if isinstance(value, type)]
        names.update(dir(owner), *map(dir, classes))
    return names
