"""The folder walker."""

import pytest

from grader.storage.folders import list_files, read_course_files
from tests.support import need_system, write


@pytest.fixture
def linked(tmp_path):
    """A folder `top` with a file of its own, and a link to the folder `other`."""
    need_system("linux", "darwin")
    write(tmp_path, {"top/own": "", "other/inner/file": ""})
    (tmp_path / "top/link").symlink_to(tmp_path / "other")
    return tmp_path


def test_files_are_sorted_and_skipped_by_name(tmp_path):
    write(tmp_path, {"b": "", "a/z": "", "a/junk": "", "junk/c": "", ".dot": ""})
    assert list(list_files(tmp_path, skip=["junk"])) == [".dot", "a/z", "b"]


def test_course_files_have_no_dotfiles_or_bytecode(tmp_path):
    write(tmp_path, {"a.py": "x", ".git/config": "", "lib/__pycache__/a.pyc": ""})
    assert read_course_files(tmp_path) == {"a.py": b"x"}


@pytest.mark.parametrize(("follow_links", "names"), [(True, ["link/inner/file", "own"]), (False, ["own"])])
def test_a_linked_folder_is_entered_only_on_request(linked, follow_links, names):
    assert list(list_files(linked / "top", follow_links=follow_links)) == names


@pytest.mark.parametrize("private", ["other", "other/inner"])
def test_no_link_leads_into_or_around_a_private_folder(linked, private):
    assert list(list_files(linked / "top", private=[linked / private])) == ["own"]
