import json

import pytest

from grader.model.errors import AuthorError
from tests.support import cli, need_program, verdicts, write

ENTRY = "{c: {build: gcc -o main main.c, run: ./main}}"
SOURCE = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
int main(int argc, char **argv) {
    int n;
    scanf("%d", &n);
    if (n == 0) *(volatile int *) 0 = 1;
    for (time_t end = time(0) + 20; n == 1 && time(0) < end; ) {}
    if (n == 2) { memset(malloc(400 << 20), 1, 400 << 20); }
    printf("%s %d\\n", argv[1], 2 * n);
}
"""


@pytest.fixture
def c(course):
    need_program("gcc")
    tests = "\n".join(f"- {{stdin: '{n}', argv: [a b], stdout: a b 42}}" for n in (21, 3, 0, 1, 2))
    return course.define("", tests, "limits: {time: 0.5s, memory: 64MB}", entry=ENTRY)


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_a_c_program_is_built_and_judged(c, level):
    result = c.grade({"work/main (1).c": SOURCE.encode("utf-16")}, level=level)
    assert result.language == "c"
    assert verdicts(result) == ["passed", "wrong", "crashed", "time_limit", "memory_limit"]


def test_the_build_is_confined_too(c):
    result = c.grade({"main.c": f'#include "{c.folder}/public.yaml"\n'})
    assert set(verdicts(result)) == {"not_built"}
    assert "main.c line 1" in result.cases[0].message and "a b 42" not in result.cases[0].message


def test_a_missing_compiler_is_not_the_students_fault(course):
    course.define("", "- {stdout: x}", entry=ENTRY.replace("gcc", "no-such-compiler"))
    assert course.grade({"main.c": SOURCE}).score is None


def test_a_call_is_the_authors_error(course):
    with pytest.raises(AuthorError, match=r"public\.yaml:\d+: In c, cases can only run the program"):
        course.define(entry=ENTRY).grade({"main.c": SOURCE})


def test_a_project_with_folders_is_built_from_its_top(course):
    need_program("gcc")
    entry = "{c: {file: src/*.c, build: mkdir bin && gcc -Iinclude -o bin/main src/*.c, run: bin/main}}"
    files = {"p/src/a.c": '#include "n.h"\nint main() { return N; }', "p/include/n.h": "#define N 3", "old/a.c": "?"}
    assert course.define("", "- {exit_code: 3}", entry=entry).grade(files).score == 10


def shell_entry(build, run="./main", file="main.sh"):
    return json.dumps({"other": {"file": file, "build": build, "run": run}})


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_java_is_built_and_run_by_commands(course, level):
    need_program("javac", "java")
    source = """public class A {
        static byte[] garbage;
        public static void main(String[] args) {
            for (int i = 0; i < 4000; i++) garbage = new byte[100_000];
            System.out.println(java.util.UUID.randomUUID().version());
        }
    }"""
    course.define(
        "", "- {stdout: '4'}", "limits: {memory: 256MB}", entry=shell_entry("javac A.java", "java A", "A.java")
    )
    assert verdicts(course.grade({"A.java": source}, level=level)) == ["passed"]


def test_make_finds_nothing_to_build_again_in_a_case(course):
    need_program("make")
    rules = "".join(f"{number}: {number + 1}\n\tsleep 0.02; cp $< $@\n" for number in range(8))
    files = {"Makefile": f"{rules}8: main.sh\n\tsleep 0.02; cp $< $@\n".encode(), "main.sh": "a" * 2**21}
    course.define("", "- {exit_code: 0}", entry=shell_entry("make", "make --question"))
    assert verdicts(course.grade(files)) == ["passed"]


def test_a_builds_error_does_not_name_the_scratch_folder(course):
    course.define("", "- {exit_code: 0}", entry=shell_entry('echo "Compiling ($PWD)"; false'))
    assert course.grade({"main.sh": ""}).cases[0].message == "It does not compile.\nCompiling (.)"


def test_a_toolchain_finds_its_home_in_the_sandbox(course, tmp_path, monkeypatch):
    script = '#!/bin/sh\ncat "$RUSTUP_HOME/chosen" "$CONDA_PREFIX/lib/part"'
    files = {"bin/tool": script, "conda-meta/history": "", "lib/part": "b", "home/chosen": "a"}
    prefix = write(tmp_path / "tools", files)
    (prefix / "bin/tool").chmod(0o755)
    (prefix / "bin/rustup").hardlink_to(prefix / "bin/tool")
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    monkeypatch.setenv("RUSTUP_HOME", str(prefix / "home"))
    course.define("", "- {stdout: ab}", entry=shell_entry("true", "tool"))
    assert verdicts(course.grade({"main.sh": ""})) == ["passed"]


@pytest.mark.parametrize("build", ["cargo > made", "sh build.sh"])
def test_cargo_from_rustup_can_be_started_and_finds_rustc(course, tmp_path, monkeypatch, build):
    script = "#!/bin/sh\ncase $0 in */cargo) exec rustc;; *) echo compiled;; esac"
    prefix = write(tmp_path / "tools", {"bin/rustup": script, "home/settings.toml": ""})
    (prefix / "bin/rustup").chmod(0o755)
    for name, target in {"cargo": "rustup", "rustc": "rustup", "dangling": "absent"}.items():
        (prefix / "bin" / name).symlink_to(target)
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    monkeypatch.setenv("RUSTUP_HOME", str(prefix / "home"))
    course.define("", "- {stdout: compiled}", "provided: support", entry=shell_entry(build, "cat made"))
    write(course.folder, {"support/build.sh": "cargo > made"})
    assert verdicts(course.grade({"main.sh": ""})) == ["passed"]


@pytest.mark.parametrize(
    "build",
    [
        "for f in *.sh; do cp $f main; done",
        "if [ -f main.sh ]; then cp main.sh main; fi",
        "(cp main.sh main)",
        "export TARGET=main; cp main.sh $TARGET",
        "set -e\n# One file\ncp main.sh main",
    ],
)
def test_a_build_may_start_with_shell_syntax(course, build):
    course.define("", "- {stdout: hi}", entry=shell_entry(build))
    assert verdicts(course.grade({"main.sh": "#!/bin/sh\necho hi\n"})) == ["passed"]


@pytest.mark.parametrize("build", ["true && absent main.sh", "CC=absent; $CC main.sh", "sh -c 'absent main.sh'"])
def test_a_missing_program_is_status_3(course, build):
    course.define("", "- {stdout: hi}", entry=shell_entry(build))
    done = cli("grade", course.folder, course.submit({"main.sh": ""}))
    assert done.returncode == 3
    assert "need the program `absent`" in done.stdout


@pytest.mark.parametrize("build", ["sh main.sh", "./configure"])
def test_a_program_that_only_the_student_asks_for_is_their_fault(course, build):
    course.define("", "- {stdout: hi}", entry=shell_entry(build))
    assert verdicts(course.grade({"main.sh": "absent"})) == ["not_built"]
