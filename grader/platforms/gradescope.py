"""Gradescope: its export of submissions."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

import yaml

from grader.model.attempts import Attempt, EarlierAttempt
from grader.model.errors import UsageError
from grader.model.people import Person
from grader.model.text import compose_accents, decode
from grader.platforms.protocol import Platform

_EXPORT_METADATA = "submission_metadata.yml"
# The keys in a result's `extra_data`, which a hosted bundle writes and an export has.
SCORE_KEY = "rungrader"
DUE_KEY = "rungrader_due"
EARLY_DUE_KEY = "rungrader_early_due"


class Gradescope(Platform):
    name = "Gradescope"

    def recognizes(self, entry: Path) -> bool:
        """Whether the entry is the metadata file of a Gradescope export."""
        return entry.name == _EXPORT_METADATA

    def list_attempts(self, entries: list[Path], known_ids: Collection[str]) -> list[Attempt]:
        """Return an attempt for each submission in the export's metadata. Raise UsageError if that is damaged."""
        by_name = {entry.name: entry for entry in entries}
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        try:
            listed = yaml.load(compose_accents(decode(by_name[_EXPORT_METADATA].read_bytes())), loader)
            return [_parse_submission(name, details, by_name.get(name)) for name, details in listed.items()]
        except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
            cause = f"{type(error).__name__}: {error}"
            raise UsageError(f"Cannot read {_EXPORT_METADATA} ({cause}). Download it again.") from None


def _parse_submission(folder_name: str, details: Mapping[str, Any], folder: Path | None) -> Attempt:
    """Convert one submission's metadata to an attempt. `folder` has its files, or is None if the export lacks it."""
    owners = [_parse_submitter(submitter, folder_name) for submitter in details[":submitters"]]
    time = time_under(details, ":created_at")
    history = details.get(":history")
    extra_data = _section(details, ":results", "extra_data")
    return Attempt(
        owners=tuple(owners or [Person(folder_name)]),
        history=_parse_history(history, time) if isinstance(history, list) else (),
        time=time,
        due=time_under(extra_data, DUE_KEY),
        early_due=time_under(extra_data, EARLY_DUE_KEY),
        parts={folder_name: folder} if folder else {},
        read_error="" if folder else f"The download has no folder {folder_name}. Download it again.",
    )


def _parse_history(entries: Iterable[Mapping[str, Any]], active: datetime | None) -> tuple[EarlierAttempt, ...]:
    """Return the attempts that the hosted bundle counted when it graded the active one, oldest first."""
    attempts = [_parse_earlier_attempt(entry) for entry in entries if not _autograder_failed(entry)]
    if active and all(each.time for each in attempts):
        before = [each for each in attempts if each.time and each.time < active]
        return tuple(sorted(before, key=lambda each: each.time or active))
    return (EarlierAttempt(),) * len(attempts)  # Without their order, no score is known to be the one that counts.


def _parse_earlier_attempt(entry: Mapping[str, Any]) -> EarlierAttempt:
    """Convert one entry of `:history`. If our bundle recorded its late penalty, add that back to its score."""
    stored = _section(entry, ":results", "extra_data", SCORE_KEY)
    scores = (stored.get("points"), _section(entry, ":results").get("score"), entry.get(":score"))
    score = next((each for each in map(_parse_score, scores) if each is not None), None)
    claim = _parse_score(stored.get("if_accepted"))
    penalty = _parse_score(stored.get("late_penalty"))
    time = time_under(entry, ":created_at")
    if score is None:
        return EarlierAttempt(time)
    if penalty is None:
        return EarlierAttempt(time, score, needs_penalty=False, if_accepted=claim)
    return EarlierAttempt(time, score + penalty, if_accepted=None if claim is None else claim + penalty)


def _autograder_failed(entry: Mapping[str, Any]) -> bool:
    """Whether an attempt in the export has the status `failed`, or results with neither a score nor tests."""
    reported = _section(entry, ":results")
    return entry.get(":status") == "failed" or (bool(reported) and not {"score", "tests"} & reported.keys())


def time_under(entry: Mapping[str, Any], *keys: str) -> datetime | None:
    """Parse the time under these nested keys, or return None if there is none."""
    text = _section(entry, *keys[:-1]).get(keys[-1])
    return parse_time(text) if text else None


def _section(entry: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    """Return the mapping under these keys, which is empty if one of them is missing or null."""
    for key in keys:
        inner = entry.get(key)
        entry = inner if isinstance(inner, dict) else {}
    return entry


def _parse_score(text: object) -> Fraction | None:
    """Parse a score, or return None. It went through a float, so a value like a third is made exact again."""
    try:
        return Fraction(str(text)).limit_denominator()
    except ValueError:
        return None


def _parse_submitter(fields: Mapping[str, str], folder_name: str) -> Person:
    """Convert one of a submission's `:submitters` to a person, keyed by email address, or else by id or name."""
    student_id = fields.get(":sid")
    email = fields.get(":email")
    key = email or student_id or f"{fields[':name']}_{folder_name}"
    return Person(key, fields.get(":name", ""), tuple(filter(None, [student_id, email])))


def parse_time(text: str) -> datetime:
    """Read a time as Ruby or ISO 8601 writes it. It is in UTC if it names no zone."""
    text = re.sub(r" (?=[+-]\d\d:?\d\d$)", "", text.strip())
    text = re.sub(r" (Z|UTC)$", "Z", text)
    parsed = datetime.fromisoformat(text)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
