# A made-up submission. Pat Sample, psample
# The fault: blocks are always 3 by 3, and numbers go up to 9.
from collections import defaultdict


def isLegalSudoku(grid):
    size = len(grid)
    n = 3
    seen = set()
    for r in range(size):
        for c in range(size):
            value = grid[r][c]
            if value < 0 or value > 9:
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
