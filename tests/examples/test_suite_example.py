"""The assignment in examples/ that has suites, and grades the student's tests."""

import shutil

from tests.support import ROOT, cli, cli_json

COURSE = ROOT / "examples"


def test_it_is_verified():
    done = cli("verify", "parking", cwd=COURSE)
    assert done.returncode == 0, done.stdout
    assert "!" not in done.stdout


def test_it_works_from_its_student_bundle(tmp_path):
    bundle = tmp_path / "bundle"
    done = cli("export", "parking", "--for", "student", "--out", bundle, cwd=COURSE)
    assert done.returncode == 0, done.stderr
    assert not list(bundle.rglob("test_edges.py"))
    shutil.copy(COURSE / "reference/parking/python/parking.py", bundle)
    result = cli_json("check", cwd=bundle)
    assert (result["score"], result["max_score"], result["hidden_max_score"]) == (4, 4, 12)
