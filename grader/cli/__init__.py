"""The `grader` command: arguments in, exit status out. Each command imports what it needs, to start quickly."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress

import click

from grader.cli import authoring, classes, doctor, grading, playing, review
from grader.cli.console import ExitStatus, echo_error
from grader.cli.encoding import use_ascii_fallbacks
from grader.cli.flags import StrictGroup
from grader.model.errors import AuthorError, GraderError, UsageError
from grader.model.text import pluralize

_ALLOCATIONS_PER_COLLECTION = 200_000  # Importing makes about half as many, and leaves no garbage.


@click.group(cls=StrictGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="rungrader")
def commands() -> None:
    """Grade programming assignments.

    Exit status: 0 nothing automatic failed; 1 something did; 2 a wrong call or a faulty assignment; 3 the grader's own
    fault.
    """


_EXAMPLES = {
    grading.grade: "hw7 ann.zip --html report.html",
    grading.check: "-k friends --watch",
    classes.class_: "hw7 submissions.zip --out out --roster gradebook.csv",
    review.review: "out",
    playing.play: "wordladder",
    playing.list_: "",
    doctor.doctor: "",
    authoring.new: "hw1",
    authoring.verify: "hw1 --mutants",
    authoring.export: "hw1 --for student --out handout",
}
for command, arguments in _EXAMPLES.items():
    command.epilog = f"Example: grader {command.name} {arguments}".strip()
    commands.add_command(command)


def main() -> None:
    use_ascii_fallbacks(sys.stdout)
    use_ascii_fallbacks(sys.stderr)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    statuses: list[int] = []
    atexit.register(_end_quickly, statuses)  # The first to be registered is called last.
    statuses.append(run(sys.argv[1:]))
    sys.exit(statuses[0])


def _end_quickly(statuses: list[int]) -> None:
    """Freeing every object would add a twentieth to a short run."""
    with suppress(OSError, IndexError):  # Python then ends as usual.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(statuses[0])


def run(args: list[str]) -> int:
    try:
        return int(commands.main(args, "grader", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show(sys.stderr)
        return ExitStatus.WRONG_CALL
    except (click.Abort, KeyboardInterrupt):
        echo_error("Interrupted.")
        return 128 + signal.SIGINT
    except AuthorError as error:
        echo_error(f"{error}\n{pluralize(len(error.problems), 'error')} to fix.")
        return ExitStatus.WRONG_CALL
    except UsageError as error:
        echo_error(f"Error: {error}")
        return ExitStatus.WRONG_CALL
    except (GraderError, OSError) as error:
        echo_error(f"The grader failed: {error}")
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        echo_error(f"The grader failed: {type(error).__name__}: {error}\nThis is a bug. GRADER_DEBUG=1 shows where.")
    return ExitStatus.GRADER_FAULT
