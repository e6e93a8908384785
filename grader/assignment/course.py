"""Finding an assignment's folder from what the user typed."""

from pathlib import Path

from grader.model.assignment import BUNDLE_FOLDER
from grader.model.errors import UsageError, suggest


def bundled_course() -> Path:
    """Return the course folder that holds the assignments which come with the grader."""
    package = Path(__file__).resolve().parent.parent
    return package / "bundled" if (package / "bundled").is_dir() else package.parent  # The latter in a checkout.


def list_assignments() -> dict[str, Path]:
    """Return assignments' folders by id: those of the course in the working folder, then the other bundled ones."""
    found: dict[str, Path] = {}
    for course in (Path.cwd(), bundled_course()):
        for file in sorted((course / "testcases").glob("*/assignment.yaml")):
            found.setdefault(file.parent.name, file.parent)
    return found


def find_bundle(inside: Path) -> Path | None:
    """Return the `public_cases` folder of the student bundle that `inside` lies in, or None."""
    candidates = (folder / BUNDLE_FOLDER for folder in (inside, *inside.parents))
    return next((folder for folder in candidates if (folder / "assignment.yaml").is_file()), None)


def find(name: str) -> Path:
    """Return the folder of the assignment that an id or a path names. Raises `UsageError` if there is none."""
    path = Path(name)
    if path.name == "assignment.yaml" and path.is_file():
        return path.parent
    # A folder of the course that lacks its YAML is a slip to report, not a reason to grade by a bundled namesake.
    for folder in (path, path / BUNDLE_FOLDER, Path("testcases") / name):
        if (folder / "assignment.yaml").is_file() or (folder.is_dir() and folder.resolve().parent.name == "testcases"):
            return folder
    known = list_assignments()
    if name in known:
        return known[name]
    raise UsageError(
        f"There is no assignment `{name}`, as an id or as a folder with assignment.yaml. {suggest(name, known)}"
    )
