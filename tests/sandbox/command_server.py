"""A program that imports the grader once, and then runs each command that it is sent in a fork, on one slot.

A request is a line of JSON with the arguments, the folder and the environment. The reply has the output and the errors.
"""

import gc
import io
import json
import os
import sys
import tempfile
import traceback
from importlib import import_module

from grader import cli
from grader.sandbox import cores

_MODULES = """assignment engine groups.cases groups.doctests groups.suites languages.python.runner reports.json
    reports.terminal sandbox.fork_client"""
for name in _MODULES.split():
    import_module(f"grader.{name}")
cores.count = lambda: 1
gc.freeze()

for line in sys.stdin:
    if not os.fork():
        sys.stdout, sys.stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        try:
            arguments, folder, environment = json.loads(line)
            os.chdir(folder)
            os.environ.update(environment)
            tempfile.tempdir = None
            cli.run(arguments)
        except BaseException:
            traceback.print_exc()
        json.dump([each.buffer.getvalue().decode() for each in (sys.stdout, sys.stderr)], sys.__stdout__)
        sys.__stdout__.flush()
        os._exit(0)
    os.wait()
    print(flush=True)
