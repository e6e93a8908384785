"""Which programs a build script cannot do without."""

import pytest

from grader.languages.command.tools import missing_programs


@pytest.mark.parametrize(
    "script",
    [
        "absent",
        "cd src && absent a.c",
        "for f in *.c; do absent $f; done; echo built",
        "if true; then absent; fi",
        "(absent 2>/dev/null) | cat",
        "cat a\nA=1 env B=2 absent",
        "absent || exit 1",
        "2>log absent",
        "cat `absent --flags` a.c",
        "cat $(absent --flags) a.c",
        r"find . -name '*.c' -exec absent {} \;",
        "command -v absent || exit 1; absent a.c",
        "case $A in a|b) absent;; other) cat;; esac",
    ],
)
def test_a_missing_program_is_found_wherever_it_stands(script):
    assert missing_programs(script) == ["absent"]


@pytest.mark.parametrize(
    "script",
    [
        "echo absent 'a; absent' > absent 2>&1 # then; absent",
        "./absent && bin/absent",
        "absent a.c || cat a.c",
        "cat a.c && absent main || true",
        "if command -v absent; then absent a.c; else cat a.c; fi",
        "absent() { cat a; }; absent",
        "cat $(cat flags) absent \\\n absent",
        "echo $((absent + 1)) ';' absent",
        "cat > a <<END\nabsent\nEND",
        "PATH=.:$PATH; absent",
        "$CC a.c",
        r"find . \( -name a \) -exec cat {} \; -print",
    ],
)
def test_a_build_that_can_work_lacks_no_program(script):
    assert missing_programs(script) == []
