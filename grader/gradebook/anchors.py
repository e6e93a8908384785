"""Re-locating a comment on code after a resubmission has moved its line."""

from collections.abc import Iterator, Mapping, Sequence

from grader.model.notebook import split_cell_name
from grader.model.result import LineComment

_CONTEXT_LINES = 3
_MIN_SIMILARITY = 3  # two old neighbours, so that a comment on a deleted `}` does not pass to another
_MAX_CONTEXT_WIDTH = 200  # characters


def with_context(comment: LineComment, texts: Mapping[str, str]) -> LineComment:
    """Return the comment with the lines around its own, which `locate` uses later.

    `texts` are the files by name. The comment is returned unchanged if its line there is not its `code`.
    """
    lines = texts.get(comment.file, "").split("\n")
    index = comment.line - 1
    if lines[index : index + 1] != [comment.code]:
        return comment
    above, below = _neighbours(lines, index)
    has_twin = len(list(_matching_lines(comment, texts))) > 1
    return comment._replace(above=above, below=below, has_twin=has_twin)


def locate(comment: LineComment, texts: Mapping[str, str]) -> LineComment:
    """Return the comment at the place that its line has in `texts`, whatever its indentation is now.

    Of several such lines, the one with the most of its old neighbours wins. The comment is returned unchanged if
    there is no such line, or no single best one.
    """
    matches = list(_matching_lines(comment, texts))
    scores = [_similarity(comment, *_neighbours(lines, index)) for _, lines, index in matches]
    best = max(scores, default=0)
    if scores.count(best) != 1 or (comment.has_twin and best < _MIN_SIMILARITY):
        return comment
    file, lines, index = matches[scores.index(best)]
    return comment._replace(file=file, line=index + 1, code=lines[index])


def _matching_lines(comment: LineComment, texts: Mapping[str, str]) -> Iterator[tuple[str, list[str], int]]:
    """Yield (file name, its lines, index) for each line that equals the comment's, ignoring indentation.

    Every cell of the comment's notebook is searched, because cells may be renumbered.
    """
    for name, text in texts.items():
        if split_cell_name(name)[0] == split_cell_name(comment.file)[0]:
            lines = text.split("\n")
            for index, line in enumerate(lines):
                if line.strip() == comment.code.strip():
                    yield name, lines, index


def _neighbours(lines: Sequence[str], index: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the few lines above `lines[index]`, and the few below it, stripped and clipped."""
    start = max(0, index - _CONTEXT_LINES)
    nearby = tuple(line.strip()[:_MAX_CONTEXT_WIDTH] for line in lines[start : index + 1 + _CONTEXT_LINES])
    return nearby[: index - start], nearby[index - start + 1 :]


def _similarity(comment: LineComment, above: Sequence[str], below: Sequence[str]) -> int:
    """Score how well the lines around a match agree with those stored in the comment.

    A stored line earns a point if it is still on the same side, and another if it is at the same distance.
    """
    score = 0
    for old, new in ((comment.above[::-1], above[::-1]), (comment.below, below)):
        score += sum(line in new for line in old if line)
        score += sum(one == other for one, other in zip(old, new, strict=False))
    return score
