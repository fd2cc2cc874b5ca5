"""In a catalogue of some size, work follows the change."""

from collections import Counter

import pytest

from clustercar.catalogue import inspection
from clustercar.catalogue.state.cache import CACHE
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection
from clustercar.jobs.changes.partitions import Partition
from tests.support.matching import match
from tests.support.shop import TITLES, TOASTER, generated, titled


@pytest.fixture
def shop(new_shop):
    shop = new_shop().create(generated(1500) | titled(TITLES))
    shop.cluster()
    return shop


def segments_of(shop):
    return StoredLedger.opened(
        CatalogueStore(shop.engine, shop.name), Partition(None).name
    ).segments


def bytes_written(proxy):
    return sum(len(each.body) for each in proxy.requests if each.path.startswith("/_bulk"))


def test_small_changes_store_little_and_add_up_to_the_truth(shop, proxy):
    steps = [
        lambda: shop.put(titled({"k4": TITLES["k2"], "t1": TOASTER})),
        lambda: shop.delete("p1", "p2"),
        lambda: shop.update("d1", title=f"{TOASTER} steel"),
        lambda: shop.put(titled({"p1": TITLES["p1"]})),
        lambda: shop.delete("k1"),
    ]
    ids = shop.ids()
    for step in steps:
        step()
        proxy.requests.clear()
        summary = shop.cluster("--url", proxy.url)
        assert bytes_written(proxy) < 25_000
        sizes = Counter(shop.ids().values())
        assert (summary["offers"], summary["products"]) == (sizes.total(), len(sizes))
        assert {id_: each["offers"] for id_, each in shop.summary().items()} == sizes
    now = shop.ids()
    assert (now["k4"], now["p1"], now["d1"]) == (ids["k1"], ids["p1"], now["t1"])
    assert {id_ for id_ in ids if now.get(id_) != ids[id_]} == {"p2", "k1", "d1"}
    assert 1 < len(segments_of(shop).segments) < 5
    assert shop.cluster()["sizes"] == shop.cluster("--dry-run")["sizes"]


def test_statistics_are_renewed_once_a_tenth_has_come_and_no_offer_moves(shop):
    ids, more = shop.ids(), {f"new{id_}": each for id_, each in generated(200, seed=1).items()}
    for offers, counted in ((100, 1506), (200, 1706)):
        shop.put(dict(list(more.items())[offers - 100 : offers]))
        shop.cluster()
        assert segments_of(shop).statistics.offers == counted
    assert ids.items() < shop.ids().items()


def test_a_batch_is_matched_as_the_next_run_places_it(shop):
    new = {f"new{id_}": each for id_, each in list(generated(1540).items())[1500:]}
    known = set(shop.ids().values())
    found = inspection.match(
        shop.engine, shop.name, [{"title": each["title"]} for each in new.values()]
    )
    shop.put(new)
    shop.cluster()
    ids = shop.ids()
    placed = [ids[id_] if ids[id_] in known else None for id_ in new]
    assert [each["product"] and each["product"]["id"] for each in found] == placed
    assert any(placed)


def test_a_cached_ledger_is_not_read_again_and_outlives_no_change(shop, proxy, monkeypatch):
    monkeypatch.setattr(CACHE, "limit", 2**26)
    engine, ids = Engine(Connection(proxy.url)), shop.ids()
    for _ in range(2):
        proxy.requests.clear()
        assert match(engine, shop.name, TITLES["d1"])["product"]["id"] == ids["d1"]
    assert not any(b"piece:" in each.body for each in proxy.requests)
    assert len(proxy.requests) == 4

    # A caller whose role hides documents is answered from the offers, whatever was computed.
    refusal = {"error": {"type": "illegal_argument_exception", "reason": "document level security"}}
    proxy.intercept = lambda request: (400, refusal) if b'"profile"' in request.body else None
    shop.update("d1", clustercar={"label": "As written"})
    assert match(engine, shop.name, TITLES["d1"])["product"]["label"] == "As written"
    proxy.intercept = None
    shop.commands.json("merge", shop.name, "p1", "d1")
    assert match(engine, shop.name, TITLES["d1"])["product"]["id"] == ids["p1"]
    shop.delete("k1", "k2", "k3")
    assert match(engine, shop.name, TITLES["k1"])["product"] is None


def test_a_ledger_over_the_limit_is_not_kept(shop, monkeypatch):
    monkeypatch.setattr(CACHE, "limit", 100_000)
    assert segments_of(shop) is not segments_of(shop)
    monkeypatch.setattr(CACHE, "limit", 2**26)
    assert segments_of(shop) is segments_of(shop)
