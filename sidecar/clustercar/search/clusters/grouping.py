"""Carries out a plan: the engine's page of hits, and the window's hits in groups."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from clustercar.engine.client import Engine, Json
from clustercar.search.clusters.drilling import aggregate, hit_filter
from clustercar.search.clusters.options import GroupRequest
from clustercar.search.clusters.plan import Plan
from clustercar.search.clusters.turns import Turns
from clustercar.search.clusters.window import (
    deeper_window,
    fetched_again,
    run,
    through_the_mapping,
    usefulness,
    without_slivers,
)
from clustercar.search.request.sending import add_faults, send_together
from clustercar.text.languages import Language, find_language
from clustercar.topics.groups import Group
from clustercar.topics.reranking import rerank

# Threads that wait here leave the interpreter to those that accept and refuse requests. With two
# turns, one large window does not hold up all the small ones.
_TURNS = Turns(2)


@dataclass(frozen=True)
class Grouped:
    reply: Json
    """The engine's reply, with the page that was asked for."""
    hits: list[Json]
    """The window."""
    groups: list[Group]
    request: GroupRequest
    millis: int

    @property
    def languages(self) -> Counter[Language]:
        hits, request = self.hits, self.request
        return Counter(request.osfc.languages(_texts(hits, request), _languages(hits, request)))

    @property
    def ungrouped(self) -> list[int]:
        grouped = {place for group in self.groups for place in group.hits}
        return [place for place in range(len(self.hits)) if place not in grouped]


def fetch(engine: Engine, plan: Plan) -> list[Json]:
    """The reply to each of the plan's searches."""
    if plan.products is None:
        return send_together(engine, plan.searches)
    return [run(engine, plan, search) for search in plan.searches]


def answer(engine: Engine, plan: Plan, replies: Sequence[Json]) -> Json:
    """The reply to a search with `ext`."""
    if plan.grouping is None:
        return replies[0]
    found = group(engine, plan, plan.grouping, replies)
    addresses = [{"_index": hit["_index"], "_id": hit["_id"]} for hit in found.hits]
    depth = plan.grouping.osfc.depth
    groups = [_described(each, depth, found.hits, addresses) for each in found.groups]
    if plan.grouping.aggs and groups:
        parts = [part for each in groups for part in each.get("groups", ())]
        add_faults(found.reply, aggregate(engine, plan, plan.grouping.aggs, groups + parts))
    clusters = {
        "took": found.millis,
        "window": len(found.hits),
        "groups": groups,
        "ungrouped": [addresses[place] for place in found.ungrouped],
    }
    if found.request.show_languages:
        spoken = found.languages.most_common()
        clusters["languages"] = [each._asdict() | {"hits": hits} for each, hits in spoken]
    if empty := _empty_fields(found.request, found.hits):
        clusters["empty_fields"] = empty
    return found.reply | {"clusters": clusters}


def _described(group: Group, depth: int, hits: list[Json], addresses: list[Json]) -> Json:
    described = {
        "label": group.label,
        "phrases": group.phrases,
        "score": round(group.score, 4),
        "size": len(group.hits),
        "hits": [addresses[place] for place in group.hits],
        "filter": hit_filter([hits[place] for place in group.hits]),
    }
    if depth > 1:
        described["groups"] = [_described(part, 1, hits, addresses) for part in group.groups]
    return described


def group(engine: Engine, plan: Plan, grouping: GroupRequest, replies: Sequence[Json]) -> Grouped:
    reply, window = replies[0], replies[-1]
    hits = window["hits"]["hits"][: plan.window]
    mapped = through_the_mapping(engine, grouping, hits)
    if mapped and (again := fetched_again(engine, plan, mapped, plan.window)):
        grouping, window, hits = mapped, again, again["hits"]["hits"]
    add_faults(reply, window)
    with _TURNS:
        started = time.perf_counter()
        hits = _turn_to_page(reply, plan, grouping, hits)
        groups = _groups(hits, grouping)
        seconds = time.perf_counter() - started
    size = deeper_window(plan, grouping, hits, groups)
    if size and (deep := fetched_again(engine, plan, grouping, size)):
        add_faults(reply, deep)
        with _TURNS:
            started = time.perf_counter()
            hits, groups = _deepened(hits, groups, deep["hits"]["hits"], grouping)
            seconds += time.perf_counter() - started
    return Grouped(reply, hits, groups, grouping, round(seconds * 1000))


def _turn_to_page(reply: Json, plan: Plan, grouping: GroupRequest, hits: list[Json]) -> list[Json]:
    """Leave the page that was asked for in `reply`, and give the window in its final order."""
    page = reply["hits"]["hits"]
    if grouping.rerank and grouping.query and hits:
        hits = _reranked(hits, grouping)
        if plan.reorders_page:
            page = _in_order_of(hits, page)
        reply["hits"]["max_score"] = hits[0]["_score"]
    skipped = plan.asked.body["from"] - plan.searches[0].body["from"]
    size = plan.asked.body.get("size")
    reply["hits"]["hits"] = page[skipped:][:size]
    if size == 0:
        reply["hits"]["max_score"] = None
    return hits


def _groups(hits: list[Json], grouping: GroupRequest) -> list[Group]:
    vector = grouping.vector_field
    return grouping.osfc.cluster(
        _texts(hits, grouping),
        grouping.query,
        languages=_languages(hits, grouping),
        vectors=[vector.vector(hit) for hit in hits] if vector else None,
    )


def _deepened(
    top: list[Json], groups: list[Group], deep: list[Json], grouping: GroupRequest
) -> tuple[list[Json], list[Group]]:
    """The top hits and those below that say more than the query, if those group better."""
    seen = set(map(_identity, top))
    below = [hit for hit in deep if _identity(hit) not in seen]
    telling = grouping.osfc.telling(_texts(below, grouping), grouping.query)
    hits = top + [below[place] for place in telling]
    if len(hits) > len(top):
        more = without_slivers(_groups(hits, grouping), len(hits))
        if usefulness(more, len(hits)) > usefulness(groups, len(top)):
            return hits, more
    return top, groups


def _texts(hits: list[Json], grouping: GroupRequest) -> list[list[str]]:
    return [[text for field in grouping.fields for text in field.texts(hit)] for hit in hits]


def _languages(hits: list[Json], grouping: GroupRequest) -> list[Language | None] | None:
    """The last field with a value decides; None stands for the request's language."""
    if not grouping.language_fields:
        return None
    fields = grouping.language_fields[::-1]
    named = (next((name for field in fields for name in field.texts(hit)), None) for hit in hits)
    return list(map(find_language, named))


def _empty_fields(grouping: GroupRequest, hits: list[Json]) -> list[str]:
    """Most often a misspelt name, which the engine does not report."""
    needs = grouping.needs if hits else ()
    return [need.name for need in needs if not any(map(need.values, hits))]


def _reranked(hits: list[Json], grouping: GroupRequest) -> list[Json]:
    """New scores span the old ones' range, so that they still fall on the pages that follow."""
    old = [float(hit.get("_score") or 0) for hit in hits]
    texts = _texts(hits, grouping)
    [(spoken, _)] = Counter(grouping.osfc.languages(texts)).most_common(1)
    order, new = rerank(texts, grouping.query, old, spoken)
    floor, lowest = min(old), min(new)
    scale = (max(old) - floor or 1) / (max(new) - lowest or 1)
    return [hits[at] | {"_score": floor + (new[at] - lowest) * scale} for at in order]


def _in_order_of(window: list[Json], page: list[Json]) -> list[Json]:
    """The page's own hits in the window's order, with its scores; others keep their place after."""
    rest = {_identity(hit): hit for hit in page}
    ranked = [
        rest.pop(identity) | {"_score": hit["_score"]}
        for hit in window
        if (identity := _identity(hit)) in rest
    ]
    return [*ranked, *rest.values()]


def _identity(hit: Json) -> tuple[str, str, str | None]:
    return hit["_index"], hit["_id"], hit.get("_routing")
