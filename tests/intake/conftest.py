import pytest

from tests.intake.builders import Intake, handmade


@pytest.fixture
def intake(tmp_path):
    return lambda roster=None: Intake(tmp_path, roster or handmade())
