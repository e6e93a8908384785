"""A game in which the player guesses the number that is given as an argument."""

import sys


def read_guess() -> int:
    while True:
        text = input("Your guess: ").strip()
        if text.isdecimal() and 1 <= int(text) <= 100:
            return int(text)
        print("Type a number from 1 to 100.")


def play(secret: int) -> None:
    guesses = 1
    while (guess := read_guess()) != secret:
        print("Higher!" if guess < secret else "Lower!")
        guesses += 1
    print(f"Right! Tries: {guesses}")


if __name__ == "__main__":
    play(int(sys.argv[1]))
