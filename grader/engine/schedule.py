"""Running cases side by side, with the result that running them in order would give."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from grader.drivers.driver import Case, Finding
from grader.model.errors import GraderError
from grader.model.result import Feedback, Judgement, Verdict
from grader.sandbox.cores import following_lanes

T = TypeVar("T")


def side_by_side(jobs: Sequence[T], work: Callable[[T, int], None], lanes: int, cancelled: threading.Event) -> None:
    """Start the jobs in order, each with the number of a lane that is free."""
    pending = iter(jobs)
    taking = threading.Lock()
    errors: list[BaseException] = []

    @following_lanes()
    def drive(lane: int) -> None:
        try:
            while not cancelled.is_set():
                with taking:
                    job = next(pending, None)
                if job is None:
                    return
                work(job, lane)
        except BaseException as error:
            errors.append(error)
            cancelled.set()

    threads = [threading.Thread(target=drive, args=(lane,)) for lane in range(1, min(lanes, len(jobs)))]
    try:
        for thread in threads:
            thread.start()
        drive(0)
        for thread in threads:
            thread.join()
    except BaseException:
        cancelled.set()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()
        raise
    finally:
        interrupted = cancelled.is_set()
        cancelled.clear()
    if errors or interrupted:
        raise errors[0] if errors else GraderError("Grading was interrupted.")


def run_cases(
    cases: Sequence[Case[Any]],
    run: Callable[[Case[Any], int], Finding],
    findings: dict[str, Finding],
    lanes: int,
    cancelled: threading.Event,
    tick: Callable[[], None],
) -> None:
    """Adds a finding for each case, by its key. After too many time-outs, the rest of a group is skipped."""
    timed_out: dict[int, list[int]] = {case.group.number: [] for case in cases}  # positions in `cases`

    def is_given_up(position: int) -> bool:
        group = cases[position].group
        return sum(earlier < position for earlier in timed_out[group.number]) >= group.limits.timeouts

    def work(position: int, lane: int) -> None:
        case = cases[position]
        if not is_given_up(position):
            finding = run(case, lane)
            findings[case.key] = finding
            if finding.judgement.verdict is Verdict.TIME_LIMIT and not finding.allowed_by:
                timed_out[case.group.number].append(position)
        tick()

    side_by_side(range(len(cases)), work, lanes, cancelled)
    for position, case in enumerate(cases):
        if is_given_up(position):  # Also if it ran, before the time-outs above it were known.
            reason = f"Not run: {case.group.limits.timeouts} earlier cases of this group ran out of time."
            findings[case.key] = Finding(Judgement(Verdict.SKIPPED, Feedback(reason, "skipped after time-outs")))
