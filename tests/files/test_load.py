import json

import pytest

from clustercar.engine.client import index_path
from tests.support.indices import create_index, hits

pytestmark = pytest.mark.modules

OFFERS = """ID;Name;Shop;EAN;Betrag
007;Norvik K200 kettle;294;0400000000022;119,90
008;Zenta M30 128GB;125;;1.299
009;2024-05-01;294;0400000000039;20
"""


@pytest.fixture
def file(tmp_path):
    def write(content, name="offers.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def index(own_name):
    return own_name()


def sources(engine, index):
    return {hit["_id"]: hit["_source"] for hit in hits(engine, index)}


def found(engine, index, **body):
    reply = engine.call("POST", index_path(index, "_search"), body)
    return [hit["_id"] for hit in reply["hits"]["hits"]]


def exists(engine, index):
    return engine.send("HEAD", index_path(index)).status == 200


def test_columns_of_any_name_can_be_searched_grouped_and_sorted(clustercar, engine, index, file):
    summary = clustercar.json("load", file(OFFERS), "--index", index)
    assert (summary["loaded"], summary["price_fields"]) == (3, ["Betrag"])
    assert found(engine, index, sort=["Betrag"]) == ["009", "007", "008"]
    assert found(engine, index, query={"match": {"Name": "NÓRVIK"}}) == ["007"]
    assert found(engine, index, query={"term": {"EAN.keyword": "0400000000022"}}) == ["007"]
    assert len(found(engine, index, collapse={"field": "Shop.keyword"})) == 2
    mapping = engine.call("GET", index_path(index, "_mapping"))[index]["mappings"]
    assert mapping["_meta"] == {"clustercar": {"created_by": "load"}}
    assert mapping["properties"]["Name"]["analyzer"] == "clustercar_offer"
    ours = mapping["properties"]["clustercar"]["properties"]
    assert {name: field["type"] for name, field in ours.items()} == {
        "id": "keyword",
        "label": "keyword",
        "score": "float",
    }


def test_json_numbers_stay_exact_and_sort_after_a_whole_one(clustercar, engine, index, file):
    offers = [
        {"id": 1, "weight": 2, "gtin": 9007199254740993},
        {"id": 2.0, "weight": 2.5, "gtin": "n/a"},
        {"id": 3, "weight": 2.25},
    ]
    clustercar.json("load", file(json.dumps(offers), "offers.json"), "--index", index)
    assert found(engine, index, sort=["weight"]) == ["1", "3", "2"]
    assert found(engine, index, query={"term": {"gtin.keyword": "9007199254740993"}}) == ["1"]


def test_bad_rows_and_repeated_ids_are_reported_with_their_place(clustercar, engine, index, file):
    lines = [
        '{"id": "a", "title": "first"}',
        '{"id": "b", "title": ',
        '{"id": "a", "title": "second"}',
        '{"title": "no id"}',
        '{"id": "c", "title": {"en": "an object"}}',
        '{"id": "d", "title": "\\ud83d"}',
        '{"id": "e", "title": "last"}',
    ]
    result = clustercar.run("load", file("\n".join(lines), "offers.ndjson"), "--index", index)
    assert result.exit_code == 1
    for expected in (
        "line 2: it is not valid JSON",
        "line 3: id 'a' repeats that of line 1",
        "line 4: its 'id' is empty",
        "line 5: the engine refused it",
        "line 6: it cannot be sent as JSON",
        "5 of 7 rows were not loaded: 4 rejected, 1 with a repeated id",
    ):
        assert expected in result.stderr
    titles = {id_: source["title"] for id_, source in sources(engine, index).items()}
    assert titles == {"a": "first", "e": "last"}


def test_a_price_that_is_no_amount_is_kept_as_text(clustercar, engine, index, file):
    result = clustercar.run("load", file("id,price\n1,9\n2,on request\n"), "--index", index)
    assert result.exit_code == 0
    assert "line 3: loaded without a price" in result.stderr
    assert sources(engine, index)["2"] == {"id": "2", "price_text": "on request"}


def test_an_index_with_documents_needs_append(clustercar, engine, index, file):
    clustercar.json("load", file("id,title,price\n1,old,9.5\n2,kept,3\n"), "--index", index)
    more = file("Id,TITLE,Price\n1,new,8\n3,added,7\n")
    assert "already holds 2 documents" in clustercar.refusal("load", more, "--index", index)
    assert sources(engine, index)["1"]["title"] == "old"
    clustercar.json("load", more, "--index", index, "--append")
    after = sources(engine, index)
    assert (len(after), after["1"]) == (3, {"id": "1", "title": "new", "price": 8})


def test_a_users_own_index_keeps_its_mapping(clustercar, engine, index, file):
    create_index(engine, index, {"price": {"type": "keyword"}})
    clustercar.json("load", file("id,price\n1,9.50\n"), "--index", index)
    assert sources(engine, index)["1"]["price"] == "9.50"
    assert "_meta" not in engine.call("GET", index_path(index, "_mapping"))[index]["mappings"]


def test_an_export_from_an_engine_loads(clustercar, engine, index, file):
    export = file("_id,_index,title\n007,shop,Kettle\n")
    clustercar.json("load", export, "--index", index, "--id-field", "_id")
    assert sources(engine, index) == {"007": {"id_": "007", "index_": "shop", "title": "Kettle"}}


def test_a_named_price_column_is_read_with_the_given_mark(clustercar, engine, index, file):
    options = ("--price-field", "netto", "--decimal-mark", ",")
    clustercar.json("load", file("id,Netto\n1,1.299\n"), "--index", index, *options)
    assert sources(engine, index)["1"]["Netto"] == 1299


def test_made_ids_keep_identical_rows_and_are_the_same_next_time(clustercar, engine, index, file):
    titles = file("title\nKettle\nKettle\nToaster\n")
    clustercar.json("load", titles, "--index", index, "--make-ids")
    clustercar.json("load", titles, "--index", index, "--make-ids", "--append")
    assert len(hits(engine, index)) == 3


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"sku,title\n1,a\n", [], "'sku', 'title' with --id-field"),
        (b"id,title\n", [], "no rows"),
        (b"id,price\n1,1.299\n", [], "--decimal-mark"),
        (b"id,price\n1,9\n", ["--price-field", "cost"], "no values in a column 'cost'"),
        (b"id,title\n" + b"1,a\n" * 9_000 + b"2,caf\xe9\n", [], "--encoding"),
    ],
    ids=["no ids", "no rows", "ambiguous price", "misspelt column", "late encoding fault"],
)
def test_a_fault_of_the_whole_file_leaves_no_index(
    clustercar, engine, index, tmp_path, content, options, cause
):
    (path := tmp_path / "offers.csv").write_bytes(content)
    assert cause in clustercar.refusal("load", path, "--index", index, *options)
    assert not exists(engine, index)


def test_places_stay_right_across_batches_and_overload(clustercar, engine, index, file, proxy):
    lines = [
        json.dumps({"id": n, "title": {} if n == 4_321 else "kettle"}) for n in range(1, 4_501)
    ]
    refusals = [(429, {"error": "busy"})] * 2
    proxy.intercept = lambda request: "_bulk" in request.path and refusals and refusals.pop()
    path = file("\n".join(lines), "offers.ndjson")
    result = clustercar.run("load", path, "--index", index, "--url", proxy.url, "--json")
    summary = json.loads(result.stdout)
    assert [problem["place"] for problem in summary["problems"]] == ["line 4321"]
    assert summary["loaded"] == len(hits(engine, index)) == 4_499
    assert not refusals


def test_a_write_block_is_one_message(clustercar, engine, index, file):
    create_index(engine, index, {}, settings={"blocks.write": True})
    assert "index write" in clustercar.refusal("load", file(OFFERS), "--index", index)


def test_documents_are_found_through_markup_plurals_and_accents(clustercar, engine, index, file):
    pages = file('{"id": 1, "text": "<b>Jaguars</b> in the caf&eacute;"}', "pages.jsonl")
    clustercar.json("load", pages, "--index", index, "--kind", "documents")
    query = {"match": {"text": {"query": "jaguar cafe", "operator": "and"}}}
    assert found(engine, index, query=query) == ["1"]
    assert found(engine, index, query={"match": {"text": "b"}}) == []
