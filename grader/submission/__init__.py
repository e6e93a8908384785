"""Reads a folder, a file or an archive into a `Submission`."""

from grader.submission.reader import read, read_parts, read_upload

__all__ = ["read", "read_parts", "read_upload"]
