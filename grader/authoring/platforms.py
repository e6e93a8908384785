"""`grader export --for gradescope` and `--for autolab`: bundles that carry the grader with them."""

import inspect
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from importlib import import_module, metadata, resources
from pathlib import Path, PurePosixPath

from grader.assignment.course_file import course_keys
from grader.authoring.inheritance import with_inherited
from grader.authoring.setup_script import Requirements, render_script
from grader.engine.batch.runner import course_files
from grader.groups.kind import LoadedAssignment
from grader.hosted.job import BundleSettings
from grader.languages import language_of
from grader.languages.packages import package_paths
from grader.languages.registry import ENTRY_POINT_GROUP, language_plugins
from grader.model.assignment import Assignment
from grader.model.errors import UsageError
from grader.model.policy import Policy
from grader.model.text import decode
from grader.storage.digests import grader_files
from grader.storage.files import atomic_write
from grader.storage.folders import read_course_files

_DEFAULT_SECONDS = {"gradescope": 600, "autolab": 180}  # what each platform gives a new autograder
_MIN_SECONDS = 10


def time_limit(target: str, given: str | None) -> int | None:
    """Return the seconds that `target` allows a run, from --time-limit or its default. A student bundle has none."""
    if given is None:
        return _DEFAULT_SECONDS.get(target)
    if target not in _DEFAULT_SECONDS:
        raise UsageError("--time-limit is for Gradescope and Autolab.")

    # The unit is required, because Gradescope's settings show minutes and Autolab's show seconds.
    found = re.fullmatch(r"(\d{1,5}) ?(s|sec|m|min)", given.strip().lower())
    if not found:
        raise UsageError(f"--time-limit needs a whole number with its unit, like 20m or 90s, not `{given}`.")
    seconds = int(found[1]) * (60 if found[2] in ("m", "min") else 1)
    if seconds < _MIN_SECONDS:
        raise UsageError(f"--time-limit must be at least {_MIN_SECONDS}s.")
    return seconds


def bundle_files(assignment: LoadedAssignment, settings: BundleSettings) -> dict[str, bytes]:
    """Return the files of a hosted bundle, by path: the course's, the settings, and in `lib` all that grading needs."""
    library = {f"grader/{name}": data for name, data in grader_files().items()}
    library |= _own_dependencies()
    needed = {name for group in assignment.groups for name in group.kind.needs.packages}
    library |= _read_packages(package_paths(tuple(sorted(needed))))
    library |= _language_plugins(assignment)
    library |= _time_zone(assignment.policy.timezone)
    for entry in assignment.entries:
        library |= language_of(entry).files_for_platforms(assignment)
    course = course_files(assignment)
    if assignment.inherited:
        path = f"testcases/{assignment.id}/assignment.yaml"
        course[path] = with_inherited(decode(course[path]), assignment.inherited).encode()
    return {
        **{f"course/{name}": data for name, data in course.items()},
        **{f"lib/{name}": data for name, data in library.items()},
        "settings.json": json.dumps(asdict(settings)).encode(),
    }


def _own_dependencies() -> dict[str, bytes]:
    """Return the libraries that grading imports, without their optional compiled parts, and their licences."""
    packages = _read_packages(map(_module_path, ("yaml", "charset_normalizer", "packaging")))
    files = {name: data for name, data in packages.items() if name.endswith(".py")}
    for name in ("PyYAML", "charset-normalizer", "packaging", "rungrader"):
        for file in metadata.files(name) or ():
            if file.name.startswith("LICENSE"):
                files[f"{file.name}.{name}"] = file.read_binary()
    return files


def _time_zone(name: str) -> dict[str, bytes]:
    """Return a `tzdata` package with this one zone, as a platform's image may have no time zone database."""
    if not name:
        return {}
    path = PurePosixPath("zoneinfo", name)
    files = {f"{'tzdata' / folder}/__init__.py": b"" for folder in path.parents}
    files["tzdata/zones"] = name.encode()
    return files | {f"tzdata/{path}": resources.files("tzdata").joinpath(*path.parts).read_bytes()}


def policy_warnings(target: str, policy: Policy, course: Path | None = None) -> list[str]:
    """Return a warning for each part of the policy, or of the `course`, that the platform cannot apply."""
    if target == "autolab":
        warnings = list(_autolab_warnings(policy))
    elif target == "gradescope":
        warnings = list(_gradescope_warnings(policy))
    else:
        return []
    if policy.per_day:
        warnings.append("Only the course's own site applies `per_day`, so a bundle ignores it.")
    if course and "exceptions" in course_keys(course):
        warnings.append(
            f"A bundle does not know the course's `exceptions`. Give extensions in {target.title()} too; "
            "`grader class` on the download applies all of them."
        )
    return warnings


def _autolab_warnings(policy: Policy) -> Iterator[str]:
    if policy.keys:
        keys = ", ".join(policy.keys)
        yield f"Autolab gives the grader no history, so a bundle cannot apply {keys}. Set that in Autolab."
    if policy.closes is not None:
        yield "A bundle grades work that comes after `closes` too. Set the assessment's end date in Autolab."
    if policy.reveal != "none":
        yield "Autolab shows all output at once, so a bundle ignores `reveal`. Use `grader release` for that."


def _gradescope_warnings(policy: Policy) -> Iterator[str]:
    if policy.counts_days and not policy.timezone:
        yield "Without `timezone`, a late day is 24 hours on Gradescope, even when the clocks change. Add it."
    if policy.free_days:
        yield (
            "A bundle does not know how many `free_days` a student has left, so Gradescope's scores have no late "
            "penalty. `grader class` on the export applies it."
        )
    if policy.reveal != "none" and policy.hidden_results == "hidden":
        yield "`reveal` has no effect on Gradescope, as the results of hidden cases are never shown there."


def _language_plugins(assignment: Assignment) -> dict[str, bytes]:
    """Return the packages of the assignment's third-party languages, and metadata that registers them."""
    names = {entry.language for entry in assignment.entries if not entry.run}
    points = [point for name, point in language_plugins().items() if name in names]
    lines = [f"[{ENTRY_POINT_GROUP}]", *(f"{point.name} = {point.value}" for point in points), ""]
    return _read_packages(_module_path(point.module.partition(".")[0]) for point in points) | {
        "rungrader_languages-1.dist-info/METADATA": b"Name: rungrader-languages\nVersion: 1\n",
        "rungrader_languages-1.dist-info/entry_points.txt": "\n".join(lines).encode(),
    }


def _module_path(name: str) -> Path:
    """Return the folder of an installed package, or the file of a single module."""
    path = Path(inspect.getfile(import_module(name)))
    return path.parent if path.name == "__init__.py" else path


def _read_packages(paths: Iterable[Path]) -> dict[str, bytes]:
    """Return the files of these packages and modules, by their paths from site-packages."""
    files: dict[str, bytes] = {}
    for path in paths:
        if path.is_dir():
            files |= {f"{path.name}/{name}": data for name, data in read_course_files(path).items()}
        else:
            files[path.name] = path.read_bytes()
    return files


def write_gradescope(files: Mapping[str, bytes], needed: Requirements, out: Path) -> None:
    """Write a bundle's files, with Gradescope's scripts, to the zip file `out`."""
    scripts = {name: render_script(name, needed) for name in ("setup.sh", "run_autograder", "grade.sh")}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted({**files, **scripts}.items()):
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    atomic_write(out, buffer.getvalue())


def write_autolab(files: Mapping[str, bytes], needed: Requirements, out: Path) -> None:
    """Write a bundle's files to autograde.tar in the folder `out`, with Autolab's Makefile and a setup.sh beside it."""
    files = {**files, "grade.sh": render_script("grade.sh", needed)}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in sorted(files.items()):
            info = tarfile.TarInfo(f"autograde/{name}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    atomic_write(out / "autograde.tar", buffer.getvalue())
    for name in ("autograde-Makefile", "setup.sh"):
        atomic_write(out / name, render_script(name, needed))
