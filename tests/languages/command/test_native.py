"""C and C++: test drivers, the student's line, and memory."""

import shutil

import pytest

from tests.support import need_program, need_system, verdicts, write

FAULTS = r"""
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    char *kept;
    int length(char *text) { return strlen(text); }
    int deep(int n) { return deep(n + 1) + 1; }
    int main(int count, char **words) {
        int *block = malloc(8), unset;
        switch (words[1][0]) {
            case 'n': return length(kept);
            case 'd': return deep(0);
            case 'o': block[2] = 1; break;
            case 'f': free(block); return printf("%d", *block) < 0;
            case 'u': if (unset == 7) { puts("seven"); } break;
            case 'l': block = NULL; break;
            case 'k': kept = strdup("four"); break;
            case 'e': puts("test 2 of 3 failed"); free(block); return 1;
        }
        free(block);
    }
    """
ENTRY = "{c: {build: gcc -w -o main main.c, run: ./main}}"


@pytest.fixture(autouse=True)
def compiler():
    need_system("linux")
    need_program("gcc")


def cases(letters, more=""):
    return "\n".join(f"- {{argv: [{letter}], exit_code: 0{more}}}" for letter in letters)


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_a_crash_names_the_students_line_and_a_wrong_status_shows_the_output(course, level):
    null, deep, status = course.define("", cases("nde"), entry=ENTRY).grade({"main.c": FAULTS}, level=level).cases
    assert [line.partition(":")[0] for line in null.feedback.trace] == [
        "main.c line 10, in main",
        "main.c line 5, in length",
    ]
    assert "main.c line 6, in deep" in deep.message
    assert "printed   test 2 of 3 failed\nIt ended with exit status 1, not 0." in status.message


def test_memcheck_names_each_fault_with_its_line(course):
    need_program("valgrind")
    result = course.define("", cases("xofulk", ", memcheck: true"), entry=ENTRY).grade({"main.c": FAULTS})
    assert verdicts(result) == ["passed", "crashed", "crashed", "crashed", "wrong", "wrong"]
    said = [(case.feedback.reason.partition(".")[0], case.feedback.lines[0].line) for case in result.cases[1:]]
    assert said == [
        ("It wrote to memory outside an array or a block", 12),
        ("It read memory that had been freed already", 13),
        ("It used a variable, or new memory, that had not been given a value", 14),
        ("It never freed 8 bytes of memory", 8),
        ("It never freed 5 bytes of memory", 16),
    ]


def test_memcheck_works_in_a_dialogue_at_landlock_and_passes_what_a_library_keeps(course):
    need_program("valgrind", "g++")
    source = (
        "#include <iostream>\nint main() { std::ios::sync_with_stdio(false); int n; std::cin >> n; std::cout << n; }"
    )
    entry = "{cpp: {build: g++ -o main main.cpp, run: ./main}}"
    course.define("", '- {dialogue: [{send: "7"}, {expect: "7"}], exit_code: 0, memcheck: true}', entry=entry)
    assert verdicts(course.grade({"main.cpp": source}, level="landlock")) == ["passed"]


def test_without_valgrind_there_is_no_score(course, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **more: None if name == "valgrind" else which(name, **more))
    result = course.define("", cases("x", ", memcheck: true"), entry=ENTRY).grade({"main.c": FAULTS})
    assert result.score is None
    assert "apt-get install valgrind" in result.cases[0].message


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_sanitizers_pass_right_code_and_name_a_fault(course, level):
    entry = "{c: {build: 'gcc -w -fsanitize=address,undefined -o main main.c', run: ./main}}"
    course.define("", f"{cases('xf')}\n- {{run: sh -c './main x; exit', exit_code: 0}}", entry=entry)
    result = course.grade({"main.c": FAULTS}, level=level)
    assert verdicts(result) == ["passed", "crashed", "passed"]
    assert "It read memory that had been freed already.\nmain.c line 13, in main" in result.cases[1].message


MORE_FAULTS = r"""
    #include <stdio.h>
    #include <stdlib.h>
    struct Animal { int legs; };
    struct Bird : Animal { int feathers[9]; };
    int main(int count, char **words) {
        int row[2] = {0, 0}, *kept = row, big = 2147483646;
        switch (words[1][0]) {
            case 'v': delete (Animal *) new Bird; break;
            case 's': { int inner = 1; kept = &inner; } break;
            case 'm': kept = (int *) malloc(1 - count); break;
            case 'o': big += count; break;
            case 'i': row[count] = 1; break;
            case 'z': big /= count - 2; break;
            case 'l': new int[3]; break;
        }
        printf("%d", *kept);
    }
    """
SANITIZED = "{cpp: {build: 'g++ -w -fsanitize=address,undefined -o main main.cpp', run: ./main}}"


def test_each_report_of_a_sanitizer_has_its_own_sentence_and_line(course):
    need_program("g++")
    hiding = "- {run: sh -c './main o; true', exit_code: 0}\n- {argv: [o], dialogue: [{waits: false}]}"
    result = course.define("", f"{cases('vsmoiz')}\n{hiding}", entry=SANITIZED).grade({"main.cpp": MORE_FAULTS})
    overflow = ("undefined: signed integer overflow: ", 11)
    wanted = [("virtual destructor", 8), ("no longer exists", 16), ("negative amount", 10), overflow]
    wanted += [("index 2 out of bounds", 12), ("divided by zero", 13), overflow, overflow]
    for case, (words, line) in zip(result.cases, wanted, strict=True):
        assert words in case.feedback.reason
        assert case.feedback.lines[0].line == line


def test_memcheck_beside_a_sanitizer_finds_what_either_does(course):
    need_program("g++", "valgrind")
    course.define("", cases("xls", ", memcheck: true"), entry=SANITIZED)
    result = course.grade({"main.cpp": MORE_FAULTS})
    assert verdicts(result) == ["passed", "wrong", "crashed"]
    assert "It never freed 12 bytes" in result.cases[1].message


def test_memcheck_follows_a_script_even_to_a_static_program(course):
    need_program("valgrind")
    tests = "\n".join(f"- {{run: sh both.sh, argv: [{way}], stdout: done, memcheck: true}}" for way in "xl")
    course.define("", tests, "provided: support", entry=ENTRY.replace("-w", "-w -static"))
    write(course.folder, {"support/both.sh": "mkdir sub && cd sub && timeout 60 ../main $1 | cat; echo done"})
    result = course.grade({"main.c": FAULTS})
    assert verdicts(result) == ["passed", "wrong"]
    assert "never freed 8 bytes of memory. The largest part was taken here:\nmain.c line 8" in result.cases[1].message
    confined = course.grade({"main.c": FAULTS}, level="landlock")
    assert confined.score is None
    assert "grade at the level `namespaces`" in confined.cases[0].message


def test_a_pattern_for_the_file_may_fit_several_suffixes(course):
    course.define("", cases("x"), entry="{c: {file: '*.[ch]', build: gcc *.c, run: ./a.out}}")
    assert verdicts(course.grade({"any.c": "int main(void) {}"})) == ["passed"]


def test_a_compile_error_shows_the_line(course):
    result = course.define("", cases("x"), entry=ENTRY).grade(
        {"main.c": "int main(void) {\n    return x;\n}\nint y = z;"}
    )
    assert result.cases[0].message.startswith("It does not compile.\nmain.c line 2:    return x;\n")
    assert result.cases[0].message.endswith("There is 1 more error; fix this one first.")


def test_a_driver_that_does_not_build_costs_its_own_cases_and_cannot_be_handed_in(course):
    entry = "{c: {file: main.c, build: 'gcc -o main main.c && { gcc -o check check.c || true; }', run: ./main}}"
    course.define("", "- {exit_code: 0}\n- {run: ./check, exit_code: 0}", "provided: support", entry=entry)
    write(course.folder, {"support/check.c": "int twice(int);\nint main(void) { return twice(0); }"})
    result = course.grade({"main.c": "int main(void) {}", "check": "#!/bin/sh\nexit 0"})
    assert verdicts(result) == ["passed", "crashed"]
    assert "Building it did not make ./check.\nThe course's check.c does not compile" in result.cases[1].message
    assert "twice" in result.cases[1].message
