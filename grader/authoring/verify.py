"""`grader verify`: the proof that an assignment's cases tell right from wrong."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from grader import submission as submissions
from grader.authoring.trials import FailureSearch, grade_solution
from grader.engine import Grader, Plan
from grader.engine.options import VERDICTS_ONLY
from grader.groups import import_all_kinds
from grader.groups.kind import GradesOtherFiles, Verifiable
from grader.model.errors import AuthorError, suggest
from grader.model.result import EXITS_EARLY, Part, Result, Verdict, sum_scores
from grader.model.text import format_duration, format_points, pluralize
from grader.model.verify_checks import CheckStatus, VerifyCheck, pass_unless
from grader.reports.causes import group_failures, group_held
from grader.submission import faulty

_WITH_ALLOWANCES = VERDICTS_ONLY._replace(allow=True)
_MAX_TIME_SHARE = 1 / 3  # of its limit, that a reference may need for a case
_MAX_TEMPLATE_SHARE = Fraction(1, 5)  # of the automatic points; up to here, a warning
_MAX_LISTED = 20
_TEMPLATE_ADVICE = (
    "If a stub happens to give the right answer, make it raise. "
    "If a test checks only what the template declares, give it no points, or make it check behaviour too."
)


def verify(grader: Grader, plan: Plan) -> Iterator[VerifyCheck]:
    """Yield the checks of an assignment: its references, templates, groups, faulty solutions and limits."""
    assignment = plan.assignment
    languages = [entry.language for entry in assignment.entries]
    for warning in (*assignment.warnings, *plan.warnings):
        yield VerifyCheck(CheckStatus.WARNING, str(warning))
    if not any((assignment.reference / language).is_dir() for language in languages):
        yield pass_unless("There is a reference", f"Put a solution in {assignment.reference / languages[0]}.")
    for language in languages:
        if (folder := assignment.reference / language).is_dir():
            yield from _check_reference(grader, plan, folder)
        else:
            text = f"There is no {language} reference, so nothing shows that it can pass"
            yield VerifyCheck(CheckStatus.WARNING, text)
        if (folder := assignment.template / language).is_dir():
            yield _check_template(grader, plan, folder)
    if not assignment.template.is_dir():
        advice = f"To export a student bundle, put one in {assignment.template / languages[0]}."
        yield VerifyCheck(CheckStatus.WARNING, "There is no template", advice)
    for kind in import_all_kinds():
        cases = [case for case in plan.cases if type(case.kind) is kind]
        if cases and issubclass(kind, Verifiable):
            yield from kind.verify(assignment, cases, plan.answers)
    search = FailureSearch(plan)
    for folder in faulty.folders(assignment):
        yield from _check_faulty(grader, plan, search, folder)
    yield _report_worst_case(plan)


def _report_worst_case(plan: Plan) -> VerifyCheck:
    """Return a check that always passes, and says how long a submission that stays just inside every limit takes."""
    limits = [case.limits for case in plan.cases if case.kind.needs.runs_code]
    computing, sleeping = sum(each.time for each in limits), sum(each.wall for each in limits)
    text = f"At worst, one submission's cases take {format_duration(computing)} of CPU"
    text += f", or {format_duration(sleeping)} if it sleeps"
    if plan.assignment.has_suites:
        text += ". A Python test's audit may take eleven times its limit as well"
    return VerifyCheck(CheckStatus.PASSED, text)


def _check_reference(grader: Grader, plan: Plan, folder: Path) -> Iterator[VerifyCheck]:
    """Grade the reference in `folder` twice, and yield checks of its score, speed and repeatability."""
    name = f"The {folder.name} reference"
    reference = submissions.read(folder)
    skipped = set()
    for group in plan.groups:
        if isinstance(group.kind, GradesOtherFiles) and (reason := group.kind.why_unverifiable(reference)):
            skipped.add(group.number)
            yield VerifyCheck(CheckStatus.WARNING, f"{name} is not tried in `{group.name}`", reason)
    plan = plan.with_cases(case for case in plan.cases if case.group.number not in skipped)
    first = grade_solution(grader, plan, reference)
    found = [*group_failures(first), *group_held(first.cases)]
    fault = f"{found[0].title}\n{found[0].message}\nFix it, or the case." if found else ""
    if found and found[0].cases[0].feedback.mistake == EXITS_EARLY:
        fault += " If the code is meant to end the program there, give the case `may_exit: true`."
    yield pass_unless(f"{name} earns all automatic points", fault)
    if first.notes:
        yield VerifyCheck(CheckStatus.WARNING, f"{name} gets notes", "\n".join(first.notes))
    second = grade_solution(grader, plan, submissions.read(folder))
    yield _check_speed(name, plan, first, second)
    pairs = zip(first.cases, second.cases, strict=True)
    differing = [one for one, other in pairs if (one.verdict, one.message) != (other.verdict, other.message)]
    fault = f"`{differing[0].name}` came out differently. Remove what depends on time or chance." if differing else ""
    yield pass_unless(f"{name} gets the same result twice", fault)


def _check_speed(name: str, plan: Plan, first: Result, second: Result) -> VerifyCheck:
    """Check that each case needs at most a third of its time limit, in the faster of the reference's two results."""
    limits = {(case.group.name, case.name): case.limits.time for case in plan.cases}
    shares = []
    for one, other in zip(first.cases, second.cases, strict=True):
        seconds = min(one.cpu_seconds or 0, other.cpu_seconds or 0)
        shares.append((seconds / limits[one.group, one.name], one.name, one.group))
    share, slowest, group = max(shares, default=(0, "", ""))
    fault = f"`{slowest}` in `{group}` is the slowest. Raise `limits.time`." if share > _MAX_TIME_SHARE else ""
    return pass_unless(f"{name} stays within a third of its time limits ({share:.0%} at most)", fault)


def _check_template(grader: Grader, plan: Plan, folder: Path) -> VerifyCheck:
    """Check that the template in `folder` earns no points. A small share of them is only a warning."""
    text = f"The {folder.name} template earns nothing"
    result = grade_solution(grader, plan, submissions.read(folder), _WITH_ALLOWANCES)
    if unbuilt := [case for case in result.cases if case.verdict is Verdict.NOT_BUILT]:
        return VerifyCheck(CheckStatus.WARNING, f"The {folder.name} template cannot be run", unbuilt[0].message)
    for_style = {group.name for group in plan.groups if group.kind.syntax.template_may_pass}
    earning = [case for case in result.part(Part.AUTOMATIC) if case.score > 0 and case.group not in for_style]
    groups = dict.fromkeys(case.group for case in earning)
    for allowance in plan.assignment.allowances:
        if any(case.group == allowance.name for case in result.cases):
            fault = f"The allowance `{allowance.using}` helps it in: {', '.join(groups)}. Make it narrower."
            return pass_unless(text, fault)
    if not earning:
        return VerifyCheck(CheckStatus.PASSED, text)
    rules = {group.name for group in plan.groups if not group.kind.needs.runs_code}
    if obeyed := [name for name in groups if name in rules]:
        fault = f"It keeps the rule of: {', '.join(obeyed)}. Give such a group a `penalty`, and no `points`."
        return pass_unless(text, fault)
    names = [f"  {case.group}: {case.name}" for case in earning[:_MAX_LISTED]]
    share = sum_scores(earning) / result.max_score if result.max_score else 1
    status = CheckStatus.WARNING if share <= _MAX_TEMPLATE_SHARE else CheckStatus.FAILED
    text = f"The {folder.name} template earns {format_points(sum_scores(earning))} of {float(result.max_score):g}"
    heading = "It passes:" if len(names) == len(earning) else f"It passes {len(earning)} cases, such as:"
    return VerifyCheck(status, text, "\n".join([heading, *names, _TEMPLATE_ADVICE]))


def _check_faulty(grader: Grader, plan: Plan, search: FailureSearch, folder: Path) -> Iterator[VerifyCheck]:
    """Yield the checks of the faulty solution in `folder`: that it can be read, and fails the groups that it names."""
    try:
        solution = faulty.read(grader.assignment, folder)
    except AuthorError as error:
        yield pass_unless(f"faulty/{folder.name} applies to the reference", str(error))
        return
    for warning in solution.warnings:
        yield VerifyCheck(CheckStatus.WARNING, str(warning))
    in_use = {name for group in plan.groups for name in group.kind.needs.faulty_solutions}
    if folder.name in in_use and not solution.fails:
        return
    caught = _check_fails_groups(grader, plan, search, solution)
    yield caught._replace(detail=f"{solution.hint}\n{caught.detail}".strip())


def _check_fails_groups(
    grader: Grader, plan: Plan, search: FailureSearch, solution: faulty.FaultySolution
) -> VerifyCheck:
    """Check that a faulty solution fails some case of each group that its fails.txt names."""
    text = f"faulty/{solution.name}"
    named = list(solution.fails)
    if not named:
        listing = plan.assignment.reference / text / faulty.FAILS
        return pass_unless(f"{text} names the groups that it fails", f"List them in {listing}, one a line.")
    known = {group.name.casefold(): group.name for group in plan.groups}
    if unknown := [name for name in named if name.casefold() not in known]:
        advice = suggest(unknown[0], known.values())
        return pass_unless(f"{text} names real groups", f"There is no group `{unknown[0]}`. {advice}")
    named = [known[name.casefold()] for name in named]
    if not (found := grader.builder.locate(solution.submission)):
        return pass_unless(f"{text} can be run", grader.explain_missing_entry(solution.submission))
    built = grader.builder.build(found)
    if built.build.problem:
        return pass_unless(f"{text} can be run", built.build.problem)
    failed: dict[int, str] = {}  # the names of groups, by number
    for group in plan.groups:
        if group.name in named and (failed.keys() & group.requires or search.fails_any(built, plan.cases_of(group))):
            failed[group.number] = group.name
    missed = [name for name in named if name not in failed.values()]
    fault = f"It passes {pluralize(len(missed), 'group')}: {', '.join(missed)}. Add a case that shows its fault."
    return pass_unless(f"{text} fails {', '.join(named)}", fault if missed else "")
