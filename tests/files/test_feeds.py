"""Merchants' feeds and workbooks. Those in feeds/ are invented."""

import gzip
from datetime import date
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from clustercar.demo.exhibits import exhibit
from clustercar.errors import InputError
from clustercar.files import workbooks
from clustercar.files.formats import read
from clustercar.files.source import Rejection, Source

FEEDS = Path(__file__).parent / "feeds"
GOOGLE = 'xmlns:g="http://base.google.com/ns/1.0"'


def fields(path, **options):
    return [row.fields for row in read(Source(path, **options))]


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_rss_and_atom_give_the_same_offers(tmp_path):
    rss = (FEEDS / "google.xml").read_text()
    atom = f"""<feed xmlns="http://www.w3.org/2005/Atom" {GOOGLE}><title>Shop</title>
    <entry><id>tag:1</id><g:id>1</g:id><title>Halvex B740 <b>blender</b></title>
    <g:price>49.90 EUR</g:price></entry>
    <entry><g:id>2</g:id><title><![CDATA[Blender Halvex B-740]]></title>
    <g:price>47.00 EUR</g:price></entry></feed>"""
    (tmp_path / "atom.xml").write_text(atom, "utf-16")
    (tmp_path / "rss.xml.gz").write_bytes(gzip.compress(rss.encode()))
    offers = fields(FEEDS / "google.xml")
    assert offers[0] == {"id": "1", "title": "Halvex B740 blender", "price": "49.90 EUR"}
    assert fields(tmp_path / "atom.xml") == fields(tmp_path / "rss.xml.gz") == offers


def test_elements_repeat_and_nest_and_no_entity_is_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    (feed := tmp_path / "feed.xml").write_text(
        f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]><rss {GOOGLE}><channel>'
        "<item><g:id>1</g:id><title>a &x;</title></item><item><g:id>2</g:id><title>R&amp;D</title>"
        "<g:gtin>1</g:gtin><g:gtin>2</g:gtin><g:shipping><g:country>DE</g:country></g:shipping>"
        "</item></channel></rss>"
    )
    refused, row = read(Source(feed))
    assert refused == Rejection("line 1", "it uses the entity &x;, and none is expanded")
    assert row.fields == {
        "id": "2",
        "title": "R&D",
        "gtin": ["1", "2"],
        "shipping": {"country": "DE"},
    }


def test_googles_tsv_has_lists_and_bare_quotes():
    monitor, flour, _ = fields(FEEDS / "google.tsv")
    assert (monitor["title"], flour["title"]) == (
        'Sefton 27" monitor J550',
        '"Old Mill" rye flour 1 kg',
    )
    assert len(monitor["additional_image_link"]) == 2
    assert flour["shipping(country:service:price)"] == ["US:Ground:0 USD"]


def test_each_shopify_variant_is_an_offer():
    offers = fields(FEEDS / "shopify.csv")
    names = [
        f"Korvel {name} {size} ml" for name in ("Trail Flask", "Camp Mug") for size in (500, 750)
    ]
    assert [each["Title"] for each in offers] == names
    assert [offers[1][key] for key in ("id", "Vendor", "Variant Barcode")] == [
        "trail-flask/750 ml",
        "Korvel",
        "4012345000665",
    ]
    assert "Image Src" not in offers[3]


def test_notes_above_a_shopify_export_are_passed_over(tmp_path):
    notes = "# Exported: May\n# Source: our shop\n# Rows: 5\n"
    (path := tmp_path / "noted.csv").write_text(notes + (FEEDS / "shopify.csv").read_text())
    assert fields(path) == fields(FEEDS / "shopify.csv")


@pytest.mark.parametrize("oddity", [None, "padded", "long", "far"])
def test_a_workbook_reads_as_its_csv(tmp_path, oddity):
    rows = [
        [],
        ["Offers, May"],
        [],
        ["ID", "title", "gtin", "price", "seen"],
        [7, " Kettle ", 400000000022, 0.1 + 0.2, date(2031, 5, 1)],
        ["008", "Toaster"],
    ]
    book = workbook(path := tmp_path / "offers.xlsx", Notes=[["Read"], ["me"]], Offers=rows)
    gtin = {"padded": "0400000000022", "long": "4000000000220001"}.get(oddity, "400000000022")
    book["Offers"]["C5"] = int(gtin)
    book["Offers"]["C5"].number_format = "0" * 13 if oddity == "padded" else "General"
    if oddity == "far":
        book["Notes"]["XFD1048576"] = "stray"
    book.save(path)
    kettle = {
        "ID": "7",
        "title": "Kettle",
        "gtin": gtin,
        "price": "0.3",
        "seen": "2031-05-01",
    }
    toaster = {"ID": "008", "title": "Toaster"}
    assert list(read(Source(path))) == [("row 5", kettle), ("row 6", toaster)]


def test_of_several_tables_one_must_be_named(tmp_path):
    workbook(path := tmp_path / "offers.xlsx", May=[["id"], [1]], June=[["id"], [2]])
    with pytest.raises(InputError, match=r"--sheet.*'May', 'June'"):
        fields(path)
    assert fields(path, sheet="june") == [{"id": "2"}]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    workbook(path := tmp_path / "offers.xlsx", May=[["id"], [1]])
    with ZipFile(path, "a", ZIP_DEFLATED) as packed:
        packed.writestr("xl/padding.xml", b" " * 2**20)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED", 2**20)
    with pytest.raises(InputError, match="unpacks to over"):
        fields(path)


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("google.tsv", ("gtin", None, "price", "price_currency")),
        ("shopify.csv", ("Variant Barcode", "Vendor", "Variant Price", None)),
        ("idealo.csv", (("eans", "hans"), "brand", "price", None)),
    ],
)
def test_the_demo_knows_a_feeds_columns(name, roles):
    recipe = exhibit(Source(FEEDS / name), "offers").recipe
    assert (
        recipe.identifier_field,
        recipe.brand_field,
        recipe.price_field,
        recipe.currency_field,
    ) == roles


@pytest.mark.modules
def test_several_feeds_are_several_merchants(new_shop, clustercar):
    shop, files = new_shop(), [FEEDS / "google.xml", FEEDS / "google.tsv"]
    assert "--merchant of its own" in clustercar.refusal("load", *files, "--index", shop.name)
    clustercar.json(
        "load", *files, "--index", shop.name, "--merchant", "north", "--merchant", "south"
    )
    kept = {
        id_: (each["merchant"], each["price"], each["price_currency"])
        for id_, each in shop.sources().items()
    }
    assert (len(kept), kept["north:1"], kept["south:3"]) == (
        5,
        ("north", 49.9, "EUR"),
        ("south", 1189, "USD"),
    )


@pytest.mark.modules
def test_a_fault_in_the_last_file_leaves_no_index(new_shop, clustercar, tmp_path):
    (bad := tmp_path / "bad.csv").write_text("id,price\n1,1.299\n")
    shop = new_shop()
    assert "--decimal-mark" in clustercar.refusal(
        "load", FEEDS / "google.xml", bad, "--index", shop.name
    )
    assert shop.engine.send("HEAD", f"/{shop.name}").status == 404


@pytest.mark.modules
def test_idealos_lists_of_eans_join_offers(new_shop, clustercar):
    shop = new_shop()
    clustercar.json("load", FEEDS / "idealo.csv", "--index", shop.name, "--id-field", "sku")
    shop.cluster("--identifier-field", "eans")
    assert shop.products() == {frozenset({"A-1", "B-7"}), frozenset({"C-2"})}


def test_the_job_reads_prices_that_are_text(new_shop):
    offers = {
        id_: {"title": "Zenta M30", "price": price}
        for id_, price in (("a", "19,99"), ("b", "21.50"))
    }
    shop = new_shop().create(offers, {"price": {"type": "keyword"}})
    shop.cluster("--price-field", "price")
    (product,) = shop.summary().values()
    assert (product["price_min"], product["price_max"]) == (19.99, 21.5)
