"""Builds and releases of Python differ in what they offer. Here the fork server's Python is made to differ too."""

import pytest

from tests.support import cli, need, need_system

# At the level `landlock`, the fork server opens the file of each `chmod` to see where it lies.
RIGHT = "import os\ndef f(n):\n    open('made', 'w').close()\n    os.chmod('made', 0o600)\n    return 2"


@pytest.fixture
def change_python(monkeypatch):
    need_system("linux", "darwin")
    from grader.sandbox import fork_client

    return lambda code: monkeypatch.setattr(fork_client, "_START", f"{code}\n{fork_client._START}")


@pytest.mark.parametrize(
    "change",
    [
        pytest.param("import sys; sys.modules['_json'] = None", id="missing"),
        pytest.param("import json, _json; _json.make_scanner = lambda given: given.new_hook", id="new-setting"),
        pytest.param("import json, _json; _json.make_scanner = lambda given, more: None", id="new-argument"),
    ],
)
def test_values_arrive_whole_without_the_private_json_scanner(course, change_python, change):
    change_python(change)
    course.define(
        "f(words: dict[str, list[float]]) -> dict[str, list[float]]",
        """- {call: f, args: {words: {'é"😀': [1.5, -2.0]}}, returns: {'É"😀': [-2.0, 1.5]}}""",
    )
    result = course.grade("def f(words): return {word.upper(): found[::-1] for word, found in words.items()}")
    assert result.score == 10, result.cases[0].message


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_a_python_without_o_path_grades_at_each_level(course, change_python, monkeypatch, level):
    need_system("linux")
    need(cli("grade", course.define().folder, course.submit(RIGHT), "--isolation", level).returncode == 0, level)
    monkeypatch.delattr("os.O_PATH", raising=False)
    change_python("import os; vars(os).pop('O_PATH', None)")
    result = course.grade(RIGHT, level=level)
    assert result.score == 10, result.cases[0].message
