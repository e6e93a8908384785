# A made-up submission with a few mistakes. Sam Sample, ssample
import math


def noRepeats(values):
    numbers = [value for value in values if value != 0]
    return len(set(numbers)) == len(numbers)


def isLegalSudoku(board):
    size = len(board)
    n = int(math.sqrt(size))
    for i in range(size):
        top, left = i // n * n, i % n * n
        block = [board[top + r][left + c] for r in range(n) for c in range(n)]
        if not (noRepeats(board[i]) and noRepeats([row[i] for row in board]) and noRepeats(block)):
            return False
    return max(max(row) for row in board) <= size


def friendsOfFriends(d):
    result = {}
    for person in d:
        for friend in d[person]:
            for other in d[friend]:
                if other != person and other not in d[person]:
                    result.setdefault(person, set()).add(other)
    return result
