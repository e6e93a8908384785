"""Solutions that a student's tests run against. Their source is never on a disk that those tests could reach."""

import re
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import PurePosixPath

from grader.frameworks.pytest.code import CodeUnderTest, importable_modules
from grader.languages.files import with_provided, working_files
from grader.languages.python import bytecode, source
from grader.languages.python.layout import find_layout
from grader.languages.python.modules import ModuleFinder
from grader.languages.python.runner import PythonRunner, read_entry
from grader.languages.python.statements import find_imports
from grader.model import notebook
from grader.model.assignment import Limits, RunSettings
from grader.model.submission import Submission
from grader.model.suites import Suite
from grader.protocol.instance import Instance
from grader.sandbox import Launch, Sandbox
from grader.storage.assignment_files import read_data_files, read_provided_files

_CODE = (".py", ".pyc", notebook.SUFFIX)
_PACKED = "solution"  # in the working folder, until the harness has read it


class SolutionCode(CodeUnderTest):
    """A solution with its entry at `path`, to be run in `sandbox` for a student's `tests`.

    Those may import it under the name and the folder that the student gave their own code.
    """

    is_solution = True

    def __init__(self, solution: Submission, path: str, tests: Suite, runner: PythonRunner, sandbox: Sandbox) -> None:
        assignment, entry, language = runner.assignment, runner.entry, runner.language
        self._assignment = assignment
        self._sandbox = sandbox
        layout = find_layout(solution, path, language.source_root(path, entry), entry, assignment)
        self.entry, file, script = layout.module, layout.name, layout.script
        code = read_entry(layout, entry, assignment.cut_at)
        provided = read_provided_files(assignment) | code.support
        files = with_provided(code.own_files(read_data_files(assignment)), provided).files
        self.modules = importable_modules(
            self.entry, script, [name for name in files if name != file and not _is_test_file(name)]
        )
        self.submitted = []
        students = Submission("", {name: data for name, data in tests.files.items() if name not in tests.paths})
        located = language.locate(students, entry, assignment)
        if located and _defined_names(students.files[located.path]) & _defined_names(layout.data):
            self.modules.setdefault(PurePosixPath(located.path).stem, self.modules[self.entry])
        self.packages = _enclosing_packages(self.modules, tests)

        sources = ModuleFinder(self.entry, code.file, files, provided.keys(), str(sandbox.stage))
        others = [real for real, _ in self.modules.values()]
        needed = sources.collect(code.module(str(sandbox.stage / "code"), whole=False), others)
        packages = [str(sandbox.stage / "packages")] if assignment.packages else []
        self._packed = bytecode.pack(self.entry, needed, assignment.api, packages)
        data = {name: data for name, data in files.items() if not name.endswith(_CODE) and name != file}
        self.files = working_files(data, read_data_files(assignment), assignment.limits.disk).files

    def start(self, settings: RunSettings, limits: Limits, slot: int, loaded: bool) -> AbstractContextManager[Instance]:
        launch = Launch(("solution", _PACKED), preloaded=True)
        process = self._sandbox.slot(slot).start(launch, limits, {**self.files, _PACKED: self._packed})
        return self._serve_proxies(process, limits)


def _defined_names(data: bytes) -> set[str]:
    """Return the names of a Python file's top-level functions and classes, except `main`."""
    return set(re.findall(r"^(?:def|class) +(\w+)", source.decode_source(data), re.MULTILINE)) - {"main"}


def _enclosing_packages(modules: Collection[str], tests: Suite) -> list[str]:
    """Return the packages, like `src`, from which the tests import any of `modules`."""
    packages = set()
    for path in tests.paths:
        tree, _ = source.parse(source.decode_source(tests.files[path]))
        for _, imported_name, _ in find_imports(tree, "", False):
            parts = imported_name.split(".")
            depth = next((depth for depth, part in enumerate(parts) if part in modules), 0)
            packages |= {".".join(parts[: length + 1]) for length in range(depth)}
    return sorted(packages)


def _is_test_file(path: str) -> bool:
    name = PurePosixPath(path)
    return name.match("test*.py") or name.match("*_test.py") or name.name == "conftest.py" or "tests" in name.parts
