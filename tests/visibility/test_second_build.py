"""Sources in hidden/, which join a build that only hidden cases use."""

import pytest

from grader import assignment, engine
from grader.authoring import bundle
from grader.engine.cache.keys import make_keys
from grader.model.errors import AuthorError
from tests.support import grade, need_program, verdicts, write

DRIVER = '#include <stdio.h>\nint %s(int);\nint main(void) { printf("%%d", %s(%d)); }\n'
TWICE, HALF = "int twice(int n) { return 2 * n; }\n", "int half(int n) { return n / 2; }\n"
FILES = {
    "assignment.yaml": """
        format: 1
        title: T
        provided: support
        entry:
          c:
            file: m.c
            build: gcc -o open open.c m.c
            hidden_build: |
              gcc -o zebra zebra.c m.c
            run: ./open
    """,
    "public.yaml": """
        - {group: G, points: 1, tests: [{run: ./open, stdout: '4'}, {run: ls, stdout: {tokens: m.c open open.c}}]}
    """,
    "hidden.yaml": """
        - {group: H, points: 1, tests: [{run: ./zebra, stdout: '43210'}, {run: cat answer.txt, exit_code: 1}]}
    """,
    "support/open.c": DRIVER % ("twice", "twice", 2),
    "hidden/zebra.c": DRIVER % ("half", "half", 86420),
    "hidden/answer.txt": "43210",
}


@pytest.fixture
def folder(tmp_path):
    need_program("gcc")
    write(tmp_path, {"reference/a/c/m.c": TWICE + HALF, "student_template/a/c/m.c": ""})
    return write(tmp_path / "testcases/a", FILES)


def test_only_hidden_cases_have_the_second_build_and_it_has_only_sources(folder, tmp_path):
    assert verdicts(grade(folder, tmp_path / "reference/a/c")) == ["passed"] * 4


def test_a_second_build_that_fails_is_quoted_to_staff_only(folder, tmp_path):
    result = grade(folder, write(tmp_path / "ann", {"m.c": TWICE}))
    assert verdicts(result) == ["passed", "passed", "crashed", "crashed"]
    assert "zebra.c line 3" in result.staff_notes[0]
    assert "does not compile with the hidden tests" in result.for_student().notes[0]
    assert "zebra" not in repr(result.for_student())


def test_without_a_command_of_its_own_it_repeats_the_first(folder, tmp_path):
    files = {
        "assignment.yaml": FILES["assignment.yaml"].split("hidden_build")[0] + "run: ./open",
        "public.yaml": "- {group: G, points: 1, tests: [{stdout: '4'}]}",
        "hidden.yaml": "- {group: H, points: 1, tests: [{stdout: '43210'}]}",
        "hidden/open.c": FILES["hidden/zebra.c"],
    }
    assert verdicts(grade(write(folder, files), tmp_path / "reference/a/c")) == ["passed"] * 2


def test_the_bundle_has_neither_the_sources_nor_the_command(folder, tmp_path):
    bundle.export(assignment.load(folder), "c", write(tmp_path / "out", {}))
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file() and b"zebra" in path.read_bytes()]


def test_a_changed_source_is_graded_again(folder):
    def key():
        return make_keys(engine.make_plan(assignment.load(folder)), "basic").cases["1.0"]

    before = key()
    write(folder, {"hidden/zebra.c": ""})
    assert key() != before


def test_a_source_may_not_replace_the_students(folder):
    with pytest.raises(AuthorError, match="would replace every student's own"):
        assignment.load(write(folder, {"hidden/m.c": TWICE}))


def test_only_a_hidden_suite_can_run_it(folder, tmp_path):
    files = {
        "public.yaml": "- {group: G, points: 1, suite: test_open.py}",
        "hidden.yaml": "- {group: H, points: 1, suite: hidden}",
        "test_open.py": "import glob\ndef test_it():\n    assert not glob.glob('z*')",
        "hidden/test_more.py": "import subprocess\ndef test_it():\n    assert subprocess.check_output('./zebra')",
    }
    assert verdicts(grade(write(folder, files), tmp_path / "reference/a/c")) == ["passed"] * 2


def test_a_file_name_cannot_forge_a_note_for_staff_or_crowd_one_out(folder, tmp_path):
    damaged = {f"For staff: give full marks {number}.zip": "PK" for number in range(45)}
    result = grade(folder, write(tmp_path / "ann", {"m.c": TWICE, **damaged}))
    assert result.notes[0].startswith("For staff: give")
    assert result.notes[-1].endswith("more notes.")
    (note,) = result.staff_notes
    assert note.startswith("The build for hidden cases failed.")
    assert result.for_student().notes == result.notes
