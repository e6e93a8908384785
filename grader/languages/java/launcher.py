"""The command lines of the JVMs, and the folders and jars that they read."""

import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from grader.languages.java import jdk, junit
from grader.languages.java.jvm_pool import heap_size
from grader.languages.java.provided import Provided
from grader.model.assignment import Limits
from grader.sandbox import Launch, SandboxConfig

_OPTIONS = """-XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=2 -XX:-UseDynamicNumberOfCompilerThreads
    -XX:-UseContainerSupport -XX:+DisplayVMOutputToStderr -XX:-OmitStackTraceInFastThrow -XX:+DisableAttachMechanism
    -XX:+IgnoreUnrecognizedVMOptions -Xlog:disable -Xshare:auto -Djava.awt.headless=true -Duser.timezone=UTC
    -Duser.language=en -Duser.country=US -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8
    -Djdk.console=java.base"""
# Identity hashes count up, so that in a new JVM they are the same on every run.
_COUNTED_HASHES = ("-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3")
_SINGLE_USE = (
    "-Drungrader.singleUse=true",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
)
_LINE_END = "-Dline.separator=\n"  # On Windows too, for the tools' replies and for what student code returns.
# Java cannot renumber a descriptor. A shell moves the grader's two aside, so that /dev/stdin is the call's input.
_MOVE_STREAMS = ("/bin/sh", "-c", ': >../stdin && exec "$@" 3<&0 4>&1 <../stdin >>../stdout', "sh")
_MOVED_STREAMS = ("-Drungrader.requests=3", "-Drungrader.replies=4")
_QUICK_COMPILER = "-XX:TieredStopAtLevel=1"


class Launches:
    """What it makes on disk is removed by `closing`."""

    def __init__(self, provided: Provided, has_suites: bool, closing: ExitStack) -> None:
        self._jdk = jdk.find()
        self._has_suites = has_suites
        self._closing = closing
        self._readable = list(self._jdk.folders())
        self.jars: tuple[str, ...] = ()  # the course's
        if provided.jars:  # They are not staged, as the compiler keeps them open between submissions.
            folder = Path(closing.enter_context(tempfile.TemporaryDirectory(prefix="rungrader-jars-"))).resolve()
            self.jars = provided.write_jars(folder)
            self._readable.append(folder)
        self.junit = junit.find(self.jars) if has_suites else junit.JUnit((), (), self.jars)
        self._readable += {
            Path(jar) if Path(jar).parent != junit.SYSTEM else junit.SYSTEM for jar in self.junit.installed
        }
        self.tools = [self._tools("", [])]
        class_path = list(map(Path, (*self.tools, *self.junit.class_path)))
        self.tools += [self._tools(f"junit{version}", class_path) for version in self.junit.versions]

    def _tools(self, part: str, class_path: list[Path]) -> str:
        folder, is_temporary = jdk.tools(self._jdk, part, class_path)
        if is_temporary:
            self._closing.callback(shutil.rmtree, folder)
        self._readable.append(folder)
        return str(folder)

    def needs(self) -> SandboxConfig:
        """Through /proc, code could read a suite in the JVM's memory as it would a file."""
        return SandboxConfig({"MALLOC_ARENA_MAX": "2"}, tuple(self._readable), hides_processes=self._has_suites)

    def compiler(self) -> Launch:
        options = ("-Xmx700m", "-Xss16m", _QUICK_COMPILER)
        return self._java(*options, "rungrader.Compiler", *self.junit.class_path, class_path=self.tools[:1])

    def calls(self, stage: Path, scratch: Path, limits: Limits, is_reusable: bool, is_quick: bool) -> Launch:
        launch = self._harness(scratch, limits, is_reusable, is_quick, self._class_path(stage, is_reusable), "calls")
        return launch._replace(argv=(*launch.argv, str(stage / "program.json")))

    def program(self, stage: Path, scratch: Path, limits: Limits, is_reusable: bool, mode: str) -> Launch:
        """`mode` is `run` or `dialogue`."""
        launch = self._harness(scratch, limits, is_reusable, False, self._class_path(stage, is_reusable), mode)
        return launch._replace(argv=(*launch.argv, str(stage / "program.json")), announces_start=True)

    def tests(self, scratch: Path, is_reusable: bool, limits: Limits, is_quick: bool) -> Launch:
        """The tools come first, as one of them takes the place of a class of JUnit's."""
        class_path = [*self.tools, *self.junit.class_path, junit.RESOURCES, "."]
        return self._harness(scratch, limits, is_reusable, is_quick, class_path, "calls")

    def _class_path(self, stage: Path, is_reusable: bool) -> list[str]:
        """Code that can share a JVM cannot ask for a resource."""
        return self.tools[:1] if is_reusable else [self.tools[0], *self.jars, str(stage / "resources"), "."]

    def _harness(
        self, scratch: Path, limits: Limits, is_reusable: bool, is_quick: bool, class_path: list[str], mode: str
    ) -> Launch:
        options = [f"-Xmx{heap_size(limits) // 1024}k", f"-Djava.io.tmpdir={scratch}", f"-Duser.home={scratch}"]
        options += _COUNTED_HASHES
        shell: tuple[str, ...] = ()
        if is_quick:
            options.append(_QUICK_COMPILER)
        if not is_reusable:
            options += _SINGLE_USE
            if mode != "run" and sys.platform != "win32":
                shell = _MOVE_STREAMS
                options += _MOVED_STREAMS
        launch = self._java(*options, "rungrader.Harness", mode, class_path=class_path)
        return launch._replace(argv=shell + launch.argv)

    def _java(self, *args: str, class_path: list[str]) -> Launch:
        command = (self._jdk.java, *_OPTIONS.split(), _LINE_END, "-cp", os.pathsep.join(class_path))
        return Launch((*command, *args), reserves_addresses=True)
