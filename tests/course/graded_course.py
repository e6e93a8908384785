"""A course of four students and the assignment `task`, driven through the commands."""

import csv
import shutil
import zipfile
from datetime import UTC, datetime, timedelta
from itertools import count

from tests.intake.builders import folder, handmade
from tests.support import Course, cli, write

GOOD, BAD = "def f(n): return n + 1", "def f(n): return 2"
PAST, FUTURE = (f"{datetime.now(UTC) + timedelta(days):%Y-%m-%d} 22:00" for days in (-30, 30))
HIDDEN = "- {group: Hidden, points: 10, tests: [{call: f, args: {n: 424242}, returns: 424243}]}\n"
SECTIONS = {"aa101": "001", "bb202": "001", "cc303": "002", "dd404": "002"}
SETTINGS = "format: 1\ntimezone: UTC\nroster: roster.csv\nexceptions: exceptions.csv\n"


class GradedCourse:
    def __init__(self, root):
        self.root, self.folder = root, root / "course"
        self.out = self.folder / "out"
        self._numbers = count()

    @staticmethod
    def create(root, hidden=HIDDEN, settings=SETTINGS):
        """Return a course in which nothing has been handed in."""
        Course(root).define(extra=f"due: {PAST}", hidden=hidden)
        return GradedCourse(root).write({"course.yaml": settings, "roster.csv": handmade(section=SECTIONS)}).excepting()

    def with_class(self):
        """Grade Ann's correct work, and Bo's and Cy's, which fail the hidden case. Di has none."""
        return self.grade(folder(aa101=f"{GOOD}  # Ann's", bb202=f"{BAD}  # Bo's", cc303=f"{BAD}  # Cy's"))

    def copy(self, root):
        shutil.copytree(self.folder, root / "course")
        return GradedCourse(root)

    def write(self, files):
        write(self.folder, files)
        return self

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        return self.write({name: text.replace(old, new)})

    def excepting(self, *rows):
        return self.write({"exceptions.csv": "\n".join(["student,assignment,change,reason", *rows])})

    def run(self, *args, status=0):
        """Run a command, and return all that it printed."""
        done = cli(*args, cwd=self.folder)
        assert done.returncode == status, done
        return done.stdout + done.stderr

    def download(self, files):
        return write(self.root / f"download{next(self._numbers)}", files)

    def grade(self, files=None, *more, status=0, **sheets):
        """Run `class`. Each of the `sheets` is the text for the option of its name."""
        self.write({f"given-{name}.csv": text for name, text in sheets.items()})
        options = [each for name in sheets for each in (f"--{name}", f"given-{name}.csv")]
        self.printed = self.run(
            "class", "task", *([self.download(files)] if files else []), *options, *more, status=status
        )
        return self

    def rows(self, name):
        return list(csv.reader((self.out / name).read_text(encoding="utf-8-sig").splitlines()))

    def column(self, name, heading):
        """Return a sheet's column, by its first."""
        header, *rows = self.rows(name)
        return {row[0]: row[header.index(heading)] for row in rows}

    def pages(self):
        return {path.stem: path.read_text(encoding="utf-8") for path in (self.out / "task/release").glob("*.html")}

    def zipped(self, platform):
        with zipfile.ZipFile(self.out / f"task/release/{platform}-feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}
