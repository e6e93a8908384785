"""Building a Python submission, and starting instances of it."""

import marshal
import re
import sys
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace

from grader.languages.data_copies import with_data_copies
from grader.languages.files import with_provided, working_files
from grader.languages.language import Language, Runner
from grader.languages.packages import package_paths
from grader.languages.python import bytecode, environment, load_failures, modules, omissions
from grader.languages.python.analysis import SourceAnalysis
from grader.languages.python.entry import EntryCode, EntryFile
from grader.languages.python.fonts import font_lists
from grader.languages.python.instances import InstanceFactory, harness_launch
from grader.languages.python.layout import find_layout
from grader.languages.python.modules import Module, ModuleFinder
from grader.languages.python.omissions import Omission
from grader.languages.python.preload import preloadable
from grader.languages.python.source import compile_quietly, decode_source
from grader.model import notebook
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Entry, RunSettings
from grader.model.submission import Build, Submission
from grader.model.text import format_size
from grader.protocol.instance import Instance
from grader.protocol.programs import ProgramInstance, may_hide_typing
from grader.sandbox import Isolation, Sandbox
from grader.storage.assignment_files import read_data_files, read_provided_files

# The harness imitates a terminal, but not for code that changes its settings.
_TERMINAL_IMPORT = re.compile(r"^[ \t]*(?:import|from) [\w ,]*\b(?:termios|tty)\b", re.MULTILINE)


@dataclass(frozen=True)
class ImportableCode:
    """A built submission, described for a test framework that imports its modules."""

    entry: str  # the entry's module name
    entry_file: str
    student_files: Collection[str]
    provided_files: list[str]
    submitted: list[str]  # the paths that were handed in
    notes: tuple[str, ...]  # about the statements that a lenient import leaves out
    functions: Collection[str]  # the names of those that it defines
    is_notebook: bool
    is_cut: bool  # Part of the entry is below `cut_at`.
    starter: InstanceFactory


class PythonRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation, language: Language) -> None:
        self.assignment = assignment
        self.entry = entry
        self.language = language
        self._data = read_data_files(assignment)
        self._provided = read_provided_files(assignment)
        self._packages = package_paths(assignment.packages)
        imports = preloadable(assignment.packages, self._packages, environment.ENVIRONMENT)
        self.sandbox = Sandbox(environment.sandbox_config(self._packages, assignment.has_suites, imports), isolation)
        self._stage = self.sandbox.stage

        # These are about the submission that was built last.
        self._module = ""
        self._graded: dict[str, Module] = {}  # for calls
        self._whole: dict[str, Module] = {}  # with what is below `cut_at`
        self._instances = InstanceFactory(assignment, self.sandbox, {}, {})
        self.importable: ImportableCode | None = None  # if the assignment has suites

    def build(self, submission: Submission, path: str, typical: RunSettings) -> Build:
        """Compile and stage the submission whose entry is at `path`, and find the statements to leave out of it."""
        assignment = self.assignment
        self._instances.close()
        entry = find_layout(submission, path, self.language.source_root(path, self.entry), self.entry, assignment)
        self._module = entry.module
        try:
            # A guard that asks for input must be left out, so guards run only if statements may be.
            code = read_entry(entry, self.entry, assignment.cut_at, may_run_guards=assignment.lenient)
        except notebook.NotebookError as error:
            return Build(f"{entry.name} {error}.")
        provided = self._provided | code.support
        files, replaced_notes = with_provided(code.own_files(self._data), provided)
        self._compile(code, files, provided)
        files[entry.script] = code.script(self._whole[self._module])
        own = {name: data for name, data in files.items() if name not in provided}
        self._stage_code(files | code.cell_files)

        students = {name: module for name, module in self._graded.items() if not module.is_provided}
        helpers = [module for name, module in students.items() if name != self._module and module.file in files]
        sources = code.sources | {module.file: module.text for module in helpers}
        given, copy_notes = with_data_copies({**provided, **self._data}, self._data, sources.values())
        working, size_notes = working_files(own, given, assignment.limits.disk)
        self._instances = InstanceFactory(assignment, self.sandbox, self._graded, working)
        omitted = [omissions.of_syntax(module, fault) for module in students.values() for fault in module.broken]
        if (assignment.calls_code or assignment.has_suites) and (assignment.lenient or not omitted):
            is_slow_to_load = bool(code.support) or (assignment.has_suites and bool(self._packages))
            omitted += self._leave_out_failures(typical, takes_snapshot=is_slow_to_load)
        if omitted and not assignment.lenient:
            return Build(f"{omitted[0].why}.", sources=sources)

        # A Python file runs as a program with nothing left out.
        notes = omissions.notes(each for each in omitted if assignment.calls_code or each.is_in_cell)
        analysis = SourceAnalysis(students, provided=self._graded.keys() - students.keys())
        if assignment.has_suites:
            import_notes = tuple(note for note in omissions.notes(omitted) if note not in notes)
            self.importable = ImportableCode(
                entry=self._module,
                entry_file=entry.script,
                student_files=own,
                provided_files=list(self._provided),
                submitted=[*submission.files, self.entry.file],
                notes=import_notes,
                functions={function.name for function in analysis.functions},
                is_notebook=bool(code.support),
                is_cut=bool(code.below_cut),
                starter=self._instances,
            )
        stem = self._module.rpartition(".")[2]
        return Build(
            notes=(*replaced_notes, *code.notes, *notes, *copy_notes, *size_notes),
            sources=sources,
            below_cut=code.sources_below_cut,
            functions=tuple(analysis.functions),
            uses=tuple(use for use in analysis.uses if "_notebook" not in use.names),  # That is the grader's.
            imports=tuple(analysis.imports),
            header=code.header,
            unread_uses=modules.unread_uses(students, own),
            entry_class=stem[:1].upper() + stem[1:],
            left_out=self._missing_name_reasons(code.below_cut, omitted),
            not_run=code.not_run(self._graded[self._module]),
            is_partial=any(module.broken for module in students.values()),
        )

    def _compile(self, code: EntryCode, files: Mapping[str, bytes], provided: Mapping[str, bytes]) -> None:
        """Compile the entry and what it imports: above `cut_at` into `_graded`, and all of it into `_whole`."""
        available = ModuleFinder(self._module, code.file, files, provided.keys(), str(self._stage))
        root, others = f"{self._stage}/code", self.assignment.api.modules
        self._graded = available.collect(code.module(root, whole=False, files=files), others)
        self._whole = dict(self._graded)
        if code.below_cut:
            self._whole = available.collect(code.module(root, whole=True, files=files), others)

    def _missing_name_reasons(self, below_cut: str, omitted: list[Omission]) -> dict[str, str]:
        """Return, for each name that is defined below `cut_at` or in an omitted statement, why it is missing."""
        misplaced = f"it is defined below the {self.assignment.cut_at} line. Move it above that line"
        left_out = dict.fromkeys(re.findall(r"^(?:def|class)\s+(\w+)", below_cut, re.MULTILINE), misplaced)
        return left_out | {name: each.why for each in omitted for name in each.names}

    def _stage_code(self, files: Mapping[str, bytes]) -> None:
        """Stage the submission's files, its bytecode for running as a program, and the assignment's packages."""
        # A helper with a syntax error is left to Python, which fails only if the program does import it.
        runnable = {name: module for name, module in self._whole.items() if not module.broken or module.cells}
        entry = self._whole[self._module]
        if self._module not in runnable:
            reason = omissions.of_syntax(entry, entry.broken[0]).why.replace("SyntaxError: ", "")
            runnable[self._module] = modules.raising_syntax_error(entry, reason)
        staged = {f"code/{name}": data for name, data in files.items()}
        self.sandbox.replace_staged(staged | font_lists(self._packages) | {"for-runs": self._pack(runnable)})
        environment.stage_packages(self._packages, self._stage)
        if self.assignment.has_suites:
            environment.stage_interpreter(self._stage)

    def _pack(self, needed: Mapping[str, Module]) -> bytes:
        """Return the compiled modules as the bytes that the harness loads."""
        packages = [str(self._stage / "packages")] if self._packages else []
        return bytecode.pack(self._module, needed, self.assignment.api, packages)

    def _leave_out_failures(self, typical: RunSettings, takes_snapshot: bool) -> list[Omission]:
        """Load the code to find its failing statements, drop those from `_whole`, and return them as omissions."""
        (self._stage / "for-calls").write_bytes(self._pack(self._graded))
        failures = self._instances.find_failures(typical, takes_snapshot)
        omitted = []
        failed_lines = set()
        for failure in failures:
            if not failure.reason:
                continue
            module = self._graded[failure.module]
            node, _ = module.statements[failure.position]
            # An error's text may quote a hidden case's files.
            reason = "it failed while the file was loading" if typical.hidden and typical.files else failure.reason
            omitted.append(omissions.of_failure(module, node, reason))
            failed_lines.add((failure.module, node.lineno))
        for name, whole in self._whole.items():
            working_statements = [
                (node, code)
                for node, code in whole.statements
                if isinstance(node, load_failures.IMPORTS) or (name, node.lineno) not in failed_lines
            ]
            self._whole[name] = replace(whole, statements=working_statements)
        return omitted

    def start(self, conditions: RunSettings, slot: int) -> AbstractContextManager[Instance]:
        return self._instances.start(conditions, slot)

    def start_program(self, run: RunProgram, conditions: RunSettings, slot: int) -> ProgramInstance:
        """Start the entry as `__main__`. A dialogue gets an imitated terminal, unless the code needs a real one."""
        start = harness_launch("run" if run.typed is None else "dialogue", self.sandbox)
        sources = [module.text for module in self._whole.values()]
        needs_terminal = (
            run.typed is not None and sys.platform == "linux" and any(map(_TERMINAL_IMPORT.search, sources))
        )
        if needs_terminal:
            start = harness_launch("terminal", self.sandbox)._replace(echoes=may_hide_typing(sources))
        return ProgramInstance(
            self.sandbox.slot(slot), start, run, conditions, self._instances.working, asks_for_lines=not needs_terminal
        )

    def start_script(self, source: str, stdin: str, conditions: RunSettings, slot: int) -> ProgramInstance:
        """Start the assignment's Python `source`, which can load the submission, with `stdin` as its input."""
        (self._stage / "for-scripts").write_bytes(self._pack(self._whole))
        (self._stage / "script").write_bytes(marshal.dumps(compile_quietly(source, "<script>")))
        run = RunProgram(stdin=stdin)
        return ProgramInstance(
            self.sandbox.slot(slot), harness_launch("script", self.sandbox), run, conditions, self._instances.working
        )

    def close(self) -> None:
        with ExitStack() as closing:
            closing.callback(super().close)
            closing.callback(self._instances.close)


def read_entry(entry: EntryFile, wanted: Entry, cut_at: str, may_run_guards: bool = False) -> EntryCode:
    """Return the code of an entry, which is a notebook or a Python file. Raise `notebook.NotebookError` if it has none.

    With `may_run_guards`, a notebook's `if __name__ == "__main__":` blocks run, if a notebook is what is `wanted`.
    """
    for_notebook = wanted.file.endswith(notebook.SUFFIX)
    if notebook.is_notebook(entry.name, entry.data):
        from grader.languages.python.notebooks.code import NotebookCode  # It is slow to load.

        return NotebookCode(entry, cut_at, runs_guards=for_notebook and may_run_guards)
    if len(entry.data) > modules.MAX_SOURCE_SIZE:
        raise notebook.NotebookError(
            f"is larger than {format_size(modules.MAX_SOURCE_SIZE)}. Hand in only your own code"
        )
    text = decode_source(entry.data)
    if for_notebook:
        from grader.languages.python.notebooks.exported import ExportedCode

        return ExportedCode(entry, text, cut_at)
    return EntryCode(entry, text, cut_at)
