"""What tests share: small courses on disk, and the `grader` command."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, chdir, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from textwrap import dedent
from unittest import mock

import pytest

from grader import assignment, engine
from grader.cli import run
from grader.engine import selftest
from grader.engine.batch import local, worker
from grader.languages.java import jdk
from grader.sandbox import cores

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "tests" / "samples"
SHARED = ROOT.parent / "shared"
CONFORMANCE = SAMPLES / "conformance" / "testcases" / "conformance"


def need(present, what):
    """Skips on a user's machine, and fails in CI, which installs everything."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_system(*names):
    """Skips on other systems, in CI too, as nothing could be installed to make the test apply."""
    if sys.platform not in names:
        pytest.skip(f"applies only on {' and '.join(names)}")


def need_program(*names):
    for name in names:
        need(shutil.which(name), f"the program {name}")


def java_version():
    return int(re.search(r'(?:JAVA_VERSION="|^)(\d+)', jdk.find().release, re.MULTILINE)[1])


def junit_schema():
    path = ROOT / ".venv-schema" / "junit-10.xsd"
    need(path.exists(), "the schema that scripts/install-junit-schema installs")
    return str(path)


def shared_file(name):
    if not (SHARED / "data" / name).exists():
        pytest.skip(f"needs {name}, which is not part of the project")
    return SHARED / "data" / name


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return folder


@contextmanager
def busy_cores(only_one=False):
    """Two spinning processes for each core, which end by themselves if they are forgotten.

    With `only_one`, which needs Linux, this thread and all that it starts keep to one core, and the others stay free.
    """
    spin = "import time\nend = time.monotonic() + 300\nwhile time.monotonic() < end: pass"
    with ExitStack() as stack:
        if only_one:
            allowed = sorted(os.sched_getaffinity(0))
            stack.callback(os.sched_setaffinity, 0, allowed)
            os.sched_setaffinity(0, [allowed[os.getpid() % len(allowed)]])
        for _ in range(min(2 * cores.count(), 32)):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-S", "-c", spin]))
            stack.callback(spinner.kill)
        yield


@cache
def has_only_basic():
    return selftest.strongest_level()[0] == "basic"


def command_line(*args):
    """The tests' own code is trusted, so `class` is told to accept a machine that has only `basic`."""
    level = ["--isolation", "basic"] if args[:1] == ("class",) and has_only_basic() else []
    return [sys.executable, "-m", "grader", *map(str, args), *level]


def cli_process(*args, **options):
    """Run the command in a new process, which costs half a second more than `cli`."""
    return subprocess.run(command_line(*args), capture_output=True, text=True, timeout=1500, check=False, **options)


def cli(*args, cwd=".", **options):
    """Run the command in this process, as if on one core. Each worker of a class is a thread.

    `play`, and options of `subprocess.run` such as `env` and `input`, need a new process, and get one.
    """
    if options or args[:1] == ("play",):
        return cli_process(*args, cwd=cwd, **options)
    _python, _flag, _package, *arguments = command_line(*args)
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    with (
        mock.patch.multiple(local, forked_workers=nullcontext, _spawn_worker=_start_worker_thread),
        mock.patch.object(cores, "count", lambda: 1),
        chdir(cwd),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
    ):
        status = run(arguments)
    return subprocess.CompletedProcess(args, status, *(each.buffer.getvalue().decode() for each in (stdout, stderr)))


def _start_worker_thread():
    request_read, request_write = os.pipe()
    reply_read, reply_write = os.pipe()

    def serve():
        with open(request_read, "rb") as requests, open(reply_write, "wb") as replies:
            worker.serve(requests, replies)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    return local.Connection(open(request_write, "wb"), open(reply_read, "rb"), thread.join)


def cli_json(*args, **options):
    done = cli(*args, "--json", "-", **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def grade(folder, submission, keyword="", slots=1, **options):
    """Grade on one slot by default, as each further one starts a fork server, and a pytest or a JVM, of its own."""
    with engine.Grader(assignment.load(assignment.find(str(folder))), slots=slots, **options) as grader:
        plan = grader.plan()
        plan = plan.matching(keyword) if keyword else plan
        return grader.grade(grader.read(submission), plan, engine.GradingOptions(evidence=True))


@contextmanager
def shared_grader(course):
    """Yield a function like `course.grade` that loads, plans and answers the assignment only once."""
    with engine.Grader(assignment.load(course.folder), slots=1) as grader:
        plan = grader.with_answers(grader.plan())
        yield lambda files: grader.grade(grader.read(course.submit(files)), plan)


def verdicts(result):
    return [case.verdict.value for case in result.cases]


class Course:
    """One assignment, `task`, in a temporary course."""

    def __init__(self, root):
        self.root, self.folder = root, root / "course" / "testcases" / "task"
        self._submissions = 0

    def define(self, api="f(n: int) -> int", tests="- {call: f, args: {n: 1}, returns: 2}", extra="", **more):
        entry = more.pop("entry", "{python: main.py}")
        head = f"format: 1\ntitle: Task\nentry: {entry}\n{dedent(extra)}\n"
        api = "api: |\n" + "".join(f"  {line}\n" for line in dedent(api).strip().split("\n")) if api else ""
        cases = "".join(f"    {line}\n" for line in dedent(tests).strip().split("\n"))
        files = {"assignment.yaml": head + api, "public.yaml": f"- group: G\n  points: 10\n  tests:\n{cases}"}
        if "reference" in more:
            write(self.root / "course" / "reference" / "task" / "python", {"main.py": more.pop("reference")})
        suffix = {"public": ".yaml", "hidden": ".yaml"}
        write(self.folder, files | {name + suffix.get(name, ".py"): text for name, text in more.items()})
        return self

    def submit(self, files):
        self._submissions += 1
        return write(
            self.root / f"student{self._submissions}", files if isinstance(files, dict) else {"main.py": files}
        )

    def grade(self, files, **options):
        if not self.folder.exists():
            self.define()
        return grade(self.folder, files if isinstance(files, Path) else self.submit(files), **options)
