"""The cached records of one submission, so that a regrade runs only what a change affects."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from grader.groups.kind import Case, CaseOutcome
from grader.model.assignment import Allowance, Group
from grader.model.result import MISSING_EVIDENCE, PASSED, Evidence, Feedback, Judgement, Picture, Verdict


class CaseKeys(NamedTuple):
    """The names of one case's records. A failure depends on more than a pass does, and a shrunk one on more still."""

    passed: str
    failed: str  # Allowances are tried on a failure.
    shrunk: str


_NO_KEYS = CaseKeys("", "", "")  # No stored record has this name.


class CacheKeys(NamedTuple):
    """The names of a plan's records, which are the same for every submission. Whatever has none is not cached."""

    build: str = ""
    cases: Mapping[str, CaseKeys] = {}  # by the key of each case
    evidence: Mapping[int, str] = {}  # by the number of each group


class BuildRecord(NamedTuple):
    """What a result shows of locating the entry, and building it."""

    language: str | None = None
    notes: tuple[str, ...] = ()
    sources: Mapping[str, str] = {}
    problem: str = ""  # why it cannot be run
    staff_notes: tuple[str, ...] = ()
    is_partial: bool = False


class CaseRecord(NamedTuple):
    """A `CaseOutcome` in a form that can be stored: allowances are given by their positions in the assignment."""

    judgement: Judgement
    cpu_seconds: float
    allowed_by: tuple[tuple[int, ...], ...]
    notes: tuple[str, ...]
    is_stuck: bool
    hold_if_allowed: Feedback | None = None


class EvidenceRecord(NamedTuple):
    evidence: tuple[Evidence, ...]
    pictures: tuple[Picture, ...]


Record = BuildRecord | CaseRecord | EvidenceRecord | float  # The number is the CPU time of a case that simply passed.
Records = dict[str, Record]
_RECORD_TYPES: dict[str, type] = {
    "built": BuildRecord,
    "passed": float,
    "judged": CaseRecord,
    "shrunk": CaseRecord,
    "gathered": EvidenceRecord,
}


class CacheMiss(Exception):
    """The result is not available without running something."""


def record_type(name: str) -> type:
    """Return the type of the record with this name, whose first word says what it holds."""
    return _RECORD_TYPES[name.partition(" ")[0]]


class ResultCache:
    """Looks up one submission's `cached` records, and collects in `used` those that this run read or added.

    The threads of several slots may use it at once.
    """

    def __init__(self, keys: CacheKeys, cached: Records, allowances: Sequence[Allowance] = ()) -> None:
        self.used: Records = {}
        self._keys = keys
        self._cached = cached
        self._allowances = allowances

    def _get(self, name: str) -> Any:
        """Return the cached record with this name, and mark it as used. None if there is none."""
        if name in self._cached:
            self.used[name] = self._cached[name]
        return self._cached.get(name)

    def get_build(self) -> BuildRecord | None:
        built: BuildRecord | None = self._get(self._keys.build)
        return built

    def put_build(self, built: BuildRecord) -> None:
        self.used[self._keys.build] = built

    def has(self, case: Case[Any]) -> bool:
        """Return whether the case's outcome is cached, without marking it as used."""
        keys = self._keys.cases.get(case.key, _NO_KEYS)
        return keys.failed in self._cached or keys.passed in self._cached

    def get_outcome(self, case: Case[Any]) -> CaseOutcome | None:
        """Return the case's cached outcome, or None if it has to be run."""
        keys = self._keys.cases.get(case.key, _NO_KEYS)
        if (seconds := self._get(keys.passed)) is not None:
            return CaseOutcome(PASSED, seconds)
        return self._to_outcome(self._get(keys.failed))

    def put_outcome(self, case: Case[Any], outcome: CaseOutcome) -> None:
        """Cache a case's outcome, unless the grader failed on it. A plain pass is stored as its CPU time alone."""
        if not (keys := self._keys.cases.get(case.key)):
            return
        if outcome.judgement == PASSED and not outcome.notes:
            self.used[keys.passed] = float(outcome.cpu_seconds)
        elif outcome.judgement.verdict is not Verdict.GRADER_ERROR:
            self.used[keys.failed] = self._to_record(outcome)

    def get_shrunk(self, case: Case[Any]) -> CaseOutcome | None:
        """Return the case's cached outcome after shrinking its input, or None."""
        return self._to_outcome(self._get(self._keys.cases.get(case.key, _NO_KEYS).shrunk))

    def put_shrunk(self, case: Case[Any], outcome: CaseOutcome) -> None:
        """Cache the outcome that shows a failed case on a smaller input."""
        if keys := self._keys.cases.get(case.key):
            self.used[keys.shrunk] = self._to_record(outcome)

    def get_evidence(self, group: Group) -> list[Evidence | Picture] | None:
        """Return what was cached for whoever marks this manual group, or None if it must be gathered."""
        gathered = self._get(self._keys.evidence.get(group.number, ""))
        return None if gathered is None else [*gathered.evidence, *gathered.pictures]

    def put_evidence(self, group: Group, items: Sequence[Evidence | Picture]) -> None:
        """Cache a manual group's evidence and pictures, unless gathering them failed."""
        evidence = tuple(item for item in items if isinstance(item, Evidence))
        pictures = tuple(item for item in items if isinstance(item, Picture))
        if group.number in self._keys.evidence and all(item.name != MISSING_EVIDENCE for item in evidence):
            self.used[self._keys.evidence[group.number]] = EvidenceRecord(evidence, pictures)

    def _to_record(self, outcome: CaseOutcome) -> CaseRecord:
        """Convert an outcome for storing: its allowances become their positions in the assignment."""
        allowed_by = tuple(tuple(sorted(map(self._allowances.index, each))) for each in outcome.allowed_by)
        return CaseRecord(
            outcome.judgement, outcome.cpu_seconds, allowed_by, outcome.notes, outcome.is_stuck, outcome.hold_if_allowed
        )

    def _to_outcome(self, record: CaseRecord | None) -> CaseOutcome | None:
        """Convert a stored record back to an outcome, with the assignment's present allowances."""
        if record is None:
            return None
        allowed_by = tuple(frozenset(self._allowances[index] for index in each) for each in record.allowed_by)
        return CaseOutcome(
            record.judgement,
            record.cpu_seconds,
            allowed_by=allowed_by,
            notes=record.notes,
            is_stuck=record.is_stuck,
            hold_if_allowed=record.hold_if_allowed,
        )
