"""Which of a Java submission's files its code can open: by path from the working folder, or as resources."""

from pathlib import PurePosixPath

from grader.languages.files import files_in
from grader.model.submission import Submission

# Where IDEs, Maven and Gradle keep what they put on the class path, from the top of a project.
_RESOURCE_FOLDERS = ("src/main/resources/", "src/resources/", "resources/", "res/", "src/")


def project_files(submission: Submission, entry_path: str) -> dict[str, bytes]:
    """Return the files for the working folder: those of the entry's project, whose top is above `src`."""
    return files_in(submission, _project_folder(entry_path))


def class_path_files(submission: Submission, entry_path: str, package: str) -> dict[str, bytes]:
    """Return the files by their names as resources. Of two with one name, that in the entry's source tree wins."""
    entry_folder = entry_path.removesuffix(PurePosixPath(entry_path).name)
    source_root = entry_folder
    package_folder = package.replace(".", "/") + "/"
    if package and f"/{entry_folder}".endswith(f"/{package_folder}"):
        source_root = entry_folder.removesuffix(package_folder)
    project = _project_folder(source_root)
    files: dict[str, bytes] = {}
    for root in (source_root, *(project + folder for folder in _RESOURCE_FOLDERS)):
        files = files_in(submission, root) | files
    return files


def _project_folder(path: str) -> str:
    """Return the folder above the last `src` in `path`, or else its own folder. It ends in a slash, or is ""."""
    above, source, _ = f"/{path}".rpartition("/src/")
    if not source:
        above = f"/{path}".rpartition("/")[0]
    return f"{above}/".removeprefix("/")
