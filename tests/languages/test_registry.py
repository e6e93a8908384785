import pytest

from grader.languages import is_language, language_named, language_names
from grader.languages.registry import language_plugins
from grader.model.errors import GraderError
from tests.support import write

ENTRY_POINTS = """
    [rungrader.languages]
    brew = grader.languages.java:Java
    broken = absent_module:Language
    plain = builtins:object
    python = builtins:object
"""


@pytest.fixture(autouse=True)
def plugins(tmp_path, monkeypatch):
    files = {"more-1.dist-info/METADATA": "Name: more\nVersion: 1", "more-1.dist-info/entry_points.txt": ENTRY_POINTS}
    monkeypatch.syspath_prepend(write(tmp_path, files))
    language_plugins.cache_clear()
    yield
    language_plugins.cache_clear()


def test_an_entry_point_adds_a_language():
    assert language_names() == ["python", "java", "brew", "broken", "plain"]
    assert is_language("brew")
    assert type(language_named("brew")) is type(language_named("java"))


def test_an_entry_point_does_not_replace_a_built_in_language():
    assert "python" not in language_plugins()


@pytest.mark.parametrize(
    ("name", "error"), [("broken", "does not load"), ("plain", "is not a subclass"), ("absent", "is not installed")]
)
def test_a_language_that_cannot_be_loaded_is_named(name, error):
    with pytest.raises(GraderError, match=f"`{name}`.*{error}"):
        language_named(name)
