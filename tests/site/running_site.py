"""A course of four students and three staff, with `grader serve` in a process that a test can kill."""

import contextlib
import csv
import http.client
import io
import json
import os
import subprocess
import zipfile
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import psutil

from grader.web.views import page_id
from tests.course.graded_course import FUTURE, GOOD, HIDDEN, SETTINGS, GradedCourse
from tests.support import command_line, has_only_basic, need, write
from tests.web.marking import wait_until

STAFF = "id,name,email,role,sections\nirma,Irma Ito,irma@x.edu,instructor,\n"
STAFF += "tom,Tom Tran,tom@x.edu,ta,001\numa,Uma Ueda,uma@x.edu,ta,002\n"
STYLE = "- {group: Style, points: 5, manual: Neat}\n"
OPEN = f"opens: 2020-01-01\ndue: {FUTURE}\n"
SLIP = "def f(n): return m + 1"
UNBUILT = {"other.txt": "No code yet."}


def site_course(root, settings=""):
    course = GradedCourse.create(root, settings=f"{SETTINGS}staff: staff.csv\n{settings}")
    return course.write({"staff.csv": STAFF})


def add_assignment(course, name, policy=OPEN, hidden=HIDDEN, **files):
    """Add an assignment like `task`, with a reference. Its assignment.yaml comes last, as the site may be running."""
    settings = f"format: 1\ntitle: Title of {name}\nentry: {{python: main.py}}\napi: 'f(n: int) -> int'\n{policy}"
    public = (course.folder / "testcases/task/public.yaml").read_text()
    write(course.folder / "reference" / name / "python", {"main.py": f"{GOOD}  # The course's own"})
    write(course.folder / "student_template" / name, {"python/main.py": "def f(n): ...", "README.md": "# Add *one*"})
    write(course.folder / "testcases" / name, {"public.yaml": public, "hidden.yaml": hidden, **files})
    write(course.folder / "testcases" / name, {"assignment.yaml": settings})
    return name


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        assert self.status == 200, self
        return json.loads(self.body)

    def unzipped(self):
        with zipfile.ZipFile(io.BytesIO(self.body)) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist() if not name.endswith("/")}


def multipart(files):
    """Return the body and the headers of a form with these files, or with this text as main.py."""
    files = files if isinstance(files, dict) else {"main.py": files}
    body = b""
    for name, content in files.items():
        body += f'--edge\r\nContent-Disposition: form-data; name="files"; filename="{name}"\r\n\r\n'.encode()
        body += (content if isinstance(content, bytes) else content.encode()) + b"\r\n"
    return body + b"--edge--\r\n", {"Content-Type": "multipart/form-data; boundary=edge"}


class Visitor:
    """Somebody's browser, without its scripts. It follows no redirect."""

    def __init__(self, site, link=None):
        self.site, self.cookie = site, ""
        if link:
            self.cookie = self.post("/sign-in", link=link).headers["Set-Cookie"].partition(";")[0]

    def ask(self, method, path, body=None, headers=None):
        """Send a request. A header that is given as None is left out."""
        headers = {"Cookie": self.cookie, "Origin": self.site.url} | (headers or {})
        connection = http.client.HTTPConnection(urlsplit(self.site.url).netloc, timeout=120)
        try:
            connection.request(method, path, body, {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path):
        return self.ask("GET", path)

    def page(self, path):
        reply = self.get(path)
        assert reply.status == 200, reply
        return reply.text

    def post(self, path, status=303, /, **fields):
        reply = self.ask("POST", path, urlencode(fields), {"Content-Type": "application/x-www-form-urlencoded"})
        assert reply.status == status, reply
        return reply

    def send(self, assignment, files, kind="hand-ins"):
        return self.ask("POST", f"/api/assignments/{assignment}/{kind}", *multipart(files))

    def hand_in(self, assignment, files, kind="hand-ins"):
        """Send the files, and return their status once it has a result."""
        return self.await_result(assignment, self.send(assignment, files, kind).json()["number"])

    def await_result(self, assignment, number):
        for _ in range(30):
            if "result" in (status := self.get(f"/api/assignments/{assignment}/uploads/{number}").json()):
                return status
        raise AssertionError(status, self.site.log.read_text())

    def mark(self, assignment, student, score):
        """Give a mark for Style, as the marking page does."""
        api = f"/staff/{assignment}/marking/api"
        students = {each["id"]: each for each in self.get(f"{api}/class").json()["students"]}
        own = students[page_id(student)]
        versions = [students[each]["versions"].get("Style", "") for each in (own["id"], *own["partners"])]
        mark = {"student": own["id"], "item": "Style", "seen": [own["context"], "", *versions], "score": str(score)}
        edits = json.dumps([{"id": os.urandom(8).hex(), "mark": mark}])
        assert self.ask("POST", f"{api}/edits", edits).json()["saved"] == 1


class RunningSite:
    def __init__(self, course, stack, *args, environment=None):
        need(not has_only_basic(), "Linux 5.13 or newer")
        self.course, self._args, self._environment = course, args, environment or {}
        self.log = course.root / "site.log"
        self.process = None
        stack.callback(self.stop)
        self.start()
        course.run("invite")
        with (course.out / "invitations.csv").open(encoding="utf-8") as sheet:
            self.links = {row["id"]: row["link"] for row in csv.DictReader(sheet)}

    def start(self, port=0):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command_line("serve", "--port", port, *(self._args or ["--jobs", 1])),
                cwd=self.course.folder,
                env=os.environ | self._environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.first_line = self.process.stdout.readline()
        assert self.first_line, self.log.read_text()
        self.url = self.first_line.split()[-1].rstrip("/)")

    def stop(self):
        with self.process:
            self.process.terminate()

    def kill(self):
        """Kill the server and all that it has started, as a power cut would."""
        server = psutil.Process(self.process.pid)
        processes = [server, *server.children(recursive=True)]
        for action in (psutil.Process.suspend, psutil.Process.kill):
            for each in processes:
                with contextlib.suppress(psutil.NoSuchProcess):
                    action(each)
        self.stop()

    def grading_process(self):
        [child] = psutil.Process(self.process.pid).children()
        return child

    def visitor(self, account=None):
        return Visitor(self, account and self.links[account])

    def await_class(self, assignment):
        """Wait until the class has all that was handed in. Return each student's total."""
        instructor = self.visitor("irma")
        wait_until(lambda: 'id="behind"' not in instructor.page(f"/staff/{assignment}"))
        return self.course.column(f"{assignment}/grades.csv", "total")


@contextlib.contextmanager
def new_site(root):
    """Run the site of a new course, and check at the end that it has met no unexpected error."""
    with contextlib.ExitStack() as stack:
        site = RunningSite(site_course(root), stack)
        yield site
    assert "Traceback" not in site.log.read_text()


def student_path(assignment, student):
    return f"/staff/{assignment}/students/{page_id(student)}"


def score_of(status):
    return sum(int(case["score"]) for case in status["result"]["cases"])
