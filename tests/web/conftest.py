from contextlib import ExitStack

import pytest

from tests.web.desk import Desk


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="module")
def module_desk(browser, tmp_path_factory):
    with ExitStack() as stack:
        page = browser.new_context(viewport={"width": 1000, "height": 560}).new_page()
        yield Desk(page, tmp_path_factory.mktemp("desk") / "out", stack)


@pytest.fixture
def desk(module_desk):
    yield module_desk
    if module_desk.marking:
        module_desk.marking.raise_page_errors()
