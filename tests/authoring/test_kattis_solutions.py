"""The solutions in a Kattis package become the reference and the faulty solutions."""

import json

import pytest

from grader import cli
from tests.support import need_program, write

PACKAGE = {
    "problem.yaml": "name: Half\nvalidator_flags: float_tolerance 1e-3\nlimits: {memory: 256, time_limit: 1}",
    "data/sample/1.in": "1",
    "data/sample/1.ans": "0.5",
    "data/secret/a/1.in": "4711",
    "data/secret/a/1.ans": "2355.5001",
    "submissions/accepted/half.py": "print(int(input()) / 2)",
    "submissions/accepted/half.c": '#include <stdio.h>\nint main() { double n; scanf("%lf", &n); printf("%f", n/2); }',
    "submissions/accepted/half.hs": "main = interact id",
    "submissions/wrong_answer/fixed.py": "print(0.5)",
    "submissions/run_time_error/crash.c": "int main(void) { return 1; }",
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty course, and returns its exit status and output."""
    monkeypatch.chdir(write(tmp_path / "course", {}))

    def run(*args):
        return cli.run([str(arg) for arg in args]), capsys.readouterr().out

    return run


def test_a_kattis_package_becomes_an_assignment(tmp_path, monkeypatch, run):
    need_program("gcc")
    _, printed = run("new", "half", "--from", write(tmp_path / "half", PACKAGE))
    assert "wrong_answer/fixed.py is a faulty solution, which fails: Secret data." in printed
    assert "not installed: submissions/accepted/half.hs" in printed
    status, printed = run("verify", "half")
    assert status == 0, printed
    status, printed = run("export", "half", "--for", "student", "--language", "c", "--out", "b")
    assert status == 0, printed
    bundle = tmp_path / "course/b"
    assert [path.parent.name for path in bundle.rglob("*.in")] == ["sample"]
    monkeypatch.chdir(write(bundle, {"main.c": PACKAGE["submissions/accepted/half.c"]}))
    _, printed = run("check", "--json", "-")
    assert json.loads(printed)["score"] == 10
