"""Identifying submissions by their contents, so that identical ones are graded once."""

from typing import NamedTuple

from grader.gradebook.output_dir import work_digest
from grader.model.attempts import Attempt
from grader.model.errors import UsageError
from grader.model.submission import Submission
from grader.storage.digests import digest
from grader.submission import read_parts


class Fingerprint(NamedTuple):
    work: str  # the digest of the student's files, which a mark is given for
    cache_key: str  # the digest of those files and of the notes from reading them, which a result depends on


def read_attempt(attempt: Attempt) -> Submission:
    """Read an attempt's files. Raise UsageError if that fails through no fault of the student's."""
    if attempt.read_error:
        raise UsageError(attempt.read_error)
    return read_parts(attempt.parts)


def fingerprint_submission(submission: Submission) -> Fingerprint:
    """Return the digests that tie marks and cached results to the submission."""
    work = work_digest(submission.files)
    return Fingerprint(work, digest({}, work, submission.notes, submission.problem))


def fingerprint_attempt(attempt: Attempt) -> Fingerprint:
    """Return the fingerprint of an attempt's files, or of the error message if they cannot be read."""
    try:
        return fingerprint_submission(read_attempt(attempt))
    except UsageError as error:
        unreadable = digest({}, str(error))
        return Fingerprint(unreadable, unreadable)


def read_unchanged(attempt: Attempt, fingerprint: Fingerprint) -> Submission:
    """Read an attempt again, and raise UsageError if it no longer has the fingerprint.

    Its result is cached under the fingerprint and shared with identical submissions, so the two must match.
    """
    submission = read_attempt(attempt)
    if fingerprint_submission(submission) != fingerprint:
        raise UsageError("The submission changed while the class was being graded.")
    return submission
