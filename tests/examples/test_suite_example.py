"""The assignment in examples/ that has suites, and grades the student's tests."""

from grader import assignment
from grader.engine.plan import make_public_plan
from tests.support import ROOT, cli

COURSE = ROOT / "examples"


def test_it_is_verified():
    done = cli("verify", "parking", cwd=COURSE)
    assert done.returncode == 0, done.stdout
    assert "!" not in done.stdout


def test_it_works_from_its_student_bundle(tmp_path):
    """The export grades the reference with the bundle alone."""
    bundle = tmp_path / "bundle"
    done = cli("export", "parking", "--for", "student", "--out", bundle, cwd=COURSE)
    assert done.returncode == 0, done.stderr
    assert not list(bundle.rglob("test_edges.py"))
    plan = make_public_plan(assignment.load(bundle / "public_cases"))
    assert sum(case.group.amount * case.share for case in plan.cases) == 4
    assert plan.unseen == (12, 0)
