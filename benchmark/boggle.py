"""The Boggle reference: its boards against uniform ones, and a large board against a small one."""

import sys
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from statistics import mean
from string import ascii_lowercase

from benchmark.timing import GRADER, Row, compare, run
from grader import assignment


def rows(root: Path) -> Iterator[Row]:
    found = assignment.load(assignment.find("boggle"))
    sys.path.append(str(found.reference / "python"))
    boards, rules = import_module("boards"), import_module("boggle")
    words, rng = boards.load_words(found.folder / found.files[0]), Random(1)
    model = boards.Ngrams(words)
    drawn, uniform = (
        mean(len(rules.solve_board(draw(), words)) for _ in range(200))
        for draw in (partial(model.draw, 4, rng), lambda: "".join(rng.choices(ascii_lowercase, k=16)))
    )
    detail = f"means of {uniform:.0f} against {drawn:.0f} words; 200 boards each"
    yield Row("Words on uniform 4×4 boards, against n-gram ones", uniform / drawn, 1, detail)
    large, small = (
        partial(run, root, GRADER, "play", "boggle", "--solve", board)
        for board in ("rsclsdeiaegntrpiaesolmidc", "abcd")
    )
    yield compare("Solving a rich 5×5 board, against a 2×2 one", 3, large, small, 5)
