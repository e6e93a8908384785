"""Boggle, the reference solution: the graded functions, and the start of the program."""

from rules import is_on_board, score_players, solve_board

__all__ = ["is_on_board", "score_players", "solve_board"]

if __name__ == "__main__":
    from command import main  # Only the program needs it.

    main()
