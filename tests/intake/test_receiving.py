"""How a course's downloads add up."""

from dataclasses import replace

import pytest

from grader.course import receiving
from grader.model.errors import UsageError
from tests.intake.builders import autolab, canvas, code, folder, gradescope, moodle

DOWNLOADS = [folder, canvas, moodle, gradescope, autolab]
OLD_AND_NEW = [
    (canvas(900, aa101="old"), canvas(901, aa101="new")),
    (gradescope("2020-01-01 10:00:00 Z", aa101="old"), gradescope("2020-01-02 10:00:00 Z", aa101="new")),
    (autolab(1, aa101="old"), autolab(2, aa101="new")),
]


def receive_all(*downloads):
    """Return the code of each submission, oldest first, after these lists of attempts have come."""
    stored = []
    for attempts in downloads:
        stored = receiving.receive(attempts, stored).submissions
    attempts = sorted((each.attempt for each in stored), key=lambda attempt: attempt.arrival)
    return [attempt.read_error or code(attempt) for attempt in attempts]


def damaged(attempts):
    return [replace(attempt, read_error="damaged") for attempt in attempts]


@pytest.mark.parametrize("download", DOWNLOADS)
def test_a_stragglers_download_keeps_the_rest(intake, download):
    assert intake().receive(download(aa101="a")).receive(download(bb202="b")).work == {"aa101": ["a"], "bb202": ["b"]}


@pytest.mark.parametrize("download", DOWNLOADS)
def test_the_same_download_twice_changes_nothing(intake, download):
    taken = intake().receive(download(aa101="a")).receive(download(bb202="b"))
    before = [(each.attempt.id, each.attempt.arrival) for each in taken.submissions]
    taken.receive(download(aa101="a"))
    assert [(each.attempt.id, each.attempt.arrival) for each in taken.submissions] == before


@pytest.mark.parametrize(("old", "new"), [*OLD_AND_NEW, (folder(aa101="old"), folder(aa101="new"))])
def test_an_old_download_given_again_stays_before_a_resubmission(intake, old, new):
    assert intake().receive(old).receive(new).receive(old).work == {"aa101": ["old", "new"]}


@pytest.mark.parametrize(("old", "new"), OLD_AND_NEW)
def test_an_old_download_that_comes_last_is_put_in_its_place(intake, old, new):
    taken = intake().receive(new).receive(folder(aa101="emailed")).receive(old)
    assert taken.work == {"aa101": ["old", "new", "emailed"]}


def test_the_same_files_uploaded_again_are_another_attempt(intake):
    assert intake().receive(canvas(900, aa101="a")).receive(canvas(901, aa101="a")).work == {"aa101": ["a", "a"]}


def test_a_folder_is_not_the_upload_of_a_participant_with_its_number(intake):
    assert len(intake().receive(moodle(aa101="same")).receive({"7/main.py": "same"}).submissions) == 2


def test_withdrawn_work_is_restored_by_its_download(intake):
    taken = intake().receive(folder(aa101="old")).receive(folder(aa101="new"))
    taken.submissions = receiving.withdraw(taken.read(folder(aa101="new")), taken.submissions).submissions
    assert [code(each.attempt) for each in taken.submissions] == ["old"]
    assert taken.receive(folder(aa101="new")).work == {"aa101": ["old", "new"]}


def test_withdrawing_what_never_came_is_an_error(intake):
    taken = intake().receive(folder(aa101="a"))
    with pytest.raises(UsageError, match="nothing to withdraw"):
        receiving.withdraw(taken.read(folder(aa101="other")), taken.submissions)


@pytest.mark.parametrize("download", DOWNLOADS)
def test_a_good_download_replaces_a_damaged_one(intake, download):
    attempts = intake().read(download(aa101="a"))
    assert receive_all(damaged(attempts), attempts) == ["a"]


def test_a_damaged_copy_does_not_replace_a_good_one(intake):
    attempts = intake().read(canvas(aa101="a"))
    assert receive_all(attempts, damaged(attempts)) == ["a"]


def test_an_old_download_does_not_hide_that_newer_work_is_damaged(intake):
    old, new = map(intake().read, OLD_AND_NEW[0])
    assert receive_all(old, damaged(new), old) == ["old", "damaged"]


def test_damaged_versions_that_come_twice_all_stay(intake):
    attempts = damaged(intake().read(autolab(1, aa101="a") | autolab(2, aa101="b")))
    assert receive_all(attempts, attempts) == ["damaged", "damaged"]
