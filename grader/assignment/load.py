"""An assignment's folder → `Assignment`, or every error in it."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.assignment import frozen, ignored, nodes, values
from grader.assignment.api import read_api
from grader.assignment.cases import CaseReader, read_limits
from grader.assignment.groups import read_groups
from grader.assignment.nodes import Node, Problems
from grader.assignment.policy import read_policy
from grader.authorcode.client import AuthorCode
from grader.model.assignment import Assignment, Entry, Group, HandIn, Limits, RuleKind
from grader.model.errors import AuthorError, Where, suggest
from grader.model.values import Signature

FORMAT = 1
KEYS = (
    "format",
    "title",
    "entry",
    "files",
    "limits",
    "setup",
    "api",
    "lenient",
    "cut_at",
    "packages",
    "handin",
    "mutant_floor",
    "attempts",
    "due",
    "late",
    "code_time",
)
HANDIN_KEYS = ("name", "files", "layout")
LANGUAGES = ("python", "java")
COMMAND_KEYS = ("file", "build", "run")
_FILES = ("assignment.yaml", "public.yaml", "hidden.yaml")


def load(folder: Path) -> Assignment:
    problems = Problems()
    _find_misnamed_files(folder, problems)
    root = None
    with problems.collect():
        root = nodes.read(folder / "assignment.yaml", problems)
        if root is None:
            problems.add(
                Where(str(folder / "assignment.yaml"), 1), "This file is empty. Add `format`, `title` and `entry`."
            )
    with problems.collect():
        if root is not None:
            assignment = _assignment(folder, root, problems)
            if not problems:
                return assignment
    raise AuthorError(problems)


def _find_misnamed_files(folder: Path, problems: Problems) -> None:
    """A `hidden.yml` that went unnoticed would change every grade."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        meant = path.name.strip().lower().removesuffix(".txt").replace(".yml", ".yaml")
        if meant in _FILES and not (folder / meant).exists():
            problems.add(Where(str(path), 1), f"This file is not read under this name. Rename it to {meant}.")


def _assignment(folder: Path, root: Node, problems: Problems) -> Assignment:
    fields = problems.fields(root, KEYS)
    for key, example in (("format", "1"), ("title", "Homework 1"), ("entry", "{python: main.py}")):
        if key not in fields:
            problems.add(root.where, f"`{key}` is missing. Add a line like `{key}: {example}`.")
    api: dict[str, Signature] = {}
    unreadable: set[str] = set()
    given: dict[str, Any] = {"title": "", "entries": ()}
    for key, node in sorted(fields.items(), key=lambda field: field[0] != "api"):
        with problems.collect():
            match key:
                case "format" if values.integer(node) != FORMAT:
                    raise node.slip(f"This grader reads format {FORMAT}. Upgrade it, or write `format: {FORMAT}`.")
                case "api":
                    api, unreadable = read_api(node, problems)
                case "title" | "cut_at":
                    given[key] = node.word()
                case "entry":
                    given["entries"] = _entries(node, problems)
                case "files":
                    given[key] = _data_files(folder, node, problems)
                case "lenient":
                    given[key] = values.boolean(node)
                case "packages":
                    given[key] = tuple(item.word() for item in node.one_or_more())
                case "handin":
                    given[key] = _handin(node, problems)
                case "mutant_floor":
                    given[key] = values.quantity(node, {"%": 1}, "a share with its sign, like 90%")
                case "code_time":
                    given[key] = _code_time(node)
                case "setup" if node.word() not in unreadable:
                    given[key] = _setup(node, api)
    limits = read_limits(fields.get("limits"), Limits(), problems)
    given["policy"] = read_policy(fields, problems)
    place, bundled = folder.resolve(), frozen.read(folder)
    name = bundled.id if bundled else place.name
    assignment = Assignment(id=name, folder=place, api=api, limits=limits, groups=(), frozen=bundled, **given)
    code = AuthorCode(folder, assignment.code_time)
    reader = CaseReader(api, unreadable, code, problems, has_staff_files=not bundled)
    groups = _groups(folder, assignment, reader)
    ignored.check_assignment(fields, assignment.entries, problems)
    ignored.check_tags(problems)
    return replace(assignment, groups=groups, code=code, warnings=tuple(sorted(set(problems.warnings))))


def _entries(node: Node, problems: Problems) -> tuple[Entry, ...]:
    if not isinstance(node.value, tuple) or not node.value:
        raise node.mismatch("a language and its file, like {python: main.py}")
    entries = []
    for key, value in node.pairs():
        language = key.word()
        if isinstance(value.value, tuple):
            entries.append(_command_entry(language, value, problems))
        elif language not in LANGUAGES:
            advice = f"Any other language needs commands, like {language}: {{build: gcc main.c, run: ./a.out}}."
            raise key.slip(f"Unknown language `{language}`. {suggest(language, LANGUAGES)} {advice}")
        elif language == "python" and not value.word().endswith(".py"):
            raise value.mismatch("a file name that ends in .py")
        elif language == "java" and (
            value.word().endswith(".java") or not value.word().replace(".", "_").isidentifier()
        ):
            raise value.mismatch("the name of a class, like Main or assignment3.Main")
        else:
            entries.append(Entry(language, value.word()))
    return tuple(entries)


def _command_entry(language: str, node: Node, problems: Problems) -> Entry:
    fields = problems.fields(node, COMMAND_KEYS)
    commands = {}
    for key in fields.keys() & {"build", "run"}:
        given = fields[key]
        commands[key] = (
            shlex.join(item.text() for item in given.value) if isinstance(given.value, list) else given.word()
        )
    try:
        build, run = (shlex.split(commands.get(key, "")) for key in ("build", "run"))
    except ValueError as error:
        raise node.slip(f"Cannot read a command: {error}. Check its quotes.") from None
    if not run:
        raise node.slip("`run` is missing. Add the command that starts the program, like `run: ./main`.")
    # Without `file`, it is the last source file that the commands name.
    named = [
        word
        for word in build or run
        if re.fullmatch(r"[\w*][\w*-]*\.[A-Za-z]\w*", word) and (word not in run or not build)
    ]
    if "file" not in fields and not named:
        raise node.slip("`file` is missing. Add the source file that a submission must have, like `file: main.c`.")
    return Entry(
        language, fields["file"].word() if "file" in fields else named[-1], commands.get("build", ""), tuple(run)
    )


def _data_files(folder: Path, node: Node, problems: Problems) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for item in node.one_or_more():
        name = item.word().replace("\\", "/")
        path = Path(name)
        if path.is_absolute() or ".." in path.parts:
            problems.add(item.where, f"`{name}` is outside the assignment's folder. Move it to data/.")
        elif not (folder / name).is_file():
            present = [file.relative_to(folder).as_posix() for file in sorted(folder.glob("data/*"))]
            problems.add(item.where, f"There is no file `{name}`. {suggest(name, present)}")
        elif path.as_posix() in (*_FILES, "checks.py", "generators.py"):
            problems.add(item.where, f"Student code can read `files`, and `{name}` holds answers. Remove it.")
        elif names.setdefault(path.name, name) != name:
            problems.add(item.where, f"Two files would be called `{path.name}` in the working folder. Rename one.")
    return tuple(names.values())


def _handin(node: Node, problems: Problems) -> HandIn:
    fields = problems.fields(node, HANDIN_KEYS)
    names, files = (
        tuple(item.word() for item in fields[key].one_or_more()) if key in fields else () for key in ("name", "files")
    )
    layout = fields["layout"].pairs() if "layout" in fields else ()
    return HandIn(names, files, {language.word(): place.word() for language, place in layout})


def _code_time(node: Node) -> float:
    seconds = values.seconds(node)
    if not 0.001 <= seconds <= 86400:
        raise node.mismatch("a time from 1ms to 1d")
    return seconds


def _setup(node: Node, api: dict[str, Signature]) -> str:
    name = node.word()
    if name not in api:
        raise node.slip(f"`{name}` is not declared in `api`. {suggest(name, api)}")
    if api[name].parameters or "." in name:
        raise node.slip(f"`setup` must be a function without arguments, but this is {api[name]}.")
    return name


def _groups(folder: Path, assignment: Assignment, reader: CaseReader) -> tuple[Group, ...]:
    problems = reader.problems
    languages = [entry.language for entry in assignment.entries]
    groups: list[Group] = []
    for name, hidden in (("public.yaml", False), ("hidden.yaml", True)):
        with problems.collect():
            if (folder / name).exists() and (root := nodes.read(folder / name, problems)):
                groups += read_groups(root, hidden, assignment.limits, languages, reader)
    if not groups and not problems:
        problems.add(
            Where(str(folder / "public.yaml"), 1), "There are no cases. Add a `- group:` with `points` and `tests`."
        )
    for entry in assignment.entries:
        if entry.run:
            _refuse_more_than_programs(entry.language, groups, problems)
    declared = {name.rpartition(".")[2] for name in (*assignment.api, *reader.unreadable)} | set(assignment.api)
    for group in groups:
        if group.rule and group.rule.kind in (RuleKind.RECURSIVE, RuleKind.NOT_RECURSIVE) and declared:
            for name in set(group.rule.names) - declared:
                problems.add(group.where, f"`{name}` is not declared in `api`. {suggest(name, assignment.api)}")
    return tuple(groups)


def _refuse_more_than_programs(language: str, groups: list[Group], problems: Problems) -> None:
    for group in groups:
        rule = group.rule
        if rule and rule.language in ("", language) and rule.kind not in (RuleKind.FILES, RuleKind.HEADER):
            problems.add(
                group.where, f"`{rule.kind}` cannot read {language}. Give the rule a `language`, or remove it."
            )
        for step in (step for case in group.cases for step in case.steps[:1] if step.signature):
            problems.add(
                step.where, f"In {language}, cases can only run the program. Use `stdin` and `stdout`, not `call`."
            )
