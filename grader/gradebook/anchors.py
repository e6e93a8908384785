"""Keeping a comment on its line of code when a later submission moves that line."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from grader.model.notebook import split_cell_name
from grader.model.result import LineComment

_CONTEXT_LINES = 3
_MIN_SIMILARITY = 3  # two old neighbours, so that a comment on a deleted `}` does not pass to another
_MAX_CONTEXT_WIDTH = 200  # characters


def with_context(comment: LineComment, texts: Mapping[str, str]) -> LineComment:
    """Return the comment with the lines that surround its own in `texts`, if it is on that line there."""
    lines = texts.get(comment.file, "").split("\n")
    index = comment.line - 1
    if lines[index : index + 1] != [comment.code]:
        return comment
    above, below = _context(lines, index)
    has_twin = len(list(_candidates(comment, texts))) > 1
    return comment._replace(above=above, below=below, has_twin=has_twin)


def locate(comment: LineComment, texts: Mapping[str, str]) -> LineComment:
    """Return the comment at the place that its line has in `texts`, whatever its indentation is now.

    Of several such lines, the one with the most of its old neighbours wins. The comment is returned unchanged if
    there is no such line, or no single best one.
    """
    candidates = list(_candidates(comment, texts))
    scores = [_similarity(comment, *_context(lines, index)) for _, lines, index in candidates]
    top = max(scores, default=0)
    if scores.count(top) != 1 or (comment.has_twin and top < _MIN_SIMILARITY):
        return comment
    file, lines, index = candidates[scores.index(top)]
    return comment._replace(file=file, line=index + 1, code=lines[index])


def _candidates(comment: LineComment, texts: Mapping[str, str]) -> Iterator[tuple[str, list[str], int]]:
    """Yield the file, its lines and the index of each line like the comment's. A notebook's cells may be renumbered."""
    for name, text in texts.items():
        if split_cell_name(name)[0] == split_cell_name(comment.file)[0]:
            lines = text.split("\n")
            yield from (
                (name, lines, index) for index, line in enumerate(lines) if line.strip() == comment.code.strip()
            )


def _context(lines: Sequence[str], index: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    above = lines[max(0, index - _CONTEXT_LINES) : index]
    below = lines[index + 1 : index + 1 + _CONTEXT_LINES]
    return _trim(above), _trim(below)


def _trim(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(line.strip()[:_MAX_CONTEXT_WIDTH] for line in lines)


def _similarity(comment: LineComment, above: Sequence[str], below: Sequence[str]) -> int:
    """Count the old neighbours that are still near on their side, and once more those at the same distance."""
    score = 0
    for old, new in ((comment.above[::-1], above[::-1]), (comment.below, below)):
        score += sum(line in new for line in old if line)
        score += sum(one == other for one, other in zip(old, new, strict=False))
    return score
