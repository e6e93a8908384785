"""The assignment on trees in examples/, which is graded with doctests."""

import shutil

from tests.support import ROOT, cli, cli_json

COURSE = ROOT / "examples"
SOLUTION = COURSE / "reference/trees/python/trees.py"


def test_it_is_verified():
    done = cli("verify", "trees", "--mutants", cwd=COURSE)
    assert done.returncode == 0, done.stdout
    assert "faulty/prunes-in-place fails Pruning" in done.stdout
    assert "(100%)" in done.stdout


def test_it_works_from_a_student_bundle_that_has_only_the_public_examples(tmp_path):
    bundle = tmp_path / "bundle"
    assert cli("export", "trees", "--for", "student", "--out", bundle, cwd=COURSE).returncode == 0
    assert not list(bundle.rglob("copies.txt"))
    docstrings = (bundle / "public_cases/docs/functions.py").read_text()
    assert ">>> height(Tree(1))" in docstrings
    assert "tree.branches" not in docstrings
    assert cli_json("check", cwd=bundle)["score"] == 0

    shutil.copy(SOLUTION, bundle)
    result = cli_json("check", cwd=bundle)
    assert (result["score"], result["max_score"], result["notes"]) == (8, 8, [])
