"""The wheel works away from the checkout."""

import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support import ROOT, SAMPLES


def test_the_wheel_has_one_package_and_grades_with_its_own_assignments(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0] for name in archive.namelist() if ".dist-info" not in name} == {"grader"}
        archive.extractall(tmp_path / "site")

    def python(*args):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, *args], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "from grader import assignment; print(assignment.find('hw7'))").startswith(str(tmp_path))
    assert python("-m", "grader", "grade", "hw7", SAMPLES / "hw7/python").endswith("Score: 45 / 45\n")
