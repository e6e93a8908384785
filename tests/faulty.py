"""The bundled faulty solutions, as folders that can be graded."""

from grader import assignment
from grader.submission import faulty
from tests.support import ROOT, write


def write_faulty(folder, assignment_id, name):
    loaded = assignment.load(ROOT / "testcases" / assignment_id)
    return write(folder, faulty.read(loaded, loaded.reference / "faulty" / name).submission.files)
