"""Runs the grader at each level, as root and as an ordinary user."""

import importlib
import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from grader.frameworks import FRAMEWORKS
from grader.languages.packages import package_paths
from grader.storage.cache import cache_folder
from tests.support import ROOT, Course, need, need_system

NOBODY = 65534
SYSTEM_PYTHON = "/usr/bin/python3"


@pytest.fixture(scope="session")
def public_copy():
    """The grader and what it imports, where an ordinary user can read them. Root's own Python may be private."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        shutil.copytree(ROOT / "grader", Path(folder, "grader"))
        for name in ("charset_normalizer", "click", "yaml", "psutil"):
            package = Path(importlib.import_module(name).__file__).parent
            # These compiled modules need a library beside their package. Their sources work alone.
            shutil.copytree(package, Path(folder, name), ignore=shutil.ignore_patterns("[cm]d.*.so", "md__mypyc*"))
        shutil.copytree(
            next(Path(sysconfig.get_path("purelib")).glob("rungrader-*-info")), Path(folder, "rungrader-0.dist-info")
        )
        for path in package_paths(FRAMEWORKS["pytest"].distributions):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(folder, path.name))
        # That user cannot write bytecode here, so would compile the grader for every run.
        subprocess.run([SYSTEM_PYTHON, "-m", "compileall", "-q", "-x", "pygments/lexers/[^_p]", folder], check=True)
        yield folder


class User:
    """How to start a process as the user who grades, and a server of commands that runs as that user."""

    def __init__(self, python, options):
        self.python, self.options = python, options
        options["env"] |= {"COURSE_TOKEN": "secret"}
        source = Path(__file__).with_name("command_server.py").read_text()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.server = subprocess.Popen([python, "-c", source], cwd="/", text=True, **pipes, **options)

    def run(self, arguments, folder, environment):
        """Run a `grader` command, and return its output and its errors."""
        print(json.dumps([arguments, folder, environment], default=str), file=self.server.stdin, flush=True)
        return json.loads(self.server.stdout.readline())


@pytest.fixture(scope="session")
def this_user():
    user = User(sys.executable, {"env": os.environ | {"XDG_CACHE_HOME": str(cache_folder().parent)}})
    with user.server:
        yield user


@pytest.fixture(scope="session")
def nobody(public_copy):
    os.mkdir(cache := f"{public_copy}/.cache")
    os.chown(cache, NOBODY, NOBODY)
    environment = {"PYTHONPATH": public_copy, "PATH": os.defpath, "XDG_CACHE_HOME": cache}
    user = User(SYSTEM_PYTHON, {"user": NOBODY, "group": NOBODY, "extra_groups": [], "env": environment})
    with user.server:
        yield user


class Machine(Course):
    def __init__(self, root, setting, user):
        super().__init__(root)
        self.level, _, abi = setting.partition(":")
        self.confined, self.user = self.level != "basic", user
        self.temp = self.mkdir("temp")
        self.home = self.mkdir("home")
        environment = {"GRADER_LANDLOCK_ABI": abi, "TMPDIR": str(self.temp), "HOME": str(self.home)}
        self.options = user.options | {"env": user.options["env"] | environment}

    def mkdir(self, name):
        (self.root / name).mkdir()
        return self.root / name

    def give_files_to_user(self):
        """Everything belongs to the user who grades, so that only the sandbox stands in the way."""
        for path in [self.root, *self.root.rglob("*")] if "user" in self.options else ():
            os.lchown(path, self.options["user"], NOBODY)

    def start(self, *command, **more):
        self.give_files_to_user()
        return subprocess.Popen(command, cwd=self.root, text=True, **self.options, **more)

    def arguments(self, files):
        folder = files if isinstance(files, Path) else self.submit(files)
        return ["grade", self.folder, folder, "--isolation", self.level, "--json", "-"]

    def start_grading(self, files):
        """Start the command as a process of its own, which gets all of `options`."""
        command = (self.user.python, "-m", "grader", *self.arguments(files))
        return self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def result(self, files, *more):
        """Grade in the user's server of commands, which gets only the environment from `options`."""
        arguments = [*self.arguments(files), *more]
        self.give_files_to_user()
        stdout, stderr = self.user.run(arguments, self.root, self.options["env"])
        need("is not available" not in stderr, f"the level {self.level}: {stderr}")
        assert stdout, stderr
        result = json.loads(stdout)
        assert result["isolation"] == self.level
        return result


@pytest.fixture
def machine(request):
    """A course that is graded in the configuration that the test's parameter names; see `configurations.py`."""
    setting, user = request.param.split("-")
    need_system("linux")
    fixture = "this_user"
    if user == "root":
        need(os.geteuid() == 0, "root")
    elif user == "user" and os.geteuid() == 0:
        need(os.path.exists(SYSTEM_PYTHON), SYSTEM_PYTHON)
        fixture = "nobody"
    with tempfile.TemporaryDirectory() as root:
        yield Machine(Path(root), setting, request.getfixturevalue(fixture))


class Sleepers:
    """Detached processes that end by themselves, and that a test can recognise."""

    def __init__(self):
        self.seconds = f"30.{random.SystemRandom().randrange(10**9)}"
        self.source = f"""
import os, signal, time
def detach():
    reading, writing = os.pipe()
    if not os.fork():
        os.setsid()
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        if not os.fork():
            os.execvp('sleep', ['sleep', '{self.seconds}'])
        os._exit(0)
    os.close(writing)
    os.read(reading, 1)  # The last copy of the other end closes as `sleep` starts.
"""

    def alive(self):
        return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", self.seconds]]

    def wait_until(self, alive):
        deadline = time.monotonic() + 15
        while bool(self.alive()) != alive and time.monotonic() < deadline:
            time.sleep(0.05)
        assert bool(self.alive()) == alive


@pytest.fixture
def sleepers():
    yield (made := Sleepers())
    for process in made.alive():
        with suppress(psutil.Error):
            process.kill()
