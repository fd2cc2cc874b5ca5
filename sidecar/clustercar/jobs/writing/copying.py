"""`--into`: copy a clustered source into a new index, with the ids on the copies."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import EngineError, PartialReplyError, describe
from clustercar.engine.mapping import indices_of, refresh
from clustercar.engine.retry import retrying
from clustercar.engine.scan import PAGE
from clustercar.errors import ClustercarError, InputError, MappingError
from clustercar.jobs.ledger.stamps import our_fields
from clustercar.jobs.planning import Plan, Request, prepare
from clustercar.jobs.reading.partitions import Partition, partitions_of, source_digest
from clustercar.jobs.rounds import run_round
from clustercar.jobs.site import Site, overlapped
from clustercar.jobs.state.catalogue import Catalogue, View
from clustercar.jobs.state.ledgers import Shelf
from clustercar.jobs.state.moving import copy_decisions, copy_ledger
from clustercar.jobs.state.store import Store
from clustercar.jobs.writing import copy_target

# Set during the copy, since a later update would raise the versions that the copy keeps.
_SCRIPT = "ctx._source.clustercar = params.ours[ctx._id]"
_REINDEX_TIMEOUT = 1800


def check_copy(engine: Engine, view: View, name: str, alias: str | None) -> None:
    copy_target.check_target(engine, view.indices, name, alias)
    if Catalogue.load(store := Store(engine, name)):
        raise InputError(
            f"An earlier index named {name!r} has left its state in {store.index!r}. "
            "Delete that index, or choose a new name."
        )


def copy_into(
    site: Site, view: View, plan: Plan, name: str, alias: str | None, before: Json
) -> Json:
    """`before` is the source's digest from before it was read."""
    engine = site.engine
    copy_target.create_target(engine, view.indices, name)
    try:
        copy_target.prepare_target(engine, view.source, view.indices, name)
        partitions = list(partitions_of(engine, view.source, plan.key_field))
        sent = sum(site.spread(partial(_copy_partition, source=view.source, name=name), partitions))
        refresh(engine, name)
        if (copied := _count(source_digest(engine, name))) < sent:
            raise _collision(view.source)
        copy_target.restore_pipelines(engine, view.indices, name)
    except BaseException:
        # This run created the index, and half a copy would only be mistaken for a whole one.
        with suppress(EngineError):
            engine.call("DELETE", index_path(name))
        raise

    if alias != view.source:
        _hand_over_state(site, plan, name, partitions)
    refresh(engine, view.source)
    unchanged = source_digest(engine, view.source) == before and copied == _count(before)
    if alias and not unchanged:
        raise ClustercarError(
            f"{view.source!r} changed during the copy, so {alias!r} was not switched and {name!r} "
            "lacks those changes. Pause the feed, and run again with a new name."
        )
    if alias:
        copy_target.switch_alias(engine, alias, name)
    if alias == view.source:
        _follow_the_copy(site, plan.catalogue)
    return {"into": name, "copied": copied, "alias": alias, "source_changed": not unchanged}


def _copy_partition(site: Site, partition: Partition, source: str, name: str) -> int:
    if (ledger := Shelf(Store(site.engine, source), partition.name).load()) is None:
        return 0
    rows = ledger.rows

    def requests() -> Iterator[Json]:
        for number, index in enumerate(rows.indices):
            places = np.flatnonzero(ledger.live & (rows.index == number))
            for first in range(0, len(places), PAGE):
                some = places[first : first + PAGE]
                labels = [ledger.labels[label] for label in ledger.label[some].tolist()]
                ours = our_fields(
                    ledger.product[some].tolist(), labels, ledger.score[some].tolist()
                )
                ids = rows.id.texts(some)
                query = {
                    "bool": {"filter": [{"term": {"_index": index}}, {"ids": {"values": ids}}]}
                }
                yield {
                    "source": {"index": source, "query": partition.narrowed(query)},
                    "dest": {"index": name, "version_type": "external", "routing": "keep"},
                    "conflicts": "proceed",
                    "script": {
                        "source": _SCRIPT,
                        "params": {"ours": dict(zip(ids, ours, strict=True))},
                    },
                }

    living = ledger.living
    if len(np.unique(rows.id_hash[living])) < len(living):
        raise _collision(source)
    site.advance("Copying", 0, len(living))
    sent = 0
    for count in overlapped(partial(_reindex, site.engine), requests()):
        site.advance("Copying", count)
        sent += count
    return sent


def _reindex(engine: Engine, body: Json) -> int:
    """Safe to repeat: a document that has already arrived conflicts with its own version."""
    once = engine.with_attempts(1)

    def attempt() -> int:
        reply = once.call("POST", "/_reindex", body, timeout=_REINDEX_TIMEOUT)
        if reply["failures"] or reply["timed_out"]:
            cause = reply["failures"][0].get("cause") if reply["failures"] else "it timed out"
            raise PartialReplyError(f"The engine could not copy some offers: {describe(cause)}")
        return int(reply["total"])

    return retrying(attempt, engine.attempts)


def _hand_over_state(site: Site, plan: Plan, name: str, partitions: list[Partition]) -> None:
    """The copy starts a catalogue of its own, with the same products and corrections."""
    ours, theirs = Store(site.engine, plan.catalogue.source), Store(site.engine, name)
    copy_decisions(ours, theirs)
    list(site.spread(partial(_copy_ledger, source=ours.source, name=name), partitions))
    catalogue = replace(
        plan.catalogue, source=name, consented=[], disputed=None, origin=ours.source
    )
    catalogue.save(theirs)
    _follow_the_copy(site, catalogue)


def _copy_ledger(site: Site, partition: Partition, source: str, name: str) -> None:
    copy_ledger(Store(site.engine, source), Store(site.engine, name), partition.name)


def _follow_the_copy(site: Site, catalogue: Catalogue) -> None:
    """A round that writes no offer, so that the ledgers and the summary describe the copies."""
    view = View(catalogue.source, indices_of(site.engine, catalogue.source), catalogue)
    run_round(site, prepare(site.engine, Request(catalogue.source, into=catalogue.source), view))


def _collision(source: str) -> MappingError:
    return MappingError(
        f"Some offers of {source!r} share their _id, so they would overwrite each other in one "
        "index. No copy was kept. Give them distinct ids, or copy each index on its own."
    )


def _count(digest: Json) -> int:
    return sum(count for count, *_ in digest.values())
