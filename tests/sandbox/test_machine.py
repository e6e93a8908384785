"""What the machine does to a case is never the student's fault, and an older kernel gets the best that it can do."""

import errno
import json
import os
import resource
import signal
import subprocess
import time

import pytest

from grader.languages.python import environment
from grader.sandbox import folders
from tests.sandbox.configurations import configurations, each_kernel, each_level_as_user
from tests.support import need, need_system, verdicts, write

GOOD = "def f(n): return 2"


def outcome(grader):
    result = json.loads(grader.communicate(timeout=300)[0])
    return grader.returncode, result["score"], [case["verdict"] for case in result["cases"]]


@each_level_as_user
def test_a_fork_that_the_machine_refuses_withholds_the_score(machine):
    need(os.geteuid() == 0, "root")
    source = """
        import os, time
        def f(n):
            for _ in range(50):
                if not os.fork():
                    time.sleep(5)
                    os._exit(0)
            return 2
        """
    assert machine.define().result(source)["score"] == 10
    # The kernel counts all of a user's processes, so this test has a user to itself.
    machine.options["user"] = 100_000 + os.getpid()
    machine.options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_NPROC, (25, 25))
    assert outcome(machine.start_grading(source)) == (3, None, ["grader_error"])


@each_level_as_user
def test_a_kill_from_outside_withholds_the_score(machine, sleepers):
    source = f"import os\ndef f(n): os.execvp('sleep', ['sleep', '{sleepers.seconds}'])"
    grader = machine.define().start_grading(source)
    sleepers.wait_until(alive=True)
    (sleeper,) = sleepers.alive()
    sleeper.kill()
    assert outcome(grader) == (3, None, ["grader_error"])


@configurations("namespaces-user", "landlock-user")
def test_code_that_kills_itself_gets_a_verdict(machine):
    result = machine.define().result("import os\ndef f(n): os.kill(os.getpid(), 9)")
    assert (result["score"], result["cases"][0]["verdict"]) == (0, "crashed")


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_harness_that_does_not_start_withholds_the_score(course, monkeypatch, can_fork):
    folder = write(course.root / "broken", {"harness.py": "import os\ndef main(argv): os._exit(1)"})
    monkeypatch.setattr(environment, "HARNESS", folder / "harness.py")
    if not can_fork:
        monkeypatch.delattr(os, "fork")
    result = course.grade(GOOD)
    assert verdicts(result) == ["grader_error"]
    assert "did not start" in result.cases[0].message


@each_level_as_user
def test_waiting_for_a_paused_grader_is_not_the_students_time(machine):
    source = "T = {}\n" + "".join(f"T[{n}] = {n}\n" for n in range(2000)) + "def f(n): return len(T)"
    machine.define(tests="- {call: f, args: {n: 1}, returns: 2000}", extra="limits: {time: 1s}")
    grader = machine.start_grading(source)
    for _ in range(200):
        if grader.poll() is None:
            grader.send_signal(signal.SIGSTOP)
            time.sleep(0.1)
            grader.send_signal(signal.SIGCONT)
            time.sleep(0.02)
    assert outcome(grader) == (0, 10, ["passed"])


@each_kernel
def test_moving_a_file_works_or_blames_the_kernel(machine):
    source = "import os\ndef f(n):\n    os.mkdir('a')\n    os.rename('main.py', 'a/main.py')\n    return 2"
    (case,) = machine.define().result(source)["cases"]
    if machine.level == "landlock" and machine.options["env"]["GRADER_LANDLOCK_ABI"] == "1":
        assert case["verdict"] == "grader_error"
        assert "kernel is older than 5.19" in case["message"]
    else:
        assert case["verdict"] == "passed"


@configurations("namespaces:1-root")
def test_moving_a_file_works_in_namespaces_on_such_a_kernel(machine):
    test_moving_a_file_works_or_blames_the_kernel(machine)


def test_a_program_can_be_run_though_another_thread_forked_while_it_was_written(tmp_path, monkeypatch):
    need_system("linux")
    forks = []

    def write_and_fork(descriptor, data, write=os.write):
        forks.append(subprocess.Popen(["sleep", "0.3"], pass_fds=[descriptor]))
        return write(descriptor, data)

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", write_and_fork)
        folders.write_files(str(tmp_path), {"main": b"#!/bin/sh\nexit 7\n"})
    try:
        assert subprocess.call(tmp_path / "main") == 7
    finally:
        forks[0].wait()


def kernel_without(call, error, flag=0):
    """A `preexec_fn`: from then on the system call fails, if its second argument has `flag`."""

    def install():
        from grader.sandbox.fork_server import linux, seccomp

        linux.prctl(linux.SET_NO_NEW_PRIVS, 1)
        refusal = seccomp._if_argument(1, (flag,), seccomp._fail(error), seccomp._return(seccomp._ALLOW), mask=flag)
        seccomp._load(seccomp._assemble({call: refusal}, otherwise=seccomp._return(seccomp._ALLOW)))

    return install


@configurations("namespaces-root", "landlock-root")
@pytest.mark.parametrize("lack", [("ptrace", errno.EPERM), ("seccomp", errno.EINVAL, 4)], ids=["ptrace", "SPEC_ALLOW"])
def test_a_kernel_that_lacks_a_feature_still_confines(machine, lack):
    from grader.sandbox.fork_server import landlock

    if lack[0] == "ptrace" and machine.level == "landlock" and landlock.version() < landlock.SIGNALS_FROM:
        pytest.skip("needs Landlock to cover signals (Linux 6.12)")
    machine.options["preexec_fn"] = kernel_without(*lack)
    source = f"""
        import os, subprocess, time
        def f(n):
            if n == 1:
                return int(subprocess.check_output('echo 2 | cat', shell=True))
            if n == 2:
                return len(open('{machine.folder}/public.yaml').read()) and 2
            for _ in range(20):
                subprocess.Popen(['sleep', '5'])
            time.sleep(5)
            return 2
        """
    tests = "".join(f"- {{call: f, args: {{n: {n}}}, returns: 2}}\n" for n in (1, 2, 3))
    grader = machine.define(tests=tests, extra="limits: {processes: 8}").start_grading(source)
    assert outcome(grader)[2] == ["passed", "crashed", "crashed"]


def test_a_full_disk_withholds_the_score(course, monkeypatch):
    need_system("linux")
    monkeypatch.setattr("grader.sandbox.scratch.Scratch.is_full", lambda scratch: True)
    assert verdicts(course.grade(GOOD)) == ["grader_error"]
