"""Finding the work that `grader submit` is to send. One assignment's handout must not be handed in for another."""

from pathlib import Path

from grader import assignment as assignments
from grader import submission as submissions
from grader.assignment import bundle_data
from grader.model.assignment import BUNDLE_FOLDER
from grader.model.errors import UsageError
from grader.model.submission import Submission
from grader.model.text import list_names
from grader.submission.paths import ARCHIVE_SUFFIXES, is_source


def find_work(name: str | None, path: Path | None) -> tuple[str | None, Path]:
    """Return the assignment's id, if it is known, and the work's path, from the arguments that were given.

    Raise UsageError if the work lies in the handout of another assignment, or holds several handouts.
    """
    if name and not path and (Path(name).is_file() or Path(name).name != name or name == ".."):
        path, name = Path(name), None
    start = (path or Path()).resolve()
    if cases := assignments.find_bundle(start):
        bundles, path = [cases], path or cases.parent
    else:
        bundles = sorted(start.glob(f"*/{BUNDLE_FOLDER}"))
        path = path or Path()
    handouts = [(own_id, cases.parent) for cases in bundles if (own_id := bundle_data.read_id(cases))]
    if not handouts:
        return name, path

    matching = [(own_id, folder) for own_id, folder in handouts if name in (None, own_id)]
    if len(matching) != 1:
        found = list_names([f"`{own_id}` in {folder}" for own_id, folder in handouts])
        raise UsageError(f"This is the work for {found}. Go to the folder of the one that you mean, or give its path.")
    own_id, folder = matching[0]
    return own_id, path if start.is_relative_to(folder) else folder


def read_work(path: Path) -> Submission:
    """Read a file or a folder. Beside source files, a folder's archives are left out, as they may be outdated."""
    archives = [each for each in path.resolve().glob("*") if each.name.lower().endswith(ARCHIVE_SUFFIXES)]
    submission = submissions.read(path, exclude=archives)
    if archives and not any(map(is_source, submission.files)):
        submission = submissions.read(path)
    if submission.problem or not submission.files:
        raise UsageError(submission.problem or f"There is nothing to hand in at {path}.")
    return submission
