"""`grader serve`, `grader invite` and `grader submit`."""

import sys
from pathlib import Path
from typing import Any

import click

from grader.cli.classes import cluster_option, jobs_option, unencrypted_option
from grader.cli.console import ExitStatus, echo, echo_error, warn
from grader.cli.course import current_course
from grader.cli.grade import isolation_option, write_reports
from grader.model.text import one_line


@click.command(epilog="Example: grader serve --port 8780")
@click.option(
    "--host", default="127.0.0.1", metavar="H", help="Where to listen. Any but loopback needs an https `url`."
)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="8780 by default; 0 is any free port.")
@jobs_option
@cluster_option
@unencrypted_option
@isolation_option
def serve(host: str, port: int | None, **grading: Any) -> ExitStatus:
    """Run the site of the course in this folder, where students hand in and staff mark."""
    import logging

    from grader.site.grading.messages import GradingSettings
    from grader.site.serve import serve_course

    def announce(address: str) -> None:
        echo(address)
        sys.stdout.flush()
        echo_error("`grader invite` makes the links that sign people in. Ctrl-C ends the site.")

    logging.basicConfig(format="%(asctime)s %(message)s")
    settings = GradingSettings(str(current_course().resolve()), **grading)
    serve_course(settings, host, port, announce, lambda text: warn(one_line(text)))
    return ExitStatus.PASSED


@click.command(epilog="Example: grader invite --send")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--send", is_flag=True, help="Mail the links, in place of writing out/invitations.csv.")
def invite(ids: tuple[str, ...], send: bool) -> ExitStatus:
    """Make everybody's personal link to the course's site. With IDs, replace those people's links."""
    from grader.site import invitations

    for line in invitations.invite(current_course().resolve(), ids, send, lambda text: warn(one_line(text))):
        echo(one_line(line))
    return ExitStatus.PASSED


@click.command(epilog="Example: grader submit hw1 --link 'https://cs101.example.edu/sign-in#CODE'")
@click.argument("assignment", metavar="[ID]", required=False)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--link", metavar="LINK", help="Your personal link to the course's site. It is remembered.")
@click.option("--check", "is_check", is_flag=True, help="Only run the public cases there. This hands nothing in.")
@click.option("--json", type=click.Path(dir_okay=False, allow_dash=True), help="Write the result as JSON; - prints it.")
def submit(assignment: str | None, path: Path | None, link: str | None, is_check: bool, json: str | None) -> ExitStatus:
    """Hand in PATH, or this folder, to the course's site. Inside a student bundle it needs no ID."""
    from grader.site.submit import submit_work

    result = submit_work(assignment, path, link, is_check, lambda text: echo_error(one_line(text)))
    return write_reports(result, {"json": json})
