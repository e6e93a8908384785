"""Pairs of words from whichever dictionary is in data/. No pair is equal, or one letter apart."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

Pair = dict[str, str]


@cache
def _graph(data: Path) -> dict[str, list[str]]:
    words = sorted(set((data / "five_letter_words.txt").read_text(encoding="utf-8-sig").lower().split()))
    alike = defaultdict(list)
    for word in words:
        for index in range(len(word)):
            alike[word[:index], word[index + 1 :]].append(word)
    graph: dict[str, list[str]] = {word: [] for word in words}
    for family in alike.values():
        for word in family:
            graph[word] += [other for other in family if other != word]
    return graph


def layers_from(data: Path, start: str, deepest: int = 10**9) -> list[list[str]]:
    """The words at each distance from `start`."""
    graph, seen, layers = _graph(data), {start}, [[start]]
    while len(layers) <= deepest:
        layer = sorted({other for word in layers[-1] for other in graph[word]} - seen)
        if not layer:
            break
        seen.update(layer)
        layers.append(layer)
    return layers


@cache
def _components(data: Path) -> list[list[str]]:
    """The largest first."""
    components, seen = [], set()
    for word in _graph(data):
        if word not in seen:
            components.append([each for layer in layers_from(data, word) for each in layer])
            seen.update(components[-1])
    return sorted(components, key=len, reverse=True)


def apart(rng: Random, data: Path, distance: int) -> Pair:
    """Words this far apart, or as far as the dictionary allows."""
    largest = _components(data)[0]
    for start in rng.sample(largest, len(largest)):
        if len(layers := layers_from(data, start, distance)) > 2:
            return {"start": start, "end": rng.choice(layers[-1])}
    raise ValueError("the dictionary has no ladder of three words")


def _one_apart(one: str, other: str) -> bool:
    return sum(a != b for a, b in zip(one, other, strict=False)) < 2


def near_pair(rng: Random, data: Path, index: int = 1) -> Pair:
    return apart(rng, data, 2 + (index + 1) % 3)


def middling_pair(rng: Random, data: Path) -> Pair:
    return apart(rng, data, rng.randint(7, 12))


def far_pair(rng: Random, data: Path, index: int) -> Pair:
    """From the rim of the largest component to its other side. The first of a batch is as far as that finds."""
    start = rng.choice(_components(data)[0])
    for _ in range(2):
        start = rng.choice(layers_from(data, start)[-1])
    layers = layers_from(data, start)
    end = rng.choice(layers[max(2, len(layers) - 1 - 2 * index)])
    return {"start": end, "end": start} if rng.random() < 0.5 else {"start": start, "end": end}


def pair_through(rng: Random, data: Path, index: int) -> Pair:
    """A pair whose ladder must change one given letter, to one end of the alphabet, so that none can be overlooked."""
    position, letter = index % 5, "zaaza"[index % 5]
    largest = _components(data)[0]
    for _ in range(20):
        start = near_pair(rng, data)["start"]
        ends = [word for word in largest if word[position] == letter != start[position] and not _one_apart(start, word)]
        if ends:
            return {"start": start, "end": rng.choice(ends)}
    return middling_pair(rng, data)


def unconnected_pair(rng: Random, data: Path, index: int = 0) -> Pair:
    """From the largest component to a small one, to a word with no neighbours, and out of a small one."""
    largest, *others = _components(data)
    if not others:
        raise ValueError("every two words of the dictionary have a ladder")
    fitting = [words for words in others if (len(words) == 1) == (index % 3 == 1)] or others
    pair = rng.choice(largest), rng.choice(rng.choice(fitting))
    return dict(zip(("start", "end"), pair[::-1] if index % 3 == 2 else pair, strict=True))


def pair_and_island(rng: Random, data: Path) -> Pair:
    return near_pair(rng, data) | {"island": unconnected_pair(rng, data)["end"]}


def session(
    rng: Random, data: Path, pairs: list[str], after_quit: bool = False, capitals: bool = False
) -> dict[str, Any]:
    """What a user types: a line for each of `pairs`, then /quit."""
    chosen = [(near_pair if kind == "near" else unconnected_pair)(rng, data) for kind in [*pairs, "near"]]
    *asked, late = [f"{pair['start']} {pair['end']}\n" for pair in chosen]
    typed = "".join(asked) + "/quit\n" + (late + "/quit\n") * after_quit
    return {"stdin": typed.upper() if capitals else typed}


def are_words(**words: str) -> bool:
    """A word with letters removed is no input at all."""
    return all(len(word) == 5 for word in words.values())
