import shutil
import signal
import subprocess
import sys

import pytest

from tests.faulty import write_faulty
from tests.support import ROOT, cli, cli_json, need_program, write


def pytest_in(folder, *args):
    return subprocess.run([sys.executable, "-m", "pytest", *args], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    out = tmp_path_factory.mktemp("export") / "ladders"
    assert cli("export", "wordladder", "--for", "student", "--out", out).returncode == 0
    return out


@pytest.fixture
def bundle(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "my work")


def test_the_bundle_holds_no_secret(bundle):
    names = {path.name for path in bundle.rglob("*")}
    assert {"main.py", "README.md", "five_letter_words.txt", "NOTICE", "check.yml"} <= names
    assert not {"hidden.yaml", "generators.py"} & names
    text = "".join(path.read_text() for path in bundle.rglob("*") if path.is_file())
    assert not [secret for secret in ("cameFrom", "far pairs", "def near_pair") if secret in text]


def test_check_gives_the_verdicts_of_grade_and_says_what_it_left_out(bundle):
    write_faulty(bundle, "wordladder", "not-shortest")
    checked, graded = cli_json("check", cwd=bundle), cli_json("grade", "wordladder", bundle, "-k", "BFS ladders")
    entries = [{(c["name"], c["verdict"], c["score"]) for c in each["cases"]} for each in (checked, graded)]
    assert entries[1] < entries[0] and checked["score"] < checked["max_score"] == 53
    assert (checked["assignment"], checked["hidden_max_score"], checked["total"]) == ("wordladder", 32, None)


def test_check_looks_at_the_archive(bundle, tmp_path):
    def notes(name, files):
        shutil.make_archive(str(bundle / name), "zip", write(tmp_path / name, files))
        said = " ".join(cli_json("check", "-k", "/quit", cwd=bundle)["notes"])
        (bundle / f"{name}.zip").unlink()
        return said

    good = {"main.py": (bundle / "main.py").read_bytes(), "test_plan.pdf": "", "team_plan.pdf": ""}
    assert "has the right name, files and layout" in notes("Project3_ab1", good)
    said = notes("mine", {"a/b/main.py": "# old", "test_plan.pdf": ""})
    assert all(
        part in said for part in ("Project3_*.zip", "has no team_plan.pdf", "should be at main.py", "pack it again")
    )


def test_a_changed_bundle_says_so(bundle):
    (bundle / "public_cases/public.yaml").write_text("- {group: Mine, points: 1, manual: x}")
    done = cli("check", cwd=bundle)
    assert done.returncode == 2 and "Get this folder again" in done.stderr


def test_watch_checks_again_after_a_change(bundle):
    command = [sys.executable, "-m", "grader", "check", "--watch", "-k", "Two words", "--json", "out.json"]
    with subprocess.Popen(command, cwd=bundle, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as watcher:
        try:
            scores = (line for line in watcher.stdout if line.startswith("Score"))
            assert next(scores).startswith("Score: 0 /")
            shutil.copy(ROOT / "reference/wordladder/python/main.py", bundle / ".new")
            (bundle / ".new").replace(bundle / "main.py")
            assert next(scores).startswith("Score: 1.2 /")
        finally:
            watcher.send_signal(signal.SIGINT)


def test_pytest_shows_each_public_case(bundle):
    write_faulty(bundle, "wordladder", "no-period")
    done = pytest_in(bundle, "-k", "parse or printLadder or hidden", "--junitxml", "out.xml")
    assert "3 failed, 5 passed, 1 skipped" in done.stdout and "a missing period" in (bundle / "out.xml").read_text()
    write(bundle, {"main.py": "import time\ndef initialize(): time.sleep(20)"})
    assert "Timeout" in pytest_in(bundle, "-k", "Capitals", "--timeout", "1").stdout


def test_the_student_fixture_calls_into_the_sandbox(course):
    course.define(
        "f(n: int) -> int",
        reference="calls = []\ndef f(n):\n    calls.append(n); print('hi')\n    return len(calls) // n",
    )
    tests = """
        import pytest
        def test_state(student, capsys):
            assert (student.f(1), student.f(n=1)) == (1, 2) and capsys.readouterr().out == "hi\\nhi\\n"
        def test_fresh(student):
            assert student.f(1) == 1
            with pytest.raises(ZeroDivisionError): student.f(0)
        """
    assert "2 passed" in pytest_in(write(course.folder, {"test_it.py": tests})).stdout
    done = pytest_in(course.folder, "--grader-submission", course.submit("def f(n): exit()"))
    assert "2 failed" in done.stdout and "ended the whole program" in done.stdout


def test_other_projects_pay_nothing_for_the_plugin(tmp_path):
    test = (
        "import sys\ndef test(): assert [m for m in sys.modules if m.startswith('grader.')] == ['grader.pytest_plugin']"
    )
    assert pytest_in(write(tmp_path, {"test_other.py": test})).returncode == 0


def test_a_java_bundle_checks_itself(tmp_path):
    need_program("javac")
    assert cli("export", "wordladder", "--for", "student", "--language", "java", "--out", tmp_path).returncode == 0
    result = cli_json("check", "-k", "parse", cwd=tmp_path / "src")
    assert (result["language"], result["score"]) == ("java", 0)


def test_the_export_refuses_to_leak_or_to_overwrite(tmp_path):
    cli("new", "copy", "--from", "hw7", cwd=tmp_path)
    assert cli("export", "copy", "--for", "student", "--out", ".", cwd=tmp_path).returncode == 2
    shutil.copy(tmp_path / "reference/copy/python/hw7.py", tmp_path / "student_template/copy/python/notes.txt")
    done = cli("export", "copy", "--for", "student", "--out", "out", cwd=tmp_path)
    assert done.returncode == 2 and "would give away" in done.stderr and not (tmp_path / "out").exists()
