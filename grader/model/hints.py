"""An author's advice for a failure."""

from grader.model.result import Verdict

NEAR_MISS = "near_miss"  # text that differs only in letter case, spacing or punctuation
OTHERWISE = "otherwise"
_VERDICTS_WITH_HINTS = (Verdict.WRONG, Verdict.CRASHED, Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)
HINT_KEYS = (*_VERDICTS_WITH_HINTS, NEAR_MISS, OTHERWISE)

Hint = dict[str, str]  # the key `hint`: a text for each kind of failure, by one of `HINT_KEYS`
NO_HINT: Hint = {}


def hint_keys_of(verdict: Verdict, is_near_miss: bool = False, has_run: bool = True) -> tuple[str, ...]:
    """Return the keys under which to look up a failure's hint, the most specific first.

    Without `has_run` the step never started, which only the catch-all hint can explain.
    """
    if verdict not in _VERDICTS_WITH_HINTS:
        return ()
    if not has_run:
        return (OTHERWISE,)
    return (NEAR_MISS, verdict.value, OTHERWISE) if is_near_miss else (verdict.value, OTHERWISE)
