"""The dialect of the elasticsearch-carrot2 plugin, translated to and from a plan."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from clustercar.engine.client import Engine, Json
from clustercar.errors import InputError
from clustercar.search.carrot2.attributes import translate
from clustercar.search.clusters.grouping import Grouped, fetch, group
from clustercar.search.clusters.hit_fields import PLACES, HitField
from clustercar.search.clusters.options import MAX_FIELDS, Depth, GroupRequest, Synonyms
from clustercar.search.clusters.plan import plan
from clustercar.search.request.parameters import folded, whole_number
from clustercar.search.request.query_text import MAX_QUERY_LENGTH
from clustercar.text.languages import AUTO
from clustercar.topics.groups import Group
from clustercar.topics.osfc import OSFC

LOGICAL_FIELDS = ("title", "content", "language")

_LEFTOVER = "Ungrouped documents"
_GENERIC_PARAMETERS = frozenset({"error_trace", "filter_path", "format", "human", "pretty"})


class ValidationError(InputError):
    kind = "action_request_validation_exception"


class PluginRequest(msgspec.Struct, frozen=True):
    """The body of a POST. As in the plugin, other keys are ignored."""

    search_request: Json | None = None
    query_hint: Annotated[str, Meta(max_length=MAX_QUERY_LENGTH)] | None = None
    field_mapping: dict[str, Annotated[list[str], Meta(max_length=MAX_FIELDS)]] | None = None
    algorithm: str | None = None
    language: str | None = None
    max_hits: int | str | None = None
    include_hits: bool = True
    create_ungrouped: bool = False
    attributes: Json | None = None
    depth: Depth = 1
    synonyms: Synonyms = []


def from_body(body: Json, params: Mapping[str, str]) -> tuple[PluginRequest, Mapping[str, str]]:
    """The request, and the URL parameters of its search."""
    if others := sorted(params.keys() - _GENERIC_PARAMETERS):
        raise InputError(f"A POST takes no parameter {others[0]!r}. Put it in search_request.")
    given = {
        key: value if key == "search_request" else _without_nulls(value)
        for key, value in body.items()
    }
    return _checked({key: value for key, value in given.items() if value is not None}), params


def from_url(params: Mapping[str, str]) -> tuple[PluginRequest, Mapping[str, str]]:
    rest = dict(params)
    body: Json = {key: rest.pop(key, None) for key in ("algorithm", "language", "max_hits")}
    body["query_hint"] = rest.pop("query_hint", rest.get("q"))
    if body["query_hint"] is None:
        raise InputError("The query hint must not be null: give q or query_hint.")
    body["depth"] = whole_number("depth", rest.pop("depth", 1))
    body["create_ungrouped"] = rest.pop("create_ungrouped", "").lower() == "true"
    body["include_hits"] = rest.pop("include_hits", "").lower() != "false"
    specs = {name: rest.pop(f"field_mapping_{name}", "") for name in (*LOGICAL_FIELDS, "url")}
    body["field_mapping"] = {
        name: [spec.strip() for spec in listed.split(",") if spec.strip()]
        for name, listed in specs.items()
    }
    return _checked(body), rest


def search_with_clusters(
    engine: Engine, index: str | None, request: PluginRequest, params: Mapping[str, str]
) -> Json:
    started = time.perf_counter()
    title, content, spoken = _validated_fields(request)
    max_hits = None if request.include_hits else 0
    if request.max_hits not in (None, "") and request.include_hits:
        max_hits = whole_number("max_hits", request.max_hits)
    algorithm = "Lingo" if request.algorithm is None else request.algorithm
    translation = translate(algorithm, request.attributes or {})
    language = AUTO if request.language is None else request.language
    osfc = OSFC(
        language=language, depth=request.depth, synonyms=request.synonyms, **translation.settings
    )
    grouping = GroupRequest(osfc, request.query_hint or "", (*title, *content), None, spoken)
    planned = plan(folded(index, request.search_request or {}, params), grouping)

    replies = fetch(engine, planned)
    search_millis = _millis_since(started)
    found = group(engine, planned, grouping, replies)
    found.reply["hits"]["hits"] = found.reply["hits"]["hits"][:max_hits]
    info = {
        "algorithm": osfc.algorithm,
        "requested-algorithm": algorithm,
        "search-millis": str(search_millis),
        "clustering-millis": str(found.millis),
        "total-millis": str(_millis_since(started)),
        "max-hits": "" if max_hits is None else str(max_hits),
        "languages": ", ".join(sorted(each.name for each in found.languages)),
    }
    if translation.ignored:
        info["ignored-attributes"] = ", ".join(translation.ignored)
    clusters = _clusters(found, translation.score_weight, request.create_ungrouped)
    return found.reply | {"clusters": clusters, "info": info}


def _without_nulls(value: Any) -> Any:
    """The plugin's clients write what is not set as null."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value if item is not None]
    return value


def _checked(body: Json) -> PluginRequest:
    try:
        return msgspec.convert(body, PluginRequest)
    except msgspec.ValidationError as error:
        raise InputError(f"Cannot use the clustering request: {error}.") from None


def _validated_fields(request: PluginRequest) -> list[tuple[HitField, ...]]:
    mapping = request.field_mapping or {}
    fields = [
        tuple(map(_field, (*mapping.get(name, ()), *mapping.get(name.upper(), ()))))
        for name in LOGICAL_FIELDS
    ]
    faults = []
    if request.query_hint is None:
        faults.append("query_hint may be empty but must not be null")
    if not any(fields):
        faults.append("field_mapping must map at least one field to title or content")
    if faults:
        listed = "".join(f"{number}: {fault};" for number, fault in enumerate(faults, 1))
        raise ValidationError(f"Validation Failed: {listed}")
    return fields


def _field(spec: str) -> HitField:
    place, _, name = spec.partition(".")
    if place not in PLACES or not name:
        raise InputError(
            f"A field in field_mapping starts with _source., fields. or highlight.: {spec!r}."
        )
    return HitField.named(spec)


def _clusters(found: Grouped, score_weight: float, with_leftover: bool) -> list[Json]:
    ids, numbers = [hit["_id"] for hit in found.hits], count(1)
    clusters = _described(found.groups, score_weight, ids, numbers)
    if with_leftover:
        leftover = Group(_LEFTOVER, (_LEFTOVER,), 0.0, tuple(found.ungrouped))
        clusters += _described([leftover], score_weight, ids, numbers, other_topics=True)
    return clusters


def _described(
    groups: Sequence[Group],
    score_weight: float,
    ids: list[str],
    numbers: Iterator[int],
    **more: bool,
) -> list[Json]:
    """Parents are numbered before their children."""

    def weight(each: Group) -> float:
        return float(len(each.hits) ** (1 - score_weight) * max(each.score, 0) ** score_weight)

    clusters = []
    for each in sorted(groups, key=lambda each: (-weight(each), each.label)):
        cluster: Json = {"id": next(numbers), "score": each.score, "label": ", ".join(each.phrases)}
        cluster |= {"phrases": each.phrases, **more}
        if each.hits:
            cluster["documents"] = [ids[place] for place in each.hits]
        if each.groups:
            cluster["clusters"] = _described(each.groups, score_weight, ids, numbers)
        clusters.append(cluster)
    return clusters


def _millis_since(started: float) -> int:
    return round((time.perf_counter() - started) * 1000)
