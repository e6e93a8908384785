"""An author's advice for a failure."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.model.result import Verdict

NEAR_MISS = "near_miss"  # text that differs only in letter case, spacing or punctuation
OTHERWISE = "otherwise"
_HINTED = (Verdict.WRONG, Verdict.CRASHED, Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)
OCCASIONS = (*_HINTED, NEAR_MISS, OTHERWISE)


class Hint(NamedTuple):
    texts: Mapping[str, str]  # by occasion

    def __bool__(self) -> bool:
        return any(self.texts.values())

    def text_for(self, verdict: Verdict, is_near_miss: bool = False) -> str:
        """The text for the most exact occasion that it has, if any."""
        if verdict not in _HINTED:
            return ""
        occasions = [NEAR_MISS, verdict, OTHERWISE] if is_near_miss else [verdict, OTHERWISE]
        for occasion in occasions:
            if occasion in self.texts:
                return self.texts[occasion]
        return ""

    def general_text(self, verdict: Verdict) -> str:
        """The text that is for no kind of failure in particular, if any."""
        return self.texts.get(OTHERWISE, "") if verdict in _HINTED else ""


NO_HINT = Hint({})
