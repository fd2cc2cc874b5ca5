from collections import Counter, defaultdict
from pathlib import Path

from clustercar.demo.sample.devices import _model_code
from clustercar.demo.sample.documents import QUERIES, generate_documents
from clustercar.demo.sample.offers import generate_offers


def test_a_seed_decides_the_offers():
    assert list(generate_offers(200, seed=1)) == list(generate_offers(200, seed=1))
    assert list(generate_offers(200, seed=1)) != list(generate_offers(200, seed=2))


def test_offers_have_distinct_ids_and_a_gtin_names_one_product():
    offers = list(generate_offers(21_000))
    assert len({offer["id"] for offer in offers}) == 21_000
    products = defaultdict(set)
    for offer in offers:
        products[offer.get("gtin")].add(offer["product"])
    assert {gtin for gtin, named in products.items() if len(named) > 1} == {None, "0" * 13}


def test_model_codes_never_repeat_as_the_catalogue_grows():
    assert len(set(map(_model_code, range(320_000)))) == 320_000


def test_each_query_finds_documents_on_several_topics():
    documents = list(generate_documents())
    assert all(page["query"] in page["title"].lower() for page in documents)
    topics = Counter(query for query, _ in {(page["query"], page["topic"]) for page in documents})
    assert all(topics[query] >= 3 for query in QUERIES)


def test_the_command_writes_both_files_or_says_why_not(clustercar, tmp_path):
    files = clustercar.json("sample", tmp_path / "new", "--offers", 20)
    assert len(Path(files["offers"]).read_text().splitlines()) == 21
    assert Path(files["documents"]).read_text().startswith("{")
    assert "Cannot write" in clustercar.refusal("sample", Path(files["offers"], "inside"))
