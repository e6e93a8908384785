"""A round that several players play at the same time. It keeps the clock, and decides who may see what."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from boards import GameError
from game import Game, Player
from rules import normalise

PATIENCE = 15  # seconds of silence after which a player has vanished


class NotNow(GameError):
    """A request that is well formed, but comes at the wrong time."""


@dataclass
class Seat:
    name: str
    heard: float
    done: bool = False
    saw_results: bool = False


class Match:
    def __init__(self, game: Game, players: int, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.game, self._wanted, self._seconds, self._clock = game, players, seconds, clock
        self._seats: dict[str, Seat] = {}  # by secret token
        self._deadline: float | None = None
        self._over = False

    def _present(self) -> dict[str, Seat]:
        return {token: seat for token, seat in self._seats.items() if self._clock() - seat.heard < PATIENCE}

    def phase(self) -> str:
        if self._deadline is None:
            self._seats = self._present()  # Whoever left before the start gives up their seat.
            return "waiting"
        self._over |= self._clock() >= self._deadline or all(seat.done for seat in self._present().values())
        return "over" if self._over else "playing"

    def is_finished(self) -> bool:
        return self.phase() == "over" and all(seat.saw_results for seat in self._present().values())

    def join(self, typed: str) -> str:
        name = " ".join(typed.split())
        if not 0 < len(name) <= 30 or not name.isprintable():
            raise GameError("A name has from 1 to 30 characters.")
        phase = self.phase()
        if any(normalise(seat.name) == normalise(name) for seat in self._seats.values()):
            raise NotNow(f"The name {name} is taken. Choose another.")
        if phase != "waiting":
            raise NotNow("The round has started without you.")
        self._seats[token := secrets.token_urlsafe()] = Seat(name, self._clock())
        if len(self._seats) == self._wanted:
            self.game.players = {seat.name: Player() for seat in self._seats.values()}
            self._deadline = self._clock() + self._seconds
        return token

    def seat(self, token: str) -> Seat | None:
        self.phase()
        if seat := self._seats.get(token):
            seat.heard = self._clock()
        return seat

    def require_playing(self, seat: Seat) -> None:
        if (phase := self.phase()) != "playing" or seat.done:
            raise NotNow("The round has not started." if phase == "waiting" else "Too late: your round is over.")

    def view(self, seat: Seat) -> dict[str, object]:
        """The board is secret until the start; the others' words and the solution, until the end."""
        phase, present = self.phase(), self._present()
        players = [
            {"name": each.name, "status": "done" if each.done else "here" if token in present else "vanished"}
            for token, each in self._seats.items()
        ]
        seen: dict[str, object] = {"phase": phase, "players": players, "wanted": self._wanted, "done": seat.done}
        if self._deadline is not None:
            left = 0 if phase == "over" else self._deadline - self._clock()
            seen |= {
                "board": self.game.board,
                "seconds_left": round(left, 1),
                "words": self.game.players[seat.name].words,
            }
        if phase == "over":
            seen["results"], seat.saw_results = self.game.results(), True
        return seen
