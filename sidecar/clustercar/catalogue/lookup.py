"""From the name that a user types to an offer, through what that user may see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.stamps import product_number, product_text
from clustercar.catalogue.read.fields import key_field_of
from clustercar.catalogue.state.corrections import SUCCESSOR
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.views import View, view_of
from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import hits_with_ids, search
from clustercar.engine.source import values_at
from clustercar.errors import InputError, NotFoundError
from clustercar.jobs.changes.keys import stable_hash
from clustercar.jobs.changes.partitions import Partition, Value
from clustercar.jobs.fields import mapped_as
from clustercar.names import PRODUCT_ID, PRODUCT_LABEL, PRODUCT_SCORE


@dataclass(frozen=True)
class Located:
    name: str
    key: int
    id_hash: int
    partition_value: Value

    def row_in(self, ledger: Ledger) -> int:
        row = int(ledger.rows_of(np.array([self.key]))[0])
        if row < 0 or not ledger.product[row]:
            raise self.not_clustered()
        return row

    def not_clustered(self) -> NotFoundError:
        return NotFoundError(
            f"Offer {self.name!r} is new or has changed since the last run. "
            "Run `clustercar cluster` first."
        )


def locate(engine: Engine, view: View, name: str, or_product: bool = True) -> Located:
    """`name` is an offer's id, INDEX/ID, or a product's id, which stands for its best offer."""
    key_field = key_field_of(view.indices, view.clustered.recipe)
    body: Json = {"_source": False, "size": 2, "docvalue_fields": [key_field] if key_field else []}
    index, _, id_ = name.partition("/")
    attempts: list[Json] = [{"query": {"ids": {"values": [name]}}}]
    if any(each.name == index for each in view.indices):
        both = [{"term": {"_index": index}}, {"ids": {"values": [id_]}}]
        attempts.insert(0, {"query": {"bool": {"filter": both}}})
    if or_product:
        best = {PRODUCT_SCORE: {"order": "desc", "unmapped_type": "float"}}
        attempts.append({"query": {"term": {PRODUCT_ID: name}}, "sort": [best], "size": 1})
    for attempt in attempts:
        match search(engine, view.name, body | attempt)["hits"]["hits"]:
            case [hit]:
                key = stable_hash(hit["_index"], hit.get("_routing", ""), hit["_id"])
                return Located(name, key, stable_hash(hit["_id"]), partition_value(hit, key_field))
            case [first, _]:
                raise InputError(
                    f"Several offers of {view.name!r} have the id {name!r}. Name one with its "
                    f"index, as in {first['_index']}/{first['_id']}."
                )
    raise NotFoundError(f"{view.name!r} has no offer {name!r}.")


def partition_with(view: View, value: Value) -> Partition:
    """As if the field had several values, since finding out would read all of it."""
    return Partition(key_field_of(view.indices, view.clustered.recipe), value, multivalued=True)


def by_partition(engine: Engine, view: View, values: Sequence[Value]) -> dict[Partition, list[int]]:
    """The places of these values, which are spelt as in a document."""
    nowhere, places = partition_with(view, None), defaultdict(list)
    homes = {value: replace(nowhere, value=as_indexed(engine, view, value)) for value in {*values}}
    for place, value in enumerate(values):
        places[homes[value]].append(place)
    return places


def as_indexed(engine: Engine, view: View, value: Value) -> Value:
    """A partition's value as the engine keeps it: of the field's type, and normalized."""
    key_field = key_field_of(view.indices, view.clustered.recipe)
    if key_field is None or value is None:
        return None
    body = {
        "size": 1,
        "_source": False,
        "query": {"term": {key_field: value}},
        "docvalue_fields": [key_field],
    }
    hits = search(engine, view.name, body)["hits"]["hits"]
    if not hits:  # A master may still have such a partition.
        if any(field.type == "keyword" for field in mapped_as(view.indices, key_field)):
            return str(value)
        return int(value) if str(value).isdecimal() else value
    values: list[Value] = hits[0]["fields"][key_field]
    return next((each for each in values if str(each) == str(value)), values[0])


def partition_of(view: View, offers: list[Located]) -> Partition:
    """The one partition that holds all these offers."""
    if len({offer.partition_value for offer in offers}) > 1:
        raise InputError(
            f"These offers differ in {view.clustered.recipe.partition_field!r}, the partition "
            "field, so they are never compared or joined."
        )
    return partition_with(view, offers[0].partition_value)


def partitions_holding(engine: Engine, view: View, ids: Iterable[str]) -> list[str]:
    """The names of the partitions in which offers with these ids are now."""
    key_field = key_field_of(view.indices, view.clustered.recipe)
    if key_field is None:
        return [Partition(None).name]
    hits = hits_with_ids(engine, view.name, ids, docvalue_fields=[key_field])
    return sorted({Partition(key_field, partition_value(hit, key_field)).name for hit in hits})


def partition_value(hit: Json, key_field: str | None) -> Value:
    value: Value = hit.get("fields", {}).get(key_field, [None])[0]
    return value


def shown_product(engine: Engine, index: str, product: str) -> Json | None:
    """As the offers that the caller sees describe it."""
    body = {"query": {"term": {PRODUCT_ID: product}}, "size": 1, "track_total_hits": True}
    hits = search(engine, index, body | {"_source": [PRODUCT_LABEL]})["hits"]
    if not hits["hits"]:
        return None
    label = next(iter(values_at(hits["hits"][0]["_source"], PRODUCT_LABEL)), None)
    return {"id": product, "label": label, "offers": hits["total"]["value"]}


def resolve(engine: Engine, index: str, product: str) -> Json:
    """The product that an id stands for today: itself, or the one it was merged into."""
    view = view_of(engine, index)
    store, passed = CatalogueStore(engine, view.clustered.source), set()
    today: str | None = product
    while today is not None and today not in passed:
        passed.add(today)
        if shown := shown_product(engine, index, today):
            return shown | {"moved": today != product}
        successor = store.get(SUCCESSOR, product_text(product_number(today)))
        if successor is None:
            break
        today = successor.body.get("id") or _product_of(engine, view, successor.body["offers"])
    raise NotFoundError(f"{index!r} has no product {product!r}, and none that took it over.")


def _product_of(engine: Engine, view: View, offers: list[str]) -> str | None:
    """The one that most of these offers are in."""
    hits = hits_with_ids(engine, view.name, offers, _source=[PRODUCT_ID])
    found = sorted(str(id_) for hit in hits for id_ in values_at(hit["_source"], PRODUCT_ID))
    return mode(found) if found else None
