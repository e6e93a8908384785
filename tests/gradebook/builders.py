"""A class's rows from results that a test made up."""

from pathlib import Path

from grader.gradebook.class_results import ClassInfo, ClassResults
from grader.gradebook.database import Database
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.submissions import SubmissionStore


def row_builder(scheme, book, students, graded, empty_result=None):
    info = ClassInfo(scheme, "folder", column=None, upload="total")
    return RowBuilder(
        ClassResults(info, students, graded, lambda: empty_result, SubmissionStore(Database(Path("none")))), book
    )
