"""`grader export --for gradescope` and `--for autolab`: bundles that carry the grader with them."""

import io
import json
import shlex
import tarfile
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

import yaml

from grader.model.assignment import Assignment
from grader.model.files import write_whole

_SCRIPTS = Path(__file__).with_name("platform_files")


def contents(
    assignment: Assignment, course: Mapping[str, bytes], grader: Mapping[str, bytes], settings: Mapping[str, object]
) -> dict[str, bytes]:
    """PyYAML is the one library that grading needs, and works as plain Python."""
    library = {f"lib/yaml/{path.name}": path.read_bytes() for path in Path(yaml.__file__).parent.glob("*.py")}
    for name in ("PyYAML", "rungrader"):
        for file in metadata.files(name) or ():
            if file.name == "LICENSE":
                library[f"lib/LICENSE.{name}"] = file.read_binary()
    return {
        **{f"course/{name}": data for name, data in course.items()},
        **{f"lib/grader/{name}": data for name, data in grader.items()},
        **library,
        "grade.sh": (_SCRIPTS / "grade.sh").read_bytes(),
        "settings.json": json.dumps({"assignment": assignment.id, **settings}).encode(),
    }


def write_gradescope(assignment: Assignment, files: Mapping[str, bytes], out: Path) -> None:
    needs = ["default-jdk-headless:javac"] * any(entry.language == "java" for entry in assignment.entries)
    needs += ["build-essential:gcc"] * any(entry.run for entry in assignment.entries)
    setup = (_SCRIPTS / "setup.sh").read_text().replace("@NEEDS@", shlex.quote(" ".join(needs)))
    setup = setup.replace("@PACKAGES@", shlex.join(assignment.packages))
    scripts = {"setup.sh": setup.encode(), "run_autograder": (_SCRIPTS / "run_autograder").read_bytes()}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in sorted({**files, **scripts}.items()):
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    write_whole(out, buffer.getvalue())


def write_autolab(files: Mapping[str, bytes], out: Path) -> None:
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, data in sorted(files.items()):
            info = tarfile.TarInfo(f"autograde/{name}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    write_whole(out / "autograde.tar", buffer.getvalue())
    write_whole(out / "autograde-Makefile", (_SCRIPTS / "autograde-Makefile").read_bytes())
