"""2048, in model, view and controllers."""

import math
import random
import time
from typing import Any

Canvas = Any
Event = Any
Cell = tuple[int, int]
Tiles = dict[Cell, int]
Slide = tuple[Cell, Cell, int]  # from, to, value

SIZE, GOAL = 4, 2048
TILE, GAP, MARGIN, TOP = 100, 10, 25, 90
SIDE = SIZE * (TILE + GAP) + GAP
WIDTH, HEIGHT = SIDE + 2 * MARGIN, TOP + SIDE + 50
SLIDING, POPPING = 0.11, 0.12  # seconds
CELLS = [(row, col) for row in range(SIZE) for col in range(SIZE)]
DIRECTIONS = {"Up": (-1, 0), "Down": (1, 0), "Left": (0, -1), "Right": (0, 1)}
COLOURS = "#e8eef4 #d3e2f0 #7fb7e6 #4f9bdb #2f7cc4 #1f5fa3 #4db6a0 #2a9d8f #e0a030 #e07b39 #d1495b #6a4c93"
INK, SOFT, PAPER = "#22303c", "#7b8794", "#faf8f3"


# The model.


def slide(tiles: Tiles, direction: Cell) -> tuple[Tiles, list[Slide], set[Cell]]:
    """The tiles after a move, the way that each went, and the cells where two merged. A tile merges once a move."""
    down, right = direction
    after: Tiles = {}
    slides, merged = [], set()
    for start in sorted(tiles, key=lambda cell: -cell[0] * down - cell[1] * right):
        value, end = tiles[start], start
        while (ahead := (end[0] + down, end[1] + right)) in CELLS and ahead not in after:
            end = ahead
        if after.get(ahead) == value and ahead not in merged:
            end = ahead
            merged.add(end)
        after[end] = after.get(end, 0) + value
        slides.append((start, end, value))
    return after, slides, merged


def isStuck(tiles: Tiles) -> bool:
    return all(slide(tiles, direction)[0] == tiles for direction in DIRECTIONS.values())


def addTile(data: Any) -> None:
    data.newest = data.random.choice([cell for cell in CELLS if cell not in data.tiles])
    data.tiles[data.newest] = 4 if data.random.random() < 0.1 else 2


def init(data: Any) -> None:
    data.tiles, data.score, data.justWon = {}, 0, False
    data.slides, data.merged, data.age = [], set(), math.inf
    addTile(data)
    addTile(data)


# The controllers.


def keyPressed(canvas: Canvas, event: Event) -> None:
    data = canvas.data
    if event.char == "q":
        canvas.app.quit()
    elif event.char == "n":
        init(data)
    elif data.justWon:
        data.justWon = event.char != "c"
    elif event.keysym in DIRECTIONS:
        tiles, slides, merged = slide(data.tiles, DIRECTIONS[event.keysym])
        if tiles != data.tiles:
            data.justWon = max(data.tiles.values()) < GOAL <= max(tiles.values())
            data.score += sum(tiles[cell] for cell in merged)
            data.tiles, data.slides, data.merged = tiles, slides, merged
            data.movedAt, data.age = time.monotonic(), 0.0
            addTile(data)
            canvas.app.setTimerDelay(15)


def timerFired(canvas: Canvas) -> None:
    canvas.data.age = time.monotonic() - canvas.data.movedAt
    if canvas.data.age > SLIDING + POPPING:
        canvas.app.setTimerDelay(None)


# The views.


def drawText(canvas: Canvas, x: float, y: float, text: str, size: float, colour: str, anchor: str = "center") -> None:
    font = ("Helvetica", -max(int(size), 1), "bold" if size > 20 else "normal")
    canvas.create_text(x, y, text=text, font=font, fill=colour, anchor=anchor)


def drawTile(canvas: Canvas, row: float, col: float, value: int, scale: float = 1) -> None:
    x, y = (start + GAP + place * (TILE + GAP) + TILE / 2 for start, place in ((MARGIN, col), (TOP, row)))
    half, colours = scale * TILE / 2, COLOURS.split()
    fill = colours[min(value.bit_length() - 2, len(colours) - 1)] if value else "#aab4be"
    canvas.create_rectangle(x - half, y - half, x + half, y + half, fill=fill, width=0)
    if value:
        drawText(canvas, x, y, str(value), scale * min(48, 140 / len(str(value))), INK if value < 16 else "white")


def drawTiles(canvas: Canvas) -> None:
    data = canvas.data
    if data.age < SLIDING:
        done = math.sin(data.age / SLIDING * math.pi / 2)
        for (row, col), (endRow, endCol), value in data.slides:
            drawTile(canvas, row + (endRow - row) * done, col + (endCol - col) * done, value)
        return
    done = min((data.age - SLIDING) / POPPING, 1)
    for cell, value in data.tiles.items():
        swell = 1 + 0.18 * math.sin(done * math.pi) if cell in data.merged else 1
        drawTile(canvas, cell[0], cell[1], value, done if cell == data.newest else swell)


def drawBanner(canvas: Canvas, title: str, advice: str) -> None:
    middle = TOP + SIDE / 2
    canvas.create_rectangle(MARGIN + 30, middle - 60, MARGIN + SIDE - 30, middle + 60, fill=PAPER, outline=INK, width=2)
    drawText(canvas, WIDTH / 2, middle - 18, title, 36, INK)
    drawText(canvas, WIDTH / 2, middle + 28, advice, 17, INK)


def redrawAll(canvas: Canvas) -> None:
    canvas.delete("all")
    canvas.create_rectangle(0, 0, WIDTH, HEIGHT, fill=PAPER, width=0)
    drawText(canvas, MARGIN, TOP / 2, str(GOAL), 44, INK, "w")
    drawText(canvas, WIDTH - MARGIN, TOP / 2, f"Score {canvas.data.score:,}", 24, SOFT, "e")
    drawText(canvas, WIDTH / 2, HEIGHT - 25, "Arrows slide the tiles · n new game · q quit", 17, SOFT)
    canvas.create_rectangle(MARGIN, TOP, MARGIN + SIDE, TOP + SIDE, fill="#8795a3", width=0)
    for cell in CELLS:
        drawTile(canvas, *cell, 0)
    drawTiles(canvas)
    if canvas.data.justWon:
        drawBanner(canvas, "You win!", "c goes on · n starts again")
    elif isStuck(canvas.data.tiles):
        drawBanner(canvas, "No moves left", "n starts again")


def run2048(app: Any, canvas: Canvas, seed: int | None) -> None:
    canvas.data.random = random.Random(seed)
    init(canvas.data)
    while app.isRunning():
        kind, event = app.getEvent()
        if kind == "keyPressed":
            keyPressed(canvas, event)
        elif kind == "timerFired":
            timerFired(canvas)
        redrawAll(canvas)
