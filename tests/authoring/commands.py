"""Commands run in the tests' own process, for tests that are not about starting one."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from grader.cli import run


def cli(*args, cwd="."):
    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2)]
    with chdir(cwd), redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        status = run(list(map(str, args)))
    return CompletedProcess(args, status, *(stream.buffer.getvalue().decode() for stream in streams))


def cli_json(*args, cwd="."):
    done = cli(*args, "--json", "-", cwd=cwd)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)
