"""Choosing how to read an entry file. The code for notebooks is slow to import, so only a notebook loads it."""

from grader.languages.python import modules, source
from grader.languages.python.entry import EntryCode, EntryFile
from grader.model import notebook
from grader.model.text import format_size


def read_entry(entry: EntryFile, cut_at: str, for_notebook: bool, runs_guards: bool = False) -> EntryCode:
    """Return the code of an entry, which is a notebook or a Python file. Raise `notebook.NotebookError` if it has none.

    `for_notebook` means that the assignment asks for a notebook. With `runs_guards`, a notebook's
    `if __name__ == "__main__":` blocks run.
    """
    if notebook.is_notebook(entry.name, entry.data):
        from grader.languages.python.notebooks.code import NotebookCode

        return NotebookCode(entry, cut_at, runs_guards)
    if len(entry.data) > modules.MAX_SOURCE_SIZE:
        raise notebook.NotebookError(
            f"is larger than {format_size(modules.MAX_SOURCE_SIZE)}. Hand in only your own code"
        )
    text = source.decode_source(entry.data)
    if for_notebook:
        from grader.languages.python.notebooks.exported import ExportedCode

        return ExportedCode(entry, text, cut_at)
    return EntryCode(entry, text, cut_at)
