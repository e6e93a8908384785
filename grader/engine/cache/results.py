"""What earlier runs found out about one submission, so that a regrade runs only what a change touches."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from grader.groups.kind import Case, CaseOutcome
from grader.model.assignment import Allowance, Group
from grader.model.result import MISSING_EVIDENCE, PASSED, Evidence, Feedback, Judgement, Picture, Verdict


class CaseKeys(NamedTuple):
    passed: str
    failed: str  # Allowances are tried on a failure.
    shrunk: str


class Keys(NamedTuple):
    """For any one submission. What has no key is never kept."""

    build: str = ""
    cases: Mapping[str, CaseKeys] = {}  # by the key of each case
    evidence: Mapping[int, str] = {}  # by the number of each group


class Built(NamedTuple):
    """What a result shows of locating the entry, and building it."""

    language: str | None = None
    notes: tuple[str, ...] = ()
    sources: Mapping[str, str] = {}
    problem: str = ""  # why it cannot be run
    staff_notes: tuple[str, ...] = ()


class Judged(NamedTuple):
    """A finding, with its allowances by their positions."""

    judgement: Judgement
    cpu_seconds: float
    allowed_by: tuple[tuple[int, ...], ...]
    notes: tuple[str, ...]
    is_stuck: bool
    hold_if_allowed: Feedback | None = None


class Gathered(NamedTuple):
    evidence: tuple[Evidence, ...]
    pictures: tuple[Picture, ...]


Record = Built | Judged | Gathered | float  # The number is the CPU time of a case that simply passed.
Records = dict[str, Record]
KINDS: dict[str, type] = {
    "built": Built,
    "passed": float,
    "judged": Judged,
    "shrunk": Judged,
    "gathered": Gathered,
}


class CacheMiss(Exception):
    """The result is not available without running something."""


def kind_of(name: str) -> type:
    """The type of the record that has this name."""
    return KINDS[name.partition(" ")[0]]


def cpu_seconds(records: Records) -> float:
    """What the cases took."""
    passed = sum(record for record in records.values() if isinstance(record, float))
    return passed + sum(record.cpu_seconds for record in records.values() if isinstance(record, Judged))


class ResultCache:
    """`used` fills up with the records of this run, old and new. Each slot may have a thread of its own."""

    def __init__(self, keys: Keys, kept: Records, allowances: Sequence[Allowance] = ()) -> None:
        self.used: Records = {}
        self._keys = keys
        self._kept = kept
        self._allowances = allowances

    def _recall(self, name: str) -> Any:
        if name in self._kept:
            self.used[name] = self._kept[name]
        return self._kept.get(name)

    def built(self) -> Built | None:
        built: Built | None = self._recall(f"built {self._keys.build}")
        return built

    def keep_built(self, built: Built) -> None:
        self.used[f"built {self._keys.build}"] = built

    def has(self, case: Case[Any]) -> bool:
        """Whether it surely need not be run."""
        if not (keys := self._keys.cases.get(case.key)):
            return False
        return f"judged {keys.failed}" in self._kept or f"passed {keys.passed}" in self._kept

    def outcome(self, case: Case[Any]) -> CaseOutcome | None:
        if not (keys := self._keys.cases.get(case.key)):
            return None
        if (seconds := self._recall(f"passed {keys.passed}")) is not None:
            return CaseOutcome(PASSED, seconds)
        return self._as_finding(self._recall(f"judged {keys.failed}"))

    def keep_finding(self, case: Case[Any], outcome: CaseOutcome) -> None:
        keys = self._keys.cases.get(case.key)
        if not keys or outcome.judgement.verdict is Verdict.GRADER_ERROR:
            return
        if outcome.judgement == PASSED and not outcome.notes:
            self.used[f"passed {keys.passed}"] = float(outcome.cpu_seconds)
        else:
            self.used[f"judged {keys.failed}"] = self._as_record(outcome)

    def shrunk(self, case: Case[Any]) -> CaseOutcome | None:
        keys = self._keys.cases.get(case.key)
        return self._as_finding(self._recall(f"shrunk {keys.shrunk}")) if keys else None

    def keep_shrunk(self, case: Case[Any], outcome: CaseOutcome) -> None:
        if keys := self._keys.cases.get(case.key):
            self.used[f"shrunk {keys.shrunk}"] = self._as_record(outcome)

    def evidence(self, group: Group) -> list[Evidence | Picture] | None:
        gathered = self._recall(f"gathered {self._keys.evidence.get(group.number)}")
        return None if gathered is None else [*gathered.evidence, *gathered.pictures]

    def keep_evidence(self, group: Group, items: Sequence[Evidence | Picture]) -> None:
        evidence = tuple(item for item in items if isinstance(item, Evidence))
        pictures = tuple(item for item in items if isinstance(item, Picture))
        if group.number in self._keys.evidence and all(item.name != MISSING_EVIDENCE for item in evidence):
            self.used[f"gathered {self._keys.evidence[group.number]}"] = Gathered(evidence, pictures)

    def _as_record(self, outcome: CaseOutcome) -> Judged:
        allowed_by = tuple(map(self._positions, outcome.allowed_by))
        return Judged(
            outcome.judgement, outcome.cpu_seconds, allowed_by, outcome.notes, outcome.is_stuck, outcome.hold_if_allowed
        )

    def _as_finding(self, record: Judged | None) -> CaseOutcome | None:
        if record is None:
            return None
        allowed_by = tuple(map(self._at, record.allowed_by))
        return CaseOutcome(
            record.judgement,
            record.cpu_seconds,
            None,
            allowed_by,
            record.notes,
            record.is_stuck,
            record.hold_if_allowed,
        )

    def _positions(self, allowances: frozenset[Allowance]) -> tuple[int, ...]:
        return tuple(sorted(map(self._allowances.index, allowances)))

    def _at(self, positions: tuple[int, ...]) -> frozenset[Allowance]:
        return frozenset(self._allowances[position] for position in positions)
