"""The grading process. It reads `Order`s until its input ends, and writes `Report`s."""

import json
import os
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from grader.gradebook.tables import encode
from grader.site import course_files
from grader.site.grading.dispatcher import Dispatcher
from grader.site.grading.messages import GradingSettings, Order, Report
from grader.site.state import Site
from grader.storage.serialization import from_data

_NICENESS = 10  # Pages come before grading.
_POLL_SECONDS = 1  # for changes to the course's files


def main() -> None:
    settings = from_data(GradingSettings, json.loads(sys.argv[1]))
    if sys.platform != "win32":
        os.nice(_NICENESS)
    orders: SimpleQueue[Order | None] = SimpleQueue()
    threading.Thread(target=_read_orders, args=(orders,), daemon=True).start()
    site = Site(course_files.load_last_valid(Path(settings.course)))
    dispatcher = Dispatcher(site, settings, wake=lambda: orders.put(Order()))
    with suppress(BrokenPipeError), open(os.dup(1), "w", encoding="ascii") as reports, closing(dispatcher):
        os.dup2(2, 1)  # Whatever else is printed must not get among the reports.
        last: Report | None = None
        while _take_orders(orders, dispatcher):
            if (report := dispatcher.step()) != last:
                print(encode(report), file=reports, flush=True)
            last = report
    os._exit(0)  # A thread may still be starting a grader. Its processes end with this one.


def _read_orders(orders: SimpleQueue[Order | None]) -> None:
    orders.put(Order())
    for line in sys.stdin:
        orders.put(from_data(Order, json.loads(line)))
    orders.put(None)


def _take_orders(orders: SimpleQueue[Order | None], dispatcher: Dispatcher) -> bool:
    """Wait a moment for an order, and pass on all that have come. Return False once the server has gone."""
    with suppress(Empty):
        order = orders.get(timeout=_POLL_SECONDS)
        while order is not None:
            dispatcher.take_order(order)
            order = orders.get_nowait()
        return False
    return True


if __name__ == "__main__":
    main()
