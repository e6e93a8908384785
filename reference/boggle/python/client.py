"""Plays on a server, from a terminal."""

import hashlib
import json
import os
import time
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from boards import GameError, grid
from game import RULES, printable
from terminal import Keyboard, prompt

POLL = 0.25
PATIENCE = 60  # seconds for which a lost connection is tried again


class Refused(GameError):
    pass


class Server:
    def __init__(self, address: str) -> None:
        self.address, self.token = (address if "://" in address else f"http://{address}").rstrip("/"), ""
        self._opener = build_opener(ProxyHandler({}))

    def join(self, name: str) -> None:
        """The seat's token is kept in a file, so that its player can come back to it."""
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "boggle")
        seat = folder / hashlib.sha256(f"{self.address} {name.casefold()}".encode(errors="replace")).hexdigest()[:20]
        with suppress(OSError):
            self.token = seat.read_text()
        self.token = self._ask_once("join", {"name": name})["token"]
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            seat.write_text(self.token)

    def ask(self, path: str, body: dict[str, str] | None = None) -> Any:
        deadline = time.monotonic() + PATIENCE
        has_warned = False
        while True:
            try:
                return self._ask_once(path, body)
            except Refused:
                raise
            except GameError:
                if time.monotonic() > deadline:
                    raise
            if not has_warned:
                print("\nThe server does not answer. Trying again; Ctrl-C gives up.", flush=True)
                has_warned = True
            time.sleep(POLL)

    def _ask_once(self, path: str, body: dict[str, str] | None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            request = Request(f"{self.address}/{path}", None if body is None else json.dumps(body).encode(), headers)
            try:
                with self._opener.open(request, timeout=15) as response:
                    return json.load(response)
            except HTTPError as error:
                raise Refused(printable(json.load(error)["error"])) from None
        except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
            raise GameError(f"No Boggle server answers at {self.address}: {getattr(error, 'reason', error)}.") from None

    def wait_for(self, *phases: str) -> Any:
        while (state := self.ask("state"))["phase"] not in phases:
            time.sleep(POLL)
        return state


def send(server: Server, line: str) -> None:
    command, _, kind = line.lower().partition(" ")
    try:
        if command == "!done":
            replies = [server.ask("done", {})]
        elif command == "!hint":
            replies = [server.ask("hint", {"kind": kind.strip()})]
        elif command.startswith("!"):
            replies = [{"message": "The commands are !hint and !done."}]
        else:
            replies = [server.ask("word", {"word": word}) for word in line.split()]
    except Refused as error:
        replies = [{"message": str(error)}]
    for message in filter(None, (reply["message"] for reply in replies)):
        print(printable(message))


def join(name: str, address: str) -> None:
    server = Server(address)
    server.join(name)
    print(f"{RULES}\n\nWaiting for the other players.", flush=True)
    keyboard = Keyboard()
    state = server.wait_for("playing", "over")
    keyboard.forget_typed()
    print(f"{printable(grid(state['board']))}\nYou have {state['seconds_left']:.0f} seconds.")
    if state["words"]:
        print(printable(f"Your words so far: {', '.join(state['words'])}"))
    prompt()
    while state["phase"] == "playing" and not state["done"]:
        if (line := keyboard.read(POLL)) is not None:
            send(server, line)
            prompt()
        state = server.ask("state")
    results = state.get("results") or server.wait_for("over")["results"]
    keyboard.forget_typed()
    print(f"\nThe round is over.\n\n{printable(results)}")
