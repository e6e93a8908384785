"""One server and one open page for many tests, because loading the page costs more than most tests do."""

import json
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

from playwright.sync_api import expect

from grader.gradebook.database import FILE, Table
from grader.gradebook.output_dir import OutputDir, database_in
from tests.web.marking import Marking, press
from tests.web.network import Network

FINISH_TYPING = """async () => {
    (await import("/page/editing.js")).finishEditing();
    document.activeElement.blur();
}"""
FORGET_STORED_STATE = """async () => {
    const { outbox, remove } = await import("/page/outbox.js");
    outbox.undoable = [];
    remove(outbox.entries);
    (await import("/page/view.js")).hideNames(false);
}"""
START_OVER = """async (revision) => {
    const { course } = await import("/page/course.js");
    const { view, go } = await import("/page/view.js");
    for (let tries = 0; (view.update?.snapshot ?? course()).revision !== revision; tries++) {
        if (tries > 600) throw new Error("The class does not arrive.");
        if (tries % 10 === 0) dispatchEvent(new Event("focus"));
        await new Promise((resolve) => setTimeout(resolve, 50));
    }
    document.querySelectorAll("aside details").forEach((details) => (details.open = false));
    go(course().students.at(-1).id);  // So the first student's work is fetched anew.
    go(null, null);
}"""


class Desk:
    def __init__(self, page, out, stack):
        self.page = page
        self.marking = self.network = None
        self._out, self._stack = out, stack
        self._size = page.viewport_size

    def show(self, room):
        """Serve a graded class, and return the page as it is when it has just been opened and started.

        The room's output folder becomes the one that is served.
        """
        if self.marking:
            is_reusable = self._leave()
            self._replace_files(room.out)
        else:
            is_reusable = False
            shutil.copytree(room.out, self._out)
            self.marking = Marking(SimpleNamespace(out=self._out), self._stack)
            self.network = Network(self.marking, self._stack)
        room.out = self._out
        self.marking.room = room
        self._rubrics = self.book().rubrics
        if is_reusable:
            self.page.evaluate(START_OVER, json.loads(self.marking.ask("/api/class")[1])["revision"])
        else:
            self.marking.open(self.page, self.network.root)
        press(self.page)
        return self.page

    def book(self):
        return OutputDir(self._out, "task").book.read()

    def _leave(self):
        """Let the last test's changes arrive, and forget them. Return whether the page can stay loaded."""
        self.network.repair()
        self.page.unroute_all(behavior="ignoreErrors")
        self.page.set_viewport_size(self._size)
        self.page.evaluate(FINISH_TYPING)
        expect(self.page.locator("#unsaved li.queued")).to_have_count(0)
        self.page.evaluate(FORGET_STORED_STATE)
        return self.book().rubrics == self._rubrics  # A rubric's lines keep their numbers until a reload.

    def _replace_files(self, source):
        """Make the served folder a copy of `source`, while the server writes nothing."""
        with OutputDir(self._out, "task").lock_exports():
            for path in self._out.rglob("*"):
                if path.is_file() and not path.name.startswith(FILE):
                    path.unlink()
            ignored = shutil.ignore_patterns(FILE)
            shutil.copytree(source, self._out, ignore=ignored, copy_function=shutil.copy, dirs_exist_ok=True)
            self._replace_gradebook(database_in(source).path)

    def _replace_gradebook(self, source):
        """Overwrite the file that the server has open. Its revisions grow, so that the server sees a change."""
        served = database_in(self._out)
        change = served.revision() + 1000
        with (
            closing(sqlite3.connect(source)) as new,
            closing(sqlite3.connect(":memory:", isolation_level=None)) as copy,
        ):
            new.backup(copy)
            copy.execute("INSERT INTO changes VALUES (?, '', '')", [change])
            for table in (Table.MARKS, Table.CLASSES):
                last_row = f"SELECT ?, assignment, key, value FROM {table} ORDER BY rowid DESC LIMIT 1"
                copy.execute(f"INSERT INTO {table} {last_row}", [change])
            with closing(sqlite3.connect(served.path, timeout=60)) as target:
                copy.backup(target)
