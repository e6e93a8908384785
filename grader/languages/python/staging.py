"""What the harness finds in the sandbox's stage."""

import marshal
from collections.abc import Iterable, Mapping

from grader.languages.python import source
from grader.languages.python.modules import Module, bound_names


def pack(entry: str, modules: Mapping[str, Module], others: Iterable[str], packages: list[str]) -> bytes:
    """The compiled modules, for the harness's `Importer`. Those of `others` that exist are loaded after the entry."""
    provided = {}
    for name, module in modules.items():
        if module.is_provided:
            provided[name] = [bound for node, _ in module.statements for bound in bound_names(node)]
    packed = {
        "entry": entry,
        "others": [name for name in others if name in modules],
        "files": {name: module.file for name, module in modules.items()},
        "statements": {name: [code for _, code in module.statements] for name, module in modules.items()},
        "provided": provided,
        "packages": packages,
    }
    return marshal.dumps(packed)


def pack_script(text: str) -> bytes:
    return marshal.dumps(source.compiled(text, "<script>"))
