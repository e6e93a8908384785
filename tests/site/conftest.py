from contextlib import ExitStack

import pytest

from tests.site.running_site import RunningSite, site_course


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def site(tmp_path_factory, stack):
    """A site for one test, as tests that share one also share its students' rate limits."""
    running = RunningSite(site_course(tmp_path_factory.mktemp("site")), stack)
    yield running
    assert "Traceback" not in running.log.read_text()
