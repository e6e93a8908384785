"""A case's time is its own computing and sleeping."""

import pytest

from grader.sandbox.child import ResourceUsage
from grader.sandbox.clock import SAMPLE_INTERVAL, Clock

ASLEEP, WAITING = ResourceUsage(busy=False), ResourceUsage(busy=True)


def after(*samples):
    clock, now = Clock(0), 0
    for gap, usage in samples:
        now += gap
        clock.add_sample(usage, now)
    return clock


def test_sleeping_counts():
    assert after(*[(SAMPLE_INTERVAL, ASLEEP)] * 50).asleep == pytest.approx(50 * SAMPLE_INTERVAL)


def test_waiting_for_a_cpu_does_not():
    clock = after(*[(SAMPLE_INTERVAL, WAITING)] * 50)
    assert (clock.cpu, clock.asleep) == (0, 0)
    assert clock.stalled == pytest.approx(50 * SAMPLE_INTERVAL)


def test_a_late_sample_does_not_charge_the_time_before_it():
    assert after((SAMPLE_INTERVAL, WAITING), (60, ASLEEP)).asleep == SAMPLE_INTERVAL


def test_nor_does_a_sample_after_a_request_that_the_case_was_waiting_for():
    clock = after((SAMPLE_INTERVAL, ASLEEP))
    clock.note_request()
    clock.add_sample(ASLEEP, 60)
    assert clock.asleep == 2 * SAMPLE_INTERVAL


def test_computing_counts_from_the_restart():
    clock = after((SAMPLE_INTERVAL, ResourceUsage(cpu_seconds=3)))
    clock.restart(1)
    clock.add_sample(ResourceUsage(cpu_seconds=3.5), 2)
    assert (clock.cpu, clock.stalled) == (0.5, 0)
