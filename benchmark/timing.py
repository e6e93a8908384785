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
    most: float
    detail: str

    def __str__(self) -> str:
        verdict = "holds" if self.ratio <= self.most else "MISSED"
        return f"| {self.measure} | {self.ratio:.2f} | {self.most:.3g} | {verdict} | {self.detail} |"


def write(path: Path, text: str) -> Path:
    """Returns the file's folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path.parent


def run(folder: Path, *command: str | Path) -> Cost:
    """A command that fails has not done the work, so it stops the benchmark."""
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"Failed with status {process.returncode}: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def compare(
    measure: str, most: float, ours: Callable[[], Cost], theirs: Callable[[], Cost], pairs: int, warm: bool = True
) -> tuple[Row, float]:
    """The median ratio of runs that take turns going first, and our peak memory."""
    if warm:
        ours(), theirs()
    runs = []
    for index in range(pairs):
        first, second = (ours(), theirs()) if index % 2 else (theirs(), ours())
        runs.append((first, second) if index % 2 else (second, first))
    times = [median(pair[side].seconds for pair in runs) for side in (0, 1)]
    detail = " against ".join(f"{each:.2f} s" if each >= 0.1 else f"{each * 1000:.2f} ms" for each in times)
    row = Row(measure, median(a.seconds / b.seconds for a, b in runs), most, f"{detail}; {pairs} pairs")
    return row, max(ours_cost.peak_mb for ours_cost, _ in runs)


def memory_row(measure: str, peak_mb: float, most_mb: int) -> Row:
    return Row(f"{measure}, against {most_mb} MB", peak_mb / most_mb, 1, f"{peak_mb:.0f} MB")
