"""One partition's run: read, place, commit, write.

The ledger is committed before any offer is written. A run that dies earlier has changed
nothing, and one that dies later leaves the next run the same writes to finish.
"""

from dataclasses import asdict

from clustercar.catalogue.ledger.ledger import NOT_SKIPPED, Ledger
from clustercar.catalogue.ledger.rows import Rows
from clustercar.catalogue.ledger.stamps import product_text
from clustercar.catalogue.place.matching import count_again
from clustercar.catalogue.place.moves import Retirements
from clustercar.catalogue.place.placing import Placed, named, place
from clustercar.catalogue.place.surroundings import around_changes
from clustercar.catalogue.report import Report, from_census, weakest_products
from clustercar.catalogue.run.plan import RunPlan
from clustercar.catalogue.state.corrections import SUCCESSOR
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.ledgers import Draft, StoredLedger
from clustercar.catalogue.write.summary import write_summary
from clustercar.catalogue.write.write_back import write_offers
from clustercar.engine.client import Json
from clustercar.engine.scan import hits_with_ids
from clustercar.heap import return_freed_memory
from clustercar.jobs.changes.audiences import Audiences
from clustercar.jobs.changes.finding import Changes, read_changes, read_everything
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.state.snapshots import Snapshot
from clustercar.jobs.state.store import Store

_MANY = 50_000


def run_partition(executor: Executor, plan: RunPlan, partition: Partition, expected: int) -> Report:
    executor.advance("Reading", 0)
    draft, changes = _read(executor, plan, partition, expected)
    catalogue, earlier, counted = plan.catalogue, draft.snapshot.notes, draft.ledger.statistics

    if len(changes.seen) > _MANY:
        return_freed_memory()  # That of the reading threads, which no other can use.
    executor.advance("Clustering", 0, expected)
    masters, handed = (
        _masters(executor, plan, partition, earlier),
        _handed(executor, plan, partition, changes),
    )
    placed = place(
        draft.ledger, earlier, changes, catalogue, partition, plan.decisions, masters, handed
    )
    ledger, uncounted = placed.ledger, placed.report.added + placed.report.changed
    uncounted = earlier.get("uncounted", 0) + uncounted if ledger.statistics is counted else 0
    is_stale = not ledger.statistics or ledger.statistics.are_stale_after(uncounted)
    if is_stale and not (ledger.rest or plan.dry_run):
        count_again(ledger, catalogue.recipe.settings)
        uncounted = 0
    executor.advance("Clustering", expected)

    notes = {
        "field": partition.field,
        "value": partition.value,
        "epoch": catalogue.epoch,
        "recipe": catalogue.recipe.to_json(),
        "context": plan.context,
        "uuids": list(plan.uuids),
        "read_by": asdict(catalogue.read_by),
        "master": plan.master_digest,
        "uncounted": uncounted,
        "one_audience": plan.scanner.audiences == Audiences(),
    }
    return commit_and_write(executor, plan, partition, draft, placed, notes)


def _read(
    executor: Executor, plan: RunPlan, partition: Partition, expected: int
) -> tuple[Draft, Changes[Rows]]:
    store, scanner = CatalogueStore(executor.engine, plan.catalogue.source), plan.scanner
    stored = StoredLedger.opened(store, partition.name)
    if stored and plan.continues(stored.notes):
        changes = read_changes(executor, scanner, partition, stored.segments.known)
        if plan.dry_run or plan.copy or stored.notes["master"] != plan.master_digest:
            return stored.whole(), changes
        return around_changes(stored, changes, plan.decisions), changes
    nothing = Ledger.unplaced(scanner.columns(executor.engine, []))
    draft = stored.whole() if stored else Draft(Snapshot(store, partition.name), nothing)
    ledger = draft.ledger
    ledger.touch(ledger.product[ledger.live])
    ledger.skip_reason[:] = NOT_SKIPPED
    return draft, read_everything(executor, scanner, partition, ledger.known, expected)


def _masters(executor: Executor, plan: RunPlan, partition: Partition, notes: Json) -> Rows | None:
    """None where those in the ledger still hold."""
    if plan.continues(notes) and notes["master"] == plan.master_digest:
        return None
    if plan.master:
        return plan.master.read(executor, partition)
    return plan.scanner.columns(executor.engine, []) if notes.get("master") else None


def _handed(
    executor: Executor, plan: RunPlan, partition: Partition, changes: Changes[Rows]
) -> Ledger | None:
    if not plan.copy or not len(changes.seen):
        return None
    stored = StoredLedger.opened(CatalogueStore(executor.engine, plan.copy), partition.name)
    if stored is None:
        return None
    return stored.segments.products(stored.segments.with_ids(changes.seen.id_hash).product)


def commit_and_write(
    executor: Executor,
    plan: RunPlan,
    partition: Partition,
    draft: Draft,
    placed: Placed,
    notes: Json,
) -> Report:
    source, commit = plan.catalogue.source, draft.snapshot.notes.get("commit", 0) + 1
    occasion = f"{source} {partition.name} {plan.catalogue.layout} {commit}"
    draft.ledger = ledger = named(placed, occasion)
    counts, report = draft.census(), placed.report
    if plan.dry_run:
        report += from_census(counts | {"skipped": 0, "failures": []})
        report.weakest, report.written = weakest_products(ledger), len(ledger.unwritten())
        return report

    executor.advance("Writing", 0)
    applied = [each.id for each in plan.decisions.corrections if each.undone_at is None]
    notes = notes | {"commit": commit, "census": counts, "applied": applied, "digest": None}
    notes["reviewed"] = plan.decisions.next_sequence - 1
    _record_successors(draft.snapshot.store, ledger, placed.retirements)
    unwritten = plan.targets and len(ledger.unwritten())
    if unwritten or len(ledger.unsummarised):
        draft.commit(notes)

    if unwritten:
        report += write_offers(executor, plan.scanner, plan.targets, ledger, plan.is_correction)
        notes["census"] = draft.census()
    report += from_census(notes["census"])
    write_summary(executor, source, partition, ledger)
    if not (plan.targets and len(ledger.unwritten())):
        notes = notes | {"digest": draft.digest()}
    draft.commit(notes)
    return report


def _record_successors(store: Store, ledger: Ledger, retirements: Retirements) -> None:
    id_text = ledger.id_texts()
    store.delete(SUCCESSOR, map(product_text, retirements.revived))
    followed = [id_ for ids in retirements.emptied.values() for id_ in ids]
    present = {hit["_id"] for hit in hits_with_ids(store.engine, store.source, followed)}
    records: dict[int, Json] = {
        old: {"offers": sorted(present.intersection(ids))}
        for old, ids in retirements.emptied.items()
        if not present.isdisjoint(ids)
    }
    records |= {old: {"id": id_text(new)} for old, new in retirements.successors.items()}
    store.put_many(SUCCESSOR, ((product_text(old), record) for old, record in records.items()))
