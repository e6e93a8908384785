"""Running the student's code as a program, or under a script of the assignment's."""

import marshal
import os
import sys
from types import ModuleType

from .errors import encode_error
from .importer import Importer

_write = os.write  # Student code may replace it.


def run_program(stage: str, argv: list[str]) -> None:
    """Run the staged entry as `__main__`. Report an uncaught exception on standard error, and exit with 1."""
    importer = Importer(stage, "for-runs")
    importer.forget_shadowed_modules()
    importer.install()
    module = importer.new_module(importer.entry, "__main__")
    del importer.files[importer.entry]  # If the program imports itself, Python loads it again, as it would anywhere.
    sys.argv += argv
    try:
        for statement in importer.statements[importer.entry]:
            exec(statement, vars(module))
    except SystemExit:
        raise
    except BaseException as error:
        _write(2, f"\x1euncaught {{{encode_error(error, importer.root)}}}\n".encode())
        sys.exit(1)


def run_script(stage: str) -> None:
    """Run the assignment's staged script, which can call `load_submission` to import the student's entry."""

    def load_submission() -> tuple[ModuleType, list[BaseException]]:
        """Import the entry, and return it with the exceptions of the statements that failed."""
        importer = Importer(stage, "for-scripts")
        importer.install()  # The modules that are loaded stay, as the script may have put fakes there.
        module = importer.new_module(importer.entry, importer.entry)
        failures = []
        for statement in importer.statements[importer.entry]:
            try:
                exec(statement, vars(module))
            except BaseException as error:
                failures.append(error)
        return module, failures

    with open(stage + os.sep + "script", "rb") as file:
        script = marshal.loads(file.read())
    exec(script, {"__name__": "__main__", "load_submission": load_submission})
