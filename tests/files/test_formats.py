"""A file as users really save it gives the records of a clean one, or a message with the cause."""

import gzip
import json

import duckdb
import pytest

from clustercar.errors import InputError
from clustercar.files.formats import read
from clustercar.files.prices import Column, price_of
from clustercar.files.source import FileRow, Rejection, Source
from clustercar.text.amounts import lone_amount

OFFERS = [
    {"id": "007", "title": 'Zenta 55" TV, black', "gtin": "0400000000022"},
    {"id": "008", "title": "Köllmar kettle 1,7 l"},
]
CLEAN = 'id,title,gtin\n007,"Zenta 55"" TV, black",0400000000022\n008,"Köllmar kettle 1,7 l",\n'
LINES = "".join(json.dumps(offer) + "\n" for offer in OFFERS)


@pytest.fixture
def rows(tmp_path):
    def of(content, name="offers.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            row.fields if isinstance(row, FileRow) else row for row in read(Source(path, **options))
        ]

    return of


TABLES = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r", 1),
    "empty rows": "\n" + CLEAN.replace("\n", "\n  \n,,\n"),
    "title above the header": "Offers; all shops, May\n\n" + CLEAN,
    "padded title": "Offers,,\n" + CLEAN,
    "export details": "ID,4711\nDate,May\n" + CLEAN,
    "group names": "Offer,Offer,Codes\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n008", "\nid,title,gtin\n008"),
    "joined exports": CLEAN.replace("\n008", '\n\ufeff"id",title,gtin\n008'),
    "spaces": CLEAN.replace("id,title,", " id , title , ").replace("007,", " 007 , "),
    "backslashes": CLEAN.replace('""', '\\"'),
    "protected zeros": CLEAN.replace("007", '="007"'),
    "semicolons": 'id;title;gtin\n007;Zenta 55" TV, black;0400000000022\n008;Köllmar kettle 1,7 l;',
    "tabs": 'id\ttitle\tgtin\n007\tZenta 55" TV, black\t0400000000022\n008\tKöllmar kettle 1,7 l\t',
    "bars": 'id|title|gtin\n007|Zenta 55" TV, black|0400000000022\n008|Köllmar kettle 1,7 l|',
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_tables_give_the_same_records(rows, table):
    assert rows(table) == OFFERS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("offers.ndjson", LINES),
        ("offers.JSONL", "\ufeff" + LINES.replace("\n", "\r\n\n")),
        ("offers.ndjson", json.dumps(OFFERS, indent=2)),
        ("offers.json", json.dumps(OFFERS)),
        ("offers.json", LINES),
        ("offers.json", json.dumps({"errors": [{"code": 1}], "data": {"offers": OFFERS}})),
        ("offers [May].csv", CLEAN),
    ],
)
def test_other_formats_give_the_same_records_gzipped_or_not(rows, name, content):
    assert rows(content, name) == OFFERS
    assert rows(gzip.compress(content.encode()), name + ".gz") == OFFERS


def test_parquet_keeps_its_types(rows, tmp_path):
    made = tmp_path / "made.parquet"
    duckdb.sql(
        "SELECT '007' id, 19.90::DECIMAL(6, 2) price, DATE '2024-05-01' seen, ['a'] tags"
    ).write_parquet(str(made))
    expected = [{"id": "007", "price": 19.9, "seen": "2024-05-01", "tags": ["a"]}]
    assert rows(made.read_bytes(), "offers [May].parquet") == expected
    assert rows(gzip.compress(made.read_bytes()), "offers.parquet.gz") == expected


def test_another_encoding_is_named_and_then_read(rows):
    with pytest.raises(InputError, match=r"not utf-8 text.*--encoding.*cp1252"):
        rows(CLEAN.encode("cp1252"))
    assert rows(CLEAN.encode("cp1252"), encoding="cp1252") == OFFERS


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_needs_no_option(rows, encoding):
    assert rows(f"\ufeff{CLEAN}".encode(encoding)) == OFFERS
    assert rows(f"\ufeff{LINES}".encode(encoding), "offers.ndjson") == OFFERS


def test_a_cell_that_says_id_is_not_taken_for_the_header(rows):
    assert rows("sku,country\n1,ID\n2,DE\n") == [
        {"sku": "1", "country": "ID"},
        {"sku": "2", "country": "DE"},
    ]


def test_backslashes_in_plain_cells_are_kept(rows):
    assert rows("id,title\n1,Home\\Kitchen\n") == [{"id": "1", "title": "Home\\Kitchen"}]


def test_a_backslash_that_escapes_nothing_is_kept_beside_those_that_do(rows):
    assert rows('id,brand,title\n1,AC\\DC,"12\\" LP"\n2,C:\\\\x,"a, b"\n') == [
        {"id": "1", "brand": "AC\\DC", "title": '12" LP'},
        {"id": "2", "brand": "C:\\x", "title": "a, b"},
    ]


@pytest.mark.parametrize("delimiter", [";", "\t", "|"])
def test_names_may_hold_commas_under_another_delimiter(rows, delimiter):
    table = "id;Title, long;Price, net\n1;Kettle, red;3,5\n".replace(";", delimiter)
    assert rows(table) == [{"id": "1", "Title, long": "Kettle, red", "Price, net": "3,5"}]


def test_a_name_may_span_lines(rows):
    assert rows('id,"Price\nnet",title\n1,9,a\n') == [{"id": "1", "Price\nnet": "9", "title": "a"}]


def test_names_that_the_engine_refuses_are_mended(rows):
    (row,) = rows(",id,Art. No.,price,price.currency,shop.name\n0,1,A7,9,EUR,Volt\n")
    assert list(row) == ["column_1", "id", "Art_ No", "price", "price_currency", "shop.name"]


@pytest.mark.parametrize(
    ("line", "place", "reason"),
    [
        ("2,Kettle 1,7 l,9", "line 4", "the header has 3 cells and this row 4"),
        ("2,Kettle", "line 4", "the header has 3 cells and this row 2"),
        ('2,"55" TV",9', "line 4", "quotes do not pair up"),
        ('2,"Kettle,9\n3,"Toaster",9', "lines 4-5", "quotes do not pair up"),
        ("2,Kettle,4.00638E+12", "line 4", "rounded a long code"),
        ("Total,,18", "line 4", "row of totals"),
    ],
)
def test_a_bad_row_is_rejected_with_its_lines_and_the_rest_is_read(rows, line, place, reason):
    first, bad, last = rows(f'id,title,code\n1,"Two\nlines",9\n{line}\n9,Drill,9\n')
    assert (first["title"], last["title"]) == ("Two\nlines", "Drill")
    assert isinstance(bad, Rejection)
    assert bad.place == place
    assert reason in bad.reason


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("offers.xlsx", b"PK", "no workbook"),
        ("offers.pdf", b"%PDF", "Save it as CSV"),
        ("offers.xml", "<rss><item>", "not valid XML"),
        ("offers.csv.gz", CLEAN, "Not a gzipped file"),
        ("offers.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-12], "ended before"),
        ("offers.parquet", CLEAN, "as Parquet"),
        ("offers.json", json.dumps(OFFERS)[:-9], "not valid JSON after record 1"),
        ("offers.json", json.dumps({"new": OFFERS, "old": OFFERS}), "at 'new' and 'old'"),
        ("offers.csv", "id,title,title\n1,a,b\n", "names 'title' twice"),
    ],
)
def test_an_unreadable_file_names_the_cause(rows, name, content, cause):
    with pytest.raises(InputError, match=cause):
        rows(content, name)


def column(name, *values):
    seen = Column(name)
    for value in values:
        seen.see("line 2", value)
    return seen


@pytest.mark.parametrize(
    "text",
    ["1299.5", "1299,50", "1,299.50", "1.299,50 €", "EUR 1\u202f299,5", "1'299.50", "1.2995e3"],
)
def test_a_price_is_read_however_it_is_written(text):
    assert price_of(text, {}, ".")[0] == price_of(text, {}, ",")[0] == lone_amount(text) == 1299.5


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1,299", "19.90"], (1299, "")),
        (["1,299", "19,90"], (1.299, "")),
        (["1,299 €", "19,90 EUR"], (1.299, "EUR")),
        (["1.299 €", "19,90"], (1299, "EUR")),
        (["$1,499", "$12.50", "12,50 €"], (1499, "$")),
    ],
)
def test_other_rows_settle_whether_a_mark_is_decimal(values, expected):
    assert price_of(values[0], column("price", *values).decimal_marks()) == expected


@pytest.mark.parametrize("values", [["1,299", "20"], ["$1,499", "12,50"], ["$1,499", "12,50 €"]])
def test_a_mark_that_nothing_settles_is_refused(values):
    with pytest.raises(InputError, match=r"line 2, '\$?1,.99'.*--decimal-mark"):
        column("price", *values).decimal_marks()
    assert lone_amount(values[0]) is None


@pytest.mark.parametrize(
    ("name", "values", "holds_prices"),
    [
        ("Sale Price", ["20", "on request"], True),
        ("Betrag", ["19,90", "20"], True),
        ("eur", ["€20"], True),
        ("price_currency", ["EUR"], False),
        ("price_id", ["17"], False),
        ("merchant", ["294", "125"], False),
        ("gtin", ["0400000000022"], False),
        ("mpn", ["1.3603", "1.37"], False),
        ("sku", ["100.10", "100.1"], False),
        ("Art.-Nr.", ["100.10"], False),
        ("partNumber", ["12.30"], False),
        ("series", ["ABC 1.25", "XPS13"], False),
        ("price_date", ["20240101"], False),
        ("costume", ["17"], False),
        ("Preiseinheit", ["100"], False),
        ("Preis pro Einheit", ["20"], True),
        ("price_INR", ["20"], True),
        ("skuPrice", ["20"], True),
        ("VERKAUFSPREIS", ["20 SEK"], True),
        ("amount", ["19.90 EUR", "20 Euro", "Fr. 12.50"], True),
    ],
)
def test_only_columns_of_prices_become_numbers(name, values, holds_prices):
    assert column(name, *values).holds_prices is holds_prices


@pytest.mark.parametrize("units", ["\t\t\t-", "-\t(text)\tEUR\tkg", "\t\t$\t[g]"])
def test_a_row_of_units_under_the_header_is_no_offer(rows, units):
    found = rows(f"id\ttitle\tprice\tweight\n{units}\ng\tRye\t3\t1\n")
    assert found == [{"id": "g", "title": "Rye", "price": "3", "weight": "1"}]
