"""The options that a `java` command gets, so that it behaves as the language Java does."""

import io
import shutil
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from grader.languages.java import jdk
from grader.model.assignment import Limits
from grader.model.errors import GraderError

Command = tuple[str, ...]
_AGENT_CLASS = "rungrader/LineInput.class"


def is_java(command: Command) -> bool:
    return PurePosixPath(command[0]).stem == "java"


def with_options(command: Command, *options: str) -> Command:
    return (command[0], *options, *command[1:])


def with_limits(command: Command, limits: Limits) -> Command:
    """Return a `java` command with a heap and a processor count that fit `limits`. Any other stays as it is.

    A JVM would otherwise size itself by the machine, and on a big one exceed the case's limits.
    """
    if not is_java(command) or any(each.startswith("-Xm") for each in command[1:]):
        return command
    heap_kilobytes = limits.memory * 3 // 4 // 1024
    return with_options(command, f"-Xmx{heap_kilobytes}k", "-XX:ActiveProcessorCount=2")


@cache
def typing_agent(java: str) -> bytes:
    """Return a Java agent's jar that gives each `Scanner` its input a line at a time, or b"" without a JDK."""
    javac = shutil.which("javac", path=Path(shutil.which(java) or java).resolve().parent)
    found = None
    with suppress(GraderError):  # It is too old.
        found = jdk.from_javac(javac) if javac else None
    if not found:
        return b""
    tools, is_temporary = jdk.compile_tools(found)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: rungrader.LineInput\n")
        jar.write(tools / _AGENT_CLASS, _AGENT_CLASS)
    if is_temporary:
        shutil.rmtree(tools)
    return data.getvalue()
