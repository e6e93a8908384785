"""Grading an imported folder's solutions, to choose the template and the faulty solutions."""

import re
from pathlib import Path, PurePosixPath

from grader import assignment as assignments
from grader.authoring.files import write_files
from grader.authoring.importers.draft import Draft
from grader.authoring.importers.folder import Files, format_list
from grader.authoring.trials import grade_solution
from grader.engine import Grader, Plan
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result, Verdict
from grader.model.submission import Submission
from grader.model.text import pluralize
from grader.submission import faulty

_MAX_FAULTY = 12


def evaluate_draft(draft: Draft, testcases: Path, template: Path) -> None:
    """Grade the solutions of a draft that is written in `testcases`. Write its `template` and faulty solutions."""
    starter = None
    try:
        with Grader(assignments.load(testcases)) as grader:
            plan = grader.with_answers(grader.plan())
            reference = _grade(draft.references[draft.language], grader, plan)
            failed = [case.name for case in reference.cases if case.failed]
            passed = len(reference.cases) - len(failed)
            draft.decided.append(f"The reference passes {passed} of {pluralize(len(reference.cases), 'test')}.")
            if failed:
                advice = "Fix it, or those tests."
                draft.to_do.append(f"The reference does not earn all the points of {format_list(failed)}. {advice}")
            if draft.starter and _worse_groups(_grade(draft.starter.files, grader, plan), reference):
                starter = draft.starter
            elif draft.starter:
                draft.decided.append(f"{draft.starter.origin} passes every test, so it is not the template.")
            _write_faulty(draft, grader, plan, reference)
    except (UsageError, GraderError) as error:
        draft.to_do.insert(0, f"Make the tests run on the reference:\n{error}")
        if origins := [version.origin for version in (draft.starter, *draft.others) if version and version != starter]:
            advice = "Copy a starter over the template, or fix the cause and import again under another id."
            draft.to_do.append(f"These could not be graded, and were left out: {format_list(origins)}. {advice}")
    write_files(starter.files if starter else draft.stubs, template)
    if starter:
        draft.decided.append(f"The template is {starter.origin}.")
    else:
        draft.to_do.append(f"Read the template in {template}. It may have the solution's declarations and their docs.")


def _grade(files: Files, grader: Grader, plan: Plan) -> Result:
    """Grade the solution that has these files. Raises `GraderError` on a fault of the machine."""
    return grade_solution(grader, plan, Submission("", {str(path): data for path, data in files.items()}))


def _worse_groups(result: Result, reference: Result) -> list[str]:
    """Return the groups in which `result` is worse than the reference's, which may itself have partial credit."""
    groups = []
    for case, right in zip(result.cases, reference.cases, strict=True):
        if case.score < right.score or (case.failed and not right.failed):
            groups.append(case.group)
    return list(dict.fromkeys(groups))


def _write_faulty(draft: Draft, grader: Grader, plan: Plan, reference: Result) -> None:
    """Grade the draft's other solutions, and write each that does worse than the `reference` as a faulty solution."""
    if len(draft.others) > _MAX_FAULTY:
        origins = format_list(other.origin for other in draft.others)
        draft.decided.append(f"There are over {_MAX_FAULTY} other solutions, so all were left out: {origins}.")
        return
    for other in draft.others:
        result = _grade(other.files, grader, plan)
        groups = _worse_groups(result, reference)
        if any(case.verdict is Verdict.NOT_BUILT for case in result.cases):
            draft.decided.append(f"{other.origin} cannot be run, and was left out.")
        elif not groups:
            draft.to_do.append(f"{other.origin} passes every test, and was left out. If it is wrong, add a test.")
        else:
            folder = plan.assignment.reference / "faulty" / (re.sub(r"\W+", "-", other.origin).strip("-_") or "other")
            while folder.exists():
                folder = folder.with_name(f"{folder.name}-too")
            fails = "".join(f"{group}\n" for group in groups).encode()
            write_files(other.files | {PurePosixPath(faulty.FAILS): fails}, folder)
            draft.decided.append(f"{other.origin} is a faulty solution, which fails: {', '.join(groups)}.")
