"""The linked-list assignment in examples/, which has a provided `Node`."""

import subprocess
import sys

from tests.support import ROOT, cli, cli_json, write

COURSE = ROOT / "examples"
SOLUTION = COURSE / "reference/linked/python/linked.py"


def test_it_is_verified():
    done = cli("verify", "linked", "--mutants", cwd=COURSE)
    assert done.returncode == 0, done.stdout
    assert "faulty/reverses-in-place fails reverse" in done.stdout
    assert "node.py" not in done.stdout


def test_it_works_from_its_student_bundle(tmp_path):
    bundle = tmp_path / "bundle"
    assert cli("export", "linked", "--for", "student", "--out", bundle, cwd=COURSE).returncode == 0
    assert subprocess.call([sys.executable, "linked.py"], cwd=bundle) == 0

    write(bundle, {"linked.py": SOLUTION.read_text().replace("Node(head.value, result)", "Node(0, result)")})
    result = cli_json("check", cwd=bundle)
    assert (result["max_score"], result["notes"]) == (9, [])
    failed = [case["name"] for case in result["cases"] if case["verdict"] != "passed"]
    assert failed == ["Two nodes", "Longer lists #1", "Longer lists #2", "Longer lists #3"]


def test_the_student_fixture_reads_and_sets_attributes(tmp_path):
    test = """
        def test_nodes(student):
            head = student.Node(1)
            assert head.next is None
            head.next = student.from_list([2, 3])
            assert student.length(head) == 3
            assert student.reverse(head).next.value == 2
            assert student.item_at(head) == 1
        """
    write(tmp_path, {"test_nodes.py": test})
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:hypothesispytest",
        "--grader-assignment",
        COURSE / "testcases/linked",
    ]
    assert "1 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
