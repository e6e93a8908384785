"""Grading an imported folder's solutions, to choose the template and the faulty solutions."""

import re
from pathlib import Path, PurePosixPath

from grader import assignment as assignments
from grader.authoring.files import write_files
from grader.authoring.importers.draft import Draft, ImportReport, Version
from grader.authoring.importers.folder import Files, format_list
from grader.authoring.trials import grade_solution
from grader.engine import Grader, Plan
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result, Verdict
from grader.model.submission import Submission
from grader.model.text import pluralize
from grader.submission import faulty

_MAX_FAULTY = 12


def evaluate_draft(draft: Draft, testcases: Path, report: ImportReport) -> None:
    """Grade a written draft's solutions, write its template and faulty solutions, and add to the report."""
    try:
        with Grader(assignments.load(testcases)) as grader:
            plan = grader.with_answers(grader.plan())
            baseline = _grade(draft.reference, grader, plan)
            _note_reference(baseline, report)
            for language, files in draft.more_references.items():
                result = _grade(files, grader, plan)
                if _worse_groups(result, baseline):
                    why = next(case.message for case in result.cases if case.failed)
                    advice = f"Fix that, or take {language} out of `entry`"
                    report.to_do.append(f"The {language} reference fails. {advice}:\n{why}")
            report.to_do.extend(map(str, (*plan.assignment.warnings, *plan.warnings)))
            template = _choose_template(draft, grader, plan, baseline, report)
            _write_faulty(draft, grader, plan, baseline, report)
    except (UsageError, GraderError) as error:
        report.to_do.insert(0, f"Make the tests run on the reference:\n{error}")
        template = _use_stubs(draft, report)
        versions = [draft.starter, *draft.others]
        if origins := [version.origin for version in versions if version]:
            advice = "Copy a starter over the template, or fix the cause and import again under another id."
            report.to_do.append(f"These could not be graded, and were left out: {format_list(origins)}. {advice}")
    write_files(template, report.folders[2] / draft.language)


def _grade(files: Files, grader: Grader, plan: Plan) -> Result:
    """Grade the solution that has these files. Raises `GraderError` on a fault of the machine."""
    return grade_solution(grader, plan, Submission("", {str(path): data for path, data in files.items()}))


def _note_reference(result: Result, report: ImportReport) -> None:
    """Add to the report how many tests the reference passes, and which it fails."""
    failed = [case.name for case in result.cases if case.failed]
    passed = len(result.cases) - len(failed)
    report.decided.append(f"The reference passes {passed} of {pluralize(len(result.cases), 'test')}.")
    if failed:
        report.to_do.append(
            f"The reference does not earn all the points of {format_list(failed)}. Fix it, or those tests."
        )


def _worse_groups(result: Result, baseline: Result) -> list[str]:
    """Return the groups in which `result` is worse than the reference's, which may itself have partial credit."""
    groups = []
    for case, reference in zip(result.cases, baseline.cases, strict=True):
        if case.score < reference.score or (case.failed and not reference.failed):
            groups.append(case.group)
    return list(dict.fromkeys(groups))


def _choose_template(draft: Draft, grader: Grader, plan: Plan, baseline: Result, report: ImportReport) -> Files:
    """Return the starter if it does worse than the reference, and otherwise the generated stubs."""
    if draft.starter:
        result = _grade(draft.starter.files, grader, plan)
        if _worse_groups(result, baseline):
            report.decided.append(f"The template is {draft.starter.origin}.")
            _note_free_points(result, report)
            return draft.starter.files
        report.decided.append(f"{draft.starter.origin} passes every test, so it is not the template.")
    _note_free_points(_grade(draft.stubs, grader, plan), report)
    return _use_stubs(draft, report)


def _use_stubs(draft: Draft, report: ImportReport) -> Files:
    """Return the draft's stubs as the template. If they come from the solution, ask the author to read them."""
    if not draft.stubs_are_derived:
        return draft.stubs
    report.decided.append(
        "The template was made from the solution's declarations and their documentation, and nothing else."
    )
    report.to_do.append(f"Read the template in {report.folders[2] / draft.language}: students get that documentation.")
    return draft.stubs


def _note_free_points(result: Result, report: ImportReport) -> None:
    """Add a to-do if the template's `result` has any points."""
    if names := [case.name for case in result.cases if case.score]:
        advice = "Change it or those tests, as `verify` wants it to earn nothing."
        report.to_do.append(f"The template earns points in {format_list(names)}. {advice}")


def _write_faulty(draft: Draft, grader: Grader, plan: Plan, baseline: Result, report: ImportReport) -> None:
    """Grade the draft's other solutions, and write each that fails some group as a faulty solution."""
    if len(draft.others) > _MAX_FAULTY:
        origins = format_list(other.origin for other in draft.others)
        report.decided.append(f"There are over {_MAX_FAULTY} other solutions, so all were left out: {origins}.")
        return
    for other in draft.others:
        result = _grade(other.files, grader, plan)
        groups = _worse_groups(result, baseline)
        if any(case.verdict is Verdict.NOT_BUILT for case in result.cases):
            report.decided.append(f"{other.origin} cannot be run, and was left out.")
        elif not groups:
            report.to_do.append(f"{other.origin} passes every test, and was left out. If it is wrong, add a test.")
        else:
            folder = _unused_folder(other, plan.assignment.reference / "faulty")
            fails = "".join(f"{group}\n" for group in groups).encode()
            write_files(other.files | {PurePosixPath(faulty.FAILS): fails}, folder)
            report.decided.append(f"{other.origin} is a faulty solution, which fails: {', '.join(groups)}.")


def _unused_folder(version: Version, parent: Path) -> Path:
    """Return a path in `parent` that does not exist yet, named after the version's origin."""
    name = re.sub(r"\W+", "-", version.origin).strip("-_") or "other"
    while (parent / name).exists():
        name += "-too"
    return parent / name
