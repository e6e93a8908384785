"""Searching a finished student bundle for what it would give away."""

from collections.abc import Collection, Iterator
from pathlib import Path

from grader.authoring.leaks import checkers, hidden, solutions, suites
from grader.authoring.leaks.snippets import BundleIndex
from grader.groups.kind import LoadedAssignment
from grader.model.errors import Problem


def find_leaks(assignment: LoadedAssignment, folder: Path, public_files: Collection[str] = ()) -> Iterator[Problem]:
    """Yield a problem for each secret in the bundle in `folder`. `public_files` are the public groups' own files."""
    bundle = BundleIndex(folder)
    yield from solutions.find_leaks(assignment, bundle)
    yield from hidden.find_leaks(assignment, bundle, public_files)
    yield from suites.find_leaks(assignment, bundle, public_files)
    yield from checkers.find_leaks(assignment, bundle, public_files)
