"""Running cases side by side, with the result that running them in order would give."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from grader.engine.suite import Planned
from grader.model.assignment import Group
from grader.model.errors import GraderError
from grader.model.result import Feedback, Judgement, Verdict

T = TypeVar("T")


class Finding(NamedTuple):
    judgement: Judgement
    cpu_seconds: float = 0.0


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(jobs: Sequence[T], work: Callable[[T, int], None], lanes: int, cancelled: threading.Event) -> None:
    """Start the jobs in order, each with the number of a lane that is free."""
    pending, taking = iter(jobs), threading.Lock()
    errors: list[BaseException] = []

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


def run_groups(
    groups: Sequence[tuple[Group, Sequence[Planned]]],
    run: Callable[[Group, Planned, int], Finding],
    findings: dict[str, Finding],
    lanes: int,
    cancelled: threading.Event,
    tick: Callable[[], None],
) -> None:
    """Adds a finding for each case, by its key."""
    timed_out: list[list[int]] = [[] for _ in groups]

    def given_up(number: int, index: int) -> bool:
        return sum(earlier < index for earlier in timed_out[number]) >= groups[number][0].limits.timeouts

    def work(job: tuple[int, int], lane: int) -> None:
        number, index = job
        group, cases = groups[number]
        if not given_up(number, index):
            findings[cases[index].key] = finding = run(group, cases[index], lane)
            if finding.judgement.verdict is Verdict.TIME_LIMIT:
                timed_out[number].append(index)
        tick()

    side_by_side(
        [(n, index) for n, (_, cases) in enumerate(groups) for index in range(len(cases))], work, lanes, cancelled
    )
    for number, (group, cases) in enumerate(groups):
        reason = f"Not run: {group.limits.timeouts} earlier cases of this group ran out of time."
        skipped = Finding(Judgement(Verdict.SKIPPED, Feedback(reason, "skipped after time-outs")))
        findings |= {planned.key: skipped for index, planned in enumerate(cases) if given_up(number, index)}
