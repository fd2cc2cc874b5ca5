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
from clustercar.files.index import Existing
from clustercar.files.layout import layouts_of
from clustercar.files.source import Rejection, Source
from clustercar.files.survey import survey
from clustercar.progress import silent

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


def documents(folder, files, named=(), existing=None, **options):
    """As they would be sent, with each file as a merchant."""
    for name, text in files.items():
        (folder / name).write_text(text)
    sources = [Source(folder / name, merchant=name, **options) for name in files]
    surveys = {each: survey(each, read(each), named, silent) for each in sources}
    layouts = layouts_of(surveys, named, existing)
    return [each.document(row.fields)[0] for each in layouts for row in read(each.source)]


@pytest.mark.parametrize("named", [(), ("price",), ("Variant Price",)])
def test_a_shopify_merchant_shares_the_fields_of_a_google_one(tmp_path, named):
    files = {name: (FEEDS / name).read_text() for name in ("shopify.csv", "google.xml")}
    offers = documents(tmp_path, files, named)
    assert {(type(each["title"]), type(each["price"])) for each in offers} == {(str, float)}
    assert (offers[1]["brand"], offers[1]["gtin"]) == ("Korvel", "4012345000665")


@pytest.mark.parametrize("step", [1, -1])
def test_no_merchants_columns_shut_out_anothers_offers(tmp_path, step):
    files = {
        "a.xml": "<rss><item><id>1</id><price>9.50 EUR</price><net_kg>1.25</net_kg>"
        "<shipping><country>DE</country></shipping></item></rss>",
        "b.tsv": "id\tprice\tNet kg\tshipping\n1\ton request\t2 kg\tDE:::0\n",
    }
    a, b = documents(tmp_path, dict([*files.items()][::step]))[::step]
    assert (a["price"], b["price_text"], "price" in b) == (9.5, "on request", False)
    weight = "Net kg" if step < 0 else "net_kg"
    assert (a[weight], b[weight]) == ("1.25", "2 kg")
    parts, text = ("shipping_parts", "shipping") if step < 0 else ("shipping", "shipping_text")
    assert (a[parts], b[text]) == ({"country": "DE"}, "DE:::0")


def test_a_bare_amount_has_the_currency_of_its_row_or_else_of_the_load(tmp_path):
    files = {"a.csv": "id,price,Currency\n1,5 USD,\n2,50,sek\n3,5,\n"}
    offers = documents(tmp_path, files, currency="EUR")
    assert [each["price_currency"] for each in offers] == ["USD", "SEK", "EUR"]


def test_a_days_few_prices_are_read_as_the_index_has_them(tmp_path):
    files = {"a.csv": "id;price\n1;on request\n2;sold out\n3;19,99\n"}
    offers = documents(tmp_path, files, existing=Existing({"price": "double"}, False))
    assert [each.get("price") for each in offers] == [None, None, 19.99]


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


def test_the_job_reads_prices_that_are_text_and_finds_their_currency(new_shop):
    offers = {
        id_: {"title": "Zenta M30", "price": price}
        for id_, price in (("a", "19,99"), ("b", "21.50"))
    }
    offers["b"]["price_currency"] = "EUR"
    shop = new_shop().create(
        offers, {name: {"type": "keyword"} for name in ("price", "price_currency")}
    )
    shop.cluster("--price-field", "price")
    (product,) = shop.summary().values()
    assert product["prices"] == [{"currency": "EUR", "min": 19.99, "max": 21.5, "offers": 2}]
