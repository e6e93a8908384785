"""`grader export --for student`: a working folder with what the public cases need."""

import ast
import re
import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from grader import assignment as assignments
from grader import submission as submissions
from grader.assignment import frozen
from grader.authorcode.client import AuthorCode
from grader.authoring.excerpts import yaml_without_comments
from grader.authoring.new import copy_folder
from grader.authoring.pruning import reached_source
from grader.engine import Grader, Suite
from grader.engine.checking import public_suite
from grader.model.assignment import BUNDLE_FOLDER, Assignment, Frozen, Step
from grader.model.errors import AuthorError, Problem, UsageError, Where
from grader.model.observation import Outcome
from grader.model.text import decode

_EXTRAS = Path(__file__).with_name("bundle_files")
_STAFF_FILES = ("hidden.yaml", "generators.py", "evidence.py")


def export(assignment: Assignment, language: str, out: Path) -> list[str]:
    """Write the bundle into `out`. Returns the files of checker code that it has, by their paths in it."""
    if not (assignment.template / language).is_dir():
        raise UsageError(f"There is no template to hand out. Put one in {assignment.template / language}.")
    cases = out / BUNDLE_FOLDER
    copy_folder(assignment.template / language, out)
    for path in assignment.template.iterdir():  # The statement, and whatever else is for every language.
        if path.is_file():
            shutil.copyfile(path, out / path.name)
    _copy_cases(assignment, out)
    _copy_checkers(assignment, cases)
    code = [f"{BUNDLE_FOLDER}/{path.name}" for path in sorted(cases.glob("*.py"))]
    with Grader(assignment) as grader:
        suite = grader.with_answers(public_suite(assignment))
    frozen.write(cases, _freeze(suite))
    _add_extras(out, language)
    if problems := [*_leaks(assignment, out), *_differences(assignment, cases)]:
        raise AuthorError(problems)
    return code


def _copy_cases(assignment: Assignment, out: Path) -> None:
    source, cases = assignment.folder, out / BUNDLE_FOLDER
    notices = [path.relative_to(source) for name in assignment.files for path in (source / name).parent.glob("NOTICE*")]
    for name in ("assignment.yaml", "public.yaml", *assignment.files, *map(str, notices)):
        if not (source / name).is_file():
            raise UsageError(f"There is nothing to hand out without {source / name}.")
        (cases / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, cases / name)
    for name, data in assignment.data_files().items():
        (out / name).write_bytes(data)
    for name in ("assignment.yaml", "public.yaml"):
        text = yaml_without_comments(decode((source / name).read_bytes()))
        (cases / name).write_text(text, encoding="utf-8")


def _copy_checkers(assignment: Assignment, cases: Path) -> None:
    public = [group for group in assignment.groups if not group.hidden]
    used = {step.check for group in public for case in group.cases for step in case.steps if step.check}
    if not used:
        return
    for name, text in reached_source(assignment.folder, used).items():
        if name in _STAFF_FILES:
            advice = (
                f"A public checker imports {name}, which students must not get. Move what it needs to another file."
            )
            raise AuthorError([Problem(Where(str(assignment.folder / "checks.py")), advice)])
        if not (cases / name).exists():  # What is listed under `files` is there already, and whole.
            (cases / name).write_text(text, encoding="utf-8")


def _needed_answer(step: Step) -> Outcome | None:
    """No more of the reference's run than the step is judged by. A checker may look at all of it."""
    if not step.reference or step.asks_reference:
        return step.reference
    prints_answer = not step.signature or step.acts_in_place
    return replace(
        step.reference,
        returned=None if step.acts_in_place else step.reference.returned,
        stdout=step.reference.stdout if prints_answer and step.stdout is None else "",
    )


def _freeze(suite: Suite) -> Frozen:
    assert suite.unseen
    batches: dict[int, list[dict[str, object]]] = {}
    for planned in suite.cases:
        if planned.values is not None:
            batches.setdefault(id(planned.pattern), []).append(dict(planned.values))
    answers = {planned.key: list(map(_needed_answer, planned.case.steps)) for planned in suite.cases}
    answers = {key: outcomes for key, outcomes in answers.items() if any(outcomes)}
    return Frozen(suite.assignment.id, *suite.unseen, list(batches.values()), answers)


def _add_extras(out: Path, language: str) -> None:
    places = {
        "github.yml": ".github/workflows/check.yml",
        "gitlab.yml": ".gitlab-ci.yml",
        "test_public.txt": f"{BUNDLE_FOLDER}/test_public.py",
        "CHECKING.md": "CHECKING.md",
    }
    for name, place in places.items():
        lines = (_EXTRAS / name).read_text(encoding="utf-8").splitlines(keepends=True)
        kept = [line.replace("  # for Java", "") for line in lines if language == "java" or "# for Java" not in line]
        if not (out / place).exists():
            (out / place).parent.mkdir(parents=True, exist_ok=True)
            (out / place).write_text("".join(kept), encoding="utf-8")


def _squeezed(text: str) -> str:
    """Without white space or comments, so that a copy is recognised after the export has removed its comments."""
    return "".join(re.sub(r"(?<!\S)#(?!include|define).*", "", text).split())


def _definitions(path: Path) -> Iterator[tuple[str, str]]:
    """A secret file, whole and function by function, with white space removed."""
    text = decode(path.read_bytes())
    yield path.name, _squeezed(text)
    try:
        tree = ast.parse(text if path.suffix == ".py" else "")
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            body = node.body[bool(ast.get_docstring(node)) :]
            lines = text.split("\n")[body[0].lineno - 1 : node.end_lineno] if body else []
            yield f"`{node.name}` from {path.name}", _squeezed("\n".join(lines))


def _leaks(assignment: Assignment, out: Path) -> Iterator[Problem]:
    """A template may share given code with the reference, but not what `api` asks for."""
    asked = {f"`{name.rpartition('.')[2]}`" for name in assignment.api} | {
        Path(entry.file).name for entry in assignment.entries
    }
    staff_only = [path for name in _STAFF_FILES if (path := assignment.folder / name).is_file()]
    solutions = [path for entry in assignment.entries for path in (assignment.reference / entry.language).rglob("*")]
    shipped = {path.relative_to(out): _squeezed(decode(path.read_bytes())) for path in out.rglob("*") if path.is_file()}
    for secret in (*staff_only, *(path for path in solutions if path.suffix in (".py", ".java", ".c"))):
        for what, text in _definitions(secret):
            is_answer = secret in staff_only or what.partition(" ")[0] in asked
            for path, content in shipped.items():
                if len(text) >= 40 and text in content and is_answer:
                    yield Problem(
                        Where(str(secret)), f"The bundle's {path} would give away {what}. Remove it from there."
                    )


def _differences(assignment: Assignment, cases: Path) -> Iterator[Problem]:
    """The bundle must stand on its own."""
    folders = [folder for entry in assignment.entries if (folder := assignment.reference / entry.language).is_dir()]
    bundled = assignments.load(cases)
    with closing(AuthorCode.of(bundled)), Grader(bundled) as grader:
        result = grader.grade(submissions.read(folders[0] if folders else cases.parent), public_suite(bundled))
    for case in [case for case in result.cases if case.failed and (folders or result.withheld)][:1]:
        text = f"In the bundle, `{case.group}` fails the reference: {case.message}\n"
        text += "Data that a checker reads must be listed under `files`, and a checker must use its helpers by name."
        yield Problem(Where(str(assignment.folder / "public.yaml")), text)
