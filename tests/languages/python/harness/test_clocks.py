import runpy
import time

from tests.support import ROOT


def test_the_clock_stands_still_for_an_alarm_that_interrupts_a_question(monkeypatch):
    now = 100.0
    seen_by_alarm = []

    def ask():
        seen_by_alarm.append(now - waiting.total())
        return 1.0

    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: now)
        clocks = runpy.run_path(ROOT / "grader/languages/python/harness/testing/clocks.py")
    waiting = clocks["WaitCounter"](ask)
    now = 105.0
    assert waiting.total() == 4.0
    assert seen_by_alarm == [100.0]
