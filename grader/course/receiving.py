"""Adding a download's attempts to the submissions that the gradebook has."""

from collections.abc import Collection, Iterable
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
    arrival = max((each.attempt.arrival + 1 for each in earlier), default=0)
    by_owners = group_pairs((_owner_ids(each.attempt), each) for each in earlier)
    submissions = {each.attempt.id: each for each in earlier}
    downloaded: dict[str, Attempt] = {}
    for new in map(_fingerprint, attempts):
        same_owners = by_owners.get(_owner_ids(new.attempt), [])
        for unreadable in (each for each in same_owners if each.attempt.read_error):
            submissions.pop(unreadable.attempt.id, None)  # This is the new download that its error asked for.
        if known := next((each for each in same_owners if _is_same(each, new)), None):
            attempt = replace(new.attempt, id=known.attempt.id, arrival=known.attempt.arrival)
        else:
            facts = _owner_ids(new.attempt), new.work, _numbers(new.attempt)
            attempt = replace(new.attempt, id=digest({}, *facts), arrival=arrival)
        if attempt.id in downloaded:  # The download has the same work twice, under two names.
            attempt = replace(attempt, id=digest({}, attempt.id, attempt.names))
        submissions[attempt.id] = new._replace(attempt=attempt)
        downloaded[attempt.id] = attempt
    return Received(list(submissions.values()), list(downloaded.values()))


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
    return tuple(sorted(owner.ids[0] if owner.ids else owner.key for owner in attempt.owners))


def _numbers(attempt: Attempt) -> tuple[object, ...]:
    """Return what tells two uploads of the same files apart."""
    return attempt.version, attempt.serial, attempt.time and attempt.time.timestamp()


def _is_same(first: StoredSubmission, second: StoredSubmission) -> bool:
    """Return whether two submissions of the same owners are one upload. A number that only one has says nothing."""
    pairs = zip(_numbers(first.attempt), _numbers(second.attempt), strict=True)
    return first.work == second.work and all(one == other for one, other in pairs if one and other)
