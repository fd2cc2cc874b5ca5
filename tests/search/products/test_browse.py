import pytest

from clustercar.engine.samples import field_types, text_fields
from clustercar.errors import NotFoundError
from clustercar.search.products import browse
from tests.support.indices import create_index

OURS = {"id": {"type": "keyword"}, "label": {"type": "keyword"}, "score": {"type": "float"}}
MAPPING = {
    "title": {"type": "text", "fields": {"exact": {"type": "text"}}},
    "shop": {"type": "keyword"},
    "clustercar": {"properties": OURS},
}


def offer(product, score=1.0, shop="open"):
    ours = {"id": product, "label": product.title(), "score": score}
    return {"title": f"{product} from {shop}", "shop": shop, "clustercar": ours}


@pytest.fixture(scope="module")
def shop(engine, module_name):
    offers = [offer("kettle"), offer("kettle", 0.75), offer("kettle", 0.25, "hidden")]
    offers += [offer("toaster"), offer("toaster", 0.5), offer("iron"), {"title": "new"}]
    offers += [offer("secret", shop="hidden")] * 5
    documents = {str(n): source for n, source in enumerate(offers)}
    settings = {"number_of_shards": 3}
    return create_index(engine, module_name(), MAPPING, documents, settings=settings)


@pytest.fixture(scope="module")
def filtered(engine, shop, module_name):
    add = {"index": shop, "alias": module_name("open"), "filter": {"term": {"shop": "open"}}}
    engine.call("POST", "/_aliases", {"actions": [{"add": add}]})
    return add["alias"]


def listed(engine, index, order, start=0, size=10, text=""):
    only = browse.find_products(engine, index, text, ["title"])[0] if text else None
    page = browse.list_products(engine, index, order, start, size, only)
    return [(p["label"], p["offers"], p["weakest_score"]) for p in page["products"]], page["more"]


def test_products_are_listed_by_size_in_pages(engine, shop):
    assert listed(engine, shop, "size", 0, 2) == ([("Secret", 5, 1), ("Kettle", 3, 0.25)], True)
    assert listed(engine, shop, "size", 2, 2) == ([("Toaster", 2, 0.5), ("Iron", 1, 1)], False)


def test_weakest_first_leaves_out_products_of_one_offer(engine, shop):
    products, _ = listed(engine, shop, "weakest")
    assert [label for label, *_ in products] == ["Kettle", "Toaster", "Secret"]


def test_a_text_selects_whole_products(engine, shop):
    assert listed(engine, shop, "size", text="Hidden KETTLE") == ([("Kettle", 3, 0.25)], False)
    assert listed(engine, shop, "size", text="OR (") == ([], False)


def test_the_overview_counts_products_of_each_size(engine, shop):
    found = browse.overview(engine, shop)
    sizes = {(s["from"], s["to"]): s["products"] for s in found.pop("sizes") if s["products"]}
    assert sizes == {(1, 1): 1, (2, 2): 1, (3, 3): 1, (4, 5): 1}
    assert found == {"offers": 12, "unclustered": 1, "products": 4, "approximate": False}


def test_a_large_catalogue_is_sampled_and_says_so(engine, own_name):
    offers = {f"{n}-{k}": offer(f"p{n}") for n in range(1200) for k in range(1 + n % 2)}
    found = browse.overview(engine, create_index(engine, own_name(), MAPPING, offers), sample=400)
    assert found["approximate"]
    assert [s["products"] for s in found["sizes"][:3]] == pytest.approx([600, 600, 0], rel=0.15)


def test_a_filtered_alias_shows_nothing_of_hidden_offers(engine, filtered):
    assert listed(engine, filtered, "weakest")[0] == [("Toaster", 2, 0.5), ("Kettle", 2, 0.75)]
    assert listed(engine, filtered, "size", text="hidden")[0] == []
    assert browse.overview(engine, filtered)["products"] == 3
    found = browse.product_offers(engine, filtered, "kettle", 0, 10, ["shop"])
    assert [(o["score"], o["fields"]) for o in found["offers"]] == [
        (0.75, {"shop": ["open"]}),
        (1, {"shop": ["open"]}),
    ]
    with pytest.raises(NotFoundError):
        browse.product_offers(engine, filtered, "secret", 0, 10, ["shop"])


def test_an_index_that_was_never_clustered_has_no_products(engine, own_name):
    index = create_index(engine, own_name(), {"title": {"type": "text"}}, {"1": {"title": "a"}})
    assert browse.overview(engine, index)["unclustered"] == 1
    assert listed(engine, index, "weakest") == listed(engine, index, "size") == ([], False)


def test_text_fields_leave_out_their_own_variants(engine, shop):
    assert text_fields(field_types(engine, shop)) == ["title"]


@pytest.fixture(scope="module")
def codes(engine, module_name):
    titles = {
        "fused": "Canora SX730 HS 64GB",
        "spaced": "Canora SX 730 64 GB",
        "dashed": "Canora SX-730HS 1,5l",
        "longer": "Canora SX7300 164GB",
        "apart": "Zenta 64 MP 128 GB",
    }
    offers = {f"offer/{name}": offer(name) | {"title": title} for name, title in titles.items()}
    return create_index(engine, module_name("codes"), MAPPING, offers)


@pytest.mark.parametrize(
    ("text", "products"),
    [
        ("sx 730", "dashed fused spaced"),
        ("SX730", "dashed fused spaced"),
        ("sx 730 hs", "dashed fused"),
        ("64 gb", "fused spaced"),
        ("64gb", "fused spaced"),
        ("zenta 64 gb", "apart"),
        ("1.5 l", "dashed"),
        ("x73", "dashed fused longer spaced"),
        ("zent", "apart"),
        ("offer/longer", "longer"),
        ("{index}/offer/apart", "apart"),
        ("fused", "fused"),
        (".*", ""),
    ],
)
def test_a_product_is_found_however_its_code_is_spelt(engine, codes, text, products):
    found, _ = browse.find_products(engine, codes, text.format(index=codes), ["title"])
    assert sorted(found) == products.split()


def test_a_search_under_weakest_first_finds_a_product_of_one_offer(engine, shop):
    assert listed(engine, shop, "weakest", text="iron")[0] == [("Iron", 1, 1)]
