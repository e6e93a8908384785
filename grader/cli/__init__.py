"""The `grader` command: arguments in, exit status out. Each command imports what it needs, to start quickly."""

import gc
import os
import signal
import sys
from collections import Counter

import click

from grader.cli import assignments, authoring, classes, course, doctor, grade, site
from grader.cli.console import ExitStatus, echo_error, use_ascii_fallbacks
from grader.model.errors import AuthorError, GraderError, UsageError
from grader.model.text import pluralize

_ALLOCATIONS_PER_COLLECTION = 200_000  # Importing makes about half as many, and leaves no garbage.


class StrictGroup(click.Group):
    """A group whose commands take each value once, and none that is empty. Options with `multiple` are exempt."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Find the subcommand as click does. Raise `click.UsageError` if one of its options is repeated or empty."""
        name, command, rest = super().resolve_command(ctx, args)
        if not command or ctx.resilient_parsing:
            return name, command, rest
        context = click.Context(command, ctx, name, resilient_parsing=True, **command.context_settings)
        values, _, given = command.make_parser(context).parse_args(list(rest))
        for option, times in Counter(given).items():
            if not isinstance(option, click.Option) or option.multiple or option.is_flag:
                continue
            if times > 1:
                raise click.UsageError(f"{option.opts[0]} was given {times} times, but takes only one value.", context)
            if values.get(option.name or "") == "":  # as from a shell variable that is not set
                raise click.UsageError(f"{option.opts[0]} was given an empty value.", context)
        return name, command, rest


@click.group(
    cls=StrictGroup,
    commands=[
        *(grade.grade, grade.check, classes.class_, classes.review, doctor.doctor),
        *(course.release, course.term, course.backup),
        *(site.serve, site.invite, site.submit),
        *(assignments.list_, assignments.play, authoring.new, authoring.verify, authoring.export),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="rungrader")
def commands() -> None:
    """Grade programming assignments.

    Exit status: 0 no automatic case failed; 1 one did; 2 a usage error or an invalid assignment; 3 an internal error.
    """


def main() -> None:
    """Run the `grader` command with this process's arguments, and exit with its status."""
    use_ascii_fallbacks(sys.stdout)
    use_ascii_fallbacks(sys.stderr)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    status = run(sys.argv[1:])
    gc.freeze()  # Python would search every object for garbage as it exits.
    sys.exit(status)


def run(args: list[str]) -> int:
    """Run a command line, print any error, and return the exit status."""
    try:
        return int(commands.main(args, "grader", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show(sys.stderr)
        return ExitStatus.USAGE_ERROR
    except (click.Abort, KeyboardInterrupt):
        echo_error("Interrupted.")
        return 128 + signal.SIGINT
    except AuthorError as error:
        echo_error(f"{error}\n{pluralize(len(error.problems), 'error')} to fix.")
        return ExitStatus.USAGE_ERROR
    except UsageError as error:
        echo_error(f"Error: {error}")
        return ExitStatus.USAGE_ERROR
    except (GraderError, OSError) as error:
        echo_error(f"The grader failed: {error}")
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        echo_error(f"The grader failed: {type(error).__name__}: {error}\nThis is a bug. GRADER_DEBUG=1 shows where.")
    return ExitStatus.GRADER_ERROR
