"""An index of offers, and what a test wants to do with it and know about it."""

import json
from collections import defaultdict

import pytest

from clustercar.catalogue.indices import summary_index
from clustercar.demo.sample.offers import generate_offers
from clustercar.engine import bulk
from clustercar.engine.client import index_path
from tests.support.indices import create_index, hits, put

PROPERTIES = {
    "title": {"type": "text"},
    "price": {"type": "double"},
    **{name: {"type": "keyword"} for name in ("brand", "merchant", "category", "gtin", "product")},
}
TITLES = {
    "k1": "Norvik K200 kettle 1.7L",
    "k2": "Kettle NORVIK K-200 1,7 l",
    "k3": "Norvik K200 electric kettle 1.7 L",
    "p1": "Zenta M30 128GB",
    "p2": "Smartphone Zenta M30 128 GB",
    "d1": "Orla DW450 dishwasher",
}
PRODUCTS = {frozenset({"k1", "k2", "k3"}), frozenset({"p1", "p2"}), frozenset({"d1"})}
TOASTER = "Brava TX900 toaster 4 slice"


def titled(titles):
    return {id_: {"title": title} for id_, title in titles.items()}


def filed(titles, category):
    return {id_: {"title": title, "category": category} for id_, title in titles.items()}


def generated(count, seed=0):
    return {offer.pop("id"): offer for offer in generate_offers(count, seed)}


class Shop:
    def __init__(self, engine, commands, name):
        self.engine, self.commands, self.name = engine, commands, name

    def create(self, documents=None, properties=None, **options):
        documents = titled(TITLES) if documents is None else documents
        create_index(self.engine, self.name, PROPERTIES | (properties or {}), documents, **options)
        return self

    def arguments(self, *options):
        return ("cluster", self.name, "--field", "title", "--in-place", *options)

    def cluster(self, *options):
        return self.commands.json(*self.arguments(*options))

    def refusal(self, *options):
        return self.commands.refusal(*self.arguments(*options))

    def put(self, documents, **target):
        put(self.engine, self.name, documents, **target)

    def put_raw(self, documents):
        """Index `{id: JSON text}`, which keeps the spelling of its numbers."""
        for id_, text in documents.items():
            self.engine.send("PUT", index_path(self.name, "_doc", id_), text.encode()).json()
        self.engine.call("POST", index_path(self.name, "_refresh"))

    def raw(self, id_):
        return self.engine.send("GET", index_path(self.name, "_source", id_)).body.decode()

    def found(self, query):
        body = {"query": query, "size": 1000, "_source": False}
        reply = self.engine.call("POST", index_path(self.name, "_search"), body)
        return {hit["_id"] for hit in reply["hits"]["hits"]}

    def labels(self):
        return {id_: source["clustercar"]["label"] for id_, source in self.sources().items()}

    def failing_run(self, *options):
        """The summary of a run that must end with a status other than 0."""
        result = self.commands.run(*self.arguments(*options, "--json"))
        assert result.exit_code == 1, result.output
        return json.loads(result.stdout)

    def update(self, id_, **fields):
        self._write(bulk.action("update", {"_index": self.name, "_id": id_}, {"doc": fields}))

    def delete(self, *ids):
        self._write(*(bulk.action("delete", {"_index": self.name, "_id": id_}) for id_ in ids))

    def alias(self, name, **rules):
        action = {"add": {"index": self.name, "alias": name, **rules}}
        self.engine.call("POST", "/_aliases", {"actions": [action]})
        return Shop(self.engine, self.commands, name)

    def settings(self, **settings):
        self.engine.call("PUT", index_path(self.name, "_settings"), {"index": settings})

    def sources(self):
        return {hit["_id"]: hit["_source"] for hit in hits(self.engine, self.name)}

    def user_fields(self):
        return {
            id_: {key: value for key, value in source.items() if key != "clustercar"}
            for id_, source in self.sources().items()
        }

    def versions(self):
        return {hit["_id"]: hit["_version"] for hit in hits(self.engine, self.name)}

    def ids(self):
        sources = self.sources().items()
        return {id_: source.get("clustercar", {}).get("id") for id_, source in sources}

    def products(self):
        members = defaultdict(set)
        for id_, product in self.ids().items():
            assert product, f"{id_} has no id"
            members[product].add(id_)
        return set(map(frozenset, members.values()))

    def summary(self):
        return {hit["_id"]: hit["_source"] for hit in hits(self.engine, summary_index(self.name))}

    def own_indices(self):
        everything = {"expand_wildcards": "all"}
        pattern = index_path(f"clustercar-*-{self.name}", "_alias")
        return sorted(self.engine.call("GET", pattern, params=everything))

    def _write(self, *actions):
        bulk.checked(bulk.write(self.engine, actions))
        self.engine.call("POST", index_path(self.name, "_refresh"))


@pytest.fixture
def new_shop(engine, clustercar, own_name):
    return lambda name="offers": Shop(engine, clustercar, own_name(name))


@pytest.fixture
def shop(new_shop):
    """Six offers of three products, not clustered yet."""
    return new_shop().create()


@pytest.fixture
def pipeline(engine, own_name):
    """An ingest pipeline that does nothing, which a job cannot know."""
    route = f"/_ingest/pipeline/{own_name('pipeline')}"
    engine.call("PUT", route, {"processors": []})
    yield own_name("pipeline")
    engine.call(
        "PUT", index_path(own_name("*"), "_settings"), {"final_pipeline": None}, allow=[404]
    )
    engine.call("DELETE", route)


def is_offer_update(request):
    """Whether a request that passes the proxy writes ids onto offers."""
    is_resent = b'"if_seq_no"' in request.body and b'"pipeline":"_none"' in request.body
    return request.path.startswith("/_bulk") and (b'"detect_noop"' in request.body or is_resent)


def once(proxy, when, action):
    """Run `action(request)` on the first request that `when` picks; it may answer in its stead."""
    done = []

    def intercept(request):
        if when(request) and not done:
            done.append(request)
            return action(request)
        return None

    proxy.intercept = intercept
    return done
