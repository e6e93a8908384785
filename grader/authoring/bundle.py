"""`grader export --for student`: a working folder with what the public cases need."""

import re
import shutil
import textwrap
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from grader import assignment as assignments
from grader import submission as submissions
from grader.assignment import bundle_data
from grader.authoring.files import copy_folder, write_files, write_provided
from grader.authoring.inheritance import with_inherited
from grader.authoring.leaks import find_leaks
from grader.engine import Grader, Plan
from grader.engine.options import VERDICTS_ONLY
from grader.engine.plan import make_public_plan
from grader.frameworks import default_framework
from grader.groups.kind import Exportable, GradesOtherFiles, LoadedAssignment, UsesReference
from grader.hooks.client import Hooks
from grader.languages import language_of
from grader.languages.templates import Template
from grader.languages.toolchains import PYTHON
from grader.model import notebook
from grader.model.assignment import BUNDLE_FOLDER, Assignment, BundleData, Entry, ScoringMode
from grader.model.errors import AuthorError, Location, Problem, UsageError
from grader.model.text import decode
from grader.storage.assignment_files import read_data_files, read_provided_files
from grader.storage.folders import list_files
from grader.visibility.checkers import reachable_sources
from grader.visibility.excerpts import without_hidden_build, yaml_without_comments
from grader.visibility.folder import STAFF_FILES

_EXTRAS = Path(__file__).with_name("bundle_files")
_YAML_FILES = ("assignment.yaml", "public.yaml")


class BundleListing(NamedTuple):
    """The course's files that a bundle hands out, by their paths in it."""

    files: list[str]
    checkers: list[str]


def export(assignment: LoadedAssignment, language: str, out: Path) -> BundleListing:
    """Write a student bundle into `out`. Raises `AuthorError` if it gives something away, or does not work."""
    entry = next(entry for entry in assignment.entries if entry.language == language)
    _copy_template(assignment, language, out)
    write_provided(assignment, entry, out)

    cases = out / BUNDLE_FOLDER
    with Grader(assignment) as grader:
        plan = grader.with_answers(make_public_plan(assignment, grader.builder))
    parts = [
        group.kind.bundle_parts(plan.cases_of(group)) for group in plan.groups if isinstance(group.kind, Exportable)
    ]
    _copy_cases(assignment, [name for each in parts for name in each.files], cases)
    _clear_outputs(out)  # A suite's own files come later, as it may need their outputs.
    functions = {name for each in parts for name in each.functions}
    _copy_checkers(assignment, functions | {allowance.using for allowance in assignment.allowances}, cases)
    tests = {name for each in parts for name in (*each.files, *each.contents)}
    checkers = [f"{BUNDLE_FOLDER}/{path.name}" for path in sorted(cases.glob("*.py")) if path.name not in tests]
    for each in parts:
        write_files(each.contents, cases)
    files = sorted(list_files(out))

    _hide_from_pytest(tests, cases)
    bundle_data.write(cases, _bundle_data(plan)._replace(template=Template(assignment, entry).digests))
    _add_extras(out, assignment, entry)
    if problems := [*find_leaks(assignment, out, tests)] or [*_check_bundle(assignment, cases)]:
        raise AuthorError(problems)
    return BundleListing(files, checkers)


def _clear_outputs(folder: Path) -> None:
    """Remove the saved outputs of every notebook below `folder`, as they may be those of the solution."""
    for path in folder.rglob(f"*{notebook.SUFFIX}"):
        with suppress(notebook.NotebookError, IsADirectoryError):
            path.write_bytes(notebook.without_outputs(path.read_bytes()))


def _copy_template(assignment: Assignment, language: str, out: Path) -> None:
    """Copy one language's template, the statement and the data files into `out`. Raises `UsageError`."""
    if not (assignment.template / language).is_dir():
        raise UsageError(f"There is no template to hand out. Put one in {assignment.template / language}.")
    copy_folder(assignment.template / language, out)
    for path in assignment.template.iterdir():  # The statement, and whatever else is for every language.
        if path.is_file():
            shutil.copyfile(path, out / path.name)
    write_files(read_data_files(assignment), out)


def _copy_cases(assignment: Assignment, needed: list[str], cases: Path) -> None:
    """Copy the public YAML without comments, the data, the provided code and the `needed` files into `cases`."""
    source = assignment.folder
    notices = [path.relative_to(source) for name in assignment.files for path in (source / name).parent.glob("NOTICE*")]
    provided = [f"{assignment.provided}/{name}" for name in read_provided_files(assignment)]
    for name in (*_YAML_FILES, *assignment.files, *map(str, notices), *provided, *needed):
        if not (source / name).is_file():
            raise UsageError(f"There is nothing to hand out without {source / name}.")
        write_files({name: (source / name).read_bytes()}, cases)
    settings, public = (yaml_without_comments(decode((source / name).read_bytes())) for name in _YAML_FILES)
    inherited = {key: value for key, value in assignment.inherited.items() if key != "reveal"}
    settings = with_inherited(without_hidden_build(settings), inherited)
    write_files({"assignment.yaml": settings, "public.yaml": public}, cases)


def _hide_from_pytest(names: set[str], cases: Path) -> None:
    """Write a conftest.py that keeps a student's own pytest from collecting these files, which the grader runs."""
    if tops := sorted({name.partition("/")[0] for name in names}):
        (cases / "conftest.py").write_text(f"collect_ignore = {tops!r}\n", encoding="utf-8")


def _copy_checkers(assignment: Assignment, functions: set[str], cases: Path) -> None:
    """Copy checks.py and what it imports into `cases`, cut down to what these `functions` use."""
    if not functions:
        return
    for name, text in reachable_sources(assignment.folder, functions).items():
        if name in STAFF_FILES:
            fault = f"A public checker imports {name}, which students must not get. Move what it needs to another file."
            raise AuthorError([Problem(Location(str(assignment.folder / "checks.py")), fault)])
        if not (cases / name).exists():  # What is listed under `files` is there already, and whole.
            (cases / name).write_text(text, encoding="utf-8")


def _bundle_data(plan: Plan) -> BundleData:
    """Return what a bundle needs in place of the reference and hidden.yaml: public answers, and point totals."""
    assert plan.unseen
    answers = {}
    for case in plan.cases:
        if case.key in plan.answers and isinstance(case.kind, UsesReference):
            answers[case.bundle_key] = case.kind.public_answer(case, plan.answer_for(case))
    hidden, manual = plan.unseen
    counted = [group for group in plan.groups if group.scoring_mode is ScoringMode.POINTS]
    hidden += sum(group.amount for group in counted if group.kind.needs.faulty_solutions)
    assignment = plan.assignment
    own_names = tuple(name for entry in assignment.entries for name in language_of(entry).own_names(assignment, entry))
    return BundleData(assignment.id, hidden, manual, plan.generated, answers, own_names)


def _add_extras(out: Path, assignment: Assignment, entry: Entry) -> None:
    """Add the CI workflows, the pytest file and CHECKING.md to a bundle, unless the template has its own."""
    language = language_of(entry)
    tools = [tool for tool in language.toolchain(assignment, entry._replace(hidden_build="")) if tool != PYTHON]
    for_suites = " ".join(default_framework(language).debian_packages) if assignment.has_suites else ""
    github_steps = language.github_steps
    for tool in tools:
        github_steps = github_steps.replace(f"@{tool.program}@", tool.version or tool.usual_version)
    if for_suites:
        github_steps += f"- run: sudo apt-get update && sudo apt-get install --yes {for_suites}\n"
    packages = " ".join(filter(None, [*dict.fromkeys(tool.debian for tool in tools), for_suites]))
    gitlab_steps = f"- apt-get update && apt-get install --yes {packages}\n" if packages else ""
    extras = {
        ".github/workflows/check.yml": _render_workflow("github.yml", github_steps),
        ".gitlab-ci.yml": _render_workflow("gitlab.yml", gitlab_steps),
        f"{BUNDLE_FOLDER}/test_public.py": (_EXTRAS / "test_public.txt").read_text(encoding="utf-8"),
        "CHECKING.md": (_EXTRAS / "CHECKING.md").read_text(encoding="utf-8"),
    }
    write_files({name: text for name, text in extras.items() if not (out / name).exists()}, out)


def _render_workflow(workflow: str, steps: str) -> str:
    """Return the text of a CI workflow, with the `steps` that install a language filled in."""
    text = (_EXTRAS / workflow).read_text(encoding="utf-8").replace("@PYTHON@", PYTHON.version)
    return re.sub(r"(.*)@STEPS@\n", lambda line: textwrap.indent(steps, line[1]), text)


def _check_bundle(assignment: Assignment, cases: Path) -> Iterator[Problem]:
    """Grade the reference with only the bundle's `cases`, and yield a problem if it fails there."""
    folders = [folder for entry in assignment.entries if (folder := assignment.reference / entry.language).is_dir()]
    bundled = assignments.load(cases)
    with closing(Hooks.of(bundled)), Grader(bundled) as grader:
        submission = submissions.read(folders[0] if folders else cases.parent)
        result = grader.grade(submission, make_public_plan(bundled), VERDICTS_ONLY)
    others = {group.name for group in bundled.groups if isinstance(group.kind, GradesOtherFiles)}
    failed = [case for case in result.cases if case.failed and case.group not in others]
    if failed and (folders or result.withheld):
        text = f"In the bundle, `{failed[0].group}` fails the reference: {failed[0].message}\n"
        text += "Data that a checker reads must be listed under `files`, and a checker must use its helpers by name."
        yield Problem(Location(str(assignment.folder / "public.yaml")), text)
