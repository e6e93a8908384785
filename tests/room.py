"""A small class on disk, graded through `grader class`."""

import csv
import shutil
import subprocess
import time

from tests.support import cli, command_line, write

GOOD, BAD = "def f(n): return n + 1", "def f(n): return 0"
STYLE = "- {group: Style, points: 5, manual: Neat}\n"
STYLE += "- {group: H, points: 0, tests: [{call: f, args: {n: 424242}, returns: 1}]}"


def rows(path, delimiter=","):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines(), delimiter=delimiter))


class Class:
    def __init__(self, course):
        self.course, self.root, self.out = course.define(), course.root, course.root / "out"

    def command(self, *more):
        return ["class", self.course.folder, self.source, "--out", self.out, *more]

    def hand_in(self, files, zipped=False):
        self.source = write(self.root / "download", files)
        self.source = shutil.make_archive(str(self.source), "zip", self.source) if zipped else self.source
        return self

    def sheet(self, name, content):
        return write(self.root, {name: content}) / name

    def grades(self, *more, status=0, run=cli):
        self.done = run(*self.command(*more))
        assert self.done.returncode == status, self.done
        return {row[0]: row[1:6] for row in rows(self.out / "grades.csv")[1:]}

    def scores(self, *more, **options):
        return {student: row[0] for student, row in self.grades(*more, **options).items()}

    def start(self, *more):
        return subprocess.Popen(command_line(*self.command(*more)), stderr=subprocess.PIPE)

    def wait_for_results(self, number):
        deadline = time.monotonic() + 120
        while len(list(self.out.glob(".state/cases/[!.]*"))) < number:
            assert time.monotonic() < deadline
            time.sleep(0.02)
