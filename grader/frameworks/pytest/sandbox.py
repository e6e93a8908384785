"""The sandboxes that tests need besides that of the submissions."""

from collections.abc import Callable
from pathlib import Path

from grader.frameworks.pytest.info import DISTRIBUTIONS
from grader.languages.packages import package_paths
from grader.languages.python import environment
from grader.languages.python.environment import ENVIRONMENT, HARNESS, stage_packages
from grader.languages.python.fonts import font_lists
from grader.model.assignment import Assignment
from grader.sandbox import Sandbox, SandboxConfig, Slot

_PRELOADED = ("numpy", "pandas")  # If values of theirs arrive, each test would otherwise import them.
_ROOM_FOR_THE_SUITE = 64 * 2**20
Opener = Callable[[Assignment, Sandbox], Sandbox]  # one of the functions below
GetSlot = Callable[[Opener], Slot]  # gives a run's own slot in the sandbox that an opener opens


def open_plain_sandbox(assignment: Assignment, submissions: Sandbox) -> Sandbox:
    """Open the sandbox for plain runs, which has all that the submissions' sandbox has, and pytest."""
    needs = submissions.config
    variables = {**needs.environment, "GRADER_PRELOAD": "harness.testing.plain"}
    packages = package_paths((*DISTRIBUTIONS, *assignment.packages))
    return _open(needs._replace(environment=variables), packages, submissions)


def open_proxied_sandbox(assignment: Assignment, submissions: Sandbox) -> Sandbox:
    """Open the sandbox for tests that use proxies, which has pytest but not the code under test."""
    packages = package_paths((*DISTRIBUTIONS, *assignment.packages))
    names = {path.name for path in packages}
    preloaded = ["harness.testing.proxied", *(name for name in _PRELOADED if name in names)]
    needs = SandboxConfig(ENVIRONMENT | {"GRADER_PRELOAD": " ".join(preloaded)}, (HARNESS,), HARNESS)
    return _open(needs, packages, submissions)


def open_solutions_sandbox(assignment: Assignment, submissions: Sandbox) -> Sandbox:
    """Open the sandbox for the solutions that a student's tests run against."""
    packages = package_paths(assignment.packages)
    return _open(environment.sandbox_config(packages, serves_proxies=True), packages, submissions)


def _open(needs: SandboxConfig, packages: list[Path], submissions: Sandbox) -> Sandbox:
    """Open a sandbox with these packages staged. It has the level of the submissions', and is cancelled with it."""
    variables = dict(needs.environment)
    isolation = submissions.isolation()
    isolation = isolation._replace(capacity=isolation.capacity + _ROOM_FOR_THE_SUITE)
    sandbox = Sandbox(needs._replace(environment=variables, readable=(*needs.readable, *packages)), isolation)
    sandbox.cancelled = submissions.cancelled
    variables["GRADER_PACKAGES"] = str(sandbox.stage / "packages")  # No process starts before a slot is asked for.
    try:
        sandbox.replace_staged(font_lists(packages))
        stage_packages(packages, sandbox.stage)
    except BaseException:
        sandbox.close()
        raise
    return sandbox
