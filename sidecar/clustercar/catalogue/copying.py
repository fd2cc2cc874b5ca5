"""`--into`: copy a clustered source into a new index, with the ids on the copies."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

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
from clustercar.catalogue.write.fields import fields_for
from clustercar.catalogue.write.summary import name_summary_after
from clustercar.engine.client import Json
from clustercar.engine.mapping import indices_of
from clustercar.jobs.changes.partitions import Partition, partitions_of
from clustercar.jobs.copying import Copy, copy_rows
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.hidden_indices import OF_TOPICS
from clustercar.jobs.tally import Tally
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
    partitions = list(partitions_of(engine, view.source, plan.key_field, PRODUCT_ID))

    def send(targets: dict[str, Target]) -> Iterator[Tally]:
        work = partial(_copy_partition, source=view.source, targets=targets, name=name)
        return executor.spread(work, partitions)

    copy = Copy(
        engine, view.source, view.indices, name, PRODUCT_FIELDS | SEAL_FIELD, PRODUCT_ID, OF_TOPICS
    )
    sent = copy.made(send)
    report += replace(sent, written=0)
    alias = None if sent.failed else alias
    if alias != view.source:
        _hand_over_state(executor, plan, name, alias, partitions)
    outcome = copy.concluded(before, sent, alias)
    if alias == view.source:
        _follow_the_copy(executor, plan.catalogue, alias)
    elif alias:
        name_summary_after(engine, alias, name)
    return outcome


def _copy_partition(
    executor: Executor, partition: Partition, source: str, targets: dict[str, Target], name: str
) -> Tally:
    if not (stored := StoredLedger.opened(CatalogueStore(executor.engine, source), partition.name)):
        return Tally()
    ledger = stored.segments.whole()
    fields = partial(fields_for, ledger)
    return copy_rows(executor, source, targets, name, ledger.rows, ledger.living, fields)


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
