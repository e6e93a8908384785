"""A course's suite on one slot: the plain run gives each verdict, and the audit confirms a pass through proxies."""

from contextlib import closing
from dataclasses import replace

from grader.frameworks.pytest.code import SubmittedCode
from grader.frameworks.pytest.info import PytestInfo
from grader.frameworks.pytest.plain import PlainRun
from grader.frameworks.pytest.proxied import ProxyRun
from grader.frameworks.pytest.sandbox import GetSlot
from grader.languages.python.harness.suite_requests import AUDIT_FACTOR
from grader.model.assignment import RunSettings
from grader.model.observation import Stop
from grader.model.suites import After, CollectedSuite, Suite, Test, TestOutcome, TestStatus

# The reference must pass with a third of what a submission gets, so that a slower honest one is not held.
_REFERENCE_FACTOR = AUDIT_FACTOR / 3
_FIRST_CODE_SLOT = 250  # An audit's instance of the code outlives a case, so it cannot use the case's own slot.
_LIMITS = {Stop.TIME: "time", Stop.WALL: "time", Stop.MEMORY: "memory", Stop.OUTPUT: "output", Stop.DISK: "files"}


class AuditedRun(PlainRun):
    """A plain run that can audit its tests."""

    def __init__(
        self, suite: Suite, tested: SubmittedCode, settings: RunSettings, get_slot: GetSlot, code_slot: int
    ) -> None:
        super().__init__(suite, tested, settings, get_slot, code_slot)
        self._factor = AUDIT_FACTOR if suite.info else _REFERENCE_FACTOR
        self._audit = ProxyRun(suite, tested, settings, get_slot, _FIRST_CODE_SLOT + code_slot, self._factor)

    def close(self) -> None:
        with closing(self._audit):
            super().close()

    def collect(self) -> CollectedSuite:
        """List the tests with a plain import. Unless the audit is off, also record what its import needs."""
        collection = super().collect()
        if collection.errors or self.suite.same_process:
            return collection
        audited = self._audit.collect().info
        assert isinstance(audited, PytestInfo)
        return collection._replace(info=replace(audited, ids=self._imported.info.ids, modules=self._modules))

    def audit(self, test: Test) -> TestOutcome:
        """Run a test through proxies: first in the last audit's processes, and then in fresh ones with wider limits."""
        # Whatever earlier tests have left behind, a pass through proxies shows that the code gave the right values.
        # But the reference's uses go test by test, and other slots wait for a snapshot.
        is_independent = test.after is After.NONE and not test.can_set_score
        may_share = is_independent and self._info and not self._tested.has_snapshot
        try:
            if may_share and self._audit.passes_in_shared_processes(test):
                return TestOutcome(TestStatus.PASSED)
            outcome = self._audit.run(test)
        except BaseException:
            self._audit.close()
            raise
        if outcome.code.stop not in _LIMITS:
            return outcome
        message = f"It went over {self._factor:.2g} times the limit on {_LIMITS[outcome.code.stop]}."
        return TestOutcome(TestStatus.FAILED, message=message, statements=outcome.statements)
