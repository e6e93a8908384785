from itertools import groupby


def encode(text):
    return "".join(f"{letter}{len(list(run))}" for letter, run in groupby(text))
