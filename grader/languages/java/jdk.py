"""Finding a JDK, and compiling the grader's own Java tools with it."""

import functools
import hashlib
import mmap
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.model.errors import GraderError
from grader.storage import cache

_MIN_VERSION = 11
_HOW_TO_INSTALL = (
    f"Java submissions need a JDK, version {_MIN_VERSION} or newer. On Debian or Ubuntu: apt-get install "
    "default-jdk-headless. Elsewhere, install Eclipse Temurin, and put javac on the PATH or set JAVA_HOME."
)
# It leaves out the optimising compiler, which costs a short run more than it saves.
QUICK_JIT = "-XX:TieredStopAtLevel=1"
_TOOLS = Path(__file__).with_name("tools")
BASE_TOOLS = (".", "compiler", "harness", "junit")  # the folders of those that need no jar to compile
_JAVAC_OPTIONS = (f"-J{QUICK_JIT}", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-XDstringConcat=inline")
_FONTS = ("/etc/fonts", "/usr/share/fonts", "/usr/share/fontconfig", "/usr/local/share/fonts", "/var/cache/fontconfig")


class Jdk(NamedTuple):
    home: Path
    release: str  # the text of its file `release`, or else its version

    @property
    def java(self) -> str:
        return str(self.home / "bin" / "java")

    @property
    def version(self) -> int:
        """Return the major version, like 17, or 0 if it is unknown."""
        return int(re.split(r"\D", self.release.partition('JAVA_VERSION="')[2] or self.release)[0] or 0)

    def may_have(self, words: Sequence[str]) -> bool:
        """Return whether every word may be the name of a package, a class or a member in the JDK's library.

        It searches the module image, whose class files hold a member's name after its length, and the others as parts
        of paths. If the image is compressed or unreadable, the answer is True.
        """
        with (
            suppress(OSError, ValueError),
            open(self.home / "lib" / "modules", "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image,
        ):

            def has(word: bytes) -> bool:
                forms = (len(word).to_bytes(2) + word, b"/%b;" % word, b"/%b\1" % word, b"%b/" % word, b"$%b;" % word)
                return any(image.find(form) >= 0 for form in forms)

            is_compressed = not has(b"computeIfAbsent")
            return is_compressed or all(has(word.encode()) for word in words)
        return True

    def compile(self, sources: list[Path], target: Path, jars: Sequence[Path] = ()) -> None:
        """Compile trusted sources into the folder `target`, outside any sandbox."""
        class_path = os.pathsep.join(map(str, (target, *jars)))
        command = [str(self.home / "bin" / "javac"), *_JAVAC_OPTIONS, "-cp", class_path, "-d", str(target)]
        done = subprocess.run([*command, *sources], capture_output=True, check=False)
        if done.returncode:
            raise GraderError(f"javac failed:\n{done.stderr.decode(errors='replace')[:2000]}")


def readable_paths(home: Path) -> tuple[Path, ...]:
    """Return the paths that the JDK in `home` must be able to read.

    Linux distributions move its configuration to /etc, and conda keeps libraries in its prefix.
    """
    moved = [home / name for name in ("lib/jvm.cfg", "conf/security/java.security", "conf/logging.properties")]
    etc = Path("/etc")
    configuration = [*moved, *etc.glob("java*"), *etc.glob("crypto-policies/back-ends/java*")]
    fonts = [Path(folder) for folder in _FONTS]
    beside = [home.parent / name for name in ("libz.so.1", "libstdc++.so.6", "libgcc_s.so.1")]
    prefix = home.parent.parent
    if (prefix / "conda-meta").is_dir():  # It has its own libraries for drawing, and its own fonts.
        beside += [prefix / name for name in ("lib", "fonts", "etc/fonts", "share/fontconfig", "var/cache/fontconfig")]
    return (home, *configuration, *fonts, *beside)


def find() -> Jdk:
    """Return the JDK in JAVA_HOME, or else that on the PATH. Raise `GraderError` if there is none, or it is too old."""
    home = os.environ.get("JAVA_HOME")
    in_home = shutil.which("javac", path=os.path.join(home, "bin")) if home else None
    javac = in_home or shutil.which("javac")
    if not javac:
        raise GraderError(_HOW_TO_INSTALL)
    return from_javac(javac)


@functools.cache
def from_javac(javac: str) -> Jdk:
    """Return the JDK that a `javac` program belongs to. Raise `GraderError` if it is too old, or does not work."""
    home = Path(javac).resolve().parents[1]
    release = (home / "release").read_text(errors="replace") if (home / "release").is_file() else ""
    if 'JAVA_VERSION="' not in release:  # A launcher for the real one, as on macOS, or a JDK that was repackaged.
        process = subprocess.run([javac, "-J-XshowSettings:properties", "-version"], capture_output=True, check=False)
        settings = dict(re.findall(r"(\S+) = (.*\S)", os.fsdecode(process.stderr)))
        home, release = Path(settings.get("java.home", home)), settings.get("java.version", "")
    if Jdk(home, release).version < _MIN_VERSION:
        raise GraderError(f"{javac} is too old, or does not work. {_HOW_TO_INSTALL}")
    return Jdk(home, release)


def compile_tools(jdk: Jdk, folders: Sequence[str] = BASE_TOOLS, class_path: Sequence[Path] = ()) -> tuple[Path, bool]:
    """Return the folder of the compiled tools, and whether the caller must remove it as no cache could be written.

    `folders` may name adapters such as `junit5`, which need the other tools and JUnit's jars in `class_path`.
    """
    sources = sorted(path for folder in folders for path in (_TOOLS / folder).glob("*.java"))
    inputs = [*sources, *_TOOLS.rglob("*.java"), *filter(Path.is_file, class_path)]
    contents = sorted(map(Path.read_bytes, inputs))
    digest = hashlib.sha256(b"".join([jdk.release.encode(), *contents])).hexdigest()[:20]
    return cache.get_or_fill_folder(
        f"java-{digest}", "rungrader/*.class", lambda out: jdk.compile(sources, out, class_path)
    )


def run_tool(name: str, text: str) -> str:
    """Run one of the Java tools outside any sandbox, with `text` as its input, and return what it prints."""
    found = find()
    folder, is_temporary = compile_tools(found)
    try:
        command = [found.java, QUICK_JIT, "-cp", str(folder), f"rungrader.{name}"]
        return subprocess.run(command, input=text.encode(), capture_output=True, check=False).stdout.decode()
    finally:
        if is_temporary:
            shutil.rmtree(folder)
