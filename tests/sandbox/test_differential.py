"""Honest code must not notice the sandbox: ordinary programs print the same at each level as outside the grader."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest

from tests.support import SAMPLES, Course, busy_cores, need_program, need_system

TOPICS = ["files", "pipes", "signals", "timers", "subprocesses", "threads", "resources"]
TIMED_TOPICS = ["signals", "timers", "threads"]
TYPED = "first line\nsecond line\n"
# A busy core tests the clock, which all levels share. So each language gets one level, and each level is used.
LEVEL_WHEN_BUSY = {"python": "landlock", "java": "namespaces", "c": "namespaces", "shell": "basic"}


class Language(NamedTuple):
    entry: str
    run: str
    build: str = "true"
    has_calls: bool = False


LANGUAGES = {
    "python": Language("{python: main.py}", f"{shlex.quote(sys.executable)} main.py", has_calls=True),
    "java": Language("{java: Main}", "java Main", "javac Main.java", has_calls=True),
    "c": Language(
        "{c: {file: main.c, build: gcc -w -pthread -o main main.c, run: ./main}}",
        "./main",
        "gcc -w -pthread -o main main.c",
    ),
    "shell": Language("{shell: {file: main.sh, run: sh main.sh}}", "sh main.sh"),
}


@pytest.fixture(scope="module", params=LANGUAGES)
def program(request, tmp_path_factory):
    """An assignment that expects what the program prints outside the grader, and the program's folder."""
    need_system("linux")
    language, source = LANGUAGES[request.param], SAMPLES / "ordinary" / request.param
    need_program(language.build.split()[0])
    root = tmp_path_factory.mktemp(request.param)
    built = shutil.copytree(source, root / "built")
    subprocess.run(language.build, shell=True, cwd=built, check=True)
    cases = []
    for topic in TOPICS:
        printed = subprocess.run(
            [*shlex.split(language.run), topic],
            cwd=shutil.copytree(built, root / topic),
            env={"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "TMPDIR": str(root)},
            input=TYPED,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            timeout=300,
        ).stdout
        assert printed
        name = f"{topic} (timed)" if topic in TIMED_TOPICS else topic
        cases.append({"name": f"{name}, as a program", "argv": [topic], "stdin": TYPED, "stdout": printed})
        if language.has_calls:
            call = {"call": "run", "args": {"topic": topic}}
            cases.append({"name": f"{name}, as a call", **call, "stdin": TYPED, "stdout": printed})
    api = "run(topic: str) -> None" if language.has_calls else ""
    tests = "\n".join(f"- {json.dumps(case)}" for case in cases)
    return Course(root).define(api, tests, entry=language.entry), source


def differences(program, level, keyword=""):
    course, source = program
    result = course.grade(source, level=level, keyword=keyword)
    assert result.isolation == level
    notes = [note for note in result.notes if not note.startswith("Only cases that match")]
    return [f"{case.name}: {case.message}" for case in result.cases if case.failed] + notes


@pytest.mark.parametrize("level", ["namespaces", "landlock", "basic"])
def test_a_program_prints_the_same_as_outside(program, level):
    assert differences(program, level) == []


def test_it_does_on_a_busy_core_where_timing_matters(program):
    _, source = program
    with busy_cores(only_one=True):
        assert differences(program, LEVEL_WHEN_BUSY[source.name], "timed") == []
