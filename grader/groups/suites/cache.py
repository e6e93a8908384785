"""Listings are kept between runs, as making one takes as long as grading a submission."""

import sys
from collections.abc import Callable

from grader.frameworks import tool_versions
from grader.groups.context import Values
from grader.model.assignment import Assignment
from grader.storage import cache
from grader.storage.digests import digest, folder_digest, grader_digest


def kept(assignment: Assignment, make: Callable[[], Values]) -> Values:
    """Return what `make` gave when the assignment, its reference and all that runs them were as now."""
    folders = folder_digest(assignment.folder), folder_digest(assignment.reference)
    versions = [tool_versions(assignment, entry) for entry in assignment.entries]
    key = digest({}, folders, grader_digest(), sys.version, versions)
    found: Values | None = cache.load("suites", key)
    if found is None:
        found = make()
        cache.store("suites", key, found)
    return found
