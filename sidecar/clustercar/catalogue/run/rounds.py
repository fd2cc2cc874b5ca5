"""One round over a source: every partition that has changed is run once."""

from dataclasses import replace
from functools import partial

from clustercar.catalogue.indices import summary_index
from clustercar.catalogue.report import Report, from_census
from clustercar.catalogue.run.partition import run_partition
from clustercar.catalogue.run.plan import RunPlan
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.engine.client import Json
from clustercar.engine.mapping import refresh
from clustercar.jobs.changes.partitions import Partition, partitions_of
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.executors.threads import collect_rarely
from clustercar.jobs.state.snapshots import Snapshot, partition_notes
from clustercar.names import PRODUCT_ID

Task = list[tuple[Partition, int]]
_OFFERS_PER_TASK, _PARTITIONS_PER_TASK = 5_000, 25


def run_round(executor: Executor, plan: RunPlan) -> Report:
    engine, source = executor.engine, plan.catalogue.source
    store = CatalogueStore(engine, source)
    notes = partition_notes(store)
    # After a change of partition field the offers' own ids carry over, and the ledgers do not.
    obsolete = [name for name, each in notes.items() if each["field"] != plan.key_field]
    for name in () if plan.dry_run else obsolete:
        Snapshot(store, name).delete()
    empty = {each["value"] for each in notes.values() if each["field"] == plan.key_field}
    empty |= plan.master.partition_values(engine) if plan.master else set()
    digests = partitions_of(engine, source, plan.key_field, PRODUCT_ID)
    empty -= {partition.value for partition in digests}
    digests |= {Partition(plan.key_field, value): [0, 0, 0] for value in empty}

    report, due, last_verdicts = Report(), [], plan.decisions.last_verdicts
    for partition, digest in digests.items():
        own = notes.get(partition.name)
        is_reviewed = own and own["reviewed"] >= last_verdicts.get(partition.name, 0)
        if own and is_reviewed and _is_current(plan, partition, own, digest):
            report += from_census(own["census"])
        else:
            due.append((partition, digest[0]))
    executor = executor.among(sum(size for _, size in due))
    for part in executor.spread(partial(_run_task, plan=plan), _tasks(due)):
        report += part
    if plan.dry_run:
        return report

    if plan.catalogue.disputed is not None:
        replace(plan.catalogue, disputed=None).save(store)
    if due:
        refresh(engine, summary_index(source))
    if due and plan.refreshes:
        refresh(engine, source)
    return report


def _is_current(plan: RunPlan, partition: Partition, notes: Json, digest: list[int]) -> bool:
    is_unchanged = (notes["master"], notes["digest"]) == (plan.master_digest, digest)
    return (
        plan.continues(notes)
        and is_unchanged
        and all(
            (each.undone_at is None) == (each.id in notes["applied"])
            for each in plan.decisions.corrections
            # Its offers may have come here, and only an undo then changes none of them.
            if each.partition == partition.name or each.undone_at is not None
        )
    )


def _tasks(due: Task) -> list[Task]:
    """Large partitions first, so that none is left running alone at the end; tiny ones share."""
    tasks: list[Task] = []
    for partition, size in sorted(due, key=lambda each: -each[1]):
        if (
            not tasks
            or len(tasks[-1]) == _PARTITIONS_PER_TASK
            or size + sum(other for _, other in tasks[-1]) > _OFFERS_PER_TASK
        ):
            tasks.append([])
        tasks[-1].append((partition, size))
    return tasks


def _run_task(executor: Executor, task: Task, plan: RunPlan) -> Report:
    collect_rarely()
    report = Report()
    for partition, size in task:
        report += run_partition(executor, plan, partition, size)
    return report
