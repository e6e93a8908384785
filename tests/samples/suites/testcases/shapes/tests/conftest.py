import pytest

import shapes


@pytest.fixture(scope="session")
def shared_square():
    return shapes.Square(2)
