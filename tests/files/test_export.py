import csv
import json

import duckdb
import pytest

from clustercar.files import writers
from clustercar.files.spreadsheets import as_text
from tests.support.shop import TITLES, Shop, generated, titled

ODD = {"title": '=1+1 Köllmar, "K"', "gtin": "0400000000022", "price": -9.5, "brand": ["a", "b"]}


@pytest.fixture(scope="module")
def shop(engine, clustercar, module_name):
    shop = Shop(engine, clustercar, module_name()).create(titled(TITLES) | {"007": ODD})
    shop.put_raw({"half": '{"title": "cut \\ud83d", "price": 3}'})
    shop.cluster("--price-field", "price")
    return shop


def exported(shop, path, *options):
    assert shop.commands.json("export", shop.name, "--output", path, *options)["rows"]
    return path


def test_ndjson_has_every_offer_whole(shop, tmp_path):
    rows = map(json.loads, exported(shop, tmp_path / "offers.ndjson").read_bytes().splitlines())
    assert {row.pop("_id"): row for row in rows} == shop.sources()


def test_text_stays_text_in_a_csv(shop, tmp_path):
    with exported(shop, tmp_path / "offers.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["_id"]: row for row in csv.DictReader(file)}
    odd = rows["'007"]
    assert [odd[key] for key in ODD] == [f"'{ODD['title']}", "'0400000000022", "-9.5", '["a","b"]']
    assert rows["k1"]["clustercar.id"].removeprefix("'") == shop.ids()["k2"]


def test_codes_that_look_like_dates_or_powers_stay_text():
    codes, words = ["MAR1", "12-Dec", "1E+5", "3/4"], ["Marvel 1", "May", "12 Decks", "17"]
    assert [as_text(each) for each in codes + words] == [f"'{each}" for each in codes] + words


@pytest.mark.parametrize("format_", ["csv", "parquet"])
def test_a_column_that_shows_late_is_a_column_of_every_row(tmp_path, monkeypatch, format_):
    monkeypatch.setattr(writers, "_ROWS_AT_ONCE", 1)
    rows = [{"_id": "a", "size": 4, "note": 'x\r\n"y"'}, {"_id": "b", "size": "L", "late": "z"}]
    writers.write_file(path := tmp_path / f"offers.{format_}", format_, rows)
    table = duckdb.sql(f"FROM '{path}'")
    assert table.columns == ["_id", "size", "note", "late"]
    assert table.fetchall() == [("a", "4", 'x\r\n"y"', None), ("b", "L", None, "z")]


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "offers.csv").touch(0o600)
    writers.write_file(path, "csv", [])
    assert (path.stat().st_mode & 0o777, path.read_text("utf-8-sig")) == (0o600, "_id\n")


def test_parquet_has_types_and_products(shop, tmp_path):
    (folder := tmp_path / "a [b]=c").mkdir()
    offers = exported(shop, folder / "offers.parquet").rename(tmp_path / "offers.parquet")
    found = (
        duckdb.read_parquet(str(offers)).filter("_id = '007'").select("gtin", "price").fetchall()
    )
    assert found == [("0400000000022", -9.5)]
    products = duckdb.read_parquet(str(exported(shop, tmp_path / "products.parquet", "--products")))
    sizes = {id_: each["offers"] for id_, each in shop.summary().items()}
    assert dict(products.select("_id", "offers").fetchall()) == sizes


def test_a_failed_export_leaves_the_last_file_and_nothing_else(new_shop, proxy, tmp_path):
    shop = new_shop().create(generated(30), settings={"max_result_window": 10})
    (path := tmp_path / "offers.csv").write_text("yesterday")
    refusal = 403, {"error": {"type": "security_exception", "reason": "no"}}
    proxy.intercept = lambda request: refusal if request.path == "/_search/scroll" else None
    shop.commands.refusal("export", shop.name, "--output", path, "--url", proxy.url)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "yesterday")]


def test_what_cannot_be_exported_is_named(shop, own_name, tmp_path):
    def refusal(name, file, *options):
        return shop.commands.refusal("export", name, "--output", tmp_path / file, *options)

    assert "--format" in refusal(shop.name, "offers.xlsx")
    assert "Cannot write" in refusal(shop.name, "missing/offers.csv")
    tenant = shop.alias(own_name("tenant"), filter={"ids": {"values": ["k1"]}})
    assert "other offers" in refusal(tenant.name, "products.csv", "--products")
    assert len(exported(tenant, tmp_path / "offers.ndjson").read_text().splitlines()) == 1
