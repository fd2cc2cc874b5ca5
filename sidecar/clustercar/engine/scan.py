"""Searches whose answers are known to be whole."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import orjson

from clustercar.engine.client import Engine, Json, Reply, ScanSettings, index_path
from clustercar.engine.errors import EngineError, PartialReplyError, describe
from clustercar.engine.retry import retrying

PAGE = ScanSettings.page
_KEEP_ALIVE = "5m"
_WHOLE = {"allow_partial_search_results": "false"}


def whole(reply: Json) -> Json:
    shards = reply["_shards"]
    if shards.get("failed") or shards["successful"] + shards.get("skipped", 0) < shards["total"]:
        reason = describe((shards.get("failures") or [{}])[0].get("reason"))
        raise PartialReplyError(f"Some of the index's shards did not answer: {reason}")
    if reply.get("timed_out"):
        raise PartialReplyError("The engine gave up on a search before it had every hit.")
    return reply


def search(engine: Engine, index: str, body: Json) -> Json:
    return retrying(lambda: whole(_send(engine, index, body).json()), engine.attempts)


def search_bytes(engine: Engine, index: str, body: Json) -> bytes:
    """One attempt, unparsed; the caller checks that it is `whole`."""
    reply = _send(engine, index, body)
    reply.raise_for_status()
    return reply.body


def _send(engine: Engine, index: str, body: Json) -> Reply:
    params = {**_WHOLE, **engine.scanning.params}
    return engine.send("POST", index_path(index, "_search"), orjson.dumps(body), params=params)


def scan(engine: Engine, index: str, body: Json) -> Iterator[list[Json]]:
    """Pages of hits from one snapshot, by scroll, which every supported engine has.

    A page whose reply is lost cannot be asked for again, so the caller retries the whole scan.
    """
    size = min(body.get("size", PAGE), engine.scanning.page)
    data = orjson.dumps({"sort": ["_doc"], "track_total_hits": True, **body, "size": size})
    params = {"scroll": _KEEP_ALIVE, **_WHOLE, **engine.scanning.params}
    reply = engine.send("POST", index_path(index, "_search"), data, params=params).json()
    cursor = reply.get("_scroll_id")
    try:
        missing = whole(reply)["hits"]["total"]["value"]
        while missing > 0:
            if not (hits := reply["hits"]["hits"]):
                raise PartialReplyError(f"A scan of {index!r} ended {missing} documents short.")
            yield hits
            if (missing := missing - len(hits)) > 0:
                reply = _next_page(engine, cursor)
                cursor = reply["_scroll_id"]
    finally:
        if cursor:
            with suppress(EngineError):
                engine.send("DELETE", "/_search/scroll", orjson.dumps({"scroll_id": [cursor]}))


def _next_page(engine: Engine, cursor: str) -> Json:
    data = orjson.dumps({"scroll": _KEEP_ALIVE, "scroll_id": cursor})
    reply = engine.send("POST", "/_search/scroll", data)
    if reply.status == 404:
        raise PartialReplyError("The engine lost a scan's cursor, as it does when it restarts.")
    return whole(reply.json())


def scan_all(engine: Engine, index: str, body: Json) -> list[Json]:
    """Every hit of a search whose result fits in memory."""
    return retrying(
        lambda: [hit for page in scan(engine, index, body) for hit in page], engine.attempts
    )


def id_queries(engine: Engine, ids: Iterable[str]) -> list[Json]:
    """One for each page of these ids."""
    listed, page = sorted(set(ids)), engine.scanning.page
    return [{"ids": {"values": listed[at : at + page]}} for at in range(0, len(listed), page)]


def hits_with_ids(engine: Engine, index: str, ids: Iterable[str], **asked: object) -> list[Json]:
    return [
        hit
        for query in id_queries(engine, ids)
        for hit in scan_all(engine, index, {"query": query, "_source": False, **asked})
    ]


def composite_buckets(
    engine: Engine, index: str, sources: list[Json], aggs: Json
) -> Iterator[Json]:
    """Every bucket of a composite aggregation, in the order of its keys."""
    composite: Json = {"size": PAGE, "sources": sources}
    while True:
        body = {"size": 0, "aggs": {"all": {"composite": composite, "aggs": aggs}}}
        page = search(engine, index, body)["aggregations"]["all"]
        yield from page["buckets"]
        if len(page["buckets"]) < PAGE:
            return
        composite["after"] = page["after_key"]
