"""The partitions of a source, and a digest of each that tells whether it has changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import orjson

from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import composite_buckets, search
from clustercar.jobs.ledger.rows import stable_hash
from clustercar.jobs.ledger.stamps import product_text
from clustercar.jobs.names import ID_FIELD

Value = str | int | bool | None
DIGEST_AGGS: Json = {
    "sum": {"sum": {"field": "_seq_no"}},
    "with_id": {"value_count": {"field": ID_FIELD}},
}


def digest_of(bucket: Json) -> list[int]:
    """Offers, their sequence numbers' sum, and offers with an id.

    An update raises the sum, a deletion lowers the count, and a new offer has no id.
    """
    return [bucket["doc_count"], int(bucket["sum"]["value"]), bucket["with_id"]["value"]]


def source_digest(engine: Engine, source: str) -> dict[str, list[int]]:
    by_index = [{"index": {"terms": {"field": "_index"}}}]
    buckets = composite_buckets(engine, source, by_index, DIGEST_AGGS)
    return {bucket["key"]["index"]: digest_of(bucket) for bucket in buckets}


@dataclass(frozen=True)
class Partition:
    field: str | None
    value: Value = None
    """None holds the offers that lack the field, or all of them where there is no field."""
    multivalued: bool = False
    """An offer with several values belongs to the partition of its lowest."""

    @property
    def name(self) -> str:
        return product_text(stable_hash(orjson.dumps([self.field, self.value]).decode()))

    @property
    def query(self) -> Json:
        if self.field is None:
            return {"match_all": {}}
        if self.value is None:
            return {"bool": {"must_not": {"exists": {"field": self.field}}}}
        lower = [{"range": {self.field: {"lt": self.value}}}] if self.multivalued else []
        return {"bool": {"filter": {"term": {self.field: self.value}}, "must_not": lower}}

    def narrowed(self, query: Json) -> Json:
        return {"bool": {"filter": [self.query, query]}}


def partitions_of(engine: Engine, source: str, field: str | None) -> dict[Partition, list[int]]:
    if field is None:
        digests = [[0, 0, 0], *source_digest(engine, source).values()]
        return {Partition(None): [sum(column) for column in zip(*digests, strict=True)]}
    multivalued = is_multivalued(engine, source, field)
    return {
        Partition(field, bucket["key"]["value"], multivalued): digest_of(bucket)
        for bucket in composite_buckets(engine, source, [_by_value(field)], DIGEST_AGGS)
    }


def is_multivalued(engine: Engine, source: str, field: str) -> bool:
    aggs = {
        "values": {"value_count": {"field": field}},
        "offers": {"filter": {"exists": {"field": field}}},
    }
    counts = search(engine, source, {"size": 0, "aggs": aggs})["aggregations"]
    return bool(counts["values"]["value"] > counts["offers"]["doc_count"])


def disputed_ids(engine: Engine, source: str, field: str) -> Iterator[tuple[str, str]]:
    """Each id that offers of several partitions carry, with the partition that has most of them."""
    sources = [{"id": {"terms": {"field": ID_FIELD}}}, _by_value(field)]
    buckets = composite_buckets(engine, source, sources, {})
    for product, group in groupby(buckets, key=lambda bucket: bucket["key"]["id"]):
        if len(holders := list(group)) > 1:
            largest = max(holders, key=lambda bucket: bucket["doc_count"])
            yield product, Partition(field, largest["key"]["value"]).name


def _by_value(field: str) -> Json:
    return {"value": {"terms": {"field": field, "missing_bucket": True}}}
