"""Prints the table."""

import argparse
import os
import platform
import subprocess
import tempfile
from pathlib import Path

from benchmark import boggle, classes, dialogues, java, junit, regrading, single, suites
from benchmark.timing import GRADER

PARTS = {
    "single": single.rows,
    "java": java.rows,
    "class": classes.rows,
    "suites": suites.rows,
    "junit": junit.rows,
    "dialogues": dialogues.rows,
    "regrading": regrading.rows,
    "growth": classes.growth,
    "boggle": boggle.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description="Each figure is ours divided by theirs.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parts = parser.parse_args().parts or list(PARTS)
    if not set(parts) <= PARTS.keys():
        parser.error(f"the parts are {', '.join(PARTS)}")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    doctor = subprocess.run([GRADER, "doctor"], capture_output=True, text=True, check=False).stdout.splitlines()
    print(f"{doctor[0]}, {platform.machine()}, {len(os.sched_getaffinity(0))} cores. {doctor[1]}\n")
    print("| Measure | Ratio | At most | Result | Medians |\n|---|---|---|---|---|")
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            for row in PARTS[part](Path(folder)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
