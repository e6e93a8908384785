"""The pandas notebook in examples/."""

import shutil
from importlib.util import find_spec

import pytest

from tests.support import ROOT, cli, cli_json, need

COURSE = ROOT / "examples"


@pytest.fixture(autouse=True)
def pandas():
    need(find_spec("pandas"), "pandas")


def test_it_is_verified():
    done = cli("verify", "bikes", cwd=COURSE)
    assert done.returncode == 0, done.stdout
    assert "faulty/mean-for-median fails median_minutes" in done.stdout


def test_it_works_from_its_student_bundle(tmp_path):
    bundle = tmp_path / "bundle"
    assert cli("export", "bikes", "--for", "student", "--out", bundle, cwd=COURSE).returncode == 0
    shutil.copy(COURSE / "reference/bikes/python/lab.ipynb", bundle)
    result = cli_json("check", cwd=bundle)
    assert (result["score"], result["max_score"], result["notes"]) == (10, 10, [])
