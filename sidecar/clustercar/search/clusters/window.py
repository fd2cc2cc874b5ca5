"""Further searches for a window whose first one did not bring enough to group."""

from collections import defaultdict
from dataclasses import replace

from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Index, indices_of
from clustercar.errors import NotFoundError
from clustercar.search.clusters.hit_fields import HitField
from clustercar.search.clusters.options import GroupRequest
from clustercar.search.clusters.plan import Plan, window_search
from clustercar.search.clusters.reach import is_by_meaning
from clustercar.search.products import listing
from clustercar.search.request import lossless
from clustercar.search.request.sending import Search, send
from clustercar.topics.groups import Group

DEEP_WINDOW, DEEP_BYTES = 1_000, 1_000_000
ENOUGH_GROUPS = 3
# The top hits are enough if groups hold this share of them. More is asked of short ones.
ENOUGH_SHARE, ENOUGH_SHARE_OF_SHORT, SHORT_HIT_BYTES = 0.4, 0.7, 100
SLIVER_SHARE, AMPLE_SHARE = 0.02, 0.72


def run(engine: Engine, plan: Plan, search: Search) -> Json:
    if plan.products is None:
        return send(engine, search)
    return listing.search(engine, search.index, search.body, search.params, plan.products)


def through_the_mapping(
    engine: Engine, grouping: GroupRequest, hits: list[Json]
) -> GroupRequest | None:
    """The same request, for names that an index has nowhere in `_source`; None if that is no use.

    A sub-field, an alias and a `copy_to` target are such. The mapping says where their text is.
    A caller who may not read it gets what `fields` gives, which on OpenSearch leaves out copies.
    """
    absent = [need for need in grouping.needs if need.place == "_source" and _is_absent(need, hits)]
    if not absent:
        return None
    try:
        indices = indices_of(engine, ",".join(sorted({hit["_index"] for hit in hits})))
        changed = {need: _as_mapped(need, indices) for need in absent}
    except (RefusalError, NotFoundError):
        changed = {need: replace(need, is_mapped=True) for need in absent}
    if list(changed.values()) == list(changed):
        return None

    def mapped(field: HitField) -> HitField:
        return changed.get(field, field)

    return replace(
        grouping,
        fields=tuple(map(mapped, grouping.fields)),
        language_fields=tuple(map(mapped, grouping.language_fields)),
        vector_field=grouping.vector_field and mapped(grouping.vector_field),
    )


def _as_mapped(need: HitField, indices: list[Index]) -> HitField:
    fields = [index.fields[need.name] for index in indices if need.name in index.fields]
    origins = {path for field in fields for path in field.source_paths} - {need.name}
    # Before Elasticsearch 8.18, such a field's text is deep inside an object of the engine's own.
    is_wrapped = any(field.type == "semantic_text" for field in fields)
    return replace(need, origins=tuple(sorted(origins)), is_mapped=is_wrapped)


def _is_absent(field: HitField, hits: list[Json]) -> bool:
    by_index = defaultdict(list)
    for hit in hits:
        by_index[hit["_index"]].append(hit)
    return any(not any(map(field.values, own)) for own in by_index.values())


def fetched_again(engine: Engine, plan: Plan, grouping: GroupRequest, size: int) -> Json | None:
    """None if the engine refuses, as past `max_result_window`: the first window then stands."""
    try:
        return run(engine, plan, window_search(plan.asked, grouping, size))
    except RefusalError as error:
        if error.status != 400:
            raise
        return None


def deeper_window(plan: Plan, grouping: GroupRequest, hits: list[Json], groups: list[Group]) -> int:
    """How far down to look for better groups, or 0. A title ranks high for being short.

    That does not hold for a search by meaning, which may also pay for each hit that it ranks.
    """
    if not grouping.may_deepen or len(hits) < plan.window or is_by_meaning(plan.asked.body):
        return 0
    most = grouping.osfc.max_groups
    enough = min(ENOUGH_GROUPS, most) / ENOUGH_GROUPS * ENOUGH_SHARE
    is_poor = usefulness(groups, len(hits)) < enough
    is_sparse = len(groups) < most and _share(groups, len(hits)) < ENOUGH_SHARE_OF_SHORT
    if not (is_poor or is_sparse):
        return 0
    fetched = len(lossless.dumps([need.values(hit) for hit in hits for need in grouping.needs]))
    if not is_poor and fetched > SHORT_HIT_BYTES * len(hits):
        return 0
    size = min(DEEP_WINDOW, DEEP_BYTES * len(hits) // fetched)
    return size if size >= 2 * len(hits) else 0


def without_slivers(groups: list[Group], size: int) -> list[Group]:
    """So far down, the smallest groups are mostly chance. They go while the rest hold enough."""
    while groups and len(groups[-1].hits) < SLIVER_SHARE * size:
        if usefulness(groups[:-1], size) < AMPLE_SHARE:
            break
        groups = groups[:-1]
    return groups


def usefulness(groups: list[Group], size: int) -> float:
    """The share of the window that is grouped, and less if the groups are too few."""
    return _share(groups, size) * min(len(groups), ENOUGH_GROUPS) / ENOUGH_GROUPS


def _share(groups: list[Group], size: int) -> float:
    return len({place for group in groups for place in group.hits}) / size
