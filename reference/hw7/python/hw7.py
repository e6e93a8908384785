"""Homework 7, the reference solution. Name: the course staff. Id: staff."""

from math import isqrt

Board = list[list[int]]
Cell = tuple[int, int]


def regions(size: int) -> list[list[Cell]]:
    """The cells of every row, every column and every block of a board."""
    n = isqrt(size)
    rows = [[(row, col) for col in range(size)] for row in range(size)]
    cols = [[(row, col) for row in range(size)] for col in range(size)]
    corners = [(top, left) for top in range(0, size, n) for left in range(0, size, n)]
    blocks = [[(top + row, left + col) for row in range(n) for col in range(n)] for top, left in corners]
    return rows + cols + blocks


def areLegalValues(values: list[int]) -> bool:
    """Whether one row, column or block has only numbers in range, none of them twice."""
    numbers = [value for value in values if value != 0]
    return all(1 <= number <= len(values) for number in numbers) and len(set(numbers)) == len(numbers)


def isLegalSudoku(board: Board) -> bool:
    return all(areLegalValues([board[row][col] for row, col in region]) for region in regions(len(board)))


def friendsOfFriends(d: dict[str, set[str]]) -> dict[str, set[str]]:
    result = {}
    for person, friends in d.items():
        twoStepsAway = {other for friend in friends for other in d[friend]}
        result[person] = twoStepsAway - friends - {person}
    return result


# ignore_rest: the autograder does not read what is below this line.

import time
from typing import Any

from basicAnimation import BasicAnimationRunner

Canvas = Any
Event = Any
SIDE, MARGIN, TOP = 450, 25, 70
WIDTH, HEIGHT = SIDE + 2 * MARGIN, TOP + SIDE + 60
PAPER, INK, SOFT, BLUE, RED, GREEN = "#faf8f3", "#22303c", "#7b8794", "#1f62c4", "#c62828", "#1b7f3b"
ARROWS = {"Up": (-1, 0), "Down": (1, 0), "Left": (0, -1), "Right": (0, 1)}
HELP = [
    ("Click, arrows", "Choose a cell"),
    ("1 to 9", "Put that number in it"),
    ("0, Backspace, Delete", "Empty it"),
    ("u", "Undo a move"),
    ("r", "Redo a move"),
    ("h, ?", "Show or hide this help"),
    ("q", "Quit"),
]


# The model. `history` holds every board so far, and `step` says which is on show.


def init(canvas: Canvas, initialBoard: Board) -> None:
    data = canvas.data
    data.size = len(initialBoard)
    data.history, data.step = [[list(row) for row in initialBoard]], 0
    data.selected, data.inHelp, data.message = (0, 0), False, ""
    data.seconds, data.lastTick = 0.0, time.monotonic()


def currentBoard(canvas: Canvas) -> Board:
    board: Board = canvas.data.history[canvas.data.step]
    return board


def isSolved(board: Board) -> bool:
    return all(0 not in row for row in board) and isLegalSudoku(board)


def illegalCells(board: Board) -> set[Cell]:
    cells = set()
    for region in regions(len(board)):
        values = [board[row][col] for row, col in region]
        cells |= {cell for cell, value in zip(region, values, strict=True) if value and values.count(value) > 1}
    return cells


# The controllers change the model, and never draw.


def place(canvas: Canvas, number: int) -> None:
    data, board = canvas.data, [list(row) for row in currentBoard(canvas)]
    row, col = data.selected
    if data.history[0][row][col]:
        data.message = "That number was given."
    elif number > data.size:
        data.message = f"The numbers go up to {data.size}."
    elif board[row][col] != number:
        board[row][col] = number
        data.step += 1
        data.history[data.step :] = [board]


def keyPressed(canvas: Canvas, event: Event) -> None:
    data, letter = canvas.data, event.char.lower()
    data.message = ""
    if letter == "q":
        canvas.app.quit()
    elif letter in ("h", "?") or data.inHelp:
        data.inHelp = data.inHelp != bool(letter)  # Shift, on its way to "?", is no command.
    elif event.keysym in ARROWS:
        (row, col), (down, right) = data.selected, ARROWS[event.keysym]
        data.selected = (row + down) % data.size, (col + right) % data.size
    elif letter in ("u", "r"):
        data.step = min(max(data.step + (1 if letter == "r" else -1), 0), len(data.history) - 1)
    elif letter.isdecimal() or event.keysym in ("BackSpace", "Delete"):
        place(canvas, int(letter) if letter.isdecimal() else 0)


def mousePressed(canvas: Canvas, event: Event) -> None:
    data = canvas.data
    row, col = (event.y - TOP) * data.size // SIDE, (event.x - MARGIN) * data.size // SIDE
    if not data.inHelp and 0 <= row < data.size and 0 <= col < data.size:
        data.selected = row, col
    data.inHelp, data.message = False, ""


def timerFired(canvas: Canvas) -> None:
    data, now = canvas.data, time.monotonic()
    if not isSolved(currentBoard(canvas)):
        data.seconds += now - data.lastTick
    data.lastTick = now


# The views draw the model, and never change it.


def drawText(canvas: Canvas, x: float, y: float, text: str, size: int, colour: str, anchor: str = "center") -> None:
    font = ("Helvetica", -size, "bold" if size > 20 else "normal")
    canvas.create_text(x, y, text=text, font=font, fill=colour, anchor=anchor)


def drawCell(canvas: Canvas, cell: Cell, illegal: bool, solved: bool) -> None:
    (row, col), side = cell, SIDE / canvas.data.size
    left, top, given = MARGIN + col * side, TOP + row * side, canvas.data.history[0][row][col]
    fill = "#d9f2df" if solved else "#ffd9d6" if illegal else "#eceae3" if given else "white"
    canvas.create_rectangle(left, top, left + side, top + side, fill=fill, outline="#c5c9ce")
    if number := currentBoard(canvas)[row][col]:
        drawText(
            canvas,
            left + side / 2,
            top + side / 2,
            str(number),
            int(side * 0.55),
            RED if illegal else INK if given else BLUE,
        )
    if illegal:  # For those who cannot tell red.
        canvas.create_line(
            left + side * 0.3, top + side * 0.82, left + side * 0.7, top + side * 0.82, fill=RED, width=3
        )


def drawBoard(canvas: Canvas) -> None:
    board, size = currentBoard(canvas), canvas.data.size
    illegal, solved, side = illegalCells(board), isSolved(board), SIDE / size
    for row in range(size):
        for col in range(size):
            drawCell(canvas, (row, col), (row, col) in illegal, solved)
    for line in range(0, size + 1, isqrt(size)):
        canvas.create_line(MARGIN + line * side, TOP, MARGIN + line * side, TOP + SIDE, fill=INK, width=2)
        canvas.create_line(MARGIN, TOP + line * side, MARGIN + SIDE, TOP + line * side, fill=INK, width=2)
    left, top = MARGIN + canvas.data.selected[1] * side, TOP + canvas.data.selected[0] * side
    canvas.create_rectangle(left + 2, top + 2, left + side - 2, top + side - 2, outline=BLUE, width=3)


def drawStatus(canvas: Canvas) -> None:
    board = currentBoard(canvas)
    if isSolved(board):
        text, colour = "Solved. Well done!", GREEN
    elif not isLegalSudoku(board):
        text, colour = "The underlined numbers clash.", RED
    else:
        text, colour = "Press h for help.", SOFT
    drawText(canvas, WIDTH / 2, HEIGHT - 30, canvas.data.message or text, 18, colour)


def drawHelp(canvas: Canvas) -> None:
    drawText(canvas, MARGIN, TOP + 20, "Fill the board so that no row, column or block", 18, INK, "w")
    drawText(canvas, MARGIN, TOP + 46, "holds the same number twice.", 18, INK, "w")
    for index, (keys, meaning) in enumerate(HELP):
        drawText(canvas, MARGIN, TOP + 120 + 44 * index, keys, 18, BLUE, "w")
        drawText(canvas, WIDTH / 2, TOP + 120 + 44 * index, meaning, 18, INK, "w")
    drawText(canvas, WIDTH / 2, HEIGHT - 30, "Click or press a letter to go back.", 18, SOFT)


def redrawAll(canvas: Canvas) -> None:
    canvas.delete("all")
    canvas.create_rectangle(0, 0, WIDTH, HEIGHT, fill=PAPER, width=0)
    minutes, seconds = divmod(int(canvas.data.seconds), 60)
    drawText(canvas, MARGIN, TOP / 2, "Sudoku", 30, INK, "w")
    drawText(canvas, WIDTH - MARGIN, TOP / 2, f"{minutes}:{seconds:02}", 24, SOFT, "e")
    if canvas.data.inHelp:
        drawHelp(canvas)
    else:
        drawBoard(canvas)
        drawStatus(canvas)


def runSudoku(app: Any, canvas: Canvas, initialBoard: Board) -> None:
    init(canvas, initialBoard)
    app.setTimerDelay(250)
    while app.isRunning():
        kind, event = app.getEvent()
        if kind == "keyPressed":
            keyPressed(canvas, event)
        elif kind == "mousePressed":
            mousePressed(canvas, event)
        elif kind == "timerFired":
            timerFired(canvas)
        redrawAll(canvas)


def playSudoku(initialBoard: Board) -> None:
    BasicAnimationRunner(runSudoku, width=WIDTH, height=HEIGHT, initialBoard=initialBoard)


def play2048(seed: int | None = None) -> None:
    import game2048

    BasicAnimationRunner(game2048.run2048, width=game2048.WIDTH, height=game2048.HEIGHT, seed=seed)


if __name__ == "__main__":
    import launcher

    launcher.main(playSudoku, play2048, isLegalSudoku)
