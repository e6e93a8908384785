"""The names that Python's libraries have. A rule that forbids another can never fire."""

import builtins
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from grader.languages.packages import package_paths
from grader.model.errors import GraderError
from grader.storage.folders import list_files

_COMMON = "bisect collections copy functools heapq itertools math operator os os.path random re string sys time"
# Courses forbid these without installing them.
_WELL_KNOWN = """
    PIL bs4 cv2 jax keras matplotlib more_itertools networkx nltk numba numpy pandas polars pygame requests scipy
    seaborn skimage sklearn sortedcontainers statsmodels sympy tensorflow torch
"""
_NOT_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idlelib", "lib2to3", "__pycache__"}
_CODE_SUFFIXES = (".py", ".pyi", ".so", ".pyd")
# A name is defined, assigned, quoted as in `__all__`, part of a module's path, or a string in a compiled module.
_DEFINITION = r"""\b(def|class|as) +NAME\b|^[ \t]*(self\.)?NAME *[=:]|['"/]NAME(['"/]|\.py)|\bNAME\0"""


@cache
def common_names() -> frozenset[str]:
    """Return the names of the built-ins, of the standard modules, and of the members of the commonest modules."""
    names = _attribute_names([builtins, *map(import_module, _COMMON.split())]) | sys.stdlib_module_names
    return frozenset({*names, "exit", "quit", "help"})


def may_have(name: str, packages: tuple[str, ...]) -> bool:
    """Return whether the standard library or one of `packages` may have each part of a dotted name."""
    parts = name.split(".")
    if parts[0] in _WELL_KNOWN.split() and parts[0] not in map(str.lower, packages):
        return True
    if parts[0] in sys.stdlib_module_names and not find_spec(parts[0]):
        return True  # Another machine may have the module, like `winsound` or `tkinter`.
    return all(part in common_names() or _may_define(part, packages) for part in parts)


@cache
def _may_define(word: str, packages: tuple[str, ...]) -> bool:
    """Search the files of the standard library and of `packages` for a definition of `word`. Importing is too slow."""
    library = Path(sysconfig.get_path("stdlib"))
    try:
        roots = [*package_paths(packages), library, Path(sys.base_prefix, "DLLs")]
    except GraderError:  # Grading will say which package is missing.
        return True
    with warnings.catch_warnings(action="ignore"):  # Some are deprecated, and `readline` takes over the terminal.
        built_in = [import_module(name) for name in sys.builtin_module_names if name != "readline"]
    if word in _attribute_names(built_in) or not (library / "os.py").is_file():
        return True
    pattern = re.compile(_DEFINITION.replace("NAME", re.escape(word)).encode(), re.MULTILINE)
    paths = (path for root in roots for path in (root, *list_files(root, _NOT_LIBRARY).values()))
    texts = (path.read_bytes() + path.as_posix().encode() for path in paths if path.suffix in _CODE_SUFFIXES)
    return any(word.encode() in text and pattern.search(text) for text in texts)


def _attribute_names(modules: Iterable[object]) -> set[str]:
    """Return the attribute names of these modules, and of the classes in them."""
    names: set[str] = set()
    for module in modules:
        classes = [value for value in vars(module).values() if isinstance(value, type)]
        names.update(dir(module), *map(dir, classes))
    return names
