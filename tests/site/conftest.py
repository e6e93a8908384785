from contextlib import ExitStack

import pytest

from tests.site.running_site import new_site


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def site(tmp_path_factory):
    """A site for one test, as tests that share one also share its students' rate limits."""
    with new_site(tmp_path_factory.mktemp("site")) as running:
        yield running
