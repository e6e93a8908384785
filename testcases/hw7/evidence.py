"""Evidence for whoever marks playSudoku. Students choose their own keys and structure, so doubt is "cannot tell"."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

import screens

from grader import Evidence, Picture, Probe

Board = list[list[int]]
Event = list[object]
Answer = tuple[bool | None, str]

DEFINITION = re.compile(rb"^def\s+playSudoku\b", re.MULTILINE)
SOLVED = [[1, 2, 3, 4], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 1]]
BOARDS: dict[int, Board] = {
    1: [[0]],
    4: [[1, 0, 0, 4], [0, 4, 1, 0], [0, 1, 4, 0], [4, 0, 0, 1]],
    9: [[(3 * (r % 3) + r // 3 + c) % 9 + 1 if (r * r + 2 * c) % 5 < 2 else 0 for c in range(9)] for r in range(9)],
}
TICK: Event = ["wait", 0]  # for games that redraw only on the timer
NAMED_KEYS = {
    "\r": "Return",
    " ": "space",
    "?": "question",
    "\b": "BackSpace",
    "\x1b": "Escape",
    "`": "grave",
    "/": "slash",
}
QUESTIONS = (
    "h shows a different screen",
    "? shows a different screen",
    "The display changes as time passes",
    "It survives 300 keys and clicks",
    "An illegal board looks different",
    "A solved board looks different",
    "It calls isLegalSudoku",
    "Controllers never draw",
    "Views never change the model",
)


def key(character: str) -> Event:
    return ["key", character, NAMED_KEYS.get(character, character)] if len(character) == 1 else ["key", "", character]


def changed(board: Board, *cells: tuple[int, int, int]) -> Board:
    new = {(row, column): number for row, column, number in cells}
    return [[new.get((r, c), number) for c, number in enumerate(row)] for r, row in enumerate(board)]


class Inconclusive(Exception):
    """The game did not get far enough to answer."""


class Game:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.opening: list[Event] = []  # what gets past a welcome screen
        self.reports: list[dict[str, Any]] = []
        self.pictures: dict[str, screens.Screen] = {}

    def record(self, board: Board, events: list[Event], lives: int = 1) -> dict[str, Any]:
        order = {"board": board, "events": [*self.opening, *events, ["look", "end"]], "lives": lives}
        run = self.probe.script("recorder.py", json.dumps(order))
        line = run.stdout.rpartition("\nrecorded ")[2]
        self.reports.append(
            report := {"fault": run.problem or "It ended the process"} if run.problem or not line else json.loads(line)
        )
        if "unsupported" in report:
            raise Inconclusive(f"It uses {report['unsupported']}, which needs a real window.")
        if "entry" in report and (elsewhere := self.other_game_file(report["entry"])):
            raise Inconclusive(f"playSudoku is in {elsewhere}, but {report['entry']} was graded. Run it by hand.")
        if "fault" not in report and not report["started"]:
            report["fault"] = "playSudoku never calls BasicAnimationRunner"
        return report

    def other_game_file(self, entry: str) -> str:
        """The file that defines playSudoku, unless that is the graded one."""
        paths = [path for path, data in self.probe.files.items() if path.endswith(".py") and DEFINITION.search(data)]
        if any(path.rpartition("/")[2] == entry for path in paths):
            return ""
        return paths[0] if paths else ""

    def screen(self, board: Board, *events: Event) -> screens.Screen:
        report = self.record(board, [*events, TICK])
        if "fault" in report:
            raise Inconclusive(report["fault"])
        return dict(report["screens"]["end"])

    def starts(self, size: int) -> Answer:
        report = self.record(BOARDS[size], [TICK])
        if "fault" in report:
            return False, "; while loading: ".join([report["fault"], *report.get("load_failures", [])[:1]])
        screen = report["screens"]["end"]
        if not screen["items"]:
            return False, "It draws nothing."
        given = Counter(number for row in BOARDS[size] for number in row if number)
        if size == 9 and not given <= screens.numbers(screen):
            for opening in (key("\r"), key(" "), ["click", 0.5, 0.5], key("h")):
                if given <= screens.numbers(later := self.screen(BOARDS[size], opening)):
                    self.opening, screen = [opening], later
                    break
        self.pictures.setdefault("start", screen)
        if given <= screens.numbers(screen):
            return True, ""
        if screens.has_grid(self.pictures["start"]):
            return False, "It draws a grid, but not all the given numbers."
        return None, "No board was recognised; it may start on another screen."

    def helps(self, character: str) -> Answer:
        shown = self.screen(BOARDS[9], key(character))
        others = self.pictures["start"], self.screen(BOARDS[9], key("`"))
        if any(screens.are_alike(shown, other) for other in others):
            return False, "Little or nothing changes, as for any other key."
        self.pictures.setdefault("help", shown)
        return True, ""

    def keeps_time(self) -> Answer:
        for first_move in ([], [["click", 0.3, 0.4], key("2")]):
            report = self.record(BOARDS[4], [*first_move, TICK, ["look", "before"], ["wait", 3.3]])
            if "fault" in report:
                return False, report["fault"]
            if report["screens"]["before"] != report["screens"]["end"]:
                return True, "After the first move." if first_move else ""
        return False, "Nothing changed in three seconds."

    def survives(self) -> Answer:
        rng = Random(112)
        keys = [
            *"0123456789" * 3,
            *"abcdefghijklmnopqrstuvwxyz",
            *"uurrzy",
            *NAMED_KEYS,
            *["Up", "Down", "Left", "Right"] * 4,
            "Shift_L",
            "Delete",
        ]
        for size, length in ((1, 40), (4, 160), (9, 100)):
            events: list[Event] = [
                key(rng.choice(keys)) if rng.random() < 0.7 else ["click", rng.random(), rng.random()]
                for _ in range(length)
            ]
            report = self.record(
                BOARDS[size],
                [each for at, event in enumerate(events) for each in [event, TICK][: 1 + (at % 20 == 0)]],
                lives=40,
            )
            if "fault" in report:
                kind, *details = report.get("last_event", ["start"])
                event = f"the key {details[1]}" if kind == "key" else f"a {kind}"
                return False, f"{report['fault']}; on {size}×{size}, after {event}."
            if report.get("unplayed", 0) > length / 2:
                return None, "The game keeps ending by itself."
        return True, ""

    def looks_different(
        self, name: str, special: Board, ordinary: Board, moves: tuple[tuple[Board, int], ...]
    ) -> Answer:
        """First as the board to start from. Many games look only after a move, so then one is tried in the corner."""
        shown, usual = self.screen(special), self.screen(ordinary)
        self.pictures[name] = shown
        if screens.styles(shown) - screens.styles(usual):
            return True, ""
        # The corner cell is where the ordinary board has the 1 that is nearest the top left.
        if not (ones := screens.position_of(usual, 1)):
            return None, "It looks the same at the start, and no way to make a move was found."
        x, y = min(ones, key=sum)
        for ending in ([], [key("\r")]):
            click: Event = ["click", x / usual["width"], y / usual["height"]]
            shown, control = (self.screen(board, click, key(str(number)), *ending) for board, number in moves)
            if (x, y) in screens.position_of(control, moves[1][1]):
                self.pictures[name] = shown
                if screens.styles(shown) - screens.styles(control):
                    return True, "After a move."
                if (x, y) in screens.position_of(shown, moves[0][1]):
                    return False, "It looks the same, at the start and after a move."
        return None, "It looks the same at the start, and no way to make the move was found."

    def noticed(self, name: str) -> Any:
        return next((report[name] for report in self.reports if report.get(name)), None)

    def checks_board(self) -> Answer:
        if self.noticed("checks_board"):
            return True, ""
        code = b"".join(data for path, data in self.probe.files.items() if path.endswith(".py")).replace(b"\0", b"")
        if re.search(
            rb"(?m)^[^#\n]*isLegalSudoku\s*\(",
            re.split(rb"(?im)^\s*#\W*ignore_rest", code)[-1].replace(b"def isLegal", b""),
        ):
            return None, "The code has a call, but no event led to it."
        return False, "Nothing below the marker calls it."

    def keeps_to(self, breach: str, seen: str, doubt: str) -> Answer:
        if detail := self.noticed(breach):
            return False, str(detail)
        return (True, "") if self.noticed(seen) else (None, doubt)


def sudoku_game(probe: Probe) -> Iterator[Evidence | Picture]:
    game = Game(probe)

    def ask(question: str, method: Any, *args: object) -> Evidence:
        try:
            return Evidence(question, *method(*args))
        except Inconclusive as doubt:
            return Evidence(question, None, str(doubt))

    starts = [ask(f"It starts on {size}×{size}, and draws the given numbers", game.starts, size) for size in (9, 4, 1)]
    yield from reversed(starts)
    if "start" not in game.pictures:
        yield from (Evidence(question, None, "The game did not start.") for question in QUESTIONS)
        return
    one_blank, two_blanks = changed(SOLVED, (0, 0, 0)), changed(SOLVED, (0, 0, 0), (3, 3, 0))
    ordinary = changed(SOLVED, (3, 3, 0))
    methods: list[tuple[Any, ...]] = [
        (game.helps, "h"),
        (game.helps, "?"),
        (game.keeps_time,),
        (game.survives,),
        (game.looks_different, "illegal", changed(ordinary, (0, 0, 2)), ordinary, ((two_blanks, 2), (two_blanks, 1))),
        (game.looks_different, "solved", SOLVED, ordinary, ((one_blank, 1), (two_blanks, 1))),
        (game.checks_board,),
        (
            game.keeps_to,
            "controller_draws",
            "controllers",
            "No function is named like mousePressed, keyPressed or timerFired.",
        ),
        (
            game.keeps_to,
            "view_changes",
            "views",
            "No function is named like redrawAll, or the model is not in canvas.data.",
        ),
    ]
    for question, method in zip(QUESTIONS, methods, strict=True):
        answer = ask(question, *method)
        # Behind a screen that could not be passed, "no" would be a guess.
        hidden = starts[0].holds is None and answer.holds is False and question in QUESTIONS[:3]
        yield answer._replace(holds=None) if hidden else answer
    yield from (Picture(name, screens.svg(screen)) for name, screen in game.pictures.items())
