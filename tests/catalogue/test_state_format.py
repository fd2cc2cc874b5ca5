"""State that an earlier version stored. The files in frozen/ are never made again."""

import gzip
import json
from pathlib import Path

import pytest

from clustercar.engine.client import index_path
from clustercar.jobs.hidden_indices import state_index
from clustercar.jobs.state.store import Store
from clustercar.names import PRODUCT_FIELDS
from tests.support.indices import put
from tests.support.shop import TITLES, TOASTER, Shop, titled

FROZEN = json.loads(
    gzip.decompress((Path(__file__).parent / "frozen/format-1.json.gz").read_bytes())
)
AS_BEFORE = (
    "--merchant-field",
    "merchant",
    "--partition-field",
    "category",
    "--price-field",
    "price",
)


@pytest.fixture
def shop(engine, clustercar):
    # The ledger holds hashes of the index's name, so this one cannot be random.
    shop = Shop(engine, clustercar, "cctest-frozen-offers")
    try:
        shop.create(FROZEN["offers"], {"clustercar": {"properties": PRODUCT_FIELDS}})
        Store(engine, shop.name).create()
        put(engine, state_index(shop.name), FROZEN["state"])
        yield shop
    finally:
        for index in (*shop.own_indices(), shop.name):
            engine.call("DELETE", index_path(index))


def test_format_1_opens_whole(shop, clustercar):
    summary = shop.cluster(*AS_BEFORE)
    assert [summary[key] for key in ("added", "changed", "removed", "written")] == [0, 0, 0, 0]
    assert shop.summary().keys() == FROZEN["summary"].keys()
    assert all(FROZEN["summary"][id_].items() < new.items() for id_, new in shop.summary().items())
    assert clustercar.json("resolve", shop.name, FROZEN["merged_away"])["id"] == shop.ids()["p1"]

    shop.put(titled({"p3": TITLES["p1"], "t1": TOASTER}))
    assert shop.cluster(*AS_BEFORE)["written"] == 2
    assert shop.ids()["t1"] == FROZEN["out_of_stock"]
    assert shop.ids()["p3"] == shop.ids()["p1"]

    merge, split = clustercar.json("corrections", shop.name)["corrections"]
    assert (merge["kind"], split["kind"]) == ("merge", "split")
    clustercar.json("corrections", shop.name, "--undo", merge["id"])
    assert shop.ids()["d1"] == FROZEN["merged_away"]


def test_a_later_format_is_refused(shop):
    catalogue = FROZEN["state"]["catalogue:"]["body"]
    Store(shop.engine, shop.name).put("catalogue", "", catalogue | {"format": 99})
    assert "Upgrade clustercar" in shop.refusal(*AS_BEFORE)
