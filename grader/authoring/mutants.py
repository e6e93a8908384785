"""`grader verify --mutants`: which small changes to the reference the cases miss."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from grader import submission as submissions
from grader.authoring.trials import FailureSearch
from grader.engine import Grader, Plan
from grader.engine.parallel import run_parallel
from grader.engine.pipeline import ProgressCallback
from grader.groups.context import BuiltSubmission, RunContext
from grader.groups.kind import Case, GradesOtherFiles
from grader.judge.call_graph import reached_from
from grader.languages import Feature, language_of
from grader.languages.language import Mutant
from grader.model import notebook
from grader.model.errors import AuthorError, UsageError
from grader.model.submission import Submission
from grader.model.text import format_points
from grader.model.verify_checks import CheckStatus, VerifyCheck, pass_unless
from grader.parsing import nodes
from grader.sandbox import cores


class _Change(NamedTuple):
    """A mutant, with the place in the reference whose text it replaces."""

    path: str  # in the reference's folder
    cell: int  # if it is a notebook; otherwise 0
    mutant: Mutant

    @property
    def location(self) -> str:
        if self.cell:
            return f"{notebook.cell_name(self.path, self.cell)} line {self.mutant.line}"
        return f"{self.path}:{self.mutant.line}"

    def apply_to(self, submission: Submission) -> Submission:
        if self.cell:
            data = notebook.with_source(submission.files[self.path], self.cell, self.mutant.text)
        else:
            data = self.mutant.text.encode()
        return submission._replace(files={**submission.files, self.path: data})


def verify_mutants(grader: Grader, plan: Plan, progress: ProgressCallback) -> Iterator[VerifyCheck]:
    """Grade small changes to the reference. Yield a check for each that no case fails, and one for their share."""
    assignment = grader.assignment
    reference = _build_reference(grader)
    cases = [
        _with_short_limit(case, plan, reference)
        for case in plan.cases
        if case.kind.needs.runs_code and not isinstance(case.kind, GradesOtherFiles)
    ]
    changes = list(_list_changes(reference))
    survivors = _find_survivors(plan.with_cases(cases), reference, changes, progress)
    harmless = _read_harmless(assignment.reference / "harmless.yaml")
    for change in survivors:
        mutant = change.mutant
        diff = "\n".join([*(f"- {line}" for line in mutant.before.split("\n")), f"+ {mutant.after}"])
        if why := harmless.get(mutant.after.strip()):
            yield VerifyCheck(CheckStatus.PASSED, f"{change.location}: harmless. {why}", diff)
        else:
            yield VerifyCheck(CheckStatus.WARNING, f"{change.location}: no case notices this change", diff)
    caught = len(changes) - len(survivors)
    rate = Fraction(100 * caught, len(changes)) if changes else Fraction(100)
    fault = f"That is below the floor of {format_points(assignment.mutant_floor)}%. Add cases for the changes above."
    text = f"The cases catch {caught} of {len(changes)} mutants ({format_points(rate, 1)}%)"
    yield pass_unless(text, fault if rate < assignment.mutant_floor else "")


def _build_reference(grader: Grader) -> BuiltSubmission:
    """Build the first reference whose language can make mutants. Raises `UsageError` if there is none."""
    entries = [entry for entry in grader.assignment.entries if Feature.MUTANTS in language_of(entry).features]
    for folder in filter(Path.is_dir, (grader.assignment.reference / entry.language for entry in entries)):
        if found := grader.builder.locate(submissions.read(folder)):
            return grader.builder.build(found)
    raise UsageError("--mutants cannot change code in any reference of this assignment. It needs one in Python.")


def _with_short_limit(case: Case[Any], plan: Plan, reference: BuiltSubmission) -> Case[Any]:
    """Return the case with a time limit near ten times the reference's need, so that a looping mutant ends soon."""
    needed = case.kind.run(case, RunContext(reference, plan.answer_for(case), 0)).cpu_seconds
    return replace(case, limits=case.limits._replace(time=min(case.limits.time, 1 + 10 * needed)))


def _list_changes(reference: BuiltSubmission) -> Iterator[_Change]:
    """Yield the mutants of the functions that the `api` reaches or, without an `api`, of all the reference's code."""
    assignment = reference.assignment
    used = reached_from([member.name for member in assignment.api.members.values()], reference.build)
    for file, text in reference.build.sources.items():
        lines = {function.where.line for function in used if function.where.file == file}
        if (lines or not assignment.api) and file not in reference.build.below_cut:
            name, cell = notebook.split_cell_name(file)
            path = _submission_path(name, reference)
            yield from (_Change(path, cell, mutant) for mutant in reference.language.mutants(text, lines, assignment))


def _submission_path(file: str, reference: BuiltSubmission) -> str:
    """Return the submission's path for a file that a build names from its source root, which may be another folder."""
    names = reference.submission.files
    paths = [path for path in names if f"/{path}".endswith(f"/{file}") or file.endswith(f"/{path}")]
    return min(paths, key=lambda path: abs(len(path) - len(file)))


def _find_survivors(
    plan: Plan, reference: BuiltSubmission, changes: list[_Change], progress: ProgressCallback
) -> list[_Change]:
    """Grade the changes in parallel, and return those that pass every case."""
    survived: dict[int, bool] = {}
    search = FailureSearch(plan)
    with ExitStack() as stack:
        graders = [stack.enter_context(Grader(plan.assignment.with_own_hooks(), slots=1)) for _ in range(cores.count())]

        def grade_mutant(index: int, slot: int) -> None:
            """Build the change at `index` on the grader of `slot`, and record whether it passes every case."""
            changed = changes[index].apply_to(reference.submission)
            builder = graders[slot].builder
            found = builder.locate(changed)
            assert found
            built = builder.build(found)
            survived[index] = not built.build.problem and not search.fails_any(built, plan.cases, slot)
            progress(len(survived), len(changes))

        run_parallel(range(len(changes)), grade_mutant, lambda: len(graders), threading.Event())
    return [change for index, change in enumerate(changes) if survived[index]]


def _read_harmless(path: Path) -> dict[str, str]:
    """Read harmless.yaml: why a surviving mutant does no harm, by its changed line. Raises `AuthorError`."""
    problems = nodes.Problems()
    harmless = {}
    with problems.collect():
        if path.is_file() and (root := nodes.read(path, problems)):
            harmless = {key.word(): why.word() for key, why in root.pairs()}
    if problems:
        raise AuthorError(problems)
    return harmless
