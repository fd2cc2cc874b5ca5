import pytest

from tests.corpus.tickets import Desk, tickets


@pytest.fixture
def new_desk(engine, clustercar, own_name):
    return lambda name="tickets": Desk(engine, clustercar, own_name(name))


@pytest.fixture
def desk(new_desk):
    return new_desk().create(tickets() | {"odd": {"title": "Lovely weather"}, "empty": {}})
