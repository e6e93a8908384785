"""An author's advice for a failure."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.model.result import Verdict

NEAR_MISS = "near_miss"  # text that differs only in letter case, spacing or punctuation
OTHERWISE = "otherwise"
_HINTED = (Verdict.WRONG, Verdict.CRASHED, Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)
HINT_KEYS = (*_HINTED, NEAR_MISS, OTHERWISE)


class Hint(NamedTuple):
    texts: Mapping[str, str]  # by occasion

    def __bool__(self) -> bool:
        return any(self.texts.values())

    def text_for(self, hint_keys: tuple[str, ...]) -> str:
        """The text for the first of them that it has, if any."""
        return next((self.texts[occasion] for occasion in hint_keys if occasion in self.texts), "")


NO_HINT = Hint({})


def hint_keys_of(verdict: Verdict, is_near_miss: bool = False) -> tuple[str, ...]:
    """Those that a failure is, the most exact first."""
    if verdict not in _HINTED:
        return ()
    return (NEAR_MISS, verdict.value, OTHERWISE) if is_near_miss else (verdict.value, OTHERWISE)


def general_hint_keys(verdict: Verdict) -> tuple[str, ...]:
    """For a step that never ran, which no hint for one kind of failure can explain."""
    return (OTHERWISE,) if verdict in _HINTED else ()
