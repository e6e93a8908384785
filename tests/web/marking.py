"""A running marking page, for tests."""

import json
import time
import urllib.error
import urllib.request
import uuid
from itertools import groupby

from playwright.sync_api import expect

from tests.room import rows
from tests.support import need_system
from tests.web.server_process import start_review

CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,Task (7)\n    Points Possible,,,,,17\n"
CANVAS += '"Ash, Ann",1,,ann,A,\n"Berg, Bo",2,,bo,A,\n"Cruz, Cy",3,,cy,A,\n'
NAMED_KEYS = ("Tab", "ArrowDown", "Escape", "Backspace", "F2")

expect.set_options(timeout=30_000)  # No test may fail for the machine being busy.


class Marking:
    def __init__(self, room, stack):
        self.room = room
        self._stack = stack
        self._pages, self._errors = [], []
        stack.callback(self.raise_page_errors)
        self.start()

    def start(self, port=0):
        need_system("linux", "darwin")
        self.server, self.address = start_review(
            self.room.out, "--no-open", *([] if port is None else ["--port", port])
        )
        self._stack.callback(self.kill)
        self.root, _, self.token = self.address.partition("/?token=")

    def kill(self):
        self.server.kill()
        self.server.join()

    def open(self, page, root=None):
        """Load the marking page into a tab, from `root` if that is not the server's, and start it."""
        if page not in self._pages:
            self._pages.append(page)
            page.on("pageerror", lambda error: self._errors.append(error.stack))
        page.goto(f"{root or self.root}/?token={self.token}")
        start_marking(page)
        return page

    def raise_page_errors(self):
        errors, self._errors = self._errors, []
        assert not errors, "\n".join(errors)

    def open_in_new_browser(self, browser, root=None):
        """Open the page in a browser profile of its own, whose tabs a test may open and close."""
        return self.open(self._stack.enter_context(browser.new_context()).new_page(), root)

    def mark(self, key, **change):
        """Change a student's mark for Style, as another marker would."""
        [student] = [each for each in json.loads(self.ask("/api/class")[1])["students"] if each["key"] == key]
        seen = [student["context"], "", student["versions"].get("Style", "")]
        self.edit(mark={"student": student["id"], "item": "Style", "seen": seen, **change})

    def edit(self, **edit):
        """Save one edit of any kind, as another marker would."""
        assert json.loads(self.ask("/api/edits", [{"id": str(uuid.uuid4()), **edit}])[1])["saved"] == 1

    def ask(self, path, body=None, **headers):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.root + path, data, {"X-Token": self.token} | headers)
        try:
            with urllib.request.urlopen(request) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def expect_totals(self, *totals):
        """Waits until the grades, the upload sheet and the feedback all have them."""
        out = self.room.out
        deadline = time.monotonic() + 60
        while True:
            in_grades = [row[4] for row in rows(out / "grades.csv")[1:]]
            in_upload = [row[-1] for row in rows(out / "canvas.csv")[2:]]
            pages = [self.feedback(name) for name in ("ann", "bo", "cy")]
            agree = [
                f"Total: {total} /" in page if total else "Total:" not in page
                for total, page in zip(totals, pages, strict=True)
            ]
            if in_grades == in_upload == list(totals) and all(agree):
                return
            assert time.monotonic() < deadline, (in_grades, in_upload, agree)
            time.sleep(0.05)

    def feedback(self, student):
        return (self.room.out / "students" / student / "feedback.html").read_text(encoding="utf-8")


def expect_totals(room, *totals):
    wait_until(lambda: tuple(row[4] for row in rows(room.out / "grades.csv")[1:]) == totals)


def start_marking(page):
    expect(page.locator("#name")).not_to_be_empty()
    page.keyboard.press("F2")


def reload(page):
    page.reload()
    start_marking(page)


def refresh(page):
    """Make the page ask for what others have changed, without waiting for its timer."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def type_ahead(page, *keys):
    """As fast as a machine types. A longer text is typed."""
    for is_named, run in groupby(("\n" if key == "Enter" else key for key in keys), NAMED_KEYS.__contains__):
        for key in run if is_named else ["".join(run)]:
            page.keyboard.press(key) if is_named else page.keyboard.type(key)


def press(page, *keys):
    """Type, and wait for the server."""
    type_ahead(page, *keys)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
