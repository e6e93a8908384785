"""Grading what an imported folder held, to choose its template and its faulty solutions."""

import re
from pathlib import Path, PurePosixPath

from grader import assignment as assignments
from grader.authoring.importers.draft import Draft, Report, Version, write_files
from grader.authoring.importers.folder import Files, listed
from grader.engine import Grader, Plan
from grader.engine.options import VERDICTS_ONLY
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result, Verdict
from grader.model.submission import Submission
from grader.model.text import pluralize
from grader.submission import faulty

_MAX_FAULTY = 12


def try_out(draft: Draft, testcases: Path, report: Report) -> None:
    """Write the template and the faulty solutions, and add to the report."""
    try:
        with Grader(assignments.load(testcases)) as grader:
            plan = grader.with_answers(grader.plan())
            best = _grade(draft.reference, grader, plan)
            _note_reference(best, report)
            for language, files in draft.more_references.items():
                _note_other_reference(language, _grade(files, grader, plan), best, report)
            report.to_do.extend(map(str, (*plan.assignment.warnings, *plan.warnings)))
            template = _template(draft, grader, plan, best, report)
            _add_faulty(draft, grader, plan, best, report)
    except (UsageError, GraderError) as error:
        report.to_do.insert(0, f"Make the tests run on the reference:\n{error}")
        template = _generated(draft, report)
        versions = [draft.starter, *draft.others]
        if places := [version.place for version in versions if version]:
            advice = "Copy a starter over the template, or fix the cause and import again under another id."
            report.to_do.append(f"These could not be graded, and were left out: {listed(places)}. {advice}")
    write_files(template, report.folders[2] / draft.language)


def _grade(files: Files, grader: Grader, plan: Plan) -> Result:
    submission = Submission("", {str(path): data for path, data in files.items()})
    result = grader.grade(submission, plan, VERDICTS_ONLY)
    for case in result.cases:
        if case.verdict is Verdict.GRADER_ERROR:
            raise GraderError(case.message)
    return result


def _note_reference(result: Result, report: Report) -> None:
    failed = [case.name for case in result.cases if case.failed]
    passed = len(result.cases) - len(failed)
    report.decided.append(f"The reference passes {passed} of {pluralize(len(result.cases), 'test')}.")
    if failed:
        report.to_do.append(f"The reference does not earn all the points of {listed(failed)}. Fix it, or those tests.")


def _note_other_reference(language: str, result: Result, best: Result, report: Report) -> None:
    if _worse_groups(result, best):
        why = next(case.message for case in result.cases if case.failed)
        report.to_do.append(f"The {language} reference fails. Fix that, or take {language} out of `entry`:\n{why}")


def _worse_groups(result: Result, best: Result) -> list[str]:
    """The groups in which it does worse than the reference, which may itself get only partial credit."""
    groups = []
    for case, reference in zip(result.cases, best.cases, strict=True):
        if case.score < reference.score or (case.failed and not reference.failed):
            groups.append(case.group)
    return list(dict.fromkeys(groups))


def _template(draft: Draft, grader: Grader, plan: Plan, best: Result, report: Report) -> Files:
    if draft.starter:
        result = _grade(draft.starter.files, grader, plan)
        if _worse_groups(result, best):
            report.decided.append(f"The template is {draft.starter.place}.")
            _note_free_points(result, report)
            return draft.starter.files
        report.decided.append(f"{draft.starter.place} passes every test, so it is not the template.")
    _note_free_points(_grade(draft.stubs, grader, plan), report)
    return _generated(draft, report)


def _generated(draft: Draft, report: Report) -> Files:
    if not draft.stubs_are_derived:
        return draft.stubs
    report.decided.append(
        "The template was made from the solution's declarations and their documentation, and nothing else."
    )
    report.to_do.append(f"Read the template in {report.folders[2] / draft.language}: students get that documentation.")
    return draft.stubs


def _note_free_points(result: Result, report: Report) -> None:
    if names := [case.name for case in result.cases if case.score]:
        advice = "Change it or those tests, as `verify` wants it to earn nothing."
        report.to_do.append(f"The template earns points in {listed(names)}. {advice}")


def _add_faulty(draft: Draft, grader: Grader, plan: Plan, best: Result, report: Report) -> None:
    if len(draft.others) > _MAX_FAULTY:
        places = listed(other.place for other in draft.others)
        report.decided.append(f"There are over {_MAX_FAULTY} other solutions, so all were left out: {places}.")
        return
    for other in draft.others:
        result = _grade(other.files, grader, plan)
        groups = _worse_groups(result, best)
        if any(case.verdict is Verdict.NOT_BUILT for case in result.cases):
            report.decided.append(f"{other.place} cannot be run, and was left out.")
        elif not groups:
            report.to_do.append(f"{other.place} passes every test, and was left out. If it is wrong, add a test.")
        else:
            folder = _free_folder(other, plan.assignment.reference / "faulty")
            fails = "".join(f"{group}\n" for group in groups).encode()
            write_files(other.files | {PurePosixPath(faulty.FAILS): fails}, folder)
            report.decided.append(f"{other.place} is a faulty solution, which fails: {', '.join(groups)}.")


def _free_folder(version: Version, parent: Path) -> Path:
    name = re.sub(r"\W+", "-", version.place).strip("-_") or "other"
    while (parent / name).exists():
        name += "-too"
    return parent / name
