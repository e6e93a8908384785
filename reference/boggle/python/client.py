"""Plays on a server, from a terminal."""

import json
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from boards import GameError, grid
from game import RULES, printable
from terminal import Keyboard, prompt

POLL = 0.25


class Refused(GameError):
    pass


class Server:
    def __init__(self, address: str) -> None:
        self.address, self.token = (address if "://" in address else f"http://{address}").rstrip("/"), ""
        self._opener = build_opener(ProxyHandler({}))

    def ask(self, path: str, body: dict[str, str] | None = None) -> Any:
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
    server.token = server.ask("join", {"name": name})["token"]
    print(f"{RULES}\n\nWaiting for the other players.", flush=True)
    keyboard = Keyboard()
    state = server.wait_for("playing", "over")
    keyboard.forget_typed()
    print(f"{printable(grid(state['board']))}\nYou have {state['seconds_left']:.0f} seconds.")
    prompt()
    while state["phase"] == "playing" and not state["done"]:
        if (line := keyboard.read(POLL)) is not None:
            send(server, line)
            prompt()
        state = server.ask("state")
    results = state.get("results") or server.wait_for("over")["results"]
    keyboard.forget_typed()
    print(f"\nThe round is over.\n\n{printable(results)}")
