"""Finding the functions that an assignment's YAML names in its Python files."""

from grader.hooks.client import Hooks
from grader.hooks.messages import Missing, Parameters
from grader.model.errors import AuthorError, suggest
from grader.parsing.nodes import Node, YamlError


def find_function(code: Hooks, file: str, node: Node) -> Parameters:
    """The parameters of the function in `file` that `node` names."""
    name = node.word()
    if not (code.folder / file).is_file():
        raise node.error(f"`{name}` must be a function in {file}, but there is no such file beside this one.")
    try:
        found = code.describe(file, name)
    except AuthorError as error:
        raise YamlError(*error.problems[0]) from None
    if isinstance(found, Missing):
        raise node.error(f"{file} has no function `{name}`. {suggest(name, found.others)}")
    return found
