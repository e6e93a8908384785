"""Honest code must not notice the sandbox: ordinary programs print the same at each level as outside the grader."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import nullcontext
from typing import NamedTuple

import pytest

from tests.support import SAMPLES, Course, busy_cores, need_program, need_system

TOPICS = ["files", "pipes", "signals", "timers", "subprocesses", "threads", "resources"]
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
    # Python and Java are slow to start, so one run has all the topics.
    for topic in [" ".join(TOPICS)] if language.has_calls else TOPICS:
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
        cases.append({"name": f"{topic}, as a program", "argv": [topic], "stdin": TYPED, "stdout": printed})
        if language.has_calls:
            call = {"call": "run", "args": {"topics": topic}}
            cases.append({"name": f"{topic}, as a call", **call, "stdin": TYPED, "stdout": printed})
    api = "run(topics: str) -> None" if language.has_calls else ""
    tests = "\n".join(f"- {json.dumps(case)}" for case in cases)
    return Course(root).define(api, tests, entry=language.entry), source


@pytest.mark.parametrize("level", ["namespaces", "landlock", "basic"])
def test_a_program_prints_the_same_as_outside(program, level):
    course, source = program
    with busy_cores(only_one=True) if LEVEL_WHEN_BUSY[source.name] == level else nullcontext():
        result = course.grade(source, level=level)
    assert result.isolation == level
    assert [f"{case.name}: {case.message}" for case in result.cases if case.failed] == []
    assert result.notes == ()
