"""A course's suite on one slot: the plain run gives each verdict, and the audit confirms a pass through proxies."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from grader.frameworks.framework import SuiteRun
from grader.frameworks.pytest.info import PytestInfo
from grader.frameworks.pytest.plain import PlainRun
from grader.frameworks.pytest.proxied import ProxyRun
from grader.languages.python.harness.suite_requests import AUDIT_FACTOR
from grader.model.assignment import Limits
from grader.model.observation import Stop
from grader.model.suites import After, CollectedSuite, Suite, Test, TestOutcome, TestStatus

# The reference must pass with a third of what a submission gets, so that a slower honest one is not held.
_REFERENCE_FACTOR = AUDIT_FACTOR / 3
_LIMITS = {Stop.TIME: "time", Stop.WALL: "time", Stop.MEMORY: "memory", Stop.OUTPUT: "output", Stop.DISK: "files"}


class PytestRun(SuiteRun):
    """Runs a suite's tests plainly, and audits them.

    `start_proxied` is called when the first audit needs it, with the limits under which the suite is imported.
    With `shares_processes`, each audit is first tried in the processes of the one before.
    """

    def __init__(
        self,
        suite: Suite,
        limits: Limits,
        plain: PlainRun,
        start_proxied: Callable[[Limits], ProxyRun],
        shares_processes: bool,
    ) -> None:
        self._suite = suite
        self._limits = limits
        self._factor = AUDIT_FACTOR if suite.info else _REFERENCE_FACTOR
        self._plain = plain
        self._start_proxied = start_proxied
        self._shares_processes = shares_processes and bool(suite.info)  # The reference's uses go test by test.
        self._started: ProxyRun | None = None

    @property
    def _proxied(self) -> ProxyRun:
        """The run through proxies, started on first use."""
        self._started = self._started or self._start_proxied(_scale_limits(self._limits, self._factor))
        return self._started

    def close(self) -> None:
        with ExitStack() as closing:
            closing.callback(self._plain.close)
            if self._started:
                closing.callback(self._started.close)

    def collect(self) -> CollectedSuite:
        """List the tests with a plain import. Unless the audit is off, also record what its import needs."""
        collection = self._plain.collect()
        if collection.errors or self._suite.same_process:
            return collection
        info, audited = collection.info, self._proxied.collect().info
        if isinstance(info, PytestInfo) and isinstance(audited, PytestInfo):  # Otherwise the audit's import failed.
            info = replace(info, stars=audited.stars, uses=audited.uses)
        return collection._replace(info=info)

    def run(self, test: Test) -> TestOutcome:
        return self._plain.run(test)

    def audit(self, test: Test) -> TestOutcome:
        """Run a test through proxies: first in the last audit's processes, and then in fresh ones with wider limits."""
        limits = test.limits(self._limits)
        proxied = self._proxied
        try:
            # Whatever earlier tests have left behind, a pass through proxies shows that the code gave the right values.
            can_share = self._shares_processes and test.after is After.NONE and not test.can_set_score
            if can_share and (passed := proxied.try_in_shared_processes(test, limits)):
                return passed
            outcome = proxied.run_fresh(test, _scale_limits(limits, self._factor))
        except BaseException:
            proxied.close()
            raise
        if outcome.code.stop not in _LIMITS:
            return outcome
        message = f"It went over {self._factor:.2g} times the limit on {_LIMITS[outcome.code.stop]}."
        return TestOutcome(TestStatus.FAILED, message=message, statements=outcome.statements)


def _scale_limits(limits: Limits, factor: float) -> Limits:
    """Return the limits with time, memory, output and disk multiplied by `factor`."""
    memory, output, disk = (int(each * factor) for each in (limits.memory, limits.output, limits.disk))
    return limits._replace(time=limits.time * factor, memory=memory, output=output, disk=disk)
