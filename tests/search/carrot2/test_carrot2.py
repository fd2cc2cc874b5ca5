import pytest

from tests.support.articles import BY_TOPIC, JAGUAR, clustered, create_kettles, ids
from tests.support.indices import create_index

REQUEST = {
    "search_request": {"query": JAGUAR, "size": 100},
    "query_hint": "jaguar",
    "field_mapping": {"title": ["_source.title"], "CONTENT": ["_source.text"]},
}


@pytest.fixture
def plugin(sidecar, index):
    def send(on=index, **changes):
        return sidecar.json("POST", f"/{on}/_search_with_clusters", REQUEST | changes)

    return send


def documents(reply):
    return sorted(sorted(cluster["documents"]) for cluster in reply["clusters"])


def labels(reply):
    return [cluster["label"].lower() for cluster in reply["clusters"]]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_every_listed_algorithm_answers_and_info_says_which_ran(sidecar, plugin, method):
    names = sidecar.json(method, "/_algorithms")["algorithms"]
    assert names[:3] == ["Lingo", "STC", "Bisecting K-Means"]
    ran = [plugin(algorithm=name)["info"]["algorithm"] for name in names]
    assert ran == ["osfc", "osfc", "osfc", "osfc", "osfc-paper"]


def test_the_reply_has_the_plugins_shape(plugin):
    reply = plugin(algorithm="STC", max_hits="2", create_ungrouped=True, unknown_key=1)
    *clusters, leftover = reply["clusters"]
    assert documents({"clusters": clusters}) == BY_TOPIC
    for number, cluster in enumerate(clusters, 1):
        assert list(cluster) == ["id", "score", "label", "phrases", "documents"]
        assert (cluster["id"], cluster["label"]) == (number, ", ".join(cluster["phrases"]))
    name = "Ungrouped documents"
    assert leftover == {
        "id": 4,
        "score": 0.0,
        "label": name,
        "phrases": [name],
        "other_topics": True,
    }
    assert (len(reply["hits"]["hits"]), reply["hits"]["total"]["value"]) == (2, 24)
    assert all(isinstance(value, str) for value in reply["info"].values())
    assert (reply["info"]["max-hits"], reply["info"]["languages"]) == ("2", "English")


def test_exactly_the_returned_hits_are_grouped_largest_first(plugin):
    search = {"query": JAGUAR, "from": 4, "sort": ["rank"], "_source": False}
    reply = plugin(search_request=search, create_ungrouped=True)
    grouped = [cluster.get("documents", []) for cluster in reply["clusters"]]
    assert sorted(id_ for part in grouped for id_ in part) == sorted(ids(reply["hits"]["hits"]))
    assert list(map(len, grouped)) == [4, 3, 3, 0]


@pytest.mark.parametrize("route", ["", "/old_type"])
def test_get_takes_everything_from_the_url(sidecar, index, route):
    parameters = "q=jaguar&size=100&max_hits=0&field_mapping_title=_source.title,_source.text"
    reply = sidecar.json("GET", f"/{index}{route}/_search_with_clusters?{parameters}")
    assert (documents(reply), reply["hits"]["hits"]) == (BY_TOPIC, [])


def test_both_dialects_give_the_same_labels(plugin, search):
    ours = [group["label"].lower() for group in search(clustered())["clusters"]["groups"]]
    assert sorted(labels(plugin())) == sorted(ours)


def test_fields_and_highlights_that_the_search_asks_for_cost_no_second_search(proxied, index):
    search = {
        "query": JAGUAR,
        "size": 99,
        "fields": ["text"],
        "highlight": {"fields": {"title": {}}},
    }
    mapping = {"title": ["highlight.title"], "content": ["fields.text"]}
    body = REQUEST | {"search_request": search, "field_mapping": mapping}
    assert documents(proxied.json("POST", f"/{index}/_search_with_clusters", body)) == BY_TOPIC
    [sent] = proxied.proxy.requests
    assert sent.path.startswith(f"/{index}/_search?")


def test_depth_gives_clusters_inside_a_cluster(engine, own_name, plugin):
    name = create_kettles(engine, own_name())
    synonyms = {"Metal": ["steel"]}
    reply = plugin(on=name, search_request={"size": 20}, depth=2, synonyms=synonyms)
    kettles, *others = reply["clusters"]
    parts = [(part["id"], part["label"], len(part["documents"])) for part in kettles["clusters"]]
    assert (kettles["id"], parts) == (1, [(2, "Glass", 3), (3, "Metal", 3)])
    assert [(each["id"], "clusters" in each) for each in others] == [(4, False), (5, False)]


def test_a_null_is_what_the_plugins_clients_leave_unset(plugin):
    attributes = {
        "desiredClusterCount": 5,
        "queryHint": None,
        "dictionaries": {"labelFilters": None},
    }
    mapping = REQUEST["field_mapping"] | {"language": None}
    reply = plugin(attributes=attributes, field_mapping=mapping, create_ungrouped=None)
    assert documents(reply) == BY_TOPIC


def test_info_lists_the_languages_of_the_hits(engine, own_name, plugin):
    sources = {"1": {"title": "Haus", "lang": "German"}, "2": {"title": "maison"}}
    name = create_index(engine, own_name(), {}, sources)
    mapping = {"title": ["_source.title"], "language": ["_source.lang"]}
    reply = plugin(on=name, search_request={}, field_mapping=mapping, language="French")
    assert reply["info"]["languages"] == "French, German"


def test_attributes_with_a_counterpart_take_effect_and_others_are_named(plugin):
    attributes = {"maxClusters": 2, "maxPhrasesPerLabel": 1, "mergeThreshold": 0.5}
    reply = plugin(algorithm="STC", attributes=attributes)
    assert [len(cluster["phrases"]) for cluster in reply["clusters"]] == [1, 1]
    assert reply["info"]["ignored-attributes"] == "mergeThreshold"
    large = {"preprocessing": {"documentAssigner": {"minClusterSize": 9}}}
    assert plugin(attributes=large)["clusters"] == []


@pytest.mark.parametrize(
    "dictionaries",
    [
        {"labelFilters": [{"glob": ["* guitar *"]}]},
        {"labelFilters": [{"exact": ["Electric Guitar", "Jaguar Electric Guitar", "Guitar"]}]},
        {"wordFilters": [{"exact": ["guitar"]}]},
    ],
)
def test_dictionaries_keep_phrases_out_of_labels(plugin, dictionaries):
    def has_guitar(**attributes):
        only_titles = {"title": ["_source.title"]}
        return "guitar" in " ".join(
            labels(plugin(field_mapping=only_titles, attributes=attributes))
        )

    assert has_guitar()
    assert not has_guitar(dictionaries=dictionaries)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"algorithm": "Nope"}, "No such algorithm: Nope"),
        ({"algorithm": ""}, "No such algorithm"),
        ({"query_hint": None}, "query_hint"),
        ({"field_mapping": {"Title": ["_source.title"]}}, "field_mapping"),
        ({"field_mapping": {"title": ["title"]}}, "_source."),
        ({"field_mapping": {"title": "_source.title"}}, "field_mapping"),
        ({"max_hits": -1}, "max_hits"),
        ({"max_hits": "few"}, "max_hits"),
        ({"create_ungrouped": "true"}, "create_ungrouped"),
        ({"language": "Klingon"}, "Klingon"),
        ({"attributes": {"desiredClusterCount": 101}}, "desiredClusterCount"),
        ({"attributes": {"maxClusters": 5}}, "maxClusters"),
        ({"attributes": {"preprocessing": 5}}, "preprocessing"),
        ({"attributes": {"dictionaries": {"labelFilter": []}}}, "labelFilter"),
        ({"search_request": {"query": {"nope": {}}}}, "nope"),
        ({"search_request": {"size": 5001}}, "5,000"),
    ],
)
def test_bad_input_is_a_400(sidecar, index, changes, named):
    assert named in sidecar.refusal("POST", f"/{index}/_search_with_clusters", REQUEST | changes)


@pytest.mark.parametrize(
    ("method", "path", "body", "named"),
    [
        ("POST", "/_search_with_clusters", None, "expected"),
        ("GET", "/_search_with_clusters", REQUEST, "unexpected"),
        ("POST", "/_algorithms", {}, "unexpected"),
        ("GET", "/_search_with_clusters?field_mapping_title=_source.a", None, "hint"),
        ("POST", "/_search_with_clusters?size=5", REQUEST, "size"),
    ],
)
def test_body_and_parameters_must_suit_the_method(sidecar, method, path, body, named):
    assert named in sidecar.refusal(method, path, body)
