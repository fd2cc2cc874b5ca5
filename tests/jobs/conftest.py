import pytest

from tests.support.shop import Shop


@pytest.fixture
def new_shop(engine, clustercar, own_name):
    return lambda name="offers": Shop(engine, clustercar, own_name(name))


@pytest.fixture
def shop(new_shop):
    """Six offers of three products, not clustered yet."""
    return new_shop().create()
