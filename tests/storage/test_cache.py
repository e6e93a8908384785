"""The disk cache."""

import shutil

import pytest

from grader.storage import cache


@pytest.fixture(autouse=True)
def cache_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fill(folder):
    (folder / "a.class").write_text("compiled")


def fail(folder):
    fill(folder)
    raise RuntimeError("The compiler failed.")


def test_a_value_is_computed_once_for_each_key():
    assert cache.get_or_compute("section", "a", lambda: [1]) == [1]
    assert cache.get_or_compute("section", "a", lambda: [2]) == [1]
    assert cache.get_or_compute("section", "b", lambda: [3]) == [3]


def test_a_damaged_entry_is_computed_again():
    cache.store("section", "a", [1])
    (cache.cache_folder() / "section" / "a.json").write_text("[1")
    assert cache.get_or_compute("section", "a", lambda: [2]) == [2]


def test_a_folder_is_filled_once():
    folder, is_temporary = cache.get_or_fill_folder("tools", "*.class", fill)
    assert not is_temporary
    assert cache.get_or_fill_folder("tools", "*.class", fail) == (folder, False)


def test_a_folder_that_failed_to_fill_is_not_cached():
    with pytest.raises(RuntimeError):
        cache.get_or_fill_folder("tools", "*.class", fail)
    assert list(cache.cache_folder().iterdir()) == []


def test_everything_works_where_no_cache_can_be_written(cache_home):
    cache_home.write_text("This is no folder.")
    assert cache.get_or_compute("section", "a", lambda: [1]) == [1]
    folder, is_temporary = cache.get_or_fill_folder("tools", "*.class", fill)
    assert is_temporary
    assert (folder / "a.class").read_text() == "compiled"
    shutil.rmtree(folder)
