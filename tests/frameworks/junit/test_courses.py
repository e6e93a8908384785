"""JUnit suites in a course's life: importing, verifying, and the bundles."""

import json
import os
import shutil
import subprocess
import zipfile

import pytest

from grader.storage.cache import cache_folder
from tests.frameworks.junit.conftest import JUNIT4
from tests.support import ROOT, cli, cli_json, verdicts, write

pytestmark = pytest.mark.usefixtures("suite")  # It checks that JUnit is installed.
EXAMPLES = ROOT / "examples"


def test_the_example_is_verified():
    done = cli("verify", "sortedlist", cwd=EXAMPLES)
    assert done.returncode == 0, done.stdout
    assert "!" not in done.stdout


def test_the_example_works_from_its_student_bundle(tmp_path):
    bundle = tmp_path / "bundle"
    done = cli("export", "sortedlist", "--for", "student", "--out", bundle, cwd=EXAMPLES)
    assert done.returncode == 0, done.stderr
    assert not list(bundle.rglob("EdgesTest*"))
    assert "junit5" in (bundle / ".github/workflows/check.yml").read_text()
    solution = (EXAMPLES / "reference/sortedlist/java/SortedList.java").read_text()
    write(bundle, {"SortedList.java": solution.replace("removeIf", "remove")})
    result = cli_json("check", cwd=bundle)
    assert (result["score"], result["max_score"], result["hidden_max_score"]) == (5, 6, 6)
    (message,) = [case["message"] for case in result["cases"] if case["message"]]
    assert "It needs `public int removeIf(Predicate<? super T> isUnwanted)` in SortedList." in message


STACK = """
    package course;

    public class Stack {
        private static final int BASE = 1;
        public static final int LIMIT = 2 * BASE;
        enum Kind { A; int secret() { return 4711; } }

        // The trick is to count.
        private int count;

        /** Adds one. */
        public void push() {
            count += Step.SIZE;
        }

        public int size() {
            return count;
        }
    }
    """
PROJECT = {
    "pom.xml": "<project/>",
    "target/classes/Old.java": "class Old {}",
    "src/main/java/course/Stack.java": STACK,
    "src/main/java/course/Step.java": "package course; class Step { static final int SIZE = 1; }",
    "src/test/java/course/StackTest.java": f"""package course; {JUNIT4}
        public class StackTest {{
            @Test public void pushes() {{
                Stack stack = new Stack();
                stack.push();
                assertEquals(new Scanner(getClass().getResourceAsStream("/one.txt")).nextInt(), stack.size());
            }}
        }}""",
    "src/test/resources/one.txt": "1",
}


def test_a_maven_project_becomes_an_assignment_that_gradescope_can_run(tmp_path):
    course, hosted = write(tmp_path / "course", {}), tmp_path / "hosted"
    done = cli("new", "stack", "--from", write(tmp_path / "project", PROJECT), cwd=course)
    assert "Students write course.Stack" in done.stdout, done.stderr
    assert "The reference passes 1 of 1 test." in done.stdout
    template = (course / "student_template/stack/java/course/Stack.java").read_text()
    assert "/** Adds one. */\n    public void push() {\n        throw new Unsupported" in template
    assert "count" not in template
    assert "4711" not in template
    assert "BASE = 1" in template

    assert cli("export", "stack", "--for", "gradescope", "--out", tmp_path / "a.zip", cwd=course).returncode == 0
    with zipfile.ZipFile(tmp_path / "a.zip") as bundle:
        assert "lib/junit/junit4.jar" in bundle.namelist()
        bundle.extractall(hosted / "source")
    reflecting = STACK.replace("Step.SIZE", "getClass().getFields().length")
    write(hosted, {"submission/Stack.java": reflecting, "submission_metadata.json": '{"created_at": "2027-01-01"}'})
    environment = {"AUTOGRADER": str(hosted), "PATH": os.environ["PATH"]}
    environment["XDG_CACHE_HOME"] = str(cache_folder().parent)  # It has the compiled tools.
    subprocess.run(["sh", hosted / "source/run_autograder"], env=environment, check=True)
    results = json.loads((hosted / "results/results.json").read_text())
    assert results["score"] == 0
    assert "screening" not in json.dumps([results["output"], *results["tests"][:-1]])
    assert results["tests"][-1]["visibility"] == "hidden"
    assert "screening" in results["tests"][-1]["output"]


def test_the_ladder_templates_tests_pass_on_the_reference(suite):
    tests = ROOT / "student_template/wordladder/java/test/assignment3/LadderTest.java"
    reference = {
        f"assignment3/{path.name}": path.read_text() for path in (ROOT / "reference/wordladder/java").rglob("*.java")
    }
    suite.define(
        {"tests/LadderTest.java": tests.read_text()},
        reference,
        extra="files: five_letter_words.txt",
        entry="assignment3.Main",
    )
    shutil.copy(ROOT / "testcases/wordladder/data/five_letter_words.txt", suite.folder)
    result = suite.grade(reference | {"test/LadderTest.java": tests.read_text()})
    assert verdicts(result) == ["passed"] * 4
    assert not result.notes
