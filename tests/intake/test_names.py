"""Whose submission a file in a plain folder is."""

import zipfile

import pytest

from grader.intake import downloads
from tests.support import write


def owners(tmp_path, names, known_ids=()):
    folder = write(tmp_path / "download", dict.fromkeys(names, ""))
    attempts = downloads.read(folder, tmp_path / "scratch", known_ids, ()).attempts
    return [" ".join(owner.key for owner in attempt.owners) for attempt in attempts]


@pytest.mark.parametrize("word", ["v2", "V10", "rev3", "part1", "final2", "fall2026", "final", "v2_new", "lab1"])
def test_a_version_or_a_part_is_no_partner(tmp_path, word):
    names = [f"hw1_ab123_{word}.py", f"hw1_cd456_ef789_{word}.py"]
    assert owners(tmp_path, names) == ["ab123", "cd456 ef789"]


def test_a_word_that_many_teams_share_is_no_partner(tmp_path):
    names = [f"lab2_cs101_{each}.py" for each in ("ab1", "cd2", "ef3")]
    assert owners(tmp_path, names) == ["ab1", "cd2", "ef3"]


def test_a_word_that_many_teams_share_is_named(tmp_path):
    folder = write(tmp_path / "download", {f"lab2_xy9_ab{n}_cd{n}.py": "" for n in range(3)})
    [warning] = downloads.read(folder, tmp_path / "scratch", (), ()).warnings
    assert warning.startswith("`xy9` is in the names of 3 teams")


def test_an_id_on_the_roster_is_a_partner_whatever_it_looks_like(tmp_path):
    assert owners(tmp_path, ["hw1_ab123_pt12.py"], ["PT12"]) == ["ab123 pt12"]


def test_a_path_that_no_disk_can_hold_does_not_stop_the_class(tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.writestr("ann/main.py", "")
        archive.writestr("bo/main.py", "")
        archive.writestr("bo/" + f"{'x' * 200}/" * 25 + "notes.txt", "")
    download = downloads.read(tmp_path / "class.zip", tmp_path / "scratch", (), ())
    assert [attempt.owners[0].key for attempt in download.attempts] == ["ann", "bo"]
    [warning] = download.warnings
    assert warning.endswith("has an impossible path, so it was left out.")
