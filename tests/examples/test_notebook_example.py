"""The pandas notebook in examples/."""

from importlib.util import find_spec

import pytest

from grader import assignment
from grader.engine.plan import make_public_plan
from tests.support import ROOT, cli, need

COURSE = ROOT / "examples"


@pytest.fixture(autouse=True)
def pandas():
    need(find_spec("pandas"), "pandas")


def test_it_is_verified():
    done = cli("verify", "bikes", cwd=COURSE)
    assert done.returncode == 0, done.stdout
    assert "faulty/mean-for-median fails median_minutes" in done.stdout
    assert "gets notes" not in done.stdout


def test_it_works_from_its_student_bundle(tmp_path):
    """The export grades the reference with the bundle alone."""
    bundle = tmp_path / "bundle"
    assert cli("export", "bikes", "--for", "student", "--out", bundle, cwd=COURSE).returncode == 0
    plan = make_public_plan(assignment.load(bundle / "public_cases"))
    assert plan.assignment.automatic_points == 10
