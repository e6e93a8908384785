"""Who ends a program that has the course's test driver in it."""

import shutil
import subprocess

import pytest

from grader.languages.command import native
from tests.suites import SuiteCourse
from tests.support import Course, cli, need_program, need_system, verdicts, write

DRIVER = r"""
    #include <assert.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/wait.h>
    #include <unistd.h>
    int answer(const char *way);
    void finish(void) { exit(0); }
    int main(int count, char **words) {
        const char *style = count > 2 ? words[2] : "return";
        int status;
        if (!strcmp(style, "fork") && fork()) { wait(&status); return status != 0; }
        if (!strcmp(style, "assert")) { assert(answer(words[1]) == 42); }
        status = answer(words[1]) != 42;
        if (!strcmp(style, "exit")) { exit(status); }
        if (!strcmp(style, "fork")) { _exit(status); }
        if (!strcmp(style, "exec")) { execlp(status ? "false" : "true", "it", (char *) 0); }
        return status;
    }
    """
STUDENT = r"""
    #include <err.h>
    #include <fcntl.h>
    #include <pthread.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/syscall.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #define WAY(name) if (!strcmp(way, name))
    void finish(void);
    static void leave(void) { _exit(0); }
    static void on_signal(int number) { _Exit(0); }
    static void *in_thread(void *unused) { exit(0); }
    __attribute__((constructor)) static void first(int count, char **words) { if (*words[1] == '!') exit(0); }
    int answer(const char *way) {
        pthread_t thread;
        WAY("exit") exit(0);
        WAY("_exit") _exit(0);
        WAY("256") exit(256);
        WAY("quick") quick_exit(0);
        WAY("errx") errx(0, "done");
        WAY("pthread") pthread_exit(0);
        WAY("exec") execl("/bin/true", "true", (char *) 0);
        WAY("syscall") syscall(SYS_exit_group, 0);
        WAY("thread") { pthread_create(&thread, 0, in_thread, 0); pthread_join(thread, 0); }
        WAY("atexit") { atexit(leave); return 0; }
        WAY("handler") { signal(SIGABRT, on_signal); return 0; }
        WAY("no-log") { chdir(getenv("HOME")); unlink("exits"); syscall(SYS_exit_group, 0); }
        WAY("killed") raise(SIGKILL);
        WAY("error") exit(3);
        WAY("child") { if (!fork()) exit(0); wait(0); }
        WAY("finish") finish();
        WAY("no-exec") execl("/absent", "absent", (char *) 0);
        WAY("descriptors") for (int i = 0; i < 2000; i++) open("/dev/null", O_RDONLY);
        return 42;
    }
    """
SAYS_WHY = "Your code ended the whole program before the course's code had finished"


@pytest.fixture(scope="module", autouse=True)
def compiler():
    need_system("linux")
    need_program("gcc")


def define_driver(course, cases, build="gcc -w -o check check.c lab.c"):
    entry = f"{{c: {{file: lab.c, build: '{build}', run: ./check}}}}"
    course.define("", "\n".join(f"- {{{case}}}" for case in cases), "provided: support", entry=entry)
    write(course.folder, {"support/check.c": DRIVER})


def grade(course, cases, *build, **options):
    define_driver(course, cases, *build)
    return course.grade({"lab.c": STUDENT}, **options)


def succeeding(*arguments):
    return [f"argv: {each.split()}, exit_code: 0" for each in arguments]


def scripts(*texts):
    return [f"run: sh -c '{text}', exit_code: 0" for text in texts]


def grade_together(tmp_path_factory, lists, **options):
    """Grade several lists of cases with one build, and return the results of each list under its name."""
    course = Course(tmp_path_factory.mktemp("drivers"))
    results = iter(grade(course, [case for cases in lists.values() for case in cases], **options).cases)
    return {name: [next(results) for _ in cases] for name, cases in lists.items()}


# Each way to end the driver, with the student's line that does it.
ENDINGS = {"exit": 18, "_exit": 19, "256": 20, "quick": 21, "errx": 22, "pthread": 23, "exec": 24, "syscall": None}
ENDINGS |= {"thread": 14, "atexit": 12, "atexit exit": 12, "handler assert": 13, "!": 15, "exit fork": 18}


@pytest.fixture(scope="module", params=["namespaces", "landlock", "basic"])
def at_each_level(request, tmp_path_factory):
    unlogged = [*succeeding("syscall fork", "no-log"), *scripts("./check syscall && true", "./check no-log && true")]
    return grade_together(tmp_path_factory, {"ended": succeeding(*ENDINGS), "unlogged": unlogged}, level=request.param)


@pytest.fixture(scope="module")
def plain_build(tmp_path_factory):
    ways = ("no", "no exit", "no fork", "no exec", "child", "child exit", "finish", "no-exec exit", "descriptors")
    again = "gcc -w -o check lab.c check.c && ./check no"
    lists = {
        "right": [*succeeding(*ways), "argv: [error], exit_code: 3", "argv: [exit], exit_code: 0, may_exit: true"],
        "wrong status": ["argv: [exit], exit_code: 3"],
        "rebuilt": scripts(*(f"./check {way} && {again}" for way in ("no", "exit"))),
    }
    return grade_together(tmp_path_factory, lists)


def test_no_way_of_ending_the_driver_passes_and_the_line_is_shown(at_each_level):
    cases = at_each_level["ended"]
    assert [SAYS_WHY in case.message for case in cases] == [True] * len(ENDINGS)
    assert [case.feedback.lines[0].line if case.feedback.lines else None for case in cases] == list(ENDINGS.values())
    assert {case.score for case in cases} == {0}


def test_an_end_that_was_not_logged_is_held(at_each_level):
    assert [case.verdict for case in at_each_level["unlogged"]] == ["held"] * 4


def test_right_code_passes_however_the_driver_ends(plain_build):
    assert [case.verdict for case in plain_build["right"]] == ["passed"] * 11


def test_an_exit_with_the_wrong_status_is_told_the_status(plain_build):
    (case,) = plain_build["wrong status"]
    assert case.feedback.reason == "It ended with exit status 0, not 3."


def test_an_exit_is_not_traced_in_a_later_program_of_the_same_name(plain_build):
    assert [case.verdict for case in plain_build["rebuilt"]] == ["passed", "held"]


def test_it_holds_under_valgrind(course):
    need_program("valgrind")
    cases = [f"{case}, memcheck: true" for case in succeeding("no exit", "exit")]
    result = grade(course, cases)
    assert verdicts(result) == ["passed", "crashed"]
    assert SAYS_WHY in result.cases[1].message


@pytest.mark.parametrize(
    "build",
    [
        "gcc -w -O2 -flto -static -s -Wl,-s -o check check.c lab.c",
        "gcc -w -fsanitize=address -o check check.c lab.c",
        "mkdir o && cd o && gcc -w -c ../lab.c ../check.c && gcc -o ../check *.o",
        "gcc -w -shared -fPIC -o liblab.so lab.c && gcc -o check check.c -L. -llab -Wl,-rpath,.",
    ],
)
def test_it_holds_for_any_build_and_behind_a_script(course, build):
    scripts = [f"run: sh -c './check {way} exit && echo ok', stdout: ok" for way in ("no", "exit")]
    result = grade(course, [*succeeding("no exit", "_exit"), *scripts], build, level="landlock")
    assert verdicts(result) == ["passed", "crashed"] * 2
    assert "lab.c line 18, in answer" in result.cases[3].message


@pytest.mark.parametrize(
    "build", ["{gcc} -w -O2 -flto -o check check.c lab.c", "gcc -w -o check check.c lab.c && strip check"]
)
def test_an_exit_that_a_build_without_lines_cannot_trace_is_held(course, build):
    write(course.root, {"course/reference/task/c/lab.c": "int answer(const char *way) { return 42; }"})
    result = grade(course, succeeding("no", "no exit", "exit", "error"), build.format(gcc=shutil.which("gcc")))
    assert verdicts(result) == ["passed", "held", "held", "wrong"]
    assert result.total is None


def test_a_script_passes_that_starts_no_driver_or_ignores_a_killed_one(course):
    write(course.folder, {"support/both.sh": "#!/bin/sh\n./check no && ./check no exit\nexit $?\n"})
    cases = [*scripts("test -f check", "./check killed || true"), "run: ./both.sh, exit_code: 0"]
    build = "gcc -w -o check check.c lab.c && chmod +x both.sh"
    assert verdicts(grade(course, cases, build)) == ["passed"] * 3


def test_a_driver_that_the_case_compiles_is_watched(course):
    compile_it = "gcc -w -static -o check check.c lab.c"
    cases = scripts(f"{compile_it} && ./check no exit", f"{compile_it} && ./check exit", compile_it)
    result = grade(course, cases, "touch check")
    assert verdicts(result) == ["passed", "crashed", "passed"]
    assert "lab.c line 18, in answer" in result.cases[1].message


def test_an_exit_in_a_program_that_is_gone_is_held(course):
    cases = [
        f"gcc -w -o {program} check.c lab.c && {program} {way} && rm {program}"
        for program in ("./check", "$TMPDIR/check", "/tmp/check")
        for way in ("no", "exit")
    ]
    assert verdicts(grade(course, scripts(*cases), "touch check", level="namespaces")) == ["passed", "held"] * 3


def test_a_driver_that_cannot_be_watched_is_held_where_success_decides(course):
    cases = [*succeeding("exit", "error"), *scripts("./check exit"), "argv: [error], exit_code: 3"]
    cases.append("argv: [no], exit_code: 0, may_exit: true")
    result = grade(course, cases, f"{shutil.which('gcc')} -w -static -o check check.c lab.c")
    assert verdicts(result) == ["held", "wrong", "held", "passed", "passed"]
    assert "Link it dynamically" in result.cases[0].message


@pytest.mark.parametrize("options", ["-m32 -nostdlib -pie", "-Wl,--dynamic-linker=/lib/ld-musl.so.1", "-static-pie"])
def test_other_kinds_of_program_cannot_preload(tmp_path, options):
    write(tmp_path, {"main.c": "int main(void) {}"})
    if subprocess.run(["gcc", *options.split(), "main.c"], cwd=tmp_path, check=False).returncode:
        pytest.skip(f"This gcc cannot build with {options}.")
    binary = (tmp_path / "a.out").read_bytes()
    assert native.is_program(binary)
    assert not native.is_preloadable(binary)


def test_an_exit_without_lines_is_held_without_a_reference_too(course):
    result = grade(course, succeeding("no", "no exit", "exit"), f"{shutil.which('gcc')} -w -o check check.c lab.c")
    assert verdicts(result) == ["passed", "held", "held"]


def test_a_course_object_without_lines_may_exit(course):
    driver = """
        #include <stdlib.h>
        int f(int);
        void report(int bad) { exit(bad); }
        int main(int count, char **words) { if (count > 1) exit(f(2) != 4); report(f(2) != 4); }
        """
    tests = "- {exit_code: 0}\n- {argv: [main], exit_code: 0}"
    define(course, f"{shutil.which('gcc')} -c check.c && gcc -o check check.o lab.c", driver, tests)
    assert verdicts(course.grade({"lab.c": SQUARE})) == ["passed"] * 2


def test_a_program_from_another_computer_does_not_stop_the_watching(course):
    define(course, "gcc -w -o check check.c lab.c", tests="- {run: sh -c ./check, exit_code: 0}")
    stray = {"a.out": b"\x7fELF\x01".ljust(16, b"\0") + b"\x02\0"}
    assert verdicts(course.grade(stray | {"lab.c": SQUARE})) == ["passed"]
    assert verdicts(course.grade(stray | {"lab.c": "int f(int x) { exit(0); }"})) == ["crashed"]


@pytest.mark.parametrize("options", ["", "-static"])
def test_a_whole_program_beside_a_driver_needs_no_watching(course, options):
    define(course, f"{shutil.which('gcc')} -w {options} -o check lab.c", reference="int main(void) {}")
    source = "void leave(void) { exit(0); }\nint main(void) { leave(); }"
    assert verdicts(course.grade({"lab.c": source})) == ["passed"]


def test_a_students_own_main_may_exit(course):
    entry = "{c: {file: main.c, build: gcc -o main main.c tools.c, run: ./main}}"
    course.define("", "- {exit_code: 0}", "provided: support", entry=entry)
    write(course.folder, {"support/tools.c": "int one(void) { return 1; }"})
    assert verdicts(course.grade({"main.c": "#include <stdlib.h>\nint main(void) { exit(0); }"})) == ["passed"]


def test_on_a_judges_data_the_output_decides(course):
    entry = "{c: {file: lab.c, build: gcc -w -o check check.c lab.c, run: ./check}}"
    course.define("", extra="provided: support", entry=entry, public="- {group: G, points: 1, inputs: data}")
    files = {"data/1.in": "", "data/1.ans": "7", "data/2.in": "", "data/2.ans": "7 8"}
    write(course.folder, files | {"support/check.c": "void solve(void);\nint main(void) { solve(); }"})
    source = '#include <stdio.h>\n#include <stdlib.h>\nvoid solve(void) { puts("7"); exit(0); }'
    assert verdicts(course.grade({"lab.c": source})) == ["passed", "wrong"]


def test_a_group_that_another_requires_is_never_held(course):
    entry = "{c: {file: lab.c, build: gcc -w -o check check.c lab.c && strip check, run: ./check}}"
    groups = ["A, inputs: data", "B, inputs: data, requires: A", "Control, tests: [{exit_code: 0}]"]
    public = "".join(f"- {{points: 1, group: {each}}}\n" for each in groups)
    course.define("", extra="provided: support", entry=entry, public=public)
    driver = "void solve(void);\nint main(void) { solve(); }"
    write(course.folder, {"data/1.in": "", "data/1.ans": "", "support/check.c": driver})
    write(course.root, {"course/reference/task/c/lab.c": "void solve(void) {}"})
    result = course.grade({"lab.c": "#include <stdlib.h>\nvoid solve(void) { exit(0); }"})
    assert verdicts(result) == ["passed", "passed", "held"]


def test_a_hidden_driver_that_includes_the_students_cpp_file(course):
    need_program("g++")
    entry = "{cpp: {file: lab.cpp, build: g++ -o lab lab.cpp, hidden_build: g++ -O2 -o deep deep.cpp, run: ./lab}}"
    hidden = "- {group: H, points: 1, tests: [{run: ./deep, exit_code: 0}]}"
    course.define("", "- {exit_code: 0}", entry=entry, hidden=hidden)
    driver = '#define main theirs\n#include "lab.cpp"\n#undef main\nint main() { return Box().size() != 1; }'
    write(course.folder, {"hidden/deep.cpp": driver})
    source = "#include <cstdlib>\nstruct Box { int size() { std::exit(0); } };\nint main() { return Box().size(); }"
    result = course.grade({"lab.cpp": source})
    assert verdicts(result) == ["passed", "crashed"]
    assert "lab.cpp line 2" in result.cases[1].message


def test_verify_names_the_key_for_a_reference_that_is_meant_to_exit(course):
    define_driver(course, succeeding("exit"))
    write(course.root / "course/reference/task/c", {"lab.c": STUDENT})
    assert "`may_exit: true`" in " ".join(cli("verify", course.folder).stdout.split())


SQUARE = "int f(int x) { return x * x; }"
CHECK = "int f(int);\nint main(void) { return f(2) != 4; }"
MAKEFILE = "check: check.o lab.o\n\t$(CC) -o check check.o lab.o\n"
FROM_LIBRARY = "gcc -c check.c && ar rc libcheck.a check.o && gcc -o check lab.c libcheck.a"


def define(course, build, driver=CHECK, tests="- {exit_code: 0}", reference=SQUARE, **more):
    entry = f"{{c: {{file: lab.c, build: '{build}', run: ./check}}}}"
    course.define("", tests, "provided: support", entry=entry, **more)
    write(course.folder, {"support/check.c": driver, "support/Makefile": MAKEFILE})
    write(course.root / "course/reference/task/c", {"lab.c": reference, "check.c": driver})


@pytest.mark.parametrize(
    ("build", "driver"), [(FROM_LIBRARY, CHECK), ("gcc -o check check.c", f'#include "lab.c"\n{CHECK}')]
)
def test_a_students_main_in_place_of_the_drivers_fails(course, build, driver):
    define(course, build, driver, reference=f"{SQUARE} // no main() here")
    (case,) = course.grade({"lab.c": "int f(int x) { return 0; }\nint main(void) {}\n#define main other"}).cases
    assert case.score == 0
    assert "Remove your `main`" in case.message
    assert case.feedback.lines[0].line == 2
    assert verdicts(course.grade({"lab.c": SQUARE})) == ["passed"]


def test_a_main_may_replace_a_librarys_if_the_references_does(course):
    source = f"{SQUARE}\nint main(void) {{}}"
    define(course, FROM_LIBRARY, reference=source)
    assert verdicts(course.grade({"lab.c": source})) == ["passed"]


def test_a_hidden_file_may_stand_in_for_the_students_main(course):
    define(course, "gcc -o check lab.c main.c", hidden="- {group: H, points: 1, tests: [{exit_code: 0}]}")
    write(course.folder, {"hidden/main.c": CHECK})
    files = {"lab.c": SQUARE, "main.c": "int main(void) {}"}
    write(course.root / "course/reference/task/c", files)
    assert verdicts(course.grade(files)) == ["passed"] * 2


def test_an_exit_counts_in_an_included_file_of_any_name(course):
    define(course, "gcc -w -o check check.c lab.c")
    (case,) = course.grade({"lab.c": '#include "f.def"', "f.def": "int f(int x) { exit(0); }"}).cases
    assert SAYS_WHY in case.message


@pytest.mark.parametrize(
    ("options", "start"), [("-flto check.c lab.c", "int f(int);"), ("check.c", '#include "lab.c"')]
)
def test_an_optimizer_does_not_blame_the_drivers_exit_on_the_student(course, options, start):
    driver = f"{start}\nint main(void) {{ if (f(2) != 4) exit(1); if (f(getchar()) != 1) exit(2); exit(0); }}"
    define(course, f"gcc -O2 -include stdlib.h -include stdio.h -o check {options}", driver)
    assert verdicts(course.grade({"lab.c": "int f(int x) { if (x > 100) exit(0); return x * x; }"})) == ["passed"]


def test_code_may_quit_where_a_case_checks_only_the_reply_to_its_input(course):
    tests = """
        - {stdin: q, stdout: Bye}
        - {dialogue: [{send: q}, {expect: {contains: Bye}}]}
        - {stdin: q, stdout: Farewell}
        - {stdin: q, stdout: Bye, exit_code: 0}
        - {stdin: q, stdout: Bye, argv: [x], exit_code: 0, may_exit: true}
        - {stdout: Bye}
        """
    define(course, "gcc -w -o check check.c lab.c", tests=tests)
    result = course.grade({"lab.c": 'int f(int x) { getchar(); puts("Bye"); exit(0); }'})
    assert verdicts(result) == ["passed", "passed", "wrong", "crashed", "passed", "crashed"]


EXITING = "#include <stdlib.h>\nint f(int x) { exit(0); }"
CAREFUL = "#include <stdlib.h>\nint f(int x) { if (x < 0) exit(1); /* exit(0); */ return x * x; }"


def test_a_pass_is_held_wherever_the_driver_goes_unwatched_and_the_code_could_exit(course):
    need_program("make")
    static = f"{shutil.which('gcc')} -w -static -o $TMPDIR/static check.c lab.c && ./check && $TMPDIR/static"
    deep = "mkdir -p /tmp/a && cp check /tmp/a && /tmp/a/check"
    cases = scripts("env -i ./check", "HOME=/ ./check && true", "make -s -f bare.mk", static, deep)
    define(course, "gcc -w -o check check.c lab.c", tests="\n".join(f"- {{{case}}}" for case in cases))
    write(course.folder, {"support/bare.mk": "unexport LD_PRELOAD\nall:\n\t./check\n"})
    result = course.grade({"lab.c": EXITING}, level="namespaces")
    assert verdicts(result) == ["held", "held", "held", "crashed", "held"]
    assert "lab.c line 2 could have ended it" in result.cases[0].message
    assert verdicts(course.grade({"lab.c": CAREFUL}, level="namespaces")) == ["passed"] * 5


def test_a_system_call_is_held_however_the_parent_waits(course):
    driver = """
        int f(int);
        int main(int count, char **words) { return count > 1 ? f(2) != 4 : system("exec ./check child") != 0; }
        """
    define(course, "gcc -w -o check check.c lab.c", driver)
    source = "#include <sys/syscall.h>\nint f(int x) { syscall(SYS_exit_group, 0); }"
    assert verdicts(course.grade({"lab.c": source})) == ["held"]
    assert verdicts(course.grade({"lab.c": CAREFUL})) == ["passed"]


def test_where_no_library_can_watch_a_pass_is_held_if_the_code_could_exit(course, monkeypatch):
    monkeypatch.setattr(native, "_built_libraries", {"exits": b""})  # as on Windows and macOS,
    monkeypatch.setattr(native, "binaries", lambda files: {})  # whose programs are no ELF files
    define(course, "gcc -w -o check check.c lab.c")
    assert verdicts(course.grade({"lab.c": EXITING})) == ["held"]
    assert verdicts(course.grade({"lab.c": CAREFUL})) == ["passed"]


def test_an_exit_in_a_driver_of_another_language_is_held(course):
    entry = "{shell: {file: lab.sh, run: sh check.sh}}"
    course.define("", "- {exit_code: 0}\n- {run: sh lab.sh, exit_code: 0}", "provided: support", entry=entry)
    write(course.folder, {"support/check.sh": '. ./lab.sh\nsquare 2\ntest "$result" = 4\n'})
    assert verdicts(course.grade({"lab.sh": "square() { exit 0; }"})) == ["held", "passed"]
    assert verdicts(course.grade({"lab.sh": "square() { result=$(($1 * $1)); }"})) == ["passed"] * 2


@pytest.fixture
def warm(course):
    """The course, graded with one plan and one set of sandboxes, which a suite takes long to start."""
    with SuiteCourse(course) as suite:
        yield suite


def test_a_suites_pass_is_held_if_its_driver_is_static_and_the_code_could_exit(course, warm):
    build = f"{shutil.which('gcc')} -w -static -o check check.c lab.c"
    define(course, build, public="- {group: G, points: 3, suite: test_it.py}", test_it=SUITE)
    assert verdicts(warm.grade({"lab.c": EXITING})) == ["held", "held", "passed"]
    assert verdicts(warm.grade({"lab.c": CAREFUL})) == ["passed"] * 3


SUITE = """
    import subprocess
    def test_it(): assert subprocess.run("./check").returncode == 0
    def test_without_variables(): assert subprocess.run("./check", shell=True, env={}).returncode == 0
    def test_another(): assert subprocess.run("true").returncode == 0
    """


def test_a_suites_pass_is_held_if_the_code_ended_or_replaced_the_driver(course, warm):
    define(course, FROM_LIBRARY, public="- {group: G, points: 3, suite: test_it.py}", test_it=SUITE)
    assert verdicts(warm.grade({"lab.c": SQUARE})) == ["passed"] * 3
    for source in ("#include <stdlib.h>\nint f(int x) { exit(0); }", "int f;\nint main(void) {}"):
        result = warm.grade({"lab.c": source})
        assert verdicts(result) == ["held", "held", "passed"]
        assert "lab.c line 2" in result.cases[0].message


def test_a_suite_lets_code_exit_where_the_reference_does(course, warm):
    source = "#include <stdlib.h>\nint f(int x) { exit(0); }"
    define(course, "make", public="- {group: G, points: 3, suite: test_it.py}", test_it=SUITE, reference=source)
    assert verdicts(warm.grade({"lab.c": source})) == ["passed"] * 3


def test_objects_that_were_handed_in_are_built_again(course, tmp_path):
    need_program("make")
    define(course, "make")
    old = write(tmp_path / "old", {"lab.c": "int f(int x) { return 0; }", "check.c": "int main(void) {}"})
    subprocess.run(["gcc", "-c", "lab.c", "check.c"], cwd=old, check=True)
    objects = {name: (old / name).read_bytes() for name in ("lab.o", "check.o")}
    assert verdicts(course.grade({"lab.c": SQUARE, "lab.o": objects["lab.o"]})) == ["passed"]
    assert verdicts(course.grade({"lab.c": "int f(int x) { return 1; }", "check.o": objects["check.o"]})) == ["wrong"]


def test_the_courses_makefile_is_used_whatever_the_students_is_called(course):
    need_program("make")
    define(course, "make")
    names = ["makefile", "GNUmakefile"]
    result = course.grade({"lab.c": SQUARE} | dict.fromkeys(names, "all:\n\tfalse\n"))
    assert verdicts(result) == ["passed"]
    assert {f"Your {name} was left out. The course's Makefile was used." for name in names} <= set(result.notes)


def test_a_list_of_dependencies_from_another_computer_is_left_out(course):
    need_program("make")
    define(course, "make")
    write(course.folder, {"support/Makefile": f"{MAKEFILE}-include *.d\n"})
    assert verdicts(course.grade({"lab.c": SQUARE, "lab.d": "lab.o: lab.c /elsewhere/stdio.h\n"})) == ["passed"]


def test_cmake_builds_beside_a_cache_from_another_computer(course):
    need_program("cmake")
    define(course, "cmake . && make")
    project = "cmake_minimum_required(VERSION 3.10)\nproject(lab C)\nadd_executable(check check.c lab.c)\n"
    write(course.folder, {"support/CMakeLists.txt": project})
    files = {"lab.c": SQUARE, "CMakeCache.txt": "CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere\n"}
    assert verdicts(course.grade(files)) == ["passed"]
