"""One Java submission: the reference word ladders, with 30 searches."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmark.timing import GRADER, Cost, Row, compare, run
from grader import assignment, engine

JUNIT = ("/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar")
_ENTRIES = [
    f"    - {{call: getWordLadder{search}, generate: {{using: {pairs}_pair, count: 5}}, check: valid_ladder}}\n"
    for search in ("BFS", "DFS")
    for pairs in ("near", "middling", "far")
]


def rows(root: Path) -> Iterator[Row]:
    if not shutil.which("javac") or not all(Path(jar).exists() for jar in JUNIT):
        sys.exit("The Java part needs Debian's default-jdk-headless and junit4.")
    bundled = assignment.load(assignment.find("wordladder"))
    folder = Path(shutil.copytree(bundled.folder, root / "testcases" / "searches"))
    (folder / "hidden.yaml").unlink()
    head = "- group: Searches\n  points: 30\n  tests:\n"
    (folder / "public.yaml").write_text(head + "".join(_ENTRIES))
    # Both sides get the same searches, written out.
    calls = [case.spec.steps[0].action for case in engine.make_plan(assignment.load(folder)).cases]
    entries = [f"    - {{call: {call.title}, args: {dict(call.args)}, check: valid_ladder}}\n" for call in calls]
    (folder / "public.yaml").write_text(head + "".join(entries))
    tests = [
        f"@Test public void t{n}() {{ Assert.assertTrue(Main.{call.describe()}.size() > 2); }}"
        for n, call in enumerate(calls)
    ]
    (root / "Searches.java").write_text(
        "import assignment3.Main; import org.junit.*;\n"
        f"public class Searches {{ @Before public void setUp() {{ Main.initialize(); }}\n{' '.join(tests)} }}"
    )
    shutil.copy(folder / bundled.files[0], root)
    source, path = bundled.reference / "java", ":".join(("classes", *JUNIT))

    def junit() -> Cost:
        compiling = run(root, "javac", "-cp", path, "-d", "classes", "Searches.java", *source.rglob("*.java"))
        return Cost(
            compiling.seconds + run(root, "java", "-cp", path, "org.junit.runner.JUnitCore", "Searches").seconds
        )

    def ours() -> Cost:
        return run(root, GRADER, "grade", folder, source, "--junit", "report.xml")

    yield compare("30 Java searches, against javac and JUnit 4 in one JVM", 1.2, ours, junit, 7)
