# A made-up submission. Pat Sample, psample
from collections import defaultdict


def isLegalSudoku(grid):
    size = len(grid)
    n = round(size ** 0.5)
    seen = set()
    for r in range(size):
        for c in range(size):
            value = grid[r][c]
            if value < 0 or value > size:
                return False
            marks = {("row", r, value), ("col", c, value), ("block", r // n, c // n, value)}
            if value != 0 and marks & seen:
                return False
            seen |= marks
    return True


def friendsOfFriends(people):
    result = defaultdict(frozenset)
    for person in people:
        found = set()
        for friend in people[person]:
            found |= people[friend]
        result[person] = frozenset(found - people[person] - {person})
    return result
