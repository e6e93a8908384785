"""A language from another package is found through its entry point, and works in every command."""

import json
import os
import shutil
import subprocess
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from grader.languages import registry
from tests.support import SAMPLES, cli, cli_json, need_system, write

RIGHT = "read read + print"
WRONG = "read dup + print"
COURSE = {
    "testcases/sum/assignment.yaml": "format: 1\ntitle: Sum\nentry: {stack: sum.stack}",
    "testcases/sum/public.yaml": """
        - {group: Equal, points: 1, tests: [{stdin: 2 2, stdout: 4}]}
        - {group: Unequal, points: 2, tests: [{stdin: 2 3, oracle: reference}]}
        """,
    "testcases/sum/hidden.yaml": "- {group: Negative, points: 4, tests: [{stdin: -7 -7, stdout: -14}]}",
    "reference/sum/stack/sum.stack": RIGHT,
    "reference/sum/faulty/doubles/sum.stack": WRONG,
    "reference/sum/faulty/doubles/fails.txt": "Unequal",
    "student_template/sum/stack/sum.stack": "0 print",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (wheel,) = WheelBuilder(str(SAMPLES / "stack_language")).build(directory=str(folder), versions=["standard"])
    shutil.unpack_archive(wheel, folder, "zip")
    return folder


@pytest.fixture
def root(tmp_path):
    return write(tmp_path, COURSE)


@pytest.fixture
def installed(site, root, monkeypatch):
    """The package is installed, and the course is the current folder."""
    monkeypatch.syspath_prepend(site)
    monkeypatch.chdir(root)
    registry.language_plugins.cache_clear()
    yield
    registry.language_plugins.cache_clear()
    registry.language_named.cache_clear()


@pytest.mark.parametrize(
    ("source", "score", "said"),
    [
        (RIGHT, 7, ""),
        (WRONG, 5, "expected  5"),
        ("+", 0, "The stack is empty."),
        ("read reed", 0, "sum.stack has the unknown word `reed`."),
    ],
)
def test_grade(root, installed, source, score, said):
    result = cli_json("grade", "sum", write(root / "ann", {"sum.stack": source}))
    assert (result["language"], result["score"], result["max_score"]) == ("stack", score, 7)
    assert said in "\n".join(case["message"] for case in result["cases"])


def test_verify(installed):
    done = cli("verify", "sum")
    assert done.returncode == 0, done
    assert "✓ The stack reference earns all automatic points" in done.stdout
    assert "✓ The stack template earns nothing" in done.stdout
    assert "✓ faulty/doubles fails Unequal" in done.stdout


def test_doctor(installed, monkeypatch):
    monkeypatch.setattr("grader.languages.java.Java.sample", None)  # Its self-test is slow.
    done = cli("doctor")
    assert "- stack: it has no self-test" in done.stdout
    assert "✓ python" in done.stdout


def test_a_student_bundle(root, installed):
    done = cli("export", "sum", "--for", "student", "--out", "bundle")
    assert done.returncode == 0, done
    shutil.rmtree(root / "reference")
    bundle = write(root / "bundle", {"sum.stack": WRONG})
    result = cli_json("check", cwd=bundle)
    assert [case["verdict"] for case in result["cases"]] == ["passed", "wrong"]


def test_a_gradescope_bundle_carries_the_language(root, installed):
    need_system("linux")
    done = cli("export", "sum", "--for", "gradescope", "--out", "autograder.zip")
    assert done.returncode == 0, done
    image = root / "image"
    with zipfile.ZipFile(root / "autograder.zip") as bundle:
        bundle.extractall(image / "source")
    about = {"created_at": "2027-01-01T10:00:00-08:00", "assignment": {}, "previous_submissions": []}
    write(image, {"submission/sum.stack": WRONG, "submission_metadata.json": json.dumps(about)})

    environment = {"AUTOGRADER": str(image), "PATH": os.environ["PATH"]}
    subprocess.run(["sh", image / "source/run_autograder"], env=environment, check=True)
    results = json.loads((image / "results/results.json").read_bytes())
    assert results.get("score") == 5, results


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("tests: [{call: f, returns: 1}]", "In stack, cases can only run the program."),
        ("rule: {forbid: dup}", "`forbid` cannot read stack."),
    ],
)
def test_what_needs_a_feature_is_refused(root, installed, content, said):
    settings = COURSE["testcases/sum/assignment.yaml"] + "\napi: f() -> int"
    write(root / "testcases/sum", {"assignment.yaml": settings, "public.yaml": f"- {{group: G, points: 1, {content}}}"})
    done = cli("grade", "sum", "reference/sum/stack")
    assert done.returncode == 2
    assert f"public.yaml:1: {said}" in done.stderr


def test_mutants_are_refused(installed):
    done = cli("verify", "sum", "--mutants")
    assert done.returncode == 2
    assert "--mutants cannot change code" in done.stderr


def test_without_the_package_the_error_says_what_to_do(root):
    done = cli("grade", "sum", "reference/sum/stack", cwd=root)
    assert done.returncode == 2
    assert "assignment.yaml:3: Unknown language `stack`." in done.stderr
    assert "install the package" in done.stderr
