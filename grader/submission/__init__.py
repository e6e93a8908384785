"""A folder, a file or an archive → `Submission`."""

from grader.submission.read import read

__all__ = ["read"]
