# A made-up submission. Pat Sample
# The fault: no path goes up and to the left.
import sys

STEPS = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def is_on_board(letters, word):
    letters, word, n = letters.lower(), word.lower(), round(len(letters) ** 0.5)
    used = set()

    def walk(r, c, i):
        if not (0 <= r < n and 0 <= c < n) or (r, c) in used or letters[r * n + c] != word[i]:
            return False
        used.add((r, c))
        found = i == len(word) - 1 or any(walk(r + dr, c + dc, i + 1) for dr, dc in STEPS)
        used.discard((r, c))
        return found

    return any(walk(*divmod(at, n), 0) for at in range(n * n) if letters[at] == word[0])


def solve_board(letters, words):
    have = set(letters.lower())
    return frozenset(w for w in words if len(w) >= 3 and have.issuperset(w) and is_on_board(letters, w))


def score_players(typed, solution):
    scores = {}
    for name, words in typed.items():
        others = [w.lower() for other in typed if other != name for w in typed[other]]
        mine = {w.lower() for w in words}
        scores[name] = sum([0, 0, 0, 1, 1, 2, 3, 5, 7][min(len(w), 8)] for w in mine if w in solution and w not in others)
    return scores


if __name__ == "__main__":
    options = dict(zip(sys.argv[1::2], sys.argv[2::2]))
    board = options["--solve"].lower()
    size = round(len(board) ** 0.5)
    if size * size != len(board):
        print("Not a square!")
        sys.exit(4)
    try:
        known = open(options.get("--dictionary", "dictionary.txt"), encoding="utf-8").read().split()
    except OSError:
        sys.exit("No dictionary!")
    for top in range(0, len(board), size):
        print(*board[top:top + size])
    print(", ".join(sorted(solve_board(board, known))))
