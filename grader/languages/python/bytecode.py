"""Marshalling compiled code for the harness, which finds it in the sandbox's stage."""

import ast
import marshal
from collections.abc import Mapping

from grader.languages.python.modules import Module, bound_names
from grader.model.api import Api


def pack(entry: str, modules: Mapping[str, Module], api: Api, packages: list[str]) -> bytes:
    """Marshal the compiled modules in the form that the harness's `Importer` reads."""
    provided = {name: module for name, module in modules.items() if module.is_provided}
    packed = {
        "entry": entry,
        "others": [name for name in api.modules if name in modules],
        "files": {name: module.file for name, module in modules.items()},
        "statements": {name: [code for _, code in module.statements] for name, module in modules.items()},
        "provided": list(provided),
        "homes": _providing_modules(provided, api),
        "packages": packages,
    }
    return marshal.dumps(packed)


def _providing_modules(provided: Mapping[str, Module], api: Api) -> dict[str, str]:
    """Return, for each name of `api` that the course's code defines, the first provided module that does."""
    wanted = {member.name.partition(".")[0] for member in api.members.values()}
    homes: dict[str, str] = {}
    for name, module in provided.items():
        for node, _ in module.statements:
            if not isinstance(node, ast.Import | ast.ImportFrom):
                homes = dict.fromkeys(wanted.intersection(bound_names(node)), name) | homes
    return homes
