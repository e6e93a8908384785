"""Adding a download's attempts to the submissions that the gradebook has."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from grader.gradebook.class_store import StoredSubmission
from grader.gradebook.submissions import SubmissionStore, work_digest
from grader.model.attempts import Attempt
from grader.model.errors import UsageError
from grader.model.grouping import group_pairs
from grader.model.submission import Submission
from grader.storage.digests import digest
from grader.submission import read_parts


class Received(NamedTuple):
    submissions: list[StoredSubmission]  # all that count now
    downloaded: list[Attempt]  # the attempts of those that are in the download


def read_attempt(attempt: Attempt) -> Submission:
    """Read an attempt's files from the download. Raise UsageError if that fails through no fault of the student's."""
    if attempt.read_error:
        raise UsageError(attempt.read_error)
    return read_parts(attempt.parts)


def describe(attempt: Attempt, submission: Submission) -> StoredSubmission:
    """Return an attempt with the digests that tie marks and cached results to its files."""
    return StoredSubmission(attempt, work_digest(submission.files), submission.notes, submission.problem)


def receive(attempts: Iterable[Attempt], earlier: Collection[StoredSubmission] = ()) -> Received:
    """Add a download's attempts to the `earlier` submissions. One that has come before keeps its place among them."""
    by_owners = group_pairs((_owner_ids(each.attempt), each) for each in earlier)
    submissions = {each.attempt.id: each for each in earlier}
    places: dict[str, float] = {key: each.attempt.arrival for key, each in submissions.items()}
    downloaded: dict[str, StoredSubmission] = {}
    for new in map(_fingerprint, attempts):
        same_owners = by_owners.get(_owner_ids(new.attempt), [])
        for each in same_owners:
            if each.attempt.read_error and not _is_older(new.attempt, each.attempt):
                submissions.pop(each.attempt.id, None)  # This is the new download that its error asked for.
        known = next((each for each in same_owners if _is_same(each, new)), None)
        key = known.attempt.id if known else digest({}, _owner_ids(new.attempt), new.work, _numbers(new.attempt))
        if key in downloaded:  # The download has the same work twice, under two names.
            key = digest({}, key, new.attempt.names)
        places.setdefault(key, _place_among(new.attempt, same_owners))
        downloaded[key] = known if known and new.attempt.read_error else new

    submissions = _renumber(submissions | downloaded, places)
    return Received(list(submissions.values()), [submissions[key].attempt for key in downloaded])


def _place_among(new: Attempt, earlier: Iterable[StoredSubmission]) -> float:
    """Return a new attempt's place in the order of arrival: last, unless it is older than one of the `earlier`."""
    newer = [each.attempt.arrival for each in earlier if _is_older(new, each.attempt)]
    return min(newer, default=math.inf) - 0.5


def _renumber(submissions: Mapping[str, StoredSubmission], places: Mapping[str, float]) -> dict[str, StoredSubmission]:
    """Return the submissions with their keys as ids, and with arrivals from 0 up in the order of their places."""
    arrivals = {place: number for number, place in enumerate(sorted({places[key] for key in submissions}))}
    return {
        key: each._replace(attempt=replace(each.attempt, id=key, arrival=arrivals[places[key]]))
        for key, each in submissions.items()
    }


def withdraw(attempts: Iterable[Attempt], earlier: Collection[StoredSubmission]) -> Received:
    """Take a download's attempts out of the `earlier` submissions. Raise UsageError if none is among them."""
    withdrawn = {attempt.id for attempt in receive(attempts, earlier).downloaded}
    remaining = [each for each in earlier if each.attempt.id not in withdrawn]
    if len(remaining) == len(earlier):
        raise UsageError("None of these submissions counts now, so there is nothing to withdraw.")
    return Received(remaining, [])


def store_files(submissions: Iterable[StoredSubmission], store: SubmissionStore) -> None:
    """Copy the files of the new submissions from the download. Raise UsageError if they have changed meanwhile."""
    for stored in submissions:
        if stored.attempt.parts and not stored.attempt.read_error and not store.has(stored.work):
            files = read_attempt(stored.attempt).files
            if work_digest(files) != stored.work:
                owner = stored.attempt.owners[0].key
                raise UsageError(f"The submission of {owner} changed while it was being read. Run the command again.")
            store.save(stored.work, files)


def read_stored(stored: StoredSubmission, store: SubmissionStore) -> Submission:
    """Return a submission from the gradebook's copy. Raise UsageError if it could not be read when it came."""
    if stored.attempt.read_error:
        raise UsageError(stored.attempt.read_error)
    files = store.read(stored.work)
    if work_digest(files) != stored.work:
        raise UsageError("The gradebook has no whole copy of this submission. Give its download again.")
    return Submission("", files, stored.notes, stored.problem)


def _fingerprint(attempt: Attempt) -> StoredSubmission:
    """Read an attempt to identify its files. If that fails, the error stands for them."""
    try:
        return describe(attempt, read_attempt(attempt))
    except UsageError as error:
        return StoredSubmission(replace(attempt, read_error=str(error)), digest({}, str(error)))


def _owner_ids(attempt: Attempt) -> tuple[str, ...]:
    """Return what identifies the owners even if a name changes."""
    return attempt.platform, *sorted(owner.ids[0] if owner.ids else owner.key for owner in attempt.owners)


def _numbers(attempt: Attempt) -> tuple[float, ...]:
    """Return what tells two uploads of the same files apart. Each grows with time, or is 0 if it is not known."""
    return attempt.version, attempt.serial, attempt.time.timestamp() if attempt.time else 0


def _shared_numbers(first: Attempt, second: Attempt) -> list[tuple[float, float]]:
    """Return the pairs of numbers that both attempts have. A number that only one has says nothing."""
    return [pair for pair in zip(_numbers(first), _numbers(second), strict=True) if all(pair)]


def _is_older(first: Attempt, second: Attempt) -> bool:
    return any(one < other for one, other in _shared_numbers(first, second))


def _is_same(known: StoredSubmission, new: StoredSubmission) -> bool:
    """Return whether two submissions of the same owners are one upload. A damaged copy is known by its numbers."""
    pairs = _shared_numbers(known.attempt, new.attempt)
    has_same_files = known.work == new.work or bool(new.attempt.read_error and pairs)
    return has_same_files and all(one == other for one, other in pairs)
