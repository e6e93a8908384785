"""The key `entry`."""

import re
import shlex

from grader import languages
from grader.model.assignment import Entry
from grader.model.errors import suggest
from grader.parsing.commands import parse_command
from grader.parsing.nodes import Node, Problems

COMMAND_KEYS = ("file", "build", "hidden_build", "run")
_SOURCE_FILE = re.compile(r"[\w*][\w*-]*\.[A-Za-z]\w*")


def parse_entries(node: Node, problems: Problems) -> tuple[Entry, ...]:
    """Parse the key `entry`, which maps each language to a file or class, or to commands."""
    if not node.is_mapping or not node.pairs():
        raise node.mismatch("a language and its file, like {python: main.py}")
    entries = []
    for key, value in node.pairs():
        if value.is_mapping:
            entries.append(_parse_command_entry(key.word(), value, problems))
        else:
            entries.append(_parse_language_entry(key, value))
    return tuple(entries)


def _parse_language_entry(key: Node, value: Node) -> Entry:
    """Parse an entry like `python: main.py`, whose language must be installed."""
    language, name = key.word(), value.word()
    if not languages.is_language(language):
        commands = f"{language}: {{build: gcc main.c, run: ./a.out}}"
        advice = f"For any other, install the package that adds it, or give commands, like {commands}."
        raise key.error(f"Unknown language `{language}`. {suggest(language, languages.language_names())} {advice}")
    try:
        return Entry(language, name, languages.language_named(language).entry_file(name))
    except ValueError as wanted:
        raise value.mismatch(str(wanted)) from None


def _parse_command_entry(language: str, node: Node, problems: Problems) -> Entry:
    """Parse an entry like `c: {build: gcc main.c, run: ./a.out}`."""
    fields = problems.fields(node, COMMAND_KEYS)
    commands = {key: parse_command(fields[key]) if key in fields else "" for key in ("build", "run", "hidden_build")}
    try:
        build_words = shlex.split(commands["build"])
        run = shlex.split(commands["run"])
    except ValueError as error:
        raise node.error(f"Cannot read a command: {error}. Check its quotes.") from None
    if not run:
        raise node.error("`run` is missing. Add the command that starts the program, like `run: ./main`.")
    file = fields["file"].word() if "file" in fields else _guess_source_file(build_words, run)
    if not file:
        raise node.error("`file` is missing. Add the source file that a submission must have, like `file: main.c`.")
    return Entry(language, file, file, commands["build"], tuple(run), commands["hidden_build"])


def _guess_source_file(build: list[str], run: list[str]) -> str:
    """Return the last word that looks like a source file in the build command, or in `run` if there is no build."""
    words = [word for word in build if word not in run] if build else run
    files = [word for word in words if _SOURCE_FILE.fullmatch(word)]
    return files[-1] if files else ""
