"""Where one student's grade in one assignment stands."""

from enum import StrEnum


class GradeState(StrEnum):
    """The start of the `status` column."""

    GRADED = "graded"
    PENDING = "pending"  # It waits for a mark.
    HELD = "held"
    NOT_BUILT = "not_built"
    GRADER_ERROR = "grader_error"
    UNFINISHED = "unfinished"  # A run has not reached it yet.
    MISSING = "missing"
    CLOSED = "closed"
    EXCUSED = "excused"
    # Only a term has these.
    NOT_DUE = "not due"
    NOT_GRADED = "not graded"
