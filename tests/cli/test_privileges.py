"""Each command on a secured Elasticsearch, as a user with just what docs/operations.md lists."""

import json
import re
from copy import deepcopy
from pathlib import Path
from unittest.mock import patch

import pytest

from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection
from tests.corpus.tickets import tickets
from tests.support.catalogues import product_ids, small_catalogue, unclustered_catalogue
from tests.support.commands import Commands
from tests.support.engines import PASSWORD, elasticsearch
from tests.support.indices import create_index, hits, put
from tests.support.matching import match
from tests.support.sidecar import running_sidecar

pytestmark = pytest.mark.security

MANUAL = Path(__file__).parents[2] / "docs/operations.md"
# Each user has an index of its name, and the privileges of the first row that holds this text.
ROWS = {
    "load": "`load`",
    "first": "`cluster`",
    "topics": "`cluster`",
    "later": "`cluster` once",
    "merge": "`merge`",
    "split": "`split`",
    "undo": "`corrections --undo`",
    "dry": "`cluster --dry-run`",
    "evaluate": "`evaluate`",
    "tune": "`tune`",
    "explain": "`explain`",
    "resolve": "`resolve`",
    "corrections": "`corrections`",
    "dashboard": "`kibana`",
    "search": "`serve`",
    "reader": "`explain`",
    "feed": "`_bulk`",
}
HIDING = {
    "north": {"query": '{"term": {"shop": "north"}}'},
    "titles": {"field_security": {"grant": ["*"], "except": ["price"]}},
}
SECRETS = ("256gb", "electric", '"k2"', '"k3"', '"large"', '"t/2"')


def documented_role(index, command, **hiding):
    section = MANUAL.read_text().partition("## Least privileges")[2]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")]
    _, *cells = next(row for row in rows[2:] if command in row[0])
    names = (index, f"clustercar-settings-{index}", f"clustercar-*-{index}")
    grants = zip(names, cells, strict=True)
    return {
        "indices": [
            {"names": [name], "privileges": privileges} | deepcopy(hiding if name == index else {})
            for name, cell in grants
            if (privileges := re.findall(r"`(\w+)`", cell))
        ]
    }


class Secured:
    def __init__(self, url):
        self.url = url
        self.engine = Engine(self.connection("admin"))
        self.engine.call("GET", "/_cluster/health", params={"wait_for_status": "yellow"})

    def _url_of(self, user):
        return self.url.replace("//", f"//{user}:{PASSWORD}@")

    def connection(self, user):
        return Connection.from_environment(self._url_of(user))

    def commands(self, user):
        return Commands(self._url_of(user))

    def clustered(self, user):
        """The ids of a catalogue that somebody else has clustered for this user."""
        small_catalogue(self.engine, self.commands("admin"), user)
        return product_ids(self.engine, user)

    def run(self, user, command, *arguments):
        return self.commands(user).json(command, user, *arguments)


@pytest.fixture(scope="module")
def secured():
    admin = {"cluster": ["all"], "indices": [{"names": ["*"], "privileges": ["all"]}]}
    roles = {user: documented_role(user, command) for user, command in ROWS.items()}
    roles["alias"] = documented_role("alias", "`cluster`")
    roles["blind"] = {"indices": [{"names": ["feed"], "privileges": ["index"]}]}
    for name, hiding in HIDING.items():
        roles[name] = documented_role("shared", "hides", **hiding)
        roles[f"{name}-writer"] = documented_role("shared", "`cluster`", **hiding)
    with elasticsearch(roles | {"admin": admin}, trial=True) as engine:
        yield Secured(engine.url)


def test_load(secured, tmp_path):
    """Into an empty index: a new one would need our analyzer, which this build cannot make."""
    create_index(secured.engine, "load", {})
    (file := tmp_path / "offers.csv").write_text("id,title\n1,Kettle\n")
    secured.commands("load").json("load", file, "--index", "load")
    assert len(hits(secured.engine, "load")) == 1


def test_a_first_run(secured):
    unclustered_catalogue(secured.engine, "first")
    secured.run("first", "cluster", "--field", "title", "--in-place", "--price-field", "price")
    assert all(product_ids(secured.engine, "first").values())


def test_topics(secured):
    create_index(secured.engine, "topics", {"title": {"type": "text"}}, tickets())
    options = "--field", "title", "--in-place"
    assert "--shared-labels" in secured.commands("topics").refusal("topics", "topics", *options)
    first = secured.run("topics", "topics", *options, "--shared-labels")["topics"][0]
    assert secured.run("topics", "topics", "--rename", first["id"], "Mine")["written"] == 20


def test_later_runs(secured):
    before = secured.clustered("later")
    put(secured.engine, "later", {"new": {"title": "Norvik K200 kettle"}})
    secured.engine.call("DELETE", "/later/_doc/small")
    assert secured.run("later", "cluster")["removed"] == 1
    secured.run("later", "cluster", "--rebuild", "--partition-field", "shop")
    assert product_ids(secured.engine, "later")["new"]
    assert before["large"] == product_ids(secured.engine, "later")["large"]


def test_a_feed_gets_ids_by_its_own_rights_whatever_is_cached(secured):
    product = secured.clustered("feed")["k1"]
    with running_sidecar(secured.url, "--ingest") as sidecar:
        for user in ("feed", "blind"):
            body = b'{"index":{"_id":"%b"}}\n{"title":"Norvik K200 kettle"}\n' % user.encode()
            headers = dict(secured.connection(user).headers)
            assert not sidecar.json("POST", "/feed/_bulk", body, headers=headers)["errors"]
    sources = {hit["_id"]: hit["_source"] for hit in hits(secured.engine, "feed")}
    assert sources["feed"]["clustercar"]["id"] == product
    assert "clustercar" not in sources["blind"]


def test_merge(secured):
    secured.clustered("merge")
    secured.run("merge", "merge", "small", "large")
    ids = product_ids(secured.engine, "merge")
    assert ids["small"] == ids["large"]


def test_split(secured):
    secured.clustered("split")
    secured.run("split", "split", "k3")
    ids = product_ids(secured.engine, "split")
    assert ids["k3"] != ids["k1"]


def test_undo(secured):
    secured.clustered("undo")
    made = secured.commands("admin").json("merge", "undo", "small", "large")
    secured.run("undo", "corrections", "--undo", made["id"])
    ids = product_ids(secured.engine, "undo")
    assert ids["small"] != ids["large"]


def test_a_dry_run(secured):
    unclustered_catalogue(secured.engine, "dry")
    assert secured.run("dry", "cluster", "--field", "title", "--dry-run")["products"] == 4


def test_tune(secured):
    offers = {f"{n}": {"title": f"Norvik K{n // 2}00", "shop": f"{n // 2}"} for n in range(2, 20)}
    unclustered_catalogue(secured.engine, "tune", offers)
    assert secured.run("tune", "tune", "--field", "title", "--truth-field", "shop")


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("evaluate", ["--truth-field", "shop"]),
        ("explain", ["k1", "t1"]),
        ("resolve", ["{k1}"]),
        ("corrections", []),
        ("kibana", ["--output", "{folder}/objects.ndjson"]),
    ],
)
def test_a_reader_gets_the_administrators_answer(secured, tmp_path, command, arguments):
    user = command.replace("kibana", "dashboard")  # The engine reserves that name.
    ids = secured.clustered(user)
    secured.commands("admin").json("split", user, "t1")
    arguments = [each.format(k1=ids["k1"], folder=tmp_path) for each in arguments]
    expected = secured.commands("admin").json(command, user, *arguments)
    assert secured.run(user, command, *arguments) == expected


def test_a_reader_cannot_cluster_and_is_told_which_privilege_is_missing(secured):
    unclustered_catalogue(secured.engine, "reader")
    message = secured.commands("reader").refusal(
        "cluster", "reader", "--field", "title", "--in-place"
    )
    assert "granted by the index privileges" in message
    assert not any(product_ids(secured.engine, "reader").values())


def test_a_search_sees_what_its_caller_may(secured):
    secured.clustered("search")
    body = {"ext": {"products": {}, "clusters": {"fields": ["title"]}}}
    with running_sidecar(secured.url) as sidecar:

        def search(user, status):
            headers = secured.connection(user).headers if user else {}
            return sidecar.json("POST", "/search/_search", body, headers=headers, status=status)

        assert len(search("search", 200)["hits"]["hits"]) == 4
        assert search("reader", 403)["error"]["type"] == "security_exception"
        assert search(None, 401)["error"]["type"] == "security_exception"


def test_a_role_that_is_granted_only_on_an_alias(secured):
    unclustered_catalogue(secured.engine, "behind")
    secured.engine.call("PUT", "/behind/_alias/alias")
    assert secured.run("alias", "cluster", "--field", "title", "--in-place")["written"] == 7
    secured.run("alias", "split", "k3")
    assert secured.run("alias", "explain", "k1")["offer"]["product"]["offers"] == 2


@pytest.fixture(scope="module")
def shared(secured):
    """The role `north` sees three of its offers. It is stored as a large catalogue would be."""
    with patch("clustercar.offers.clustering.FEWEST_TO_FIX", 1):
        ids = secured.clustered("shared")
        secured.commands("admin").json("merge", "shared", "large", "small")
        secured.commands("admin").json("split", "shared", "k3")
    return ids


@pytest.mark.parametrize("user", ["north", "north-writer"])
def test_a_restricted_user_learns_nothing_of_hidden_offers(secured, shared, user):
    """The writer may read the state too, which the manual advises against."""
    commands, engine = secured.commands(user), Engine(secured.connection(user))
    answers = [
        commands.json("explain", "shared", "small"),
        commands.json("explain", "shared", "k1", "t1"),
        commands.json("resolve", "shared", shared["k1"]),
        match(engine, "shared", "Zenta M30"),
        commands.run("corrections", "shared", "--json").output,
        engine.call("GET", "/shared/_search"),
        engine.call("GET", "/clustercar-settings-shared/_search"),
    ]
    assert answers[0]["offer"]["product"] == {
        "id": shared["large"],
        "label": "Zenta M30 128GB",
        "offers": 1,
    }
    assert answers[3]["product"]["id"] == shared["large"]
    assert [word for word in SECRETS if word in json.dumps(answers).replace("\\", "").lower()] == []
    assert "no offer 'k2'" in commands.refusal("explain", "shared", "k2")


def test_the_documented_grant_opens_neither_the_state_nor_the_summary(secured, shared):
    engine = Engine(secured.connection("north"))
    for index in ("clustercar-state-shared", "clustercar-products-shared"):
        assert engine.send("GET", f"/{index}/_search").status == 403


@pytest.mark.parametrize("user", ["north-writer", "titles-writer"])
@pytest.mark.parametrize(
    "arguments", [("cluster",), ("cluster", "--into", "half"), ("merge", "k1", "t1")]
)
def test_a_role_that_hides_something_can_neither_write_nor_copy(secured, shared, user, arguments):
    before = hits(secured.engine, "shared")
    message = secured.commands(user).refusal(arguments[0], "shared", *arguments[1:])
    assert "Your role hides" in message
    assert hits(secured.engine, "shared") == before
