"""Evidence for whoever marks the plans and the method that keeps ladders short."""

from collections.abc import Iterator
from random import Random

import checks
import generators

from grader import Evidence, Probe

SHORT = 5  # times the shortest; a search with no method is a hundred times as long


def ladder_lengths(probe: Probe) -> Iterator[Evidence]:
    for distance in (4, 8, 12):
        pair = generators.apart(Random(distance), probe.data, distance)
        start, end = pair["start"], pair["end"]
        shortest = 1 + next(
            steps for steps, words in enumerate(generators.layers_from(probe.data, start, distance)) if end in words
        )
        name = f"The DFS ladder from {start} to {end} is at most {SHORT} times the shortest"
        run = probe.call("getWordLadderDFS", start=start, end=end)
        if run.problem or checks.broken_rule(run.returned, start, end, checks.dictionary(probe.data)):
            yield Evidence(name, None, run.problem or "It gave no valid ladder.")
        else:
            yield Evidence(
                name,
                len(run.returned) <= SHORT * shortest,
                f"{len(run.returned):,} words; the shortest has {shortest}.",
            )


def _document(probe: Probe, word: str) -> Iterator[Evidence]:
    pdfs = [path for path, data in probe.files.items() if path.lower().endswith(".pdf") or data.startswith(b"%PDF")]
    name = f"{word}_plan.pdf is there"
    if named := [
        path for path in pdfs if f"{word}plan" in "".join(filter(str.isalpha, path.rpartition("/")[2].lower()))
    ]:
        yield Evidence(name, True, f"{named[0]}, {len(probe.files[named[0]]):,} bytes.")
    else:
        unnamed = [path for path in pdfs if "plan" not in path.lower()]
        yield Evidence(name, None if unnamed else False, f"It may be {unnamed[0]}." if unnamed else "")


def test_plan(probe: Probe) -> Iterator[Evidence]:
    return _document(probe, "test")


def team_plan(probe: Probe) -> Iterator[Evidence]:
    return _document(probe, "team")
