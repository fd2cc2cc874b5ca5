"""Further searches for a window whose first one did not bring enough to group."""

from collections import defaultdict
from dataclasses import replace

from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.search.clusters.hit_fields import HitField
from clustercar.search.clusters.options import GroupRequest
from clustercar.search.clusters.plan import Plan, window_search
from clustercar.search.clusters.reach import is_by_meaning
from clustercar.search.products import listing
from clustercar.search.request import lossless
from clustercar.search.request.sending import Search, send
from clustercar.topics.groups import Group

DEEP_WINDOW, DEEP_BYTES = 1_000, 1_000_000
# The top hits are enough if this many groups hold this share of them.
ENOUGH_GROUPS, ENOUGH_SHARE = 3, 0.7


def run(engine: Engine, plan: Plan, search: Search) -> Json:
    if plan.products is None:
        return send(engine, search)
    return listing.search(engine, search.index, search.body, search.params, plan.products)


def through_the_mapping(grouping: GroupRequest, hits: list[Json]) -> GroupRequest | None:
    """The same request, with `fields` to fall back on for what an index has nowhere in `_source`.

    A sub-field, an alias and a `copy_to` target are such. None if there is nothing of the kind.
    """
    absent = {need for need in grouping.needs if need.place == "_source" and _is_absent(need, hits)}
    if not absent:
        return None

    def mapped(field: HitField) -> HitField:
        return replace(field, is_mapped=field in absent)

    return replace(
        grouping,
        fields=tuple(map(mapped, grouping.fields)),
        language_fields=tuple(map(mapped, grouping.language_fields)),
        vector_field=grouping.vector_field and mapped(grouping.vector_field),
    )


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
    enough = min(ENOUGH_GROUPS, grouping.osfc.max_groups) / ENOUGH_GROUPS * ENOUGH_SHARE
    if not grouping.may_deepen or len(hits) < plan.window or is_by_meaning(plan.asked.body):
        return 0
    if usefulness(groups, len(hits)) >= enough:
        return 0
    fetched = len(lossless.dumps([need.values(hit) for hit in hits for need in grouping.needs]))
    size = min(DEEP_WINDOW, DEEP_BYTES * len(hits) // fetched)
    return size if size >= 2 * len(hits) else 0


def usefulness(groups: list[Group], size: int) -> float:
    """The share of the window that is grouped, and less if the groups are too few."""
    grouped = len({place for group in groups for place in group.hits})
    return grouped / size * min(len(groups), ENOUGH_GROUPS) / ENOUGH_GROUPS
