"""Which installed packages a suite and its solution need."""

import re
from importlib.metadata import packages_distributions
from pathlib import PurePosixPath

from packaging.utils import canonicalize_name

from grader.authoring.importers.folder import Files
from grader.authoring.importers.python.source import CODE_SUFFIXES, PythonFile
from grader.model.text import decode

_TOOLS = {
    *("gradescope-utils", "pytest", "pytest-timeout", "pytest-subtests", "subprocess32"),
    *("pytest-cov", "pytest-xdist", "coverage", "nose", "tox", "pip", "setuptools", "wheel"),
    *("black", "flake8", "mypy", "pycodestyle", "pylint", "ruff", "jupyter", "jupyterlab", "notebook", "ipykernel"),
}
_REQUIREMENT = re.compile(r"^[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*(?:$|[\[<>=!~;@#])", re.MULTILINE)


def required_packages(files: Files, root: PurePosixPath, copied: Files) -> list[str]:
    """Return what requirements.txt lists, and the installed packages that the `copied` code imports, except tools."""
    text = decode(files.get(root / "requirements.txt", b""))
    names = {canonicalize_name(name): name for name in _REQUIREMENT.findall(text)}
    local = {part for path in copied for part in path.with_suffix("").parts}
    sources = [PythonFile.parse(path, data) for path, data in copied.items() if path.suffix in CODE_SUFFIXES]
    modules = {path.parts[0].removesuffix(".py") for source in sources for path in source.imported_files}
    installed = packages_distributions()
    for module in modules - local:
        for name in installed.get(module, []):
            names.setdefault(canonicalize_name(name), name)
    return sorted(name for canonical, name in names.items() if canonical not in _TOOLS)
