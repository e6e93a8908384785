"""The pytest plugin. Every pytest run loads this file, so it imports the grader only for tests that ask for it."""

from collections.abc import Iterator
from typing import Any

import pytest

_OPTIONS = {
    "assignment": "the assignment for the `student` fixture; by default the one whose folder holds the test",
    "submission": "the submission for the `student` fixture; by default the reference",
    "isolation": "auto, namespaces, landlock or basic",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    for name, text in _OPTIONS.items():
        parser.getgroup("grader").addoption(f"--grader-{name}", help=text)
        parser.addini(f"grader_{name}", text)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Parametrize a student bundle's test with its public cases."""
    if "public_case" in metafunc.fixturenames and metafunc.definition.path.with_name("frozen.json").is_file():
        from grader.pytest_plugin.session import get_session

        cases = get_session(metafunc.config, metafunc.definition.path).public_cases()
        metafunc.parametrize("public_case", cases, ids=[case.name for case in cases])


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Iterator[Any]:
    """Calls the submission's functions in the sandbox: `student.area(2, 3)`. Each test has a fresh process."""
    from grader.pytest_plugin.api import start
    from grader.pytest_plugin.session import get_session

    session = get_session(request.config, request.path)
    with start(session.built()) as proxy:
        yield proxy
