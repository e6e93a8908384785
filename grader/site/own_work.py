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
        return _choose_handout(name, [cases])[0] or name, path or cases.parent
    bundles = sorted(cases for cases in start.glob(f"**/{BUNDLE_FOLDER}") if bundle_data.read_id(cases))
    if not bundles:
        return name, path or Path()
    own_id, handout = _choose_handout(name, bundles)
    if not any(map(is_source, submissions.read(start, exclude=[each.parent for each in bundles]).files)):
        return own_id, handout
    raise UsageError(f"There is work both in {handout} and beside it. Give the folder or the file that you mean.")


def _choose_handout(name: str | None, bundles: list[Path]) -> tuple[str, Path]:
    """Return the id and the folder of the only handout that fits `name`, given each one's folder of public cases."""
    handouts = [(bundle_data.read_id(cases), cases.parent) for cases in bundles]
    matching = [(own_id, folder) for own_id, folder in handouts if not name or own_id in (name, "")]
    if len(matching) != 1:
        found = list_names([f"`{own_id}` in {folder}" for own_id, folder in handouts])
        raise UsageError(f"This is the work for {found}. Go to the folder of the one that you mean, or give its path.")
    return matching[0]


def read_work(path: Path) -> Submission:
    """Read a file or a folder. Beside source files, a folder's archives are left out, as they may be outdated."""
    archives = [each for each in path.resolve().glob("*") if each.name.lower().endswith(ARCHIVE_SUFFIXES)]
    submission = submissions.read(path, exclude=archives)
    if archives and not any(map(is_source, submission.files)):
        submission = submissions.read(path)
    if submission.problem or not submission.files:
        raise UsageError(submission.problem or f"There is nothing to hand in at {path}.")
    return submission
