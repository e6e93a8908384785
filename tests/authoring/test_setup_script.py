"""A bundle's setup.sh, run on an image that is made of scripts which only print a version or record an install."""

import os
import shutil
import subprocess
from importlib import metadata

import pytest

from grader import assignment
from grader.authoring import setup_script
from grader.languages.toolchains import JDK, PYTHON, Tool, check_not_older, installed_tools
from grader.model.errors import GraderError
from tests.support import cli, java_version, need_program, need_system, write

PROGRAM = "- {stdin: '', stdout: '8'}"
NODE = Tool("node", "node", "nodejs", "nodejs", "20")
GCC = Tool("gcc", "gcc", "build-essential", "gcc", "12")


def put_programs(folder, scripts):
    write(folder, {name: f"#!/bin/sh\n{text}\n" for name, text in scripts.items()})
    for name in scripts:
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    need_system("linux", "darwin")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return lambda scripts: put_programs(tmp_path / "bin", scripts)


@pytest.mark.parametrize(
    ("program", "name", "banner", "wanted"),
    [
        ("java", "javac", "javac 25", "JDK 25"),
        ("javac", "javac", "javac 17.0.9", "JDK 17"),
        ("node", "node", "v22.3.0", "node 22"),
        ("cargo", "rustc", "rustc 1.81.0 (0a1b2c3d4 2024-09-04)", "Rust 1.81"),
        ("c++", "g++", "g++ (Ubuntu 13.2.0-23ubuntu4) 13.2.0", "g++ 13"),
        ("gcc", "gcc", "Apple clang version 16.0.0 (clang-1600.0.26.4)", "gcc"),
        ("go", "go", "go version go1.22.3 linux/amd64", "Go 1.22"),
    ],
)
def test_a_version_is_read_from_the_program(on_path, program, name, banner, wanted):
    on_path({name: f"echo '{banner}'"})
    assert list(map(str, installed_tools([program]))) == [wanted]


def test_the_programs_of_commands_cases_and_a_makefile_are_needed(course, on_path):
    on_path({"make": "", "m4": "", "dc": "", "go": "echo 1.22", "rustc": "echo 1.81.0", "node": "echo v22.3.0"})
    entry = "{rust: {file: main.rs, build: m4 main.rs && make, run: node run.js}}"
    course.define("", "- {run: dc, stdout: '8'}", "provided: support", entry=entry)
    write(course.folder, {"support/Makefile": "# go on\nmain:\n\trustc main.rs\n"})
    needed = setup_script.requirements(assignment.load(course.folder))
    assert str(needed) == f"{PYTHON}, cc, m4, make, node 22, Rust 1.81, dc"


def test_packages_are_pinned(course):
    course.define(extra="packages: [pytest]")
    needed = setup_script.requirements(assignment.load(course.folder))
    assert needed.packages == (f"pytest=={metadata.version('pytest')}",)


def test_only_the_chosen_language_is_needed_and_any_version_may_do(course):
    need_program("javac")
    loaded = assignment.load(course.define(entry="{python: main.py, java: Main}").folder)
    assert setup_script.requirements(loaded).tools == (PYTHON, JDK._replace(version=str(java_version())))
    assert setup_script.requirements(loaded, "python").tools == (PYTHON,)
    assert setup_script.requirements(loaded, any_version=True).tools == (PYTHON, JDK)


def test_a_language_that_this_machine_lacks_is_needed_in_any_version(course, monkeypatch):
    course.define("", PROGRAM, entry="{java: Main, js: {file: main.js, run: node main.js}}")
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert str(setup_script.requirements(assignment.load(course.folder))) == f"{PYTHON}, JDK, cc, node"


def test_a_students_workflow_has_the_authors_versions(course, tmp_path):
    need_program("javac")
    course.define(entry="{python: main.py, java: Main}")
    write(course.root / "course/student_template/task/java", {"Main.java": "class Main {}"})
    assert (
        cli("export", course.folder, "--for", "student", "--language", "java", "--out", tmp_path / "b").returncode == 0
    )
    workflow = (tmp_path / "b/.github/workflows/check.yml").read_text()
    assert f'java-version: "{java_version()}"' in workflow
    assert f'python-version: "{PYTHON.version}"' in workflow


@pytest.fixture
def set_up(tmp_path):
    """Return what setup.sh printed. The image's apt has gcc-12 and dc, and installing from conda-forge is only said."""
    need_system("linux")

    def run(tool, present):
        image = tmp_path / "image"
        apt = f"""for last; do :; done
            case $last in update) exit ;; gcc-12 | dc) echo apt $last ;; *) exit 100 ;; esac
            printf '#!/bin/sh\\necho 12.3.0' > {image}/$last; chmod +x {image}/$last"""
        put_programs(image, {"apt-get": apt, **{name: f"echo '{banner}'" for name, banner in present.items()}})
        for name in ("grep", "head", "sed", "chmod", "mkdir", "ln"):
            (image / name).symlink_to(shutil.which(name))
        text = setup_script.render_script("setup.sh", setup_script.Requirements((tool,), ())).decode()
        text = text.replace("    conda_install $", "    echo conda $")
        environment = {"PATH": str(image), "RUNGRADER_TOOLS": str(tmp_path / "tools")}
        return subprocess.run(["/bin/sh", "-c", text], env=environment, capture_output=True, text=True, check=False)

    return run


@pytest.mark.parametrize(
    ("tool", "present", "installed"),
    [
        (JDK._replace(version="21"), {"javac": "javac 11.0.24"}, "conda openjdk=21"),
        (JDK._replace(version="21"), {"javac": "javac 25"}, "conda openjdk=21"),
        (JDK._replace(version="25"), {"javac": "javac 25"}, ""),
        (PYTHON._replace(version="3.1"), {"python3": "Python 3.10.12"}, "conda python=3.1"),
        (NODE, {}, "conda nodejs=20"),
        (NODE, {"node": "v20.1.0"}, ""),
        (GCC, {"gcc": "gcc (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0"}, "apt gcc-12"),
        (GCC._replace(version="15"), {}, "conda gcc=15"),
        (Tool("dc", "dc", "dc"), {}, "apt dc"),
    ],
)
def test_only_what_is_missing_or_of_another_version_is_installed(set_up, tool, present, installed):
    done = set_up(tool, present)
    assert done.returncode == 0, done.stderr
    assert " ".join(done.stdout.split()[:2]) == installed


def test_the_distributions_compiler_gets_the_usual_names(set_up, tmp_path):
    set_up(GCC, {})
    assert (tmp_path / "tools/bin/cc").resolve() == tmp_path / "image/gcc-12"


def test_a_program_that_cannot_be_installed_stops_the_build(set_up):
    done = set_up(Tool("ourcc", "ourcc", "ourcc"), {})
    assert done.returncode == 1
    assert "Cannot install the program ourcc" in done.stderr


def test_only_an_older_version_is_refused():
    check_not_older([PYTHON._replace(version="3.12"), NODE], {"python3": "3.9", "node": "20"})
    with pytest.raises(GraderError, match="has JDK 11, but the assignment was verified with JDK 17"):
        check_not_older([JDK._replace(version="11")], {"javac": "17"})
