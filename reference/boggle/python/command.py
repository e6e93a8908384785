"""The command line."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import boards
import rules
from boards import GameError

if TYPE_CHECKING:
    from game import Game

SCORING = {"handout": rules.points, "classic": rules.classic_points}


def between(least: float, most: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"it must be from {least:g} to {most:g}")
        return kind(text)

    return number


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="grader play boggle", description="Play Boggle, or solve a board.")
    add = parser.add_argument
    add("mode", nargs="*", metavar="serve | join NAME URL", help="play at the same time, over a network")
    add("--solve", metavar="BOARD", help="print every word on a board, given as its letters row by row")
    add("--dictionary", type=Path, metavar="FILE", help="another word list, in any language")
    add("--scoring", choices=SCORING, default="handout", help="7 points for eight letters or more, or the classic 11")
    add("--time-limit", type=between(0.1, 86400, float), default=60, metavar="SECONDS", help="60 by default")
    add("--board-size", type=between(2, 12), default=4, metavar="N", help="4 by default")
    add("--num-players", type=between(1, 50), metavar="N", help="1 by default, and 2 for serve")
    add("--seed", type=int, help="for the same board every time")
    add(
        "--api-key", default=os.environ.get("MERRIAM_WEBSTER_KEY"), help="Merriam-Webster's; or set MERRIAM_WEBSTER_KEY"
    )
    add("--host", default="127.0.0.1", help="for serve; only this machine by default")
    add("--port", type=between(0, 65535), default=8080, help="for serve; 0 takes any that is free")
    args = parser.parse_intermixed_args()
    if (args.mode[:1], len(args.mode)) not in (([], 0), (["serve"], 1), (["join"], 3)) or (args.mode and args.solve):
        parser.error("write `serve`, `join NAME URL` or `--solve BOARD`, or none of them to play here")
    return args


def solve(args: argparse.Namespace) -> None:
    board = boards.read_board(args.solve)
    found = rules.solve_board(board, boards.load_words(args.dictionary))
    print(boards.grid(board))
    print(f"{len(found)} words, {sum(map(SCORING[args.scoring], found))} points")
    print(", ".join(sorted(found)))


def games(args: argparse.Namespace) -> Callable[[], "Game"]:
    """Each call of the result draws another board."""
    import definitions
    from game import Game

    words, rng = boards.load_words(args.dictionary), Random(args.seed)
    model = boards.Ngrams(words)
    sources = definitions.sources(args.api_key)

    def new_game() -> Game:
        for _ in range(200):
            game = Game(model.draw(args.board_size, rng), words, SCORING[args.scoring], rng, sources)
            if game.solution:
                return game
        raise GameError("No board with a word on it was found. Try a larger board, or a larger dictionary.")

    return new_game


def play_here(args: argparse.Namespace) -> None:
    import terminal
    from game import Player

    game = games(args)()
    game.players = {f"Player {number + 1}": Player() for number in range(args.num_players or 1)}
    terminal.play(game, args.time_limit)


def serve(args: argparse.Namespace) -> None:
    import asyncio

    import server
    from match import Match

    asyncio.run(server.serve(Match(games(args), args.num_players or 2, args.time_limit), args.host, args.port))


def main() -> None:
    args = parse()
    try:
        if args.solve is not None:
            solve(args)
        elif not args.mode:
            play_here(args)
        elif args.mode == ["serve"]:
            serve(args)
        else:
            import client

            client.join(*args.mode[1:])
    except GameError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
