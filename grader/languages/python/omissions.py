"""The notes that tell a student which parts of their code were left out, and why."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grader.languages.python import modules, source
from grader.languages.python.load_failures import EXITED, READ_INPUT, fails_alone
from grader.languages.python.modules import Module
from grader.languages.python.statements import is_main_guard, script_of
from grader.model.errors import Location
from grader.model.notebook import Cell
from grader.model.text import clip, pluralize

_REST_OF_CELL = "the rest of that cell was left out, except for its imports and definitions"
_MAX_SKIPPED_NOTES = 5
_DEFINED = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_QUOTED_CODE = re.compile(r"```.*?```", re.DOTALL)


class Omission(NamedTuple):
    """A statement that was left out. Its note is `why` followed by `outcome`."""

    where: Location
    reason: str
    outcome: str
    names: list[str]  # that it would have defined
    is_in_cell: bool = False
    ends_cell: bool = False
    is_expected: bool = False  # It is no fault, and gets no note.

    @property
    def why(self) -> str:
        return f"{self.where.file} line {self.where.line}: {self.reason}"


def of_syntax(module: Module, fault: source.SyntaxFault) -> Omission:
    """Describe what is left out of a module because of a syntax error."""
    where = module.where(fault.line)
    what = f"`{fault.name}`" if fault.name else "That statement"
    if not module.cells:
        return Omission(where, fault.reason, f". {what} was left out.", [fault.name])
    rest = _rest_of_cell(module, fault.line)
    outcome = f". {what} and {_REST_OF_CELL.replace(' was ', ' were ')}." if rest else f". {what} was left out."
    return Omission(where, fault.reason, outcome, [fault.name, *_bound_names(rest)], is_in_cell=True, ends_cell=True)


def of_failure(module: Module, node: ast.stmt, reason: str) -> Omission:
    """Describe what is left out of a module because the statement `node` failed for `reason` while loading."""
    where = module.where(node.lineno)
    last = where.line + (node.end_lineno or node.lineno) - node.lineno
    extent = "that line was" if where.line == last else f"lines {where.line} to {last} were"
    omission = Omission(where, reason, f", so {extent} left out.", modules.bound_names(node), bool(module.cells))
    if not module.cells:
        return omission
    omission = omission._replace(reason=reason.replace("the file was loading", "the notebook was loading"))
    if script := script_of(node):
        return omission._replace(outcome=f", so {clip(script, 100)} did not run to its end.")
    if fails_alone(node):
        is_program = is_main_guard(node) and reason.startswith((READ_INPUT, EXITED))
        return omission._replace(is_expected=is_program)
    rest = _rest_of_cell(module, node.lineno)
    outcome = f", so {_REST_OF_CELL}." if rest else omission.outcome
    return omission._replace(outcome=outcome, names=omission.names + _bound_names(rest), ends_cell=True)


def of_guard(module: Module, guard: ast.stmt, is_run: bool) -> dict[str, str]:
    """Return why each name that a notebook defines under `if __name__ == "__main__":` may be missing."""
    where = module.where(guard.lineno)
    why = "did not define it" if is_run else "runs only when the code is run as a program"
    reason = f"{where.file} line {where.line}: the `if` that tests for `__main__` {why}. Move it out of that `if`"
    statements = [node for node in ast.walk(guard) if isinstance(node, ast.stmt)]
    return dict.fromkeys(_bound_names([guard, *(node for node in statements if modules.is_definition(node))]), reason)


def of_cell_without_code(name: str, cell: Cell, python: Sequence[str]) -> dict[str, str]:
    """Return why each name that a cell seems to define is missing, if none of the cell is run as Python."""
    magic = re.match(r"\s*(%%\w+)", cell.source)
    if cell.kind != "code":
        reason = f"{name} is a {clip(cell.kind, 20)} cell, which is never run. Make it a code cell"
    elif magic and not any(python[cell.source.count("\n", 0, magic.start(1)) + 1 :]):
        reason = f"{name} starts with `{clip(magic[1], 40)}`, so it defines nothing. Remove that line"
    else:
        return {}
    return {one or other: reason for one, other in _DEFINED.findall(_QUOTED_CODE.sub("", cell.source))}


def skipped_notes(skipped: Sequence[tuple[Location, str]]) -> list[str]:
    """Return the notes on the magics and shell commands that are not run."""
    texts = [
        f"{where.file} line {where.line}: the grader does not run `{clip(' '.join(magic.split()), 80)}`. "
        "If your code needs what that does, do it in Python."
        for where, magic in skipped[:_MAX_SKIPPED_NOTES]
    ]
    rest = len(skipped) - len(texts)
    return [*texts, f"The grader does not run {pluralize(rest, 'more line')} of that kind."] if rest else texts


def notes(omissions: Iterable[Omission]) -> list[str]:
    """Return a note for each omission, but only one for each notebook cell, in the order of the cells."""
    texts = []
    cells: dict[str, list[Omission]] = {}
    for omission in omissions:
        if omission.is_expected:
            continue
        if omission.is_in_cell:
            cells.setdefault(omission.where.file, []).append(omission)
        else:
            texts.append(omission.why + omission.outcome)
    for name in sorted(cells, key=lambda name: (len(name), name)):  # Cell 9 comes before cell 10.
        texts.append(_cell_note(sorted(cells[name], key=lambda each: each.where.line)))
    return list(dict.fromkeys(texts))


def _cell_note(omissions: list[Omission]) -> str:
    """Return one note for a cell's omissions. It is about the first, which is the likely cause of the others."""
    first = omissions[0]
    note = first.why + first.outcome
    others = [each for each in omissions if each.where != first.where]
    if first.ends_cell or not others:
        return note
    if ending := next((each for each in others if each.ends_cell), None):
        return f"{note} Then line {ending.where.line} failed: {ending.reason}{ending.outcome}"
    lines = ", ".join(dict.fromkeys(str(each.where.line) for each in others[:10]))
    return f"{note} More imports of that cell failed, at line {lines}."


def _rest_of_cell(module: Module, line: int) -> list[ast.stmt]:
    """Return the later statements of a cell that are left out if the one on this line fails."""
    body = module.tree.body
    start = bisect_right(body, line, key=lambda node: node.lineno)
    end = bisect_right(body, module.cell_at(line).last, key=lambda node: node.lineno)
    return [node for node in body[start:end] if not modules.is_definition(node)]


def _bound_names(nodes: list[ast.stmt]) -> list[str]:
    return [name for node in nodes for name in modules.bound_names(node)]
