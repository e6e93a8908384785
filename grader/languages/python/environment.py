"""The environment, packages and `python` command that a sandbox for Python code gets."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.languages.packages import link_or_copy
from grader.sandbox import SandboxConfig
from grader.sandbox.child import PYTHON

HARNESS = Path(__file__).with_name("harness")
ENVIRONMENT = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
_STARTUP = """import os, sys
from _adjustments import ADJUSTMENTS, AdjustingFinder
sys.meta_path.insert(0, AdjustingFinder(ADJUSTMENTS, os.getcwd()))
for name in ADJUSTMENTS.keys() & sys.modules.keys():
    ADJUSTMENTS[name](sys.modules[name])
"""


def sandbox_config(packages: Sequence[Path], serves_proxies: bool, imports: Sequence[str] = ()) -> SandboxConfig:
    """Return the sandbox's settings for the harness, with a fork server that preloads `imports` from `packages`.

    The code for proxies makes each fork slower, so it is preloaded only if `serves_proxies`.
    """
    preloaded = {"GRADER_PRELOAD": "harness.proxies.callee"} if serves_proxies else {}
    if imports:
        preloaded |= {"GRADER_IMPORTS": " ".join(imports), "GRADER_IMPORT_PATHS": os.pathsep.join(map(str, packages))}
    return SandboxConfig(ENVIRONMENT | preloaded, (*packages, HARNESS), HARNESS)


def stage_packages(packages: Sequence[Path], stage: Path) -> None:
    """Link each of the assignment's packages into the stage, as site-packages itself cannot be listed."""
    for package in packages:
        (stage / "packages").mkdir(exist_ok=True)
        link_or_copy(package, stage / "packages" / package.name)


def stage_interpreter(stage: Path) -> None:
    """Stage a `python` command for tests that start one: this version, with the harness's fixed random seeds."""
    (stage / "startup").mkdir()
    shutil.copyfile(HARNESS / "adjustments.py", stage / "startup" / "_adjustments.py")
    (stage / "startup" / "sitecustomize.py").write_text(_STARTUP, encoding="utf-8")
    if sys.platform != "win32":
        (stage / "bin").mkdir()
        for name in ("python", "python3"):
            (stage / "bin" / name).symlink_to(PYTHON[0])
