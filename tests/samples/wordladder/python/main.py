# A made-up submission. Pat Sample, ps1234
import sys
from collections import deque

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def makeDictionary():
    try:
        return set(open("five_letter_words.txt").read().upper().split())
    except OSError:
        sys.exit(1)


class Main:
    words = set()

    @staticmethod
    def initialize():
        Main.words = makeDictionary()

    @staticmethod
    def parse(keys):
        found = []
        while len(found) < 2:
            found += keys.readline().split()
            if found and found[0].lower() == "/quit":
                return []
        return found[:2]

    @staticmethod
    def nextTo(word):
        tried = [word[:i] + c + word[i + 1:] for i in range(5) for c in LETTERS]
        return [other for other in tried if other != word and other in Main.words]

    @staticmethod
    def getWordLadderDFS(first, last):
        path, goal = [first.upper()], last.upper()
        if not Main.dig(path, goal, set(path)):
            path = [first, last]
        return [word.lower() for word in path]

    @staticmethod
    def dig(path, goal, seen):
        if path[-1] == goal:
            return True
        for word in sorted(Main.nextTo(path[-1]), key=lambda w: sum(a != b for a, b in zip(w, goal))):
            if word not in seen:
                seen.add(word)
                path.append(word)
                if Main.dig(path, goal, seen):
                    return True
                path.pop()
        return False

    @staticmethod
    def getWordLadderBFS(first, last):
        start, goal = first.upper(), last.upper()
        queue, seen = deque([[start]]), {start}
        while queue:
            path = queue.popleft()
            if path[-1] == goal:
                return [word.lower() for word in path]
            for word in Main.nextTo(path[-1]):
                if word not in seen:
                    seen.add(word)
                    queue.append(path + [word])
        return [first.lower(), last.lower()]

    @staticmethod
    def printLadder(ladder):
        if len(ladder) == 2:
            print("no word ladder can be found between %s and %s." % tuple(ladder))
        else:
            print("a %d-rung word ladder exists between %s and %s." % (len(ladder) - 2, ladder[0], ladder[-1]))
            print("\n".join(ladder))


if __name__ == "__main__":
    Main.initialize()
    while True:
        print("Two words, please: ", end="")
        pair = Main.parse(sys.stdin)
        if not pair:
            break
        Main.printLadder(Main.getWordLadderDFS(*pair))
        Main.printLadder(Main.getWordLadderBFS(*pair))
