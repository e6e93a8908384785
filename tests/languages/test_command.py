import pytest

from grader.model.errors import AuthorError
from tests.support import need_program, verdicts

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
    return course.define("", tests, "limits: {time: 2s, memory: 64MB}", entry=ENTRY)


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_a_c_program_is_built_and_judged(c, level):
    result = c.grade({"work/main (1).c": SOURCE.encode("utf-16")}, level=level)
    assert result.language == "c"
    assert verdicts(result) == ["passed", "wrong", "crashed", "time_limit", "memory_limit"]


def test_the_build_is_confined_too(c):
    result = c.grade({"main.c": f'#include "{c.folder}/public.yaml"\n'})
    assert set(verdicts(result)) == {"not_built"}
    assert "main.c:1" in result.cases[0].message and "a b 42" not in result.cases[0].message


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
