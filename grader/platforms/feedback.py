"""What the platforms that take a zip file of feedback have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.model.attempts import Attempt
from grader.model.people import Person, RosterEntry


@dataclass(frozen=True)
class Recipient:
    """A student who gets a page of feedback."""

    key: str
    uploader: Person | None  # as the platform's download names them; None if only a partner uploaded, or nobody
    member: RosterEntry | None  # their row of the platform's sheet, or else of the course's roster
    attempt: Attempt | None  # the latest that came from the platform, which may be a partner's
    is_dropped: bool = False

    @property
    def has_own_attempt(self) -> bool:
        """Whether the download names the attempt after this student, and not after a partner."""
        if not (self.attempt and self.uploader):
            return False
        return any(owner.ids[:1] == self.uploader.ids[:1] for owner in self.attempt.owners)


@dataclass(frozen=True)
class FeedbackLayout:
    """Where each student's page goes in the zip file, and what to tell the teacher."""

    paths: Mapping[str, str] = field(default_factory=dict)  # by the student's key; the platform cannot reach others
    advice: tuple[str, ...] = ()
    # The paths that the platform shows to a whole team, each with the keys of its known members, whom `paths` lacks.
    # A page there must hold nothing that is one student's own, like their free days.
    team_paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
