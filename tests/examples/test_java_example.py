"""The example `printqueue`, a Java assignment with a provided interface and a provided jar."""

import shutil
import subprocess
import zipfile

import pytest

from tests.support import ROOT, cli, need_program

EXAMPLES = ROOT / "examples"
ASSIGNMENT = EXAMPLES / "testcases" / "printqueue"
JAR = ASSIGNMENT / "support" / "lib" / "printing.jar"


@pytest.fixture(autouse=True)
def jdk():
    need_program("javac", "javap")


def disassembled(class_path, names):
    """Compilers order the constant pool differently, so its numbers, and the spaces that align them, are left out."""
    command = ["javap", "-c", "-p", "-constants", "-cp", class_path, *names]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return [word for word in words if not word.startswith("#")]


def test_the_jar_is_made_of_its_source(tmp_path):
    sources = sorted((ASSIGNMENT / "jar_source").rglob("*.java"))
    subprocess.run(["javac", "--release", "11", "-d", tmp_path, *sources], check=True)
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
    bundle = tmp_path / "bundle"
    done = cli("export", ASSIGNMENT, "--for", "student", "--out", bundle)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (bundle / "lib" / "printing.jar").read_bytes() == JAR.read_bytes()
    shutil.copy(EXAMPLES / "reference" / "printqueue" / "java" / "RingQueue.java", bundle)
    done = cli("check", cwd=bundle)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "7/7" in done.stdout.replace(" ", "").replace("of", "/")
