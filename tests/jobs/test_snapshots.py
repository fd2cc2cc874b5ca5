import numpy as np
import pytest

from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection
from clustercar.errors import BusyError
from clustercar.jobs.state.snapshots import PIECE, Snapshot, drop_unlisted_pieces
from clustercar.jobs.state.store import Store
from tests.support.shop import once

FIRST, SECOND = ({"column": np.full(10_000, value)} for value in (1, 2))


@pytest.fixture
def store(engine, own_name):
    store = Store(engine, own_name())
    store.create()
    return store


@pytest.fixture
def stalling(store, proxy):
    return Store(Engine(Connection(proxy.url)), store.source)


def save(store, arrays):
    snapshot = Snapshot(store, "0")
    snapshot.load()
    snapshot.save(arrays, {})


def stored(store):
    (arrays,) = Snapshot(store, "0").load().values()
    return arrays["column"][0]


def is_commit(request):
    return request.path.startswith("/_bulk") and b'"segments"' in request.body


@pytest.mark.parametrize("is_first_commit", [True, False])
def test_a_successor_leaves_the_pieces_that_a_stalled_job_can_still_commit(
    store, stalling, proxy, is_first_commit
):
    if not is_first_commit:
        save(store, FIRST)
    assert (done := once(proxy, is_commit, lambda _: drop_unlisted_pieces(store))) == []
    save(stalling, SECOND)
    assert (len(done), stored(store)) == (1, 2)


def test_a_job_that_stalls_after_its_commit_deletes_no_piece_that_is_in_use_again(
    store, stalling, proxy
):
    save(store, FIRST)
    done = once(proxy, lambda request: b'{"delete"' in request.body, lambda _: save(store, FIRST))
    save(stalling, SECOND)
    assert (len(done), stored(store)) == (1, 1)


def test_the_pieces_of_a_commit_that_lost_are_dropped(store, stalling, proxy):
    once(proxy, is_commit, lambda _: save(store, FIRST))
    with pytest.raises(BusyError):
        save(stalling, SECOND)
    drop_unlisted_pieces(store)
    assert (len(store.all(PIECE, [])), stored(store)) == (2, 1)  # The column, and its table.
