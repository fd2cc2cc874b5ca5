"""`--into`: copy a clustered source into a new index, with the ids on the copies."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from clustercar.catalogue.report import Report
from clustercar.catalogue.run.plan import RunPlan, prepare
from clustercar.catalogue.run.request import CheckedRequest, Request, audiences_of
from clustercar.catalogue.run.rounds import run_round
from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.corrections import SUCCESSOR
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.catalogue.state.moving import copy_decisions, copy_ledger
from clustercar.catalogue.state.views import View
from clustercar.catalogue.write.fields import Placement, updates_of
from clustercar.catalogue.write.summary import name_summary_after
from clustercar.engine import bulk
from clustercar.engine.client import Json, index_path
from clustercar.engine.errors import EngineError
from clustercar.engine.mapping import indices_of, refresh
from clustercar.engine.overlap import overlapped
from clustercar.errors import ClustercarError, MappingError
from clustercar.jobs.changes.partitions import Partition, partitions_of, source_digest
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.writing import copy_target
from clustercar.jobs.writing.copies import copy_documents
from clustercar.jobs.writing.fetching import Portions
from clustercar.jobs.writing.targets import Target
from clustercar.names import PRODUCT_FIELDS, PRODUCT_ID, SEAL_FIELD


def copy_into(
    executor: Executor,
    view: View,
    plan: RunPlan,
    name: str,
    alias: str | None,
    before: Json,
    report: Report,
) -> Json:
    """`before` is the source's digest from before it was read. Failures go into `report`."""
    engine = executor.engine
    copy_target.create_target(engine, view.indices, name, PRODUCT_FIELDS | SEAL_FIELD)
    try:
        copy_target.prepare_target(engine, view.source, view.indices, name, PRODUCT_FIELDS)
        partitions = list(partitions_of(engine, view.source, plan.key_field, PRODUCT_ID))
        targets = {
            each.name: Target.of(engine, view.source, each, each.name) for each in view.indices
        }
        sent = Report()
        copy = partial(_copy_partition, source=view.source, targets=targets, name=name)
        for part in executor.spread(copy, partitions):
            sent += part
        refresh(engine, name)
        if (copied := _count(source_digest(engine, name, PRODUCT_ID))) < sent.written:
            raise _collision(view.source)
        copy_target.restore_pipelines(engine, view.indices, name)
    except BaseException:
        # This run created the index, and half a copy would only be mistaken for a whole one.
        with suppress(EngineError):
            engine.call("DELETE", index_path(name))
        raise

    report += replace(sent, written=0)
    alias = None if sent.failed else alias
    if alias != view.source:
        _hand_over_state(executor, plan, name, alias, partitions)
    refresh(engine, view.source)
    after = source_digest(engine, view.source, PRODUCT_ID)
    unchanged = after == before
    if unchanged and (missing := _count(before) - copied - sent.failed) > 0:
        raise ClustercarError(
            f"{name!r} lacks {missing:,} documents that {view.source!r} counts but did not return. "
            "No alias was switched. Delete the copy, and run again with a new name."
        )
    if alias and not unchanged:
        raise ClustercarError(
            f"{view.source!r} changed during the copy, so {alias!r} was not switched and {name!r} "
            "lacks those changes. Pause the feed, and run again with a new name."
        )
    if alias:
        copy_target.switch_alias(engine, alias, name)
    if alias == view.source:
        _follow_the_copy(executor, plan.catalogue, alias)
    elif alias:
        name_summary_after(engine, alias, name)
    return {"into": name, "copied": copied, "alias": alias, "source_changed": not unchanged}


def _copy_partition(
    executor: Executor, partition: Partition, source: str, targets: dict[str, Target], name: str
) -> Report:
    engine, report = executor.engine, Report()
    if not (stored := StoredLedger.opened(CatalogueStore(engine, source), partition.name)):
        return report
    ledger = stored.segments.whole()
    living, portions, placement = ledger.living, Portions(engine), Placement.of(ledger)
    if len(np.unique(ledger.rows.id_hash[living])) < len(living):
        raise _collision(source)

    def copy(rows: Places) -> Report:
        updates = updates_of(ledger.rows, placement, rows)
        outcomes = copy_documents(engine, source, targets, updates, name, portions)
        copied = Report(written=outcomes.written)
        for place, reason in outcomes.skipped.items():
            copied.fail(updates[place].address, reason)
        return copied

    executor.advance("Copying", 0, len(living))
    for copied in overlapped(
        copy, np.split(living, range(bulk.MAX_ITEMS, len(living), bulk.MAX_ITEMS))
    ):
        executor.advance("Copying", copied.written)
        report += copied
    return report


def _hand_over_state(
    executor: Executor, plan: RunPlan, name: str, alias: str | None, partitions: list[Partition]
) -> None:
    """The copy starts a catalogue of its own, with the same products and corrections."""
    ours, theirs = (
        CatalogueStore(executor.engine, plan.catalogue.source),
        CatalogueStore(executor.engine, name),
    )
    if plan.copy:  # Ids that only it has retired; those of the source are written over them.
        theirs.create()
        theirs.put_many(
            SUCCESSOR, CatalogueStore(executor.engine, plan.copy).all(SUCCESSOR).items()
        )
    copy_decisions(ours, theirs)
    list(executor.spread(partial(_copy_ledger, source=ours.source, name=name), partitions))
    catalogue = replace(
        plan.catalogue, source=name, consented=[], disputed=None, origin=ours.source
    )
    catalogue.save(theirs)
    _follow_the_copy(executor, catalogue, alias)


def _copy_ledger(executor: Executor, partition: Partition, source: str, name: str) -> None:
    copy_ledger(
        CatalogueStore(executor.engine, source),
        CatalogueStore(executor.engine, name),
        partition.name,
    )


def _follow_the_copy(executor: Executor, catalogue: Catalogue, alias: str | None) -> None:
    """A round that writes no offer, so that the ledgers and the summary describe the copies."""
    view = View(catalogue.source, indices_of(executor.engine, catalogue.source), catalogue)
    request = Request(catalogue.source, into=catalogue.source)
    audiences = audiences_of(executor.engine, view, catalogue.recipe, alias)
    checked = CheckedRequest(request, view, catalogue.recipe, {}, audiences)
    run_round(executor, prepare(executor.engine, checked))


def _collision(source: str) -> MappingError:
    return MappingError(
        f"Some offers of {source!r} share their _id, so they would overwrite each other in one "
        "index. No copy was kept. Give them distinct ids, or copy each index on its own."
    )


def _count(digest: Json) -> int:
    return sum(count for count, *_ in digest.values())
