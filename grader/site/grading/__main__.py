"""The grading process. It reads `RegradeOrder`s until its input ends, and writes `Report`s."""

import json
import os
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from grader.gradebook.tables import encode
from grader.site.grading.dispatcher import Dispatcher
from grader.site.grading.messages import GradingSettings, RegradeOrder, Report
from grader.site.state import Site
from grader.storage.serialization import from_data

_NICENESS = 10  # Pages come before grading.
_POLL_SECONDS = 1  # for changes to the course's files


def main() -> None:
    settings = from_data(GradingSettings, json.loads(sys.argv[1]))
    if sys.platform != "win32":
        os.nice(_NICENESS)
    lines: SimpleQueue[str | None] = SimpleQueue()  # An empty one only wakes the loop, and None ends it.
    threading.Thread(target=_read_lines, args=(lines,), daemon=True).start()
    dispatcher = Dispatcher(Site(Path(settings.course)), settings, wake=lambda: lines.put(""))
    with suppress(BrokenPipeError), open(os.dup(1), "w", encoding="ascii") as reports, closing(dispatcher):
        os.dup2(2, 1)  # Whatever else is printed must not get among the reports.
        last: Report | None = None
        while _take_orders(lines, dispatcher):
            if (report := dispatcher.step()) != last:
                print(encode(report), file=reports, flush=True)
            last = report
    os._exit(0)  # A thread may still be starting a grader. Its processes end with this one.


def _read_lines(lines: SimpleQueue[str | None]) -> None:
    lines.put("")
    for line in sys.stdin:
        lines.put(line.strip())
    lines.put(None)


def _take_orders(lines: SimpleQueue[str | None], dispatcher: Dispatcher) -> bool:
    """Wait a moment for a line, and pass on all the orders that have come. Return False once the server has gone."""
    with suppress(Empty):
        line = lines.get(timeout=_POLL_SECONDS)
        while line is not None:
            if line:
                dispatcher.order_regrade(from_data(RegradeOrder, json.loads(line)))
            line = lines.get_nowait()
        return False
    return True


if __name__ == "__main__":
    main()
