"""The game at one terminal, where players take turns."""

import os
import queue
import sys
import threading
import time

from boards import GameError, grid
from game import RULES, Game


class Keyboard:
    """Lines of input, which can be waited for with a time limit."""

    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        # Not through sys.stdin, whose lock a waiting thread would still hold when the program ends.
        encoding, pending = os.device_encoding(0) or "utf-8", b""
        while data := os.read(0, 4096):
            *lines, pending = (pending + data).split(b"\n")
            for line in lines:
                self._lines.put(line.decode(encoding, "replace").strip())
        self._lines.put(pending.decode(encoding, "replace").strip())
        self._lines.put(None)

    def read(self, seconds: float | None = None) -> str | None:
        """None if the time runs out. The end of the input reads as !done."""
        try:
            line = self._lines.get(timeout=None if seconds is None else max(seconds, 0))
        except queue.Empty:
            return None
        if line is None:
            self._lines.put(None)
        return "!done" if line is None else line

    def forget_typed(self) -> None:
        """What a person typed too early or too late. Input from a file or a pipe is all meant."""
        if os.isatty(0):
            if sys.platform != "win32":
                import termios

                termios.tcflush(0, termios.TCIFLUSH)
            for _ in range(self._lines.qsize()):
                self.read(0)


def prompt(text: str = "> ") -> None:
    print(text, end="", flush=True)


def take_turn(game: Game, name: str, seconds: float, keyboard: Keyboard) -> None:
    prompt(f"\n{name}, press Enter to start. ")
    while keyboard.read() not in ("", "!done") and os.isatty(0):  # It was the end of the last player's word.
        prompt("Press just Enter to start. ")
    print(f"\n{grid(game.board)}\nYou have {seconds:g} seconds.")
    deadline = time.monotonic() + seconds
    while True:
        prompt()
        line = keyboard.read(deadline - time.monotonic()) if time.monotonic() < deadline else None
        if line is None:
            print("\nTime is up!", flush=True)
            time.sleep(1.5 * os.isatty(0))  # A moment to notice, and to stop typing.
            keyboard.forget_typed()
            return
        command, _, kind = line.lower().partition(" ")
        if command == "!done":
            return
        try:
            if command == "!hint":
                print(f"Hint: {game.hint(name, kind.strip())}")
            elif command.startswith("!"):
                print("The commands are !hint and !done.")
            else:
                for reply in filter(None, [game.add(name, word) for word in line.split()]):
                    print(reply)
        except GameError as error:
            print(error)


def play(game: Game, seconds: float) -> None:
    print(f"Welcome to Boggle\n\n{RULES}")
    keyboard = Keyboard()
    for name in game.players:
        take_turn(game, name, seconds, keyboard)
        if len(game.players) > 1 and sys.stdout.isatty():
            print(f"\033[2J\033[3J\033[H{name}'s turn is over.")  # The next player must not see these words.
    print(f"\n{game.results()}")
