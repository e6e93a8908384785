"""The sandbox of test processes."""

from pathlib import Path

from grader.languages.packages import package_paths
from grader.languages.python.environment import ENVIRONMENT, HARNESS, stage_packages
from grader.languages.python.fonts import font_lists
from grader.model.assignment import Assignment
from grader.sandbox import Isolation, Needs, Sandbox

RUNNER = "pytest"
_PRELOADED = ("numpy", "pandas")  # If values of theirs arrive, each test would otherwise import them.
_ROOM_FOR_THE_SUITE = 64 * 2**20


def open_sandbox(assignment: Assignment, isolation: Isolation, stage: Path | None) -> Sandbox:
    """`stage` has the code under test, if a suite is to load that itself."""
    packages = package_paths((RUNNER, *assignment.packages))
    names = {path.name for path in packages}
    preloaded = ["harness.testing", *(name for name in _PRELOADED if name in names)]
    environment = ENVIRONMENT | {"GRADER_PRELOAD": " ".join(preloaded)}
    readable = (*packages, HARNESS, *([stage] if stage else []))
    isolation = isolation._replace(capacity=isolation.capacity + _ROOM_FOR_THE_SUITE)
    sandbox = Sandbox(Needs(environment, readable, HARNESS), isolation)
    environment["GRADER_PACKAGES"] = str(sandbox.stage / "packages")  # No process starts before a lane is asked for.
    try:
        sandbox.put(font_lists(packages))
        stage_packages(packages, sandbox.stage)
    except BaseException:
        sandbox.close()
        raise
    return sandbox
