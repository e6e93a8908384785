"""Which installed packages a suite and its solution need."""

import re
from importlib.metadata import packages_distributions
from pathlib import PurePosixPath

from grader.authoring.importers.folder import Files
from grader.authoring.importers.python.source import CODE_SUFFIXES, Source
from grader.model.text import decode

TEST_TOOLS = {"gradescope_utils", "pytest", "_pytest", "pytest_timeout", "pytest_subtests", "subprocess32"}
_OTHER_TOOLS = {
    *("pytest_cov", "pytest_xdist", "coverage", "nose", "tox", "pip", "setuptools", "wheel"),
    *("black", "flake8", "mypy", "pycodestyle", "pylint", "ruff", "jupyter", "jupyterlab", "notebook", "ipykernel"),
}
_REQUIREMENT = re.compile(r"^[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*(?:$|[\[<>=!~;@#])", re.MULTILINE)


def needed(files: Files, root: PurePosixPath, copied: Files) -> list[str]:
    """What requirements.txt lists, and the installed packages that the copied code imports, without tools."""
    text = decode(files.get(root / "requirements.txt", b""))
    names = {_normal(name): name for name in _REQUIREMENT.findall(text)}
    local = {part for path in copied for part in path.with_suffix("").parts}
    sources = [Source.of(path, data) for path, data in copied.items() if path.suffix in CODE_SUFFIXES]
    modules = {name.partition(".")[0] for source in sources for name in source.imports}
    installed = packages_distributions()
    for module in modules - local - TEST_TOOLS:
        for name in installed.get(module, []):
            names.setdefault(_normal(name), name)
    return sorted(name for normal, name in names.items() if normal not in TEST_TOOLS | _OTHER_TOOLS)


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
