"""Small notebooks for tests."""

import json
from textwrap import dedent


class Markdown(str):
    pass


def notebook(*sources, outputs=()):
    """The bytes of a notebook in version 4, with a cell for each source."""
    cells = []
    for source in sources:
        lines = dedent(source).strip("\n").splitlines(keepends=True)
        if isinstance(source, Markdown):
            cells.append({"cell_type": "markdown", "metadata": {}, "source": lines})
        else:
            code = {"execution_count": None, "outputs": list(outputs)}
            cells.append({"cell_type": "code", "metadata": {}, "source": lines, **code})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()
