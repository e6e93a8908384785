"""Running an assignment's generators.

They run in an interpreter with a fixed hash seed, so that even one that walks through a set gives the same cases
every time.
"""

import inspect
import os
import pickle
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

from grader.assignment.code import AuthorCode, blame
from grader.model import wire
from grader.model.assignment import Generate
from grader.model.errors import AuthorError, Problem, Where

Values = dict[str, Any]
_START = "import sys; sys.path[:] = sys.argv[1:]; from grader.engine.generating import main; main()"
_PATIENCE = 600


def generate(folder: Path, orders: list[Generate]) -> list[list[Values]]:
    """The values of each case, for each order."""
    if not orders:
        return []
    where = Where(str(folder / "generators.py"))
    try:
        done = subprocess.run(
            [sys.executable, "-c", _START, str(Path(__file__).parents[2]), *sys.path],
            input=pickle.dumps((folder, orders)),
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONHASHSEED": "0"},
            timeout=_PATIENCE,
            check=True,
        )
    except subprocess.SubprocessError:
        raise AuthorError([Problem(where, f"The generators crashed, or ran for more than {_PATIENCE} s.")]) from None
    batches, problems = pickle.loads(done.stdout)  # Written by `main`; no student's code is near.
    if problems:
        raise AuthorError(problems)
    return [[wire.decode(values) for values in batch] for batch in batches]


def main() -> None:
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A generator may print.
    folder, orders = pickle.load(sys.stdin.buffer)
    code = AuthorCode(folder)
    batches, problems = [], []
    for order in orders:
        try:
            batches.append([_one(code, folder, order, index) for index in range(order.cases)])
        except (Exception, SystemExit) as error:
            where = blame(error, folder / "generators.py")
            text = f"The generator `{order.using}` failed: {type(error).__name__}: {error}"
            problems.append(Problem(where if where.line else order.where, text))
    with answer:
        pickle.dump((batches, problems), answer)


def _one(code: AuthorCode, folder: Path, order: Generate, index: int) -> Any:
    function = code.function("generators.py", order.using, order.where)
    offered = {"index": index, "data": folder / "data"}
    asked = {name: offered[name] for name in inspect.signature(function).parameters if name in offered}
    random.seed(f"shared {order.seed}:{index}")  # For a generator that forgets to use its argument.
    values = function(random.Random(f"{order.seed}:{index}"), **asked, **order.options)
    if not isinstance(values, dict) or not all(isinstance(key, str) for key in values):
        raise TypeError("it must return a dict of values by name, like {'n': 3}")
    return wire.encode(values)
