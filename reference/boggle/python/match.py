"""Rounds that several players play at the same time. It keeps the clock, and decides who may see what."""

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
    stays: bool = False  # for another round
    done: bool = False
    again: bool = False
    saw_results: bool = False
    is_away: bool = False  # since before this round


class Match:
    def __init__(
        self, new_game: Callable[[], Game], players: int, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.game = new_game()
        self.round = ""  # a name for the one that has started, which no other has had
        self._new_game = new_game
        self._wanted = players
        self._seconds = seconds
        self._clock = clock
        self._seats: dict[str, Seat] = {}  # by secret token
        self._deadline: float | None = None

    def _present(self) -> dict[str, Seat]:
        return {token: seat for token, seat in self._seats.items() if self._clock() - seat.heard < PATIENCE}

    def phase(self) -> str:
        if self._deadline is None:
            self._seats = self._present()  # Whoever left before the start gives up their seat.
            return "waiting"
        is_over = self._clock() >= self._deadline or all(seat.done or seat.is_away for seat in self._seats.values())
        return "over" if is_over else "playing"

    def has_players_for_more(self) -> bool:
        return any(seat.stays for seat in self._seats.values())

    def is_finished(self) -> bool:
        return self.phase() == "over" and all(seat.saw_results for seat in self._present().values())

    def join(self, typed: str, token: str = "", stays: bool = False) -> str:
        """Returns the seat's token. Only with that can its player join again."""
        name = " ".join(typed.split())
        if not 0 < len(name) <= 30 or not name.isprintable():
            raise GameError("A name has from 1 to 30 characters.")
        phase = self.phase()
        if (own := self.seat(token)) and normalise(own.name) == normalise(name):
            return token
        if any(normalise(seat.name) == normalise(name) for seat in self._seats.values()):
            raise NotNow(f"The name {name} is taken. Choose another.")
        if phase != "waiting":
            raise NotNow("The round has started without you.")
        token = secrets.token_urlsafe()
        self._seats[token] = Seat(name, self._clock(), stays)
        if len(self._seats) == self._wanted:
            self._start()
        return token

    def _start(self) -> None:
        self.round = secrets.token_hex(8)
        self.game.players = {seat.name: Player() for seat in self._seats.values()}
        self._deadline = self._clock() + self._seconds

    def play_again(self, seat: Seat) -> None:
        if self.phase() != "over":
            raise NotNow("This round is not over yet.")
        seat.again = True
        self.start_again_if_agreed()

    def start_again_if_agreed(self) -> None:
        """Whoever has vanished keeps their seat, but is not waited for, unless they come back."""
        present = self._present().values()
        if self.phase() == "over" and present and all(seat.again for seat in present):
            for seat in self._seats.values():
                seat.done = seat.again = seat.saw_results = False
                seat.is_away = seat not in present
            self.game = self._new_game()
            self._start()

    def seat(self, token: str) -> Seat | None:
        phase = self.phase()
        if seat := self._seats.get(token):
            seat.heard = self._clock()
            seat.is_away = seat.is_away and phase == "over"
        return seat

    def require_playing(self, seat: Seat, meant_round: object = None) -> None:
        if (phase := self.phase()) != "playing" or seat.done or meant_round not in (None, self.round):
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
                "round": self.round,
                "again": seat.again,
                "board": self.game.board,
                "seconds_left": round(left, 1),
                "words": self.game.players[seat.name].words,
            }
        if phase == "over":
            seen["results"], seat.saw_results = self.game.results(), True
        return seen
