# YOUR NAME, YOUR ID


def isLegalSudoku(board: list[list[int]]) -> bool:
    raise NotImplementedError("write isLegalSudoku")


def friendsOfFriends(d: dict[str, set[str]]) -> dict[str, set[str]]:
    raise NotImplementedError("write friendsOfFriends")


# ignore_rest: the autograder does not read what is below this line.

from typing import Any

from basicAnimation import BasicAnimationRunner


def runSudoku(app: Any, canvas: Any, initialBoard: list[list[int]]) -> None:
    raise NotImplementedError("write runSudoku")


def playSudoku(initialBoard: list[list[int]]) -> None:
    BasicAnimationRunner(runSudoku, width=500, height=500, initialBoard=initialBoard)


def play2048() -> None:
    raise NotImplementedError("optional: write play2048")
