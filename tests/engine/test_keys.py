"""What a regrade notices."""

import os

import pytest

from grader import assignment, engine
from grader.engine.batch.runner import course_files
from grader.engine.cache.keys import make_keys
from grader.storage.assignment_files import read_provided_files
from grader.storage.folders import list_files
from grader.visibility.folder import files_for_tests
from tests.support import need_system, write


def keys(course):
    return make_keys(engine.make_plan(assignment.load(course.folder)), "basic")


def test_a_change_behind_a_linked_folder_reruns_the_checkers(course):
    need_system("linux", "darwin")
    course.define(tests="- {call: f, args: {n: 1}, check: fine}", checks="def fine(run): pass")
    shared = write(course.root / "shared", {"deep/answer.txt": "1"})
    (course.folder / "data").symlink_to(shared)
    before = keys(course)
    assert keys(course) == before
    write(shared, {"deep/answer.txt": "2"})
    assert keys(course).cases != before.cases


def test_every_reader_follows_a_linked_folder_but_not_to_the_answers(course):
    need_system("linux", "darwin")
    course.define("", extra="provided: given", public="- {group: G, points: 1, inputs: data}", reference="")
    shared = write(course.root / "shared", {"inputs/1.in": "", "inputs/1.ans": "", "code/tool.py": ""})
    write(course.folder, {"data/0.in": "", "data/0.ans": "", "given/a.py": "", "hidden/secret": ""})
    links = {"data/more": shared / "inputs", "given/lib": shared / "code"}
    links |= {"solution": course.root / "course/reference/task", "extra": course.folder / "hidden"}
    for link, target in links.items():
        (course.folder / link).symlink_to(target)
    loaded = assignment.load(course.folder)
    assert len(engine.make_plan(loaded).cases) == 2
    assert "lib/tool.py" in read_provided_files(loaded)
    carried = [name.removeprefix("testcases/task/") for name in course_files(loaded)]
    for names in (files_for_tests(loaded), carried):
        assert "data/more/1.in" in names
        assert not [name for name in names if name.startswith(("solution/", "extra/"))]


@pytest.mark.parametrize(
    "target", ["reference/next", "testcases/task/hidden", "testcases/next", "testcases/next/hidden"]
)
def test_no_link_provides_answers(course, target):
    need_system("linux", "darwin")
    course.define(extra="provided: given")
    write(course.folder, {"given/a.py": "", "hidden/secret": ""})
    names = ("assignment.yaml", "hidden.yaml", "hidden/secret", "data/words")
    root = write(course.root / "course", {f"testcases/next/{name}": "" for name in names} | {"reference/next/a.py": ""})
    (course.folder / "given/lib").symlink_to(root / target)
    (course.folder / "given/data").symlink_to(root / "testcases/next/data")
    loaded = assignment.load(course.folder)
    assert list(read_provided_files(loaded)) == ["a.py", "data/words"]
    assert not [name for name in course_files(loaded) if "/lib/" in name]


def test_a_platform_gets_the_linked_inputs_that_a_local_run_has(course):
    need_system("linux", "darwin")
    course.define("", "- {stdout: x}", hidden="- {group: H, points: 1, inputs: hidden/all}")
    write(course.folder / "hidden", {"all/0.in": "", "all/0.ans": "", "large/1.in": "", "large/1.ans": ""})
    (course.folder / "hidden/all/more").symlink_to("../large")
    loaded = assignment.load(course.folder)
    assert len(engine.make_plan(loaded).cases) == 3
    assert "testcases/task/hidden/all/more/1.in" in course_files(loaded)


def test_links_in_a_circle_are_followed_once(tmp_path):
    need_system("linux", "darwin")
    write(tmp_path, {"a/1": "", "b/2": ""})
    for link, target in {"a/b": "b", "b/a": "a", "a/up": "."}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert list(list_files(tmp_path / "a")) == ["1", "b/2"]


@pytest.mark.parametrize(
    ("build", "changed"),
    [
        ("make", "gcc-1/cc"),
        ("cargo build", "rustup/settings.toml"),
        ("cargo build", "rustup/toolchains/stable/bin/rustc"),
    ],
)
def test_a_change_to_a_compiler_behind_another_program_reruns_everything(course, monkeypatch, build, changed):
    need_system("linux", "darwin")
    tools = write(course.root / "tools", dict.fromkeys(("bin/make", "bin/rustup", "gcc-1/cc", changed), "old"))
    for name in ("make", "rustup"):
        (tools / "bin" / name).chmod(0o755)
    (tools / "bin/cc").symlink_to(tools / "gcc-1/cc")
    (tools / "bin/cargo").symlink_to("rustup")
    monkeypatch.setenv("PATH", f"{tools / 'bin'}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("RUSTUP_HOME", str(tools / "rustup"))
    course.define("", "- {stdin: '', stdout: x}", entry=f"{{c: {{file: main.c, build: {build}, run: ./main}}}}")
    before = keys(course)
    assert keys(course) == before
    write(tools, {changed: "newer"})
    assert keys(course).build != before.build


def test_a_change_to_the_template_chooses_the_entry_again(course):
    before = keys(course.define())
    write(course.root / "course/student_template/task/python", {"main.py": "def f(n): print(n)"})
    assert keys(course).build != before.build


def test_a_change_to_an_expected_object_reruns_its_case(course):
    def key_if_it_returns(value):
        course.define("Jar()\nJar.size: int\njars() -> list[Jar]", f"- {{call: jars, returns: {value}}}")
        return keys(course).cases

    assert key_if_it_returns("[{size: 1}]") == key_if_it_returns("[{size: 1}]")
    assert key_if_it_returns("[{size: 1}]") != key_if_it_returns("[{size: 2}]")


def test_a_change_to_course_yaml_reruns_nothing(course):
    before = keys(course.define())
    write(course.root / "course", {"course.yaml": "format: 1\ntimezone: UTC\nreveal: all\nlate: {penalty: 1}"})
    assert keys(course) == before
