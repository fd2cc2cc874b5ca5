"""Real state, written by the released code, under today's."""

import signal
import subprocess
from dataclasses import asdict, replace
from itertools import count
from types import SimpleNamespace
from zlib import crc32

import pytest

from clustercar.catalogue.indices import settings_index, summary_index
from clustercar.catalogue.state.formats import CATALOGUE, CatalogueStore
from clustercar.engine.client import index_path
from clustercar.engine.mapping import delete_if_present, indices_of
from clustercar.jobs.hidden_indices import state_index
from clustercar.offers.versions import CURRENT_VERSIONS
from clustercar.resources import ROOT
from tests.support.indices import create_index, hits, put
from tests.support.released import FORMAT_1, Released
from tests.support.shop import TITLES, TOASTER, Shop, generated, once

GTIN = "4006381333931"
SETTINGS = (
    *("--merchant-field", "merchant", "--identifier-field", "gtin"),
    *("--partition-field", "category", "--price-field", "price"),
)
NAMED = {id_: {"title": title, "category": "named"} for id_, title in TITLES.items()} | {
    "t1": {"title": TOASTER, "category": "named"},
    "g1": {"title": "Lumo desk lamp", "category": "named", "gtin": GTIN},
}
LATE = {
    "t1": NAMED["t1"],
    "g2": {"title": "Schreibtischleuchte", "category": "named", "gtin": f"0{GTIN}"},
}


@pytest.fixture(scope="module")
def released(engine_url):
    return Released(FORMAT_1, engine_url)


@pytest.fixture(scope="module")
def written(engine, clustercar, module_name, released):
    """A catalogue with identifiers, partitions, corrections, retired ids and a departed offer."""
    shop = Shop(engine, released, module_name())
    # One partition is large enough to be stored in pieces.
    offers = {id_: offer | {"category": "large"} for id_, offer in generated(2500).items()}
    shop.create(offers | NAMED).cluster(*SETTINGS)
    first_ids = shop.ids()
    merge = released.json("merge", shop.name, "p1", "d1")
    released.json("split", shop.name, "k3")
    shop.delete("t1")
    shop.cluster(*SETTINGS)
    return SimpleNamespace(
        shop=Shop(engine, clustercar, shop.name),
        first_ids=first_ids,
        merge=merge["id"],
        sources=shop.sources(),
        summary=shop.summary(),
        summary_fields=indices_of(engine, summary_index(shop.name))[0].mappings["properties"],
        corrections=released.json("corrections", shop.name),
        state={hit["_id"]: hit["_source"] for hit in hits(engine, state_index(shop.name))},
    )


@pytest.fixture
def shop(written, engine):
    put_back(written, engine)
    return written.shop


def put_back(written, engine):
    shop = written.shop
    shop.put(written.sources)
    shop.delete(*LATE)
    engine.call("DELETE", index_path(state_index(shop.name)))
    delete_if_present(engine, settings_index(shop.name))  # Format 1 had none.
    delete_if_present(engine, summary := summary_index(shop.name))
    create_index(engine, summary, written.summary_fields, written.summary, dynamic="strict")
    CatalogueStore(engine, shop.name).create()
    put(engine, state_index(shop.name), written.state)


def stored_formats(shop):
    records = hits(shop.engine, state_index(shop.name))
    return {hit["_source"]["body"].get("format", 1) for hit in records}


def test_format_1_opens_whole(shop, written, clustercar):
    first_ids = written.first_ids
    assert clustercar.json("corrections", shop.name) == written.corrections
    assert clustercar.json("resolve", shop.name, first_ids["d1"])["id"] == first_ids["p1"]
    assert clustercar.json("explain", shop.name, "k1")["offer"]["product"]["offers"] == 2
    assert stored_formats(shop) == {1}

    summary = clustercar.json("cluster", shop.name)
    assert [summary[key] for key in ("added", "changed", "removed")] == [0, 0, 0]
    assert all(each["name"] for each in shop.summary().values())
    assert shop.ids() == {id_: each["clustercar"]["id"] for id_, each in written.sources.items()}
    assert shop.summary().keys() == written.summary.keys()

    shop.put(LATE)
    assert clustercar.json("cluster", shop.name)["written"] == 2
    assert (shop.ids()["t1"], shop.ids()["g2"]) == (first_ids["t1"], first_ids["g1"])
    clustercar.json("cluster", shop.name, "--rebuild")
    assert shop.ids()["k3"] != shop.ids()["k1"]
    clustercar.json("corrections", shop.name, "--undo", written.merge)
    assert shop.ids()["d1"] == first_ids["d1"]


def test_the_released_code_refuses_state_that_was_upgraded(shop, clustercar, released):
    clustercar.json("split", shop.name, "k2")
    assert shop.summary()[shop.ids()["k2"]]["offers"] == 1
    assert "Upgrade clustercar" in released.refusal("cluster", shop.name)


def test_an_upgrade_that_is_killed_at_any_write_is_finished_by_the_next_run(
    shop, written, engine, proxy, clustercar
):
    def is_write(request):
        return request.path.startswith("/_bulk") and b"lease" not in request.body[:120]

    def products():
        return shop.ids(), clustercar.json("corrections", shop.name)

    shop.put(LATE)
    clustercar.json("cluster", shop.name, "--url", proxy.url)
    unbroken, writes = products(), sum(map(is_write, proxy.requests))
    for fatal in (1, 2, writes // 2, writes - 1):
        put_back(written, engine)
        shop.put(LATE)
        env = {"CLUSTERCAR_LEASE_SECONDS": "1"}
        job = clustercar.start("cluster", shop.name, "--url", proxy.url, env=env)
        counter = count()
        once(
            proxy,
            lambda r, n=counter, at=fatal: is_write(r) and next(n) == at,
            lambda r, job=job: job.kill(),
        )
        assert job.wait(120) == -signal.SIGKILL
        clustercar.json("cluster", shop.name)
        assert products() == unbroken


def test_two_processes_may_upgrade_at_once(shop, written, clustercar):
    shop.put(LATE)
    quiet = {"stdout": subprocess.DEVNULL}
    jobs = [
        clustercar.start("cluster", shop.name, **quiet),
        clustercar.start("corrections", shop.name, "--undo", written.merge, **quiet),
    ]
    assert [job.wait(120) for job in jobs] == [0, 0]
    ids = shop.ids()
    assert [ids[id_] for id_ in ("d1", "t1")] == [written.first_ids[id_] for id_ in ("d1", "t1")]
    assert clustercar.json("cluster", shop.name)["written"] == 0


def test_after_a_change_of_parser_offers_are_read_again_and_keep_their_products(
    new_shop, clustercar, monkeypatch
):
    shop = new_shop().create(NAMED)
    earlier = replace(CURRENT_VERSIONS, parser=0)
    with monkeypatch.context() as patch:
        # An earlier parser that made other keys of the same identifiers.
        patch.setattr("clustercar.catalogue.run.plan.CURRENT_VERSIONS", earlier)
        patch.setattr("clustercar.offers.details._gtin_and_other_codes", lambda c: (len(c), ""))
        shop.cluster(*SETTINGS)
    before = shop.sources()
    shop.put({"g2": LATE["g2"]})
    summary = shop.cluster(*SETTINGS)
    assert (summary["added"], summary["changed"], summary["written"]) == (1, 0, 1)
    assert shop.ids()["g2"] == shop.ids()["g1"]
    assert before.items() <= shop.sources().items()
    assert "another version of the parser" in summary["rebuild_would_gain"]
    assert "--rebuild" in clustercar.run("cluster", shop.name).stdout

    assert shop.cluster(*SETTINGS, "--rebuild")["rebuild_would_gain"] is None
    stored = CatalogueStore(shop.engine, shop.name).get(CATALOGUE).body
    assert stored["clustered_by"] == asdict(CURRENT_VERSIONS)


def test_the_analyzers_version_is_raised_with_its_file():
    checksums = {1: 0xD705C85B}
    assert (
        crc32((ROOT / "analyzers/offer.json").read_bytes()) == checksums[CURRENT_VERSIONS.analyzer]
    )
