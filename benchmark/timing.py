"""Paired runs of whole commands."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

GRADER = str(Path(sys.executable).with_name("grader"))


class Cost(NamedTuple):
    seconds: float
    peak_mb: float = 0  # of the largest process


class Row(NamedTuple):
    measure: str
    ratio: float
    max_ratio: float | None  # None for a figure that has no bound
    detail: str
    peak_mb: float = 0  # of our side

    def __str__(self) -> str:
        if self.max_ratio is None:
            return f"| {self.measure} | {self.ratio:.2f} | | | {self.detail} |"
        verdict = "holds" if self.ratio <= self.max_ratio else "MISSED"
        return f"| {self.measure} | {self.ratio:.2f} | {self.max_ratio:.3g} | {verdict} | {self.detail} |"


def write(path: Path, text: str) -> Path:
    """Write a file, creating its folder if necessary, and return that folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path.parent


def run(folder: Path, *command: str | Path) -> Cost:
    """Run a command in `folder`, and return its time and memory. One that fails stops the benchmark."""
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"Failed with status {process.returncode}: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def compare(
    measure: str,
    max_ratio: float | None,
    ours: Callable[[], Cost],
    theirs: Callable[[], Cost],
    pairs: int,
    warm_up: bool = True,
) -> Row:
    """Run both sides `pairs` times, taking turns to go first, and return the median ratio of their times."""
    if warm_up:
        ours(), theirs()
    our_costs, their_costs = [], []
    for index in range(pairs):
        if index % 2:
            our_costs.append(ours())
            their_costs.append(theirs())
        else:
            their_costs.append(theirs())
            our_costs.append(ours())
    ratio = median(a.seconds / b.seconds for a, b in zip(our_costs, their_costs, strict=True))
    detail = f"{_median_time(our_costs)} against {_median_time(their_costs)}; {pairs} pairs"
    return Row(measure, ratio, max_ratio, detail, max(cost.peak_mb for cost in our_costs))


def _median_time(costs: list[Cost]) -> str:
    seconds = median(cost.seconds for cost in costs)
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.2f} ms"


def memory_row(measure: str, peak_mb: float, max_mb: int) -> Row:
    return Row(f"{measure}, against {max_mb} MB", peak_mb / max_mb, 1, f"{peak_mb:.0f} MB")
