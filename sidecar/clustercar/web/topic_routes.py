"""Routes that show an index's topics, and rename and merge them."""

from collections.abc import Callable
from typing import Annotated

import msgspec
from flask import Blueprint, Response

from clustercar.corpus.editing import edit
from clustercar.corpus.listing import list_topics
from clustercar.topics.collection.tree import MAX_LABEL_LENGTH, Tree
from clustercar.web.arguments import Arguments, Name, from_body, from_query, query_of
from clustercar.web.catalogue_routes import room_for_a_ledger
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import operation, schema_of

blueprint = Blueprint("topics", __name__, url_prefix="/_clustercar/topics")


class OneTopic(Arguments, frozen=True):
    id: Name


class RenameTopic(OneTopic, frozen=True):
    label: Annotated[str, msgspec.Meta(max_length=MAX_LABEL_LENGTH)]


class MergeTopics(OneTopic, frozen=True):
    other: Name


OPENAPI = {
    "/_clustercar/topics": {"get": operation("An index's topics", *query_of(Arguments))},
    **{
        f"/_clustercar/topics/{route}": {"post": operation(summary, body=schema_of(body))}
        for route, summary, body in [
            ("rename", "Give a topic or a parent a label", RenameTopic),
            ("merge", "Move the other topic's documents into this one", MergeTopics),
            ("unmerge", "Part the topics that were merged into this one", OneTopic),
        ]
    },
}


@blueprint.get("")
def topics() -> Response:
    return json_reply(list_topics(caller_engine(), from_query(Arguments).index))


@blueprint.post("/rename")
def rename() -> Response:
    asked = from_body(RenameTopic)
    return _edited(asked.index, lambda tree: tree.renamed(asked.id, asked.label))


@blueprint.post("/merge")
def merge() -> Response:
    asked = from_body(MergeTopics)
    return _edited(asked.index, lambda tree: tree.merged(asked.id, asked.other))


@blueprint.post("/unmerge")
def unmerge() -> Response:
    asked = from_body(OneTopic)
    return _edited(asked.index, lambda tree: tree.unmerged(asked.id))


def _edited(index: str, change: Callable[[Tree], Tree]) -> Response:
    with room_for_a_ledger() as engine:
        return json_reply(edit(engine, index, change))
