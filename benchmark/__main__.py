"""Prints the table."""

import argparse
import os
import platform
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmark import boggle, classes, course, dialogues, java, junit, regrading, single, site, suites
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
    "course": course.rows,
    "site": site.rows,
    "boggle": boggle.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description="Each figure is ours divided by theirs.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--against", metavar="COMMIT", help="compare a class's first run with that of a commit")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= PARTS.keys():
        parser.error(f"the parts are {', '.join(PARTS)}")
    parts = [PARTS[name] for name in arguments.parts]
    parts += [partial(course.against_commit, arguments.against)] if arguments.against else []
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    doctor = subprocess.run([GRADER, "doctor"], capture_output=True, text=True, check=False).stdout.splitlines()
    print(f"{doctor[0]}, {platform.machine()}, {len(os.sched_getaffinity(0))} cores. {doctor[1]}\n")
    print("| Measure | Ratio | At most | Result | Medians |\n|---|---|---|---|---|")
    for part in parts or PARTS.values():
        with tempfile.TemporaryDirectory() as folder:
            for row in part(Path(folder)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
