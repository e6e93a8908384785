from contextlib import ExitStack

import pytest

from tests.site.running_site import RunningSite, site_course


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One site for a module, to which each test adds an assignment of its own."""
    with ExitStack() as stack:
        running = RunningSite(site_course(tmp_path_factory.mktemp("site")), stack)
        yield running
    assert "Traceback" not in running.log.read_text()
