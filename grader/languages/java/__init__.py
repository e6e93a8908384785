"""Java submissions."""

import os
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import ClassVar

from grader.languages.java import jdk, junit, required_names
from grader.languages.java.runner import JavaRunner
from grader.languages.language import Feature, Language, Located, Runner, Sample
from grader.languages.locator import choose_entry
from grader.languages.templates import Template
from grader.languages.toolchains import JDK, Tool
from grader.model.api import bare_name
from grader.model.assignment import Assignment, Entry
from grader.model.errors import GraderError
from grader.model.submission import Submission
from grader.model.terms import RuleWords, Terms
from grader.model.text import decode
from grader.sandbox import Isolation
from grader.storage.assignment_files import read_provided_files

_TERMS = Terms(
    none="null",
    returned_none="Look for a `return null`, or for a variable that is never given a value.",
    printed_instead="Return the result in place of null.",
    inside_class="It must be a static method of the class that the assignment names.",
    print_calls=frozenset({".println", ".print", ".printf"}),
    exceptions=frozenset(
        {
            "IllegalArgumentException",
            "IndexOutOfBoundsException",
            "NoSuchElementException",
            "ArithmeticException",
            "IllegalStateException",
            "UnsupportedOperationException",
            "IOException",
            "FileNotFoundException",
        }
    ),
    advice=(
        (r"StackOverflowError", "The recursion never reaches a base case, or visits the same values again and again."),
        (r"NoSuchElementException: No line found", "It asked for more input than there was."),
    ),
)
# As RuleScanner.java reports them.
_CONSTRUCTS = "assert break class continue do exit for if lambda loop return switch throw try while yield"
_RESERVED = """
    abstract boolean byte case catch char const default double else enum extends false final finally float goto
    implements instanceof int interface long native new null package private protected public short static strictfp
    super synchronized this throws transient true void volatile
"""
_RULE_WORDS = RuleWords(frozenset(_CONSTRUCTS.split()), frozenset(_RESERVED.split()))
_GITHUB_STEPS = """\
- uses: actions/setup-java@v6
  with: {distribution: temurin, java-version: "@javac@"}
"""
_SAMPLE = """
class Main {
    static int twice(int n) {
        for (long end = System.currentTimeMillis() + n / 10; System.currentTimeMillis() < end; ) {}
        return 2 * n;
    }

    static boolean sees(String path) {
        try (java.io.InputStream file = new java.io.FileInputStream(path)) {
            return file.read() > 0;
        } catch (java.io.IOException refused) {
            return false;
        }
    }
}
"""


class Java(Language):
    """Compiles submissions with the JDK's compiler, and runs them beside the harness in `tools`."""

    features = Feature.CALLS | Feature.SYNTAX | Feature.SUITES | Feature.STUDENT_TESTS
    terms = _TERMS
    rule_words = _RULE_WORDS
    debian_packages: ClassVar = {"default-jdk-headless": "javac"}
    github_steps = _GITHUB_STEPS
    sample = Sample("Main", _SAMPLE)
    framework_name = "junit"

    def entry_file(self, name: str) -> str:
        if name.endswith(".java") or not name.replace(".", "_").isidentifier():
            raise ValueError("the name of a class, like Main or assignment3.Main")
        return f"{name.replace('.', '/')}.java"

    def check_installed(self) -> None:
        jdk.find()

    def libraries_have(self, name: str, assignment: Assignment) -> bool:
        if any(assignment.folder.rglob("*.jar")):
            return True
        try:
            return jdk.find().may_have(name.split("."))
        except GraderError:  # Grading will say that there is no JDK.
            return True

    def tool_versions(self, assignment: Assignment, entry: Entry) -> str:
        jars = junit.find(()).installed if assignment.has_suites else ()
        sizes = [(Path(jar).name, os.path.getsize(jar)) for jar in jars]
        return repr((jdk.find().release, sizes, self.own_names(assignment, entry)))

    def toolchain(self, assignment: Assignment, entry: Entry) -> list[Tool]:
        try:
            return [JDK._replace(version=str(jdk.find().version))]
        except GraderError:  # Only the assignment's other languages were verified here.
            return [JDK]

    def files_for_platforms(self, assignment: Assignment) -> dict[str, bytes]:
        """Return the installed JUnit jars, in the folder that a bundle's grade.sh makes JUNIT_HOME."""
        jars = map(Path, junit.find(()).installed if assignment.has_suites else ())
        return {f"junit/{jar.name}": jar.read_bytes() for jar in jars}

    def own_names(self, assignment: Assignment, entry: Entry) -> tuple[str, ...]:
        return required_names.find_required_names(assignment, entry)

    def template_of(self, source: str) -> str:
        """Return the source without its private members, and with stubs for the bodies of its methods."""
        return jdk.run_tool("StubPrinter", source)

    def locate(self, submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
        asked = set(map(bare_name, assignment.api.entry_names))
        provided = {PurePosixPath(name).name for name in read_provided_files(assignment)}

        def count_definitions(path: str) -> int:
            """Guess how many functions of `api` a file defines. It only ranks files, so it does without a JDK."""
            if PurePosixPath(path).name in provided:  # A copy of the course's interface has all the names too.
                return 0
            words = decode(submission.files[path][: 2**20]).replace("(", " ( ").split()
            return len(asked.intersection(word for word, after in pairwise(words) if after == "("))

        return choose_entry(
            submission.files, entry.file, len(asked), count_definitions, template=Template(assignment, entry)
        )

    def runner(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> Runner:
        return JavaRunner(assignment, entry, isolation)

    def typed_command(self, entry: Entry) -> tuple[str, ...]:
        return ("java", entry.name)

    def play_command(self, source: Path, entry: Entry, folder: Path) -> list[str]:
        found = jdk.find()
        jars = sorted(source.rglob("*.jar"))
        found.compile(sorted(source.rglob("*.java")), folder, jars)
        class_path = os.pathsep.join(map(str, (folder, *jars, source)))
        return [found.java, "-Xss64m", "-Dfile.encoding=UTF-8", "-cp", class_path, entry.name]
