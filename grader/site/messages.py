"""What the site and `grader submit` tell each other, as JSON. Field names are that format."""

from typing import NamedTuple

from grader.model.result import Result


class OpenAssignment(NamedTuple):
    id: str
    title: str


class UploadStatus(NamedTuple):
    number: int
    receipt: tuple[str, ...]  # sentences that say what came, and when
    progress: str  # its place in the queue, or once it has a result, whether it cost an attempt
    result: Result | None = None  # as the student may see it
