"""The programs that an entry's commands use: whether they are installed, and what they need in the sandbox."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from grader.languages.command import sanitizers
from grader.languages.java import jdk
from grader.languages.toolchains import is_toolchain
from grader.model.assignment import Assignment, Entry
from grader.model.errors import GraderError
from grader.sandbox import SandboxConfig
from grader.storage.assignment_files import read_provided_files
from grader.storage.folders import read_course_files

# The next word is a command again.
_PREFIXES = {"!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "exec", "env", "xargs", "nice"}
_SH_BUILTINS = """: . [ [[ } alias break case cd command continue done echo esac eval exit export false fi for function
    getopts hash local printf pwd read readonly return set shift source test trap true type ulimit umask unset wait"""
_CMD_BUILTINS = "call cd chdir copy del dir echo erase exit for if md mkdir move popd pushd rd ren rmdir set type"
_BUILTINS = set((_CMD_BUILTINS if sys.platform == "win32" else _SH_BUILTINS).split())
_PROGRAM_NAME = re.compile(r"/?\w[\w.+/-]*")
_SEPARATORS = {"||", "&&", "|", "&", ";", "(", ")", "\n", "-exec", "-execdir"}
_WORD = re.compile(
    r"""
    \#.*
    | (?: \\. | '[^']*' | "(?:\\.|[^"\\])*" | [^\s();<>|&] )+
    | [<>]+&? | \|\| | && | [();|&\n]
    """,
    re.VERBOSE,
)
_PROBE = re.compile(r"\b(?:command\s+-v|which|type|hash|where)\s+([\w.+/-]+)")
_NOT_FOUND = re.compile(r"([\w.+/-]+)\W{0,2}(?:: (?:command )?not found|: No such file| is not recognized)")
_NOT_FOUND_STATUSES = (127, 9009)  # of sh, and of cmd
_TOOLCHAIN_PARTS = ("lib", "libexec", "include")
_GENERATORS = ("cmake", "bison", "autoconf", "automake", "aclocal")  # A Makefile or a script may start them.
_BUILD_FILES = ("[Mm]akefile", "GNUmakefile", "*.mk", "*.sh")
_BUILD_TOOLS = {"make", "cmake"}
_DEFAULT_COMPILERS = {".c": "cc", ".cc": "c++", ".cpp": "c++", ".cxx": "c++"}  # that those choose by themselves


def is_local(program: str) -> bool:
    """Return whether a command's first word is a path in the working folder, and not an installed program."""
    return "/" in program and not program.startswith("/")


def check_installed(entry: Entry) -> None:
    """Raise `GraderError` if a program that the commands cannot do without is missing."""
    missing = missing_programs(entry.build) + missing_programs(entry.hidden_build)
    if not is_local(entry.run[0]) and not shutil.which(entry.run[0]):
        missing.append(entry.run[0])
    if missing:
        raise _missing_program_error(entry, missing[0])


def check_failed_build(entry: Entry, status: int, output: str) -> None:
    """Raise `GraderError` if the shell missed a program that the author named, as in a variable or in `sh -c`."""
    if status in _NOT_FOUND_STATUSES:
        named = _PROGRAM_NAME.findall(entry.build)
        for name in _NOT_FOUND.findall(output):
            if name in named and not is_local(name) and f"./{name}" not in entry.build:
                raise _missing_program_error(entry, name)


def sandbox_config(entry: Entry, others: Iterable[str] = ()) -> SandboxConfig:
    """Return the readable folders and the environment that an entry's commands need in the sandbox.

    `others` are programs that the commands start without naming them, as through a Makefile.
    """
    # Any word of a command counts, as one program may start another, like `find -exec`.
    words = _PROGRAM_NAME.findall(" ".join((entry.build, entry.hidden_build, *entry.run, *others, "valgrind")))
    installed = [shutil.which(word) for word in dict.fromkeys(words) if not is_local(word)]
    programs = [Path(path).absolute() for path in installed if path]
    readable = list(programs)
    for program in programs:  # It may be installed outside the system's folders.
        readable += [program.resolve().parent.parent / part for part in _TOOLCHAIN_PARTS]
    generators = [Path(found) for name in _GENERATORS if (found := shutil.which(name))]
    readable += [folder for program in (*programs, *generators) for folder in _data_folders(program)]
    # A Makefile or a script may start Java too.
    for launcher in filter(None, (*programs, shutil.which("java"))):
        home = Path(launcher).resolve().parent.parent
        if (home / "lib" / "modules").is_file():
            readable += jdk.readable_paths(home)
    folders = {program.parent for program in programs}
    path = [folder for folder in os.get_exec_path() if Path(folder) in folders]
    path += sorted(map(str, folders))
    environment = {"PATH": os.pathsep.join(dict.fromkeys([*path, os.defpath]))} | sanitizers.ENVIRONMENT
    for program in programs:
        if (program.parent.parent / "conda-meta").is_dir():  # Its script may find the rest of it by this.
            environment["CONDA_PREFIX"] = str(program.parent.parent)
        if (program.resolve().parent.parent / "conda-meta").is_dir():  # Its compilers have their own linker and libc.
            readable.append(program.resolve().parent.parent)
        if _is_rustup_proxy(program):
            environment["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")
            # They start one another, as `cargo` does `rustc`.
            readable += [Path(environment["RUSTUP_HOME"]), *filter(_is_rustup_proxy, program.parent.iterdir())]
    return SandboxConfig(environment, tuple(readable), inspects_itself=True)


def _data_folders(program: Path) -> list[Path]:
    """Return a program's folders like /usr/share/cmake-3.25, without which it may not start."""
    name = re.compile(rf"{re.escape(program.name)}[-.\d]*")
    return sorted(path for path in program.resolve().parent.parent.glob("share/*") if name.fullmatch(path.name))


def _is_rustup_proxy(program: Path) -> bool:
    """Return whether a program is a link to rustup, which starts the compiler that is chosen in its home."""
    rustup = program.with_name("rustup")
    return rustup.exists() and program.exists() and rustup.samefile(program)


def missing_programs(script: str) -> list[str]:
    """Return the programs that a shell script runs and that are not installed, unless it can do without them."""
    if re.search(r"\bPATH=|<<", script):  # Then only running it can tell.
        return []
    functions = re.findall(r"(\w+)\s*\(\s*\)", script)
    alternatives = _command_names(script)
    names = {name for group in alternatives for name in group}
    programs = {name for name in names - _BUILTINS - set(functions) if _is_program_name(name)}
    missing = {name for name in programs if not shutil.which(name)}
    working = programs - missing - {"which", "where"}
    if working:  # As in `if command -v clang; then clang …; else gcc …; fi`.
        missing -= set(_PROBE.findall(script))
    required = []
    for group in alternatives:
        if not {*working, "true", ":"}.intersection(group):
            required += [name for name in group if name in missing]
    return required


def _is_program_name(word: str) -> bool:
    return bool(_PROGRAM_NAME.fullmatch(word)) and not is_local(word)


def _command_names(script: str) -> list[list[str]]:
    """Return the first word of each command of a shell script. Those that are joined by `||` share a list."""
    groups: list[list[str]] = [[]]
    at_start = True
    words = _split_shell(script)
    has_case = "esac" in words
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word in _SEPARATORS:
            at_start = word != ")" or has_case  # It ends a pattern of `case`, or else a command inside another.
            if word != "||":
                groups.append([])
        elif at_start and not _precedes_command(before, word, after):
            at_start = False
            is_case_pattern = has_case and after in (")", "|")
            if not is_case_pattern:
                groups[-1].append(word)
    return groups


def _split_shell(script: str) -> list[str]:
    """Split a shell script into words, with their quotes, and operators, of which a line break is one."""
    script = re.sub(r"\\\n|\$\(\(.*?\)\)", " ", script)  # A continued line, or arithmetic.
    script = re.sub(r"`([^`]*)`", r"$(\1)", script)
    return [word for word in _WORD.findall(script) if not word.startswith("#")]


def _precedes_command(before: str, word: str, after: str) -> bool:
    """Return whether a shell word is a keyword, an assignment or part of a redirection, and so not the command."""
    if word in _PREFIXES and word not in _BUILTINS:
        return True
    redirects = any(re.fullmatch(r"[<>]+&?", each) for each in (before, word))
    return "=" in word or redirects or (word.isdigit() and after.startswith((">", "<")))


def _missing_program_error(entry: Entry, name: str) -> GraderError:
    return GraderError(f"Submissions in {entry.language} need the program `{name}`. Install it.")


def programs_used(assignment: Assignment, entry: Entry) -> list[str]:
    """Return the programs that an entry's commands start, and the compilers that they or build files name."""
    commands = [entry.build, entry.hidden_build, entry.run[0]]
    started = [name for command in commands for group in _command_names(command) for name in group]
    names = [name for name in started if name not in _BUILTINS and _is_program_name(name)]

    files = read_provided_files(assignment)
    if (reference := assignment.reference / entry.language).is_dir():
        files = read_course_files(reference) | files
    paths = {PurePosixPath(name): data for name, data in files.items()}
    scripts = [data.decode(errors="replace") for path, data in paths.items() if any(map(path.match, _BUILD_FILES))]
    code = re.sub(r"(?m)^\s*#.*", "", "\n".join([*commands, *entry.run, *scripts]))
    names += filter(is_toolchain, re.findall(r"[\w+.]+", code))
    if _BUILD_TOOLS.intersection(names):
        names += [_DEFAULT_COMPILERS[path.suffix] for path in paths if path.suffix in _DEFAULT_COMPILERS]
    # One that is not installed here counts only if the commands cannot do without it.
    missing = [name for command in commands for name in missing_programs(command)]
    return list(dict.fromkeys(PurePosixPath(name).name for name in names if name in missing or shutil.which(name)))
