"""The command lines of the JVMs, and the folders and jars that they read."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from grader.languages.java import jdk, junit
from grader.languages.java.provided import ProvidedFiles
from grader.model.assignment import Limits
from grader.sandbox import Launch, SandboxConfig

_OPTIONS = """-XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=2 -XX:-UseDynamicNumberOfCompilerThreads
    -XX:-UseContainerSupport -XX:+DisplayVMOutputToStderr -XX:-OmitStackTraceInFastThrow -XX:+DisableAttachMechanism
    -XX:+IgnoreUnrecognizedVMOptions -Xlog:disable -Xshare:auto -Djava.awt.headless=true -Duser.timezone=UTC
    -Duser.language=en -Duser.country=US -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8
    -Djdk.console=java.base"""
# Identity hashes count up, so that in a new JVM they are the same on every run.
_COUNTED_HASHES = ("-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3")
_OPENS = ("--add-opens=java.base/java.io=ALL-UNNAMED", "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED")
_LINE_END = "-Dline.separator=\n"  # On Windows too, for the tools' replies and for what student code returns.
# Java cannot renumber a descriptor. A shell moves the grader's two aside, so that /dev/stdin is the call's input.
_MOVE_STREAMS = ("/bin/sh", "-c", ': >../stdin && exec "$@" 3<&0 4>&1 <../stdin >>../stdout', "sh")
_MOVED_STREAMS = ("-Drungrader.requests=3", "-Drungrader.replies=4")
# The memory limit is the heap's. The JVM itself and its stack come on top, as do its own threads.
_JVM_MEMORY = 512 * 2**20
_JVM_THREADS = 24


def heap_size(limits: Limits) -> int:
    """Return the heap in bytes that leaves the memory limit for lasting data, as a third is for new objects."""
    return limits.memory * 3 // 2


def with_jvm_overhead(limits: Limits) -> Limits:
    """Return a case's limits with room added for the JVM's own memory and threads."""
    return limits._replace(memory=heap_size(limits) + _JVM_MEMORY, processes=limits.processes + _JVM_THREADS)


class JvmLauncher:
    """Compiles the tools, writes the course's jars, and builds command lines. `closing` removes what it writes."""

    def __init__(self, provided: ProvidedFiles, has_suites: bool, closing: ExitStack) -> None:
        self._jdk = jdk.find()
        self._has_suites = has_suites
        self._closing = closing
        self._readable = list(jdk.readable_paths(self._jdk.home))
        self.jars: tuple[str, ...] = ()  # the course's
        if provided.jars:  # They are not staged, as the compiler keeps them open between submissions.
            folder = Path(closing.enter_context(tempfile.TemporaryDirectory(prefix="rungrader-jars-"))).resolve()
            self.jars = provided.write_jars(folder)
            self._readable.append(folder)
        self.junit = junit.find(self.jars) if has_suites else junit.JUnitJars((), (), self.jars)
        installed = map(Path, self.junit.installed)  # Debian's jars are links to others in their folder.
        self._readable += {junit.SYSTEM if jar.parent == junit.SYSTEM else jar for jar in installed}
        self.tools = [self._compile_tools(jdk.BASE_TOOLS, ())]
        if adapters := [f"junit{version}" for version in self.junit.versions]:
            self.tools.append(self._compile_tools(adapters, (*self.tools, *self.junit.class_path)))

    def _compile_tools(self, folders: Sequence[str], class_path: Sequence[str]) -> str:
        """Compile some of the tools unless they are cached, make their classes' folder readable, and return it."""
        folder, is_temporary = jdk.compile_tools(self._jdk, folders, list(map(Path, class_path)))
        if is_temporary:
            self._closing.callback(shutil.rmtree, folder)
        self._readable.append(folder)
        return str(folder)

    def sandbox_config(self) -> SandboxConfig:
        """Return what the sandbox must allow. With suites it hides /proc, where code could read the JVM's memory."""
        return SandboxConfig({"MALLOC_ARENA_MAX": "2"}, tuple(self._readable), hides_processes=self._has_suites)

    def for_compiler(self) -> Launch:
        """Return the command that starts Compiler.java."""
        return self._java("-Xmx700m", "-Xss16m", jdk.QUICK_JIT, "rungrader.Compiler", class_path=self.tools[:1])

    def for_code(self, mode: str, stage: Path, scratch: Path, limits: Limits, is_quick: bool = False) -> Launch:
        """Return the command that runs the submission in `stage`. `mode` is `calls`, `run` or `dialogue`."""
        class_path = [self.tools[0], *self.jars, str(stage / "resources"), "."]
        launch = self._harness(mode, class_path, scratch, limits, is_quick)
        if mode == "calls":
            return launch
        return launch._replace(argv=(*launch.argv, str(stage / "program.json")), announces_start=True)

    def for_tests(self, scratch: Path, limits: Limits, is_quick: bool) -> Launch:
        """Return the command that runs a suite. The tools come before JUnit, as one replaces a class of JUnit's."""
        class_path = [*self.tools, *self.junit.class_path, junit.RESOURCES, "."]
        return self._harness("calls", class_path, scratch, limits, is_quick)

    def _harness(self, mode: str, class_path: list[str], scratch: Path, limits: Limits, is_quick: bool) -> Launch:
        """Return the command that starts Harness.java. With `is_quick`, the JVM has no optimising compiler."""
        options = [f"-Xmx{heap_size(limits) // 1024}k", f"-Djava.io.tmpdir={scratch}", f"-Duser.home={scratch}"]
        options += (*_COUNTED_HASHES, *_OPENS)
        shell: tuple[str, ...] = ()
        if is_quick:
            options.append(jdk.QUICK_JIT)
        if mode != "run" and sys.platform != "win32":
            shell = _MOVE_STREAMS
            options += _MOVED_STREAMS
        launch = self._java(*options, "rungrader.Harness", mode, class_path=class_path)
        return launch._replace(argv=shell + launch.argv)

    def _java(self, *args: str, class_path: list[str]) -> Launch:
        """Return a `java` command with the options that all of the grader's JVMs have."""
        command = (self._jdk.java, *_OPTIONS.split(), _LINE_END, "-cp", os.pathsep.join(class_path))
        return Launch((*command, *args), reserves_addresses=True)
