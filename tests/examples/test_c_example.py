"""The word list in examples/, a C assignment whose memory is checked."""

from tests.support import ROOT, cli, cli_json, need_program, need_system


def test_the_example_is_verified_and_works_from_its_bundle(tmp_path):
    need_system("linux")
    need_program("gcc", "valgrind")
    done = cli("verify", "wordlist", cwd=ROOT / "examples")
    assert done.returncode == 0, done.stdout
    assert "!" not in done.stdout
    assert cli("export", "wordlist", "--for", "student", "--out", tmp_path / "b", cwd=ROOT / "examples").returncode == 0
    assert "expected  cat" in cli_json("check", "-k", "is copied", cwd=tmp_path / "b")["cases"][0]["message"]
