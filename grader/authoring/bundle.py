"""`grader export --for student`: a working folder that holds no secret."""

import ast
import shutil
from collections.abc import Iterator
from pathlib import Path

from grader import assignment as assignments
from grader import submission as submissions
from grader.assignment import frozen
from grader.authoring.new import copy_folder
from grader.engine import Grader, Suite
from grader.engine.checking import public_suite
from grader.model.assignment import BUNDLE_FOLDER, Assignment, Frozen
from grader.model.errors import AuthorError, Problem, UsageError, Where
from grader.model.text import decode

_EXTRAS = Path(__file__).with_name("bundle_files")


def export(assignment: Assignment, language: str, out: Path) -> None:
    if not (assignment.template / language).is_dir():
        raise UsageError(f"There is no template to hand out. Put one in {assignment.template / language}.")
    cases = out / BUNDLE_FOLDER
    copy_folder(assignment.template / language, out)
    for path in assignment.template.iterdir():  # The statement, and whatever else is for every language.
        if path.is_file():
            shutil.copyfile(path, out / path.name)
    _copy_cases(assignment, out)
    with Grader(assignment) as grader:
        suite = grader.with_answers(public_suite(assignment))
    frozen.write(cases, _freeze(suite))
    _add_extras(out, language)
    if problems := [*_leaks(assignment, out), *_differences(assignment, cases)]:
        raise AuthorError(problems)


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
    public = [group for group in assignment.groups if not group.hidden]
    if used := {step.check for group in public for case in group.cases for step in case.steps if step.check}:
        pending = {"checks.py": _only(decode((source / "checks.py").read_bytes()), used)}
        while pending:
            name, text = pending.popitem()
            (cases / name).write_text(text, encoding="utf-8")
            for helper in (f"{module}.py" for module in _imports(text)):
                if (source / helper).is_file() and not (cases / helper).exists():
                    pending[helper] = decode((source / helper).read_bytes())


def _imports(text: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from [node.module or ""] if isinstance(node, ast.ImportFrom) else (alias.name for alias in node.names)


def _only(text: str, used: set[str]) -> str:
    """A module without the functions that neither `used` nor its other statements need."""
    tree, lines = ast.parse(text), text.split("\n")
    unused = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name not in used}
    pending: list[ast.stmt] = [node for node in tree.body if node not in unused.values()]
    while pending:
        pending += [
            unused.pop(each.id) for each in ast.walk(pending.pop()) if isinstance(each, ast.Name) and each.id in unused
        ]
    for node in reversed(unused.values()):
        del lines[min([node.lineno, *(each.lineno for each in node.decorator_list)]) - 1 : node.end_lineno]
    return "\n".join(lines)


def _freeze(suite: Suite) -> Frozen:
    assert suite.unseen
    batches: dict[int, list[dict[str, object]]] = {}
    for planned in suite.cases:
        if planned.values is not None:
            batches.setdefault(id(planned.pattern), []).append(dict(planned.values))
    answers = {planned.key: [step.reference for step in planned.case.steps] for planned in suite.cases}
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
        lines = (_EXTRAS / name).read_text().splitlines(keepends=True)
        kept = [line.replace("  # for Java", "") for line in lines if language == "java" or "# for Java" not in line]
        if not (out / place).exists():
            (out / place).parent.mkdir(parents=True, exist_ok=True)
            (out / place).write_text("".join(kept))


def _definitions(path: Path) -> Iterator[tuple[str, str]]:
    """A secret file, whole and function by function, with white space removed."""
    text = decode(path.read_bytes())
    yield path.name, "".join(text.split())
    try:
        tree = ast.parse(text if path.suffix == ".py" else "")
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            body = node.body[bool(ast.get_docstring(node)) :]
            lines = text.split("\n")[body[0].lineno - 1 : node.end_lineno] if body else []
            yield f"`{node.name}` from {path.name}", "".join("".join(lines).split())


def _leaks(assignment: Assignment, out: Path) -> Iterator[Problem]:
    """A template may share given code with the reference, but not what `api` asks for."""
    asked = {f"`{name.rpartition('.')[2]}`" for name in assignment.api} | {
        Path(entry.file).name for entry in assignment.entries
    }
    staff_only = [
        path for name in ("hidden.yaml", "generators.py", "evidence.py") if (path := assignment.folder / name).is_file()
    ]
    solutions = [path for entry in assignment.entries for path in (assignment.reference / entry.language).rglob("*")]
    shipped = {
        path.relative_to(out): "".join(decode(path.read_bytes()).split()) for path in out.rglob("*") if path.is_file()
    }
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
    with Grader(bundled) as grader:
        result = grader.grade(submissions.read(folders[0] if folders else cases.parent), public_suite(bundled))
    for case in [case for case in result.cases if case.failed and (folders or result.withheld)][:1]:
        text = f"In the bundle, `{case.group}` fails the reference: {case.message}\n"
        text += "Data that a checker reads must be listed under `files`."
        yield Problem(Where(str(assignment.folder / "public.yaml")), text)
