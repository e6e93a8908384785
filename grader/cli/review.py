"""`grader review`."""

import sys
import threading
from contextlib import closing
from pathlib import Path

import click

from grader.cli.console import ExitStatus, echo, echo_error, warn


@click.command(epilog="Example: grader review out")
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Where to listen; 0 is any free port.")
@click.option("--no-open", is_flag=True, help="Only print the address, and start no browser.")
def review(out: Path, port: int | None, no_open: bool) -> ExitStatus:
    """Mark a class by hand, in a browser. OUT is the --out of `grader class`."""
    import webbrowser

    from grader.gradebook import privacy
    from grader.web.ports import earlier_ports, listen
    from grader.web.publisher import Publisher
    from grader.web.server import MarkingServer
    from grader.web.service import MarkingService

    service = MarkingService(out)
    service.overview()  # A damaged gradebook is reported here, and not in the page.
    for warning in privacy.restrict_permissions(out):
        warn(warning)
    earlier = earlier_ports(out)
    with listen(out, port) as listener, closing(Publisher(out)) as publisher:
        server = MarkingServer(service, publisher)
        chosen = listener.getsockname()[1]
        if earlier and chosen not in earlier:
            echo_error(
                f"This class last had port {earlier[0]}. Changes that were left unsaved there wait for that port."
            )
        address = f"http://127.0.0.1:{chosen}/?token={server.token}"
        echo(address)
        sys.stdout.flush()
        echo_error("Each change is saved at once, and the sheets and pages follow. Ctrl-C ends it.")
        if not no_open:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve(listener)
    for problem in publisher.problems:
        warn(problem)
    return ExitStatus.PASSED
