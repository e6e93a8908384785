"""The example `printqueue`, a Java assignment with a provided interface and a provided jar."""

import subprocess
import zipfile

import pytest

from grader import assignment
from grader.engine.plan import make_public_plan
from tests.support import ROOT, cli, need_program

EXAMPLES = ROOT / "examples"
ASSIGNMENT = EXAMPLES / "testcases" / "printqueue"
JAR = ASSIGNMENT / "support" / "lib" / "printing.jar"
QUICK_START = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]


@pytest.fixture(autouse=True)
def jdk():
    need_program("javac", "javap")


def disassembled(class_path, names):
    """Compilers order the constant pool differently, so its numbers, and the spaces that align them, are left out."""
    command = ["javap", *QUICK_START, "-c", "-p", "-constants", "-cp", class_path, *names]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return [word for word in words if not word.startswith("#")]


def test_the_jar_is_made_of_its_source(tmp_path):
    sources = sorted((ASSIGNMENT / "jar_source").rglob("*.java"))
    subprocess.run(["javac", *QUICK_START, "--release", "11", "-d", tmp_path, *sources], check=True)
    compiled = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.class"))
    with zipfile.ZipFile(JAR) as jar:
        assert sorted(name for name in jar.namelist() if not name.endswith("/")) == compiled
        for name in compiled:
            assert jar.read(name)[:8] == (tmp_path / name).read_bytes()[:8]  # These hold the version of Java.
    names = [name.removesuffix(".class") for name in compiled]
    assert disassembled(JAR, names) == disassembled(tmp_path, names)


def test_it_passes_verify():
    done = cli("verify", ASSIGNMENT)
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_works_from_its_student_bundle(tmp_path):
    """The export grades the reference with the bundle alone."""
    bundle = tmp_path / "bundle"
    done = cli("export", ASSIGNMENT, "--for", "student", "--out", bundle)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (bundle / "lib" / "printing.jar").read_bytes() == JAR.read_bytes()
    plan = make_public_plan(assignment.load(bundle / "public_cases"))
    assert plan.assignment.automatic_points == 7
