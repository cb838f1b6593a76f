import pytest

from tests.support.rules import Story


@pytest.fixture
def story():
    return Story()
