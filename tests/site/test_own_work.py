"""Which files `grader submit` sends, for which assignment, and with which link."""

from fractions import Fraction
from pathlib import Path

import pytest

from grader.assignment import bundle_data
from grader.model.assignment import BundleData
from grader.model.errors import UsageError
from grader.site import saved_links
from grader.site.address import parse_link
from grader.site.own_work import find_work, read_work
from tests.support import write


@pytest.fixture
def handouts(tmp_path):
    for name in ("hw1", "hw2"):
        write(tmp_path / name, {"main.py": name, "sub/notes.txt": "", "public_cases/assignment.yaml": "format: 1"})
        write(tmp_path / name, {"public_cases/public.yaml": "[]"})
        bundle_data.write(tmp_path / name / "public_cases", BundleData(name, Fraction(), Fraction(), {}, {}))
    return write(tmp_path, {"hw2/public_cases/public.yaml": "# A student's edit must not stop them."})


@pytest.mark.parametrize(
    ("folder", "name", "path", "work"),
    [
        (".", "hw2", None, "hw2"),
        ("hw1", "../hw2", None, "hw2"),
        ("hw2/sub", None, None, "hw2"),
        ("hw2", "main.py", None, "hw2/main.py"),
        ("hw1", "hw2", Path("../hw2/main.py"), "hw2/main.py"),
    ],
)
def test_the_handout_decides_the_assignment(handouts, monkeypatch, folder, name, path, work):
    monkeypatch.chdir(handouts / folder)
    found_name, found_path = find_work(name, path)
    assert (found_name, found_path.resolve()) == ("hw2", (handouts / work).resolve())


@pytest.mark.parametrize(("folder", "name"), [("hw1", "hw2"), (".", None), (".", "hw3")])
def test_one_assignments_work_is_not_sent_for_another(handouts, monkeypatch, folder, name):
    monkeypatch.chdir(handouts / folder)
    with pytest.raises(UsageError, match="This is the work for `hw1`"):
        find_work(name, None)


def test_a_handout_is_found_at_any_depth_but_not_chosen_over_work_beside_it(handouts, monkeypatch):
    monkeypatch.chdir(handouts)
    inner = (handouts / "hw2").rename(write(handouts / "unzipped", {}) / "hw2")
    assert find_work("hw2", None) == ("hw2", inner.resolve())
    with pytest.raises(UsageError, match="and beside it"):
        find_work("hw2", write(handouts, {"main.py": "mine"}))


def test_an_old_archive_beside_the_sources_is_left_out(tmp_path):
    assert list(read_work(write(tmp_path, {"main.py": "new", "work.zip": "old"})).files) == ["main.py"]


def test_each_courses_link_is_remembered_for_its_folder_and_is_replaced_everywhere(tmp_path, monkeypatch):
    monkeypatch.setattr("click.get_app_dir", lambda name: tmp_path / "settings")
    first, second, third = (write(tmp_path / name, {}) for name in ("hw1", "hw2", "essay"))
    saved_links.remember_link(first, "https://one.example.edu/sign-in#old")
    assert saved_links.find_link(second).endswith("#old")
    saved_links.remember_link(second, "https://one.example.edu/sign-in#new")
    saved_links.remember_link(third, "https://two.example.edu/sign-in#other")
    assert [saved_links.find_link(each).rpartition("#")[2] for each in (first, third)] == ["new", "other"]
    with pytest.raises(UsageError, match="several courses"):
        saved_links.find_link(tmp_path)


@pytest.mark.parametrize("link", ["http://one.example.edu/sign-in#SECRET", "https://one.example.edu/#SECRET", "SECRET"])
def test_a_link_that_is_unencrypted_or_not_whole_is_refused_without_quoting_it(link):
    with pytest.raises(UsageError) as refusal:
        parse_link(link)
    assert "SECRET" not in str(refusal.value)
