# YOUR NAME


def is_on_board(board: str, word: str) -> bool:
    raise NotImplementedError("write is_on_board")


def solve_board(board: str, words: list[str]) -> set[str]:
    raise NotImplementedError("write solve_board")


def score_players(typed: dict[str, list[str]], solution: set[str]) -> dict[str, int]:
    raise NotImplementedError("write score_players")


def main() -> None:
    raise NotImplementedError("write main")


if __name__ == "__main__":
    main()
