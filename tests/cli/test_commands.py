import pytest

from tests.support import ROOT, cli, cli_json

REFERENCE = ROOT / "reference/hw7/python"


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["grade", "hw8", "."], "Did you mean `hw7`?"),
        (["grade", "hw7", "nowhere"], "no file or folder"),
        (["grade", "hw7", REFERENCE, "-k", "nothing like it"], "No group or case"),
        (["grade", "hw7", REFERENCE, "--json", "-", "--junit", "-"], "same place"),
        (["grade", "hw7", REFERENCE, "-k", "Rows", "--json", REFERENCE / "hw7.py" / "x"], "Cannot write"),
        (["grade"], "Missing argument"),
        (["play", "--language", "cobol", "hw7"], "no reference in cobol"),
    ],
)
def test_a_wrong_call_is_status_2_with_a_reason(args, said):
    done = cli(*args)
    assert done.returncode == 2 and said in done.stderr


def test_k_selects_cases_and_says_that_it_did():
    result = cli_json("grade", "hw7", REFERENCE, "-k", "a CHAIN")
    assert [case["name"] for case in result["cases"]] == ["A chain"]
    assert result["max_score"] == 1.6 and "not the whole grade" in result["notes"][0]


def test_list_shows_the_local_course_and_the_bundled_one(course):
    lines = cli("list", cwd=course.define().root / "course").stdout.splitlines()
    assert lines[0].startswith("task") and {"hw7", "wordladder"} <= {line.split()[0] for line in lines}


def test_play_runs_the_handouts_program_from_any_folder(tmp_path):
    done = cli("play", "wordladder", input="Stone\n\tshore smart aloof /quit brain storm\n", cwd=tmp_path)
    assert done.returncode == 0
    assert done.stdout.splitlines()[0] == "a 1-rung word ladder exists between stone and shore."
    assert done.stdout.splitlines()[4:] == ["no word ladder can be found between smart and aloof."]
    (tmp_path / "in.txt").write_text("smart aloof\n")
    assert cli("play", "wordladder", "in.txt", "out.txt", cwd=tmp_path).stdout == ""
    assert (tmp_path / "out.txt").read_text().startswith("no word ladder")
