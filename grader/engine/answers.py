"""The reference's answers, for the cases that ask for them."""

from dataclasses import replace
from pathlib import Path

from grader import submission as submissions
from grader.engine.building import Builder, Program
from grader.engine.schedule import side_by_side
from grader.engine.suite import Planned, Suite
from grader.model.assignment import Case
from grader.model.errors import AuthorError, Problem, ReferenceFails, Where
from grader.model.result import Verdict


def with_answers(suite: Suite, builder: Builder, lanes: int) -> Suite:
    """Cases that have their answers already are not run again."""
    asking = [planned for planned in suite.cases if _lacks_answers(planned.case)]
    if not asking:
        return suite
    reference = build_reference(builder, asking[0].case.where)
    cases: dict[str, Case] = {}
    problems: dict[Where, Problem] = {}

    def answer(planned: Planned, lane: int) -> None:
        if planned.case.where not in problems:
            try:
                cases[planned.key] = answered(planned.case, reference, lane)
            except AuthorError as error:
                problems[planned.case.where] = error.problems[0]

    side_by_side(asking, answer, lanes, reference.runner.sandbox.cancelled)
    if problems:
        raise ReferenceFails(problems.values())
    return suite.with_cases(lambda planned: planned._replace(case=cases.get(planned.key, planned.case)))


def _lacks_answers(case: Case) -> bool:
    return any((step.oracle or step.asks_reference) and not step.reference for step in case.steps)


def answered(case: Case, reference: Program, lane: int, with_checkers: bool = False) -> Case:
    seen = reference.runner.run(case, lane, False)
    steps = [
        replace(step, reference=outcome) if step.oracle or step.asks_reference else step
        for step, outcome in zip(case.steps, seen.outcomes, strict=False)
    ]
    case = replace(case, steps=(*steps, *case.steps[len(steps) :]))
    unchecked = replace(case, steps=tuple(replace(step, check="") for step in case.steps))
    verdict, feedback = reference.judge.case(case if with_checkers else unchecked, seen)
    if verdict is not Verdict.PASSED:
        message = feedback.message.replace("\n", "\n    ")
        raise ReferenceFails([Problem(case.where, f"The reference fails this case. Mend one of them.\n    {message}")])
    return case


def build_reference(builder: Builder, needed_at: Where) -> Program:
    """The first language's. It gets no leniency: a line left out could make every expected answer wrong."""
    folders = [builder.assignment.reference / entry.language for entry in builder.assignment.entries]
    for folder in filter(Path.is_dir, folders):
        if found := builder.locate(files := submissions.read(folder)):
            program = builder.build(files, *found)
            if fault := program.build.problem or " ".join(program.build.notes):
                raise ReferenceFails([Problem(needed_at, f"The reference in {folder} must be mended: {fault}")])
            return program
    raise ReferenceFails([Problem(needed_at, f"This needs the reference's answer. Put a solution in {folders[0]}.")])
