"""The command, run without a new process, for tests that do not depend on the process itself."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from grader.cli import run
from tests.support import command_line


def run_cli(*args, cwd="."):
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    _python, _flag, _package, *arguments = command_line(*args)
    with chdir(cwd), redirect_stdout(stdout), redirect_stderr(stderr):
        status = run(arguments)
    return CompletedProcess(args, status, stdout.buffer.getvalue().decode(), stderr.buffer.getvalue().decode())


def run_cli_json(*args, cwd="."):
    done = run_cli(*args, "--json", "-", cwd=cwd)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)
