import os
import re
from pathlib import Path

import pytest

from grader.model.errors import UsageError
from grader.sandbox import fork_client
from tests.support import busy_cores, cli, need, need_system, verdicts

GOOD = "def f(n): return n + 1"


def test_a_level_that_cannot_be_had_is_status_2_with_the_reason(course, monkeypatch):
    monkeypatch.setenv("GRADER_LANDLOCK_ABI", "0")
    for files in (GOOD, {"empty.txt": ""}):
        done = cli("grade", course.define().folder, course.submit(files), "--isolation", "landlock")
        assert (done.returncode, done.stdout) == (2, "")
        assert "is not available" in done.stderr


def test_auto_falls_back_where_there_is_no_fork(course, monkeypatch):
    monkeypatch.delattr(os, "fork")
    result = course.grade(GOOD)
    assert (result.isolation, result.score) == ("basic", 10)
    with pytest.raises(UsageError, match="needs Linux"):
        course.grade(GOOD, level="namespaces")


def test_basic_warns(course):
    done = cli("grade", course.define().folder, course.submit(GOOD), "--isolation", "basic")
    assert done.returncode == 0
    assert "Warning" in done.stderr


def test_a_sandbox_that_fails_to_start_withholds_the_score(course, monkeypatch):
    monkeypatch.setattr(fork_client, "_START", "raise SystemExit")
    result = course.grade(GOOD)
    assert verdicts(result) == ["grader_error"]
    assert result.score is None


def test_doctor_names_the_level_and_tests_each_language():
    done = cli("doctor")
    assert done.returncode == 0
    assert re.search("Isolation: (namespaces|landlock|basic)", done.stdout)
    assert "✓ python: a right answer" in done.stdout


@pytest.mark.parametrize("level", ["auto", "landlock"])
def test_only_the_packages_that_the_assignment_names_can_be_imported(course, level):
    need_system("linux")
    source = "import numpy\ndef f(n): return (numpy.eye(2) @ numpy.eye(2)).sum().astype(int)"
    assert course.define(extra="packages: [numpy]").grade(source, level=level).score == 10
    assert course.define().grade(source, level=level).score == 0
    assert "pip install no-such-thing" in course.define(extra="packages: no-such-thing").grade(GOOD).cases[0].message


def test_a_solution_that_uses_half_its_time_passes_on_a_busy_machine(course):
    need_system("linux")
    course.define(extra="limits: {time: 400ms}")
    with busy_cores(only_one=True), busy_cores(), busy_cores():  # It gets a seventh of the core.
        result = course.grade("import time\ndef f(n):\n    while time.process_time() < 0.2: pass\n    return 2")
    assert verdicts(result) == ["passed"]


def test_cases_run_side_by_side_with_the_same_result_in_the_same_order(course):
    course.define("f(n: int) -> str", "\n".join(f"- {{call: f, args: {{n: {n}}}, returns: x}}" for n in range(12)))
    source = "import os, time\ndef f(n):\n    time.sleep(0.05 * (n % 3))\n    return 'x' * (n % 2)"
    one, many = (
        [(case.name, case.score, case.message) for case in course.grade(source, slots=n).cases] for n in (1, 4)
    )
    assert one == many
    slots = course.grade(source.replace("'x' * (n % 2)", "os.getcwd()"), slots=4).cases
    assert len({case.feedback.got for case in slots}) > 1


def test_the_system_call_numbers_are_the_kernels():
    from grader.sandbox.fork_server.syscalls import TABLE

    headers = [Path("/usr/include/x86_64-linux-gnu/asm/unistd_64.h"), Path("/usr/include/asm-generic/unistd.h")]
    need(headers[1].exists(), "the kernel's headers (linux-libc-dev)")
    for column, header in enumerate(headers, 1):
        if header.exists():
            known = {"fchmodat2": "452"} | dict(re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", header.read_text()))
            rows = [entry.split(":") for entry in TABLE.split()]
            assert {row[0]: row[column] for row in rows} == {row[0]: known.get(row[0], "") for row in rows}
