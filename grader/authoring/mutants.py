"""`grader verify --mutants`: which small changes to the Python reference the cases miss."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from grader import submission as submissions
from grader.assignment import nodes
from grader.authoring.mutating import Mutant, mutants
from grader.authoring.verify import Claim, Standing, claim
from grader.engine import Grader, Suite
from grader.engine.building import Program
from grader.engine.grading import Progress
from grader.engine.schedule import cores, side_by_side
from grader.judge.rules import reached_from
from grader.languages.python.source import cut
from grader.model.assignment import Assignment, Case
from grader.model.errors import AuthorError, UsageError
from grader.model.result import Verdict
from grader.model.submission import Submission
from grader.model.text import points


def verify_mutants(grader: Grader, suite: Suite, progress: Progress) -> Iterator[Claim]:
    assignment, folder = grader.assignment, grader.assignment.reference / "python"
    if not folder.is_dir() or not (found := grader.builder.locate(files := submissions.read(folder))):
        raise UsageError(f"--mutants needs a Python reference, in {folder}.")
    reference = grader.builder.build(files, *found)
    cases = [_hurried(planned.case, reference) for planned in suite.cases]
    prefix = found[1].path.removesuffix(Path(found[1].path).name)
    changes = [(prefix + file, mutant) for file, mutant in _mutants(assignment, reference)]
    survivors = _survivors(assignment, files, changes, cases, progress)
    excuses = _excuses(assignment.reference / "harmless.yaml")
    for file, mutant in survivors:
        diff = "\n".join([*(f"- {line}" for line in mutant.before.split("\n")), f"+ {mutant.after}"])
        why = excuses.get(mutant.after.strip())
        title = f"{file}:{mutant.line}: " + (f"harmless. {why}" if why else "no case notices this change")
        yield Claim(Standing.HOLDS if why else Standing.WARNING, title, diff)
    caught = len(changes) - len(survivors)
    rate = Fraction(100 * caught, len(changes)) if changes else Fraction(100)
    fault = f"That is below the floor of {points(assignment.mutant_floor)}%. Add cases for the changes above."
    yield claim(
        f"The cases catch {caught} of {len(changes)} mutants ({points(rate, 1)}%)",
        fault if rate < assignment.mutant_floor else "",
    )


def _hurried(case: Case, reference: Program) -> Case:
    """A mutant that loops need not be waited for as long as a student."""
    needed = reference.attempt(case, 0, False).cpu_seconds
    return replace(case, limits=case.limits._replace(time=min(case.limits.time, 1 + 10 * needed)))


def _mutants(assignment: Assignment, reference: Program) -> Iterator[tuple[str, Mutant]]:
    """In the functions that `api` leads to or, without an `api`, everywhere."""
    used = reached_from(assignment.api, reference.build)
    for file, text in reference.build.sources.items():
        lines = {function.where.line for function in used if function.where.file == file}
        if lines or not assignment.api:
            yield from ((file, mutant) for mutant in mutants(cut(text, assignment.cut_at)[0], lines))


def _survivors(
    assignment: Assignment, files: Submission, changes: list[tuple[str, Mutant]], cases: list[Case], progress: Progress
) -> list[tuple[str, Mutant]]:
    survived: dict[int, bool] = {}
    kills: Counter[int] = Counter()
    # One case of each entry first, and those that have caught something before all.
    turns = Counter[object]()
    order = [(turns.update([case.where]), turns[case.where])[1] for case in cases]
    with ExitStack() as stack:
        graders = [stack.enter_context(Grader(assignment, lanes=1)) for _ in range(cores())]

        def attempt(index: int, lane: int) -> None:
            (file, mutant), builder = changes[index], graders[lane].builder
            changed = replace(files, files={**files.files, file: mutant.text.encode()})
            found = builder.locate(changed)
            assert found
            program = builder.build(changed, *found)
            ranked = sorted(range(len(cases)), key=lambda number: (-kills[number], order[number]))
            failing = (
                n
                for n in ranked
                if program.build.problem
                or program.attempt(cases[n], lane, False).judgement.verdict is not Verdict.PASSED
            )
            killer = next(failing, None)
            kills.update([] if killer is None else [killer])
            survived[index] = killer is None
            progress(len(survived), len(changes))

        side_by_side(range(len(changes)), attempt, len(graders), threading.Event())
    return [change for index, change in enumerate(changes) if survived[index]]


def _excuses(path: Path) -> dict[str, str]:
    """Why a survivor is harmless, by its changed line."""
    problems, excuses = nodes.Problems(), {}
    with problems.collect():
        if path.is_file() and (root := nodes.read(path, problems)):
            excuses = {key.word(): why.word() for key, why in root.pairs()}
    if problems:
        raise AuthorError(problems)
    return excuses
