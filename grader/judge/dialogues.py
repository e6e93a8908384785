"""Finding where a program deviates from an expected dialogue, and formatting the transcript."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from grader.judge.texts import Difference, Search, check_match, excerpt, output_lines, with_composed
from grader.model.matches import MatchKind, Send, TextMatch, Turn, Waits, regex_flags
from grader.model.observation import StepOutcome
from grader.model.result import Judgement
from grader.model.text import clip, compose_accents, normalize_newlines, without_escapes
from grader.model.values import show

STILL_WAITS = Difference("It asks for more input here, but it must end.", "does not end")
_DOES_NOT_ASK = Difference("It ended here, but it must ask for more input.", "does not ask again")
_SUBJECT = "the output at this point"
_ESCAPE = re.compile(r"\x1b|\\(?:x1b|033|u001b)|\\\[[\d;]+m", re.IGNORECASE)  # in a text, or as a pattern spells it
_MAX_LINES, _MAX_LINE_LENGTH = 24, 160


class Deviation(NamedTuple):
    """The first failure in a dialogue."""

    judgement: Judgement
    replies: int  # how many pieces of output had come by then


def find_deviation(turns: Sequence[Turn], outcome: StepOutcome, search: Search) -> Deviation | None:
    """Return the first turn of a dialogue that the program's output or end does not satisfy, or None."""
    if not turns or not outcome.replies:
        return None
    count = 1
    expects_escapes = any(isinstance(turn, TextMatch) and _ESCAPE.search(turn.text) for turn in turns)
    replies = [
        compose_accents(normalize_newlines(each if expects_escapes else without_escapes(each)))
        for each in outcome.replies
    ]
    unread = replies[0]
    for turn, following in zip_longest(turns, turns[1:]):
        is_waiting = count < len(outcome.replies) or outcome.is_waiting
        match turn:
            case Send(line) if not is_waiting:
                what = "the end of the input" if line is None else show(line, 100)
                reason = f"It ended here, but it must continue, and read {what}."
                return Deviation(Difference(reason, "ends early").to_judgement(), count)
            case Send():
                unread = replies[count]
                count += 1
            case Waits(True) if not is_waiting:
                return Deviation(_DOES_NOT_ASK.to_judgement(), count)
            case Waits(False) if is_waiting:
                return Deviation(STILL_WAITS.to_judgement(), count)
            case TextMatch() as match:
                end = len(unread)
                if isinstance(following, TextMatch):
                    end = _consumed_length(with_composed(match), unread, search)
                is_search = match.kind in (MatchKind.CONTAINS, MatchKind.REGEX)
                if found := check_match(match, unread if is_search else unread[:end], _SUBJECT, search):
                    expected = "" if is_search else excerpt(match.text)
                    return Deviation(found.to_judgement(is_vague=True, expected=expected), count)
                unread = unread[end:]
    return None


def _consumed_length(match: TextMatch, text: str, search: Search) -> int:
    """Return how many characters of `text` an `expect` consumes when another `expect` directly follows it."""
    if match.kind is MatchKind.REGEX:
        return search(match.text, text, regex_flags(match)) or 0
    if match.kind is MatchKind.CONTAINS:
        found = re.search(re.escape(normalize_newlines(match.text)), text, regex_flags(match))
    elif match.kind is MatchKind.TOKENS:
        found = re.match(rf"(?:\s*+\S++){{{len(match.text.split())}}}(?:[ \t]*\n)?", text)
    else:
        found = re.match(rf"(?:.*+\n){{{len(output_lines(match.text))}}}", text)
    return found.end() if found else len(text)


def transcript(typed: Sequence[str | None], replies: Sequence[str]) -> str:
    """Format a dialogue as it would stand on the screen, with the typed lines in « ». Only its end, if it is long."""
    pieces = [replies[0]]
    for line, reply in zip(typed, replies[1:], strict=False):
        pieces += ["«Ctrl-D»" if line is None else f"«{clip(line, 100)}»\n", reply]
    lines = output_lines(without_escapes("".join(pieces)))
    shown = [line if len(line) <= _MAX_LINE_LENGTH else f"…{line[-_MAX_LINE_LENGTH:]}" for line in lines[-_MAX_LINES:]]
    if len(lines) > _MAX_LINES:
        shown.insert(0, "…")
    return "\n".join(f"  | {line}".rstrip() for line in shown or [""])
