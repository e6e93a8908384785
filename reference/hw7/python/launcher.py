"""The command line of the two games."""

import argparse
import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

Board = list[list[int]]
PUZZLE = "25.3..8.. 3....8.4. 9.6..41.. 6.51..397 ....9.... 729..56.8 ..85..7.3 .3.2....1 ..2..3.64"


def parseBoard(text: str) -> Board:
    """A digit is a cell, and so is a dot or an underscore, for a blank. Spaces, commas, brackets and rules are not."""
    if stray := re.search(r"[^0-9._\s,;|+\[\]\"-]|-[1-9]", text):
        raise ValueError(f"line {text.count(chr(10), 0, stray.start()) + 1} has {stray[0]!r}, which is not a cell")
    rows = [row for line in text.splitlines() if (row := re.findall(r"[0-9._]", line))]
    cells = [int(cell) if cell.isdigit() else 0 for row in rows for cell in row]
    size = {1: 1, 16: 4, 81: 9}.get(len(cells))
    if not size:
        raise ValueError(f"it has {len(cells)} cells, but a board has 1, 16 or 81. Write 0 or . for a blank")
    if len(rows) > 1 and any(len(row) != size for row in rows):
        raise ValueError(f"each row must have {size} cells")
    return [cells[start : start + size] for start in range(0, len(cells), size)]


def readBoard(path: Path) -> Board:
    data = path.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return parseBoard(data.decode("utf-16" if wide else "utf-8-sig", "replace"))


def main(
    playSudoku: Callable[[Board], None], play2048: Callable[[int | None], None], isLegal: Callable[[Board], bool]
) -> None:
    parser = argparse.ArgumentParser(prog="grader play hw7")
    games = parser.add_subparsers(dest="game", required=True)
    games.add_parser("sudoku").add_argument("board", nargs="?", type=Path, help="a row a line, with 0 or . for a blank")
    games.add_parser("2048").add_argument("--seed", type=int, help="for the same tiles every time")
    args = parser.parse_args()
    with suppress(KeyboardInterrupt):
        if args.game == "2048":
            play2048(args.seed)
            return
        try:
            board = readBoard(args.board) if args.board else parseBoard(PUZZLE)
            if not isLegal(board):
                raise ValueError("its numbers clash or are too large, so it could never be solved")
        except (OSError, ValueError) as error:
            parser.error(f"cannot use {args.board}: {getattr(error, 'strerror', None) or error}.")
        playSudoku(board)
