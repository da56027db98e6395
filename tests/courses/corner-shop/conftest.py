import pytest

from shop import Stock


@pytest.fixture
def stock():
    made = Stock()
    made.add(5)
    return made


@pytest.fixture(scope="module")
def shared_stock():
    return Stock()
