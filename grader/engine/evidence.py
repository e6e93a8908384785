"""Evidence for manual items, which an assignment's own code gathers. It never changes a score."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from grader.engine.building import Builder, Program
from grader.engine.suite import Suite
from grader.model.assignment import Case, Group, Step
from grader.model.checking import Run
from grader.model.errors import GraderError, Where
from grader.model.observation import Observation
from grader.model.result import CaseResult, Evidence, Picture, Verdict
from grader.model.submission import Submission
from grader.model.text import clip


class Probe:
    """What a function in evidence.py can learn about a submission. Its code is only ever run in the sandbox."""

    def __init__(self, builder: Builder, submission: Submission, program: Program | None, group: Group) -> None:
        self._assignment, self._program, self._limits = builder.assignment, program, group.limits
        self.files: Mapping[str, bytes] = submission.files
        self.data = builder.assignment.folder / "data"

    def call(self, name: str, /, **args: Any) -> Run:
        """Call a function of `api` in a fresh process."""
        signature = self._assignment.api[name]
        step = Step(Where(""), signature, args={key: args[key] for key, _ in signature.parameters}, bind="result")
        case = Case(step.where, "", (step,), self._limits)
        return self._run(case, self._program.runner.run(case, 0, True) if self._program else None)

    def script(self, name: str, stdin: str = "") -> Run:
        """Run a Python file of the assignment beside a Python submission.

        Its global `load_submission()` loads the student's whole file, and returns the module and the exceptions of the
        statements that failed.
        """
        text = (self._assignment.folder / name).read_text(encoding="utf-8")
        case = Case(Where(""), "", (Step(Where(""), stdin=stdin),), self._limits)
        run_script = getattr(self._program and self._program.runner, "run_script", None)
        return self._run(case, run_script and run_script(text, case))

    def _run(self, case: Case, seen: Observation | None) -> Run:
        if not seen or not self._program:
            return Run(self.data, problem="The submission cannot be run.")
        verdict, said = self._program.judge.case(case, seen)
        outcome, problem = (
            seen.outcomes[-1],
            " ".join([said.reason, *said.trace[-1:]]) if verdict is not Verdict.PASSED else "",
        )
        return Run(self.data, case.steps[0].args, outcome.returned, stdout=outcome.stdout, problem=problem)


def with_evidence(
    cases: list[CaseResult], suite: Suite, builder: Builder, submission: Submission, program: Program | None
) -> Iterator[CaseResult]:
    groups = {(group.name, group.hidden): group for group, _ in suite.groups if group.evidence}
    for case in cases:
        if group := groups.get((case.group, case.hidden)):
            found = _gather(group, builder, Probe(builder, submission, program, group))
            evidence = tuple(
                each._replace(detail=clip(each.detail, 500)) for each in found if isinstance(each, Evidence)
            )
            case = replace(case, evidence=evidence, pictures=tuple(each for each in found if isinstance(each, Picture)))
        yield case


def _gather(group: Group, builder: Builder, probe: Probe) -> list[object]:
    found: list[object] = []
    try:
        for each in builder.code.function("evidence.py", group.evidence, group.where)(probe):
            if not isinstance(each, Evidence | Picture):
                raise TypeError("it must yield grader.Evidence or grader.Picture")
            found.append(each)
    except Exception as error:
        if isinstance(error, GraderError):
            builder.close()
        found.append(
            Evidence("The rest of the evidence", None, f"`{group.evidence}` failed: {type(error).__name__}: {error}")
        )
    return found
