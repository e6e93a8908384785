"""What was left out of a student's code, in the words of notes."""

import ast
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from grader.languages.python import modules, source
from grader.languages.python.loading import IMPORTS
from grader.languages.python.modules import Module
from grader.model.errors import Where

_REST_OF_CELL = "the rest of that cell was left out, except for its imports and definitions"


class Omission(NamedTuple):
    where: Where
    reason: str
    outcome: str
    names: list[str]  # that it would have defined
    is_in_cell: bool = False
    ends_cell: bool = False

    @property
    def why(self) -> str:
        return f"{self.where.file} line {self.where.line}: {self.reason}"


def of_syntax(module: Module, fault: source.Broken) -> Omission:
    where = module.where(fault.line)
    what = f"`{fault.name}`" if fault.name else "That statement"
    if not module.cells:
        return Omission(where, fault.reason, f". {what} was left out.", [fault.name])
    rest = _rest_of_cell(module, fault.line)
    outcome = f". {what} and {_REST_OF_CELL.replace(' was ', ' were ')}." if rest else f". {what} was left out."
    return Omission(where, fault.reason, outcome, [fault.name, *_bound(rest)], is_in_cell=True, ends_cell=True)


def of_failure(module: Module, node: ast.stmt, reason: str) -> Omission:
    where = module.where(node.lineno)
    last = where.line + (node.end_lineno or node.lineno) - node.lineno
    extent = "that line was" if where.line == last else f"lines {where.line} to {last} were"
    omission = Omission(where, reason, f", so {extent} left out.", modules.bound_names(node), bool(module.cells))
    if not module.cells:
        return omission
    omission = omission._replace(reason=reason.replace("the file was loading", "the notebook was loading"))
    if isinstance(node, IMPORTS):
        return omission
    rest = _rest_of_cell(module, node.lineno)
    outcome = f", so {_REST_OF_CELL}." if rest else omission.outcome
    return omission._replace(outcome=outcome, names=omission.names + _bound(rest), ends_cell=True)


def notes(omissions: Iterable[Omission]) -> list[str]:
    """One for each, but only one for a cell: about its first fault, as that is the likely cause of the others."""
    texts = []
    cells: dict[str, list[Omission]] = {}
    for omission in omissions:
        if omission.is_in_cell:
            cells.setdefault(omission.where.file, []).append(omission)
        else:
            texts.append(omission.why + omission.outcome)
    for name in sorted(cells, key=lambda name: (len(name), name)):  # Cell 9 comes before cell 10.
        texts.append(_cell_note(sorted(cells[name], key=lambda each: each.where.line)))
    return list(dict.fromkeys(texts))


def _cell_note(omissions: list[Omission]) -> str:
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
    """The statements that are left out if the one on this line fails."""
    body = module.tree.body
    start = bisect_right(body, line, key=lambda node: node.lineno)
    end = bisect_right(body, module.cell_at(line).last, key=lambda node: node.lineno)
    return [node for node in body[start:end] if not modules.is_definition(node)]


def _bound(nodes: list[ast.stmt]) -> list[str]:
    return [name for node in nodes for name in modules.bound_names(node)]
