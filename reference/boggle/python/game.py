"""One board and its players' words: hints, scores and the winner. It knows no terminal and no network."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from math import isqrt
from random import Random

from boards import GameError, is_letters
from definitions import MerriamWebster, WordNet
from rules import SHORTEST, find_path, normalise, score_players, solve_board

HINTS = ("letter", "region", "definition")
MOST_WORDS, LONGEST = 2000, 64
RULES = """Find words of three letters or more. Each letter must touch the one before it, sideways, up, down or
diagonally, and no square may be used twice. A word that two players find scores for neither.
!hint gives a hint, at no cost (or !hint letter, !hint region, !hint definition). !done ends your turn."""


def printable(text: str) -> str:
    return "".join(character if character.isprintable() or character == "\n" else "?" for character in text)


@dataclass
class Player:
    words: list[str] = field(default_factory=list)
    hinted: list[str] = field(default_factory=list)


class Game:
    def __init__(
        self,
        board: str,
        words: list[str],
        worth: Callable[[str], int],
        rng: Random,
        sources: list[WordNet | MerriamWebster],
    ) -> None:
        self.board, self.worth, self._rng, self._sources = board, worth, rng, sources
        self._dictionary = set(words)
        self.solution = solve_board(board, words)
        self.players: dict[str, Player] = {}

    def add(self, name: str, typed: str) -> str:
        """Returns what to tell the player. Whether a word counts is told only at the end."""
        player, word = self.players[name], normalise(typed.strip())
        if not 0 < len(word) <= LONGEST or not word.isprintable():
            raise GameError(f"A word has from 1 to {LONGEST} letters.")
        if word in player.words:
            return "You have that one already."
        if len(player.words) >= MOST_WORDS:
            raise GameError(f"Nobody may enter more than {MOST_WORDS} words.")
        player.words.append(word)
        return "You got the hint!" if word in player.hinted else ""

    def hint(self, name: str, kind: str = "") -> str:
        """About a word that this player lacks. Without `kind`, the kinds take turns."""
        player = self.players[name]
        if kind not in ("", *HINTS):
            raise GameError(f"The hints are: {', '.join(HINTS)}.")
        lacking = sorted(self.solution - set(player.words))
        if not lacking:
            return "You have found every word."
        self._rng.shuffle(lacking)
        lacking.sort(key=lambda word: word in player.hinted)
        apology = ""
        if (kind or HINTS[len(player.hinted) % 3]) == "definition":
            if defined := self._definition(lacking):
                player.hinted.append(defined[0])
                return f"{len(defined[0])} letters: {printable(defined[1])}"
            apology = "No definition is to be had. " if kind else ""
        word, by_region = lacking[0], (kind or HINTS[len(player.hinted) % 3]) == "region"
        player.hinted.append(word)
        clue = f"lies around the {self._region(word)} of the board" if by_region else f'starts with "{word[0]}"'
        return f"{apology}A word of {len(word)} letters {clue}."

    def _definition(self, words: list[str]) -> tuple[str, str] | None:
        for source in self._sources:
            try:
                for word in words[: source.tries]:
                    if meaning := source.define(word):
                        return word, meaning.masked(word)
            except OSError:  # Offline, or a bad key. The next source may do.
                continue
        return None

    def _region(self, word: str) -> str:
        size = isqrt(len(self.board))
        rows, columns = zip(*(divmod(square, size) for square in find_path(self.board, word) or ()), strict=True)
        row, column = (int(3 * (sum(places) / len(places) + 0.5) / size) for places in (rows, columns))
        return f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip() or "middle"

    def _outcome(self, word: str, finders: int) -> str:
        if len(word) < SHORTEST:
            return "too short"
        if not is_letters(word) or word not in self._dictionary:
            return "not in the dictionary"
        if word not in self.solution:
            return "not on the board"
        return "cancelled: another player found it too" if finders > 1 else str(self.worth(word))

    def results(self) -> str:
        scores = score_players({name: player.words for name, player in self.players.items()}, self.solution, self.worth)
        finders = Counter(word for player in self.players.values() for word in player.words)
        winners = [name for name, score in scores.items() if score == max(scores.values())]
        lines = [f"{winners[0]} wins!" if len(winners) == 1 else f"It is a tie between {' and '.join(winners)}."]
        for name in sorted(scores, key=lambda name: -scores[name]):
            lines += ["", f"{name} score: {scores[name]}"]
            lines += [f"- {word:<14} ({self._outcome(word, finders[word])})" for word in self.players[name].words]
        best = sorted(self.solution, key=lambda word: (-len(word), word))[:20]
        return "\n".join([*lines, "", f"The best of the board's {len(self.solution):,} words:", ", ".join(best)])
