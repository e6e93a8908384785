"""`grader review` in a process that a test can kill, forked from one that has imported the grader already."""

import multiprocessing
import os
import sys

from grader import cli

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["pytest", "grader.cli", "tests.web.warm_up"])


def start_review(*arguments):
    """Return the process, and the first line that it prints."""
    reader, writer = _CONTEXT.Pipe(duplex=False)
    process = _CONTEXT.Process(target=_review, args=(writer, list(map(str, arguments))), daemon=True)
    process.start()
    writer.close()
    with reader, open(os.dup(reader.fileno()), encoding="utf-8") as output:
        return process, output.readline().strip()


def _review(output, arguments):
    os.dup2(output.fileno(), 1)
    sys.exit(cli.run(["review", *arguments]))
