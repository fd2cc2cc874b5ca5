"""One partition's run: read, place, commit, write.

The ledger is committed before any offer is written. A run that dies earlier has changed
nothing, and one that dies later leaves the next run the same writes to finish.
"""

from dataclasses import dataclass, replace

import numpy as np

from clustercar.engine.client import Json
from clustercar.jobs.ledger.ledger import Ledger
from clustercar.jobs.ledger.placement import (
    Absorbed,
    absorb,
    label_products,
    place_all,
    place_arrivals,
)
from clustercar.jobs.ledger.product_ids import follow_successors, inherit_ids, mint_ids
from clustercar.jobs.ledger.replay import Retirements, apply_new, bind, defend, keep_hand_made
from clustercar.jobs.ledger.rows import Keys, Rows, find
from clustercar.jobs.ledger.stamps import product_number, product_text
from clustercar.jobs.planning import Plan
from clustercar.jobs.reading.changes import read_changes, read_everything
from clustercar.jobs.reading.partitions import Partition
from clustercar.jobs.recipe import Recipe
from clustercar.jobs.report import Report, census, from_census, weakest_products
from clustercar.jobs.site import Site
from clustercar.jobs.state.corrections import SUCCESSOR
from clustercar.jobs.state.ledgers import Shelf
from clustercar.jobs.state.store import Store
from clustercar.jobs.writing.summary import write_summary
from clustercar.jobs.writing.write_back import write_back


@dataclass(frozen=True)
class _Placed:
    ledger: Ledger
    retirements: Retirements
    report: Report


def run_partition(site: Site, plan: Plan, partition: Partition, expected: int) -> Report:
    shelf = Shelf(Store(site.engine, plan.catalogue.source), partition.name)
    placed = _place(site, plan, partition, shelf, expected)
    notes = {
        "field": partition.field,
        "value": partition.value,
        "epoch": plan.catalogue.epoch,
        "recipe": plan.catalogue.recipe.to_json(),
        "context": plan.context,
    }
    return _finish(site, plan, partition, shelf, placed, notes)


def correct_partition(
    site: Site, plan: Plan, partition: Partition, shelf: Shelf, ledger: Ledger
) -> Report:
    """Apply the corrections to a loaded ledger, without looking for other changes."""
    retirements = apply_new(ledger, bind(ledger, plan.corrections), shelf.notes["applied"])
    placed = _Placed(ledger, retirements, Report())
    return _finish(site, plan, partition, shelf, placed, shelf.notes)


def _place(site: Site, plan: Plan, partition: Partition, shelf: Shelf, expected: int) -> _Placed:
    site.advance("Reading", 0)
    stored = shelf.load()
    ledger = stored or Ledger.unplaced(plan.reader.rows(site.engine, []))
    current = shelf.notes.get("epoch") == plan.catalogue.epoch
    if current and shelf.notes["context"] == plan.context:
        changes = read_changes(site, plan.reader, partition, ledger)
    else:
        changes = read_everything(site, plan.reader, partition, ledger, expected)
        ledger.touch(ledger.product[ledger.live])
    site.advance("Clustering", 0, expected)

    recipe = Recipe.from_json(shelf.notes["recipe"]) if stored else None
    retirements = Retirements()
    if recipe and recipe.reads_like(plan.catalogue.recipe):
        absorbed = absorb(ledger, changes)
        report = Report(added=absorbed.added, changed=absorbed.changed, removed=absorbed.removed)
        # Where no offer has stayed, the new ones get a full run.
        current = current and bool(ledger.product[ledger.live].any())
        # A rebuild, too, first has to know which of the changed offers are still their product.
        if current or len(absorbed.ghosts) or absorbed.previous.any() or plan.corrections:
            retirements = _update(ledger, absorbed, recipe, plan, shelf.notes["applied"])
    else:
        added = int((ledger.rows_of(changes.seen.key) < 0).sum())
        report = Report(added=added, removed=len(changes.gone))
    if not current:
        rows = changes.seen
        former = _former_ids(ledger, rows) if stored else _ids_on_offers(plan, partition, rows)
        ledger = _rebuilt(ledger, plan, rows, former, retirements)
    site.advance("Clustering", expected)
    return _Placed(ledger, retirements, report)


def _update(
    ledger: Ledger, absorbed: Absorbed, recipe: Recipe, plan: Plan, applied: list[str]
) -> Retirements:
    unplaced, bound = ledger.product == 0, bind(ledger, plan.corrections)
    place_arrivals(ledger, absorbed.ghosts, recipe.settings)
    defend(ledger, bound, unplaced, absorbed.previous)
    retirements = apply_new(ledger, bound, applied)
    taken = np.isin(
        absorbed.claims, [*ledger.product[ledger.live & unplaced], *retirements.successors]
    )
    retirements.successors |= inherit_ids(ledger, np.where(taken, 0, absorbed.claims))
    return retirements


def _rebuilt(old: Ledger, plan: Plan, rows: Rows, former: Keys, retirements: Retirements) -> Ledger:
    ledger = replace(Ledger.unplaced(rows), departed=old.departed, unsummarised=old.unsummarised)
    place_all(ledger, plan.catalogue.recipe.settings)
    bound = bind(ledger, plan.corrections)
    if not former.any():
        apply_new(ledger, bound, applied=())
    retirements.successors |= inherit_ids(ledger, keep_hand_made(ledger, bound, former))
    ledger.touch(ledger.product)
    return ledger


def _former_ids(ledger: Ledger, rows: Rows) -> Keys:
    places = ledger.rows_of(rows.key)
    left = np.setdiff1d(ledger.living, places)
    places = np.where(places < 0, find(ledger.rows.id_hash, rows.id_hash, left), places)
    former: Keys = np.append(ledger.product, 0)[places]
    return former


def _ids_on_offers(plan: Plan, partition: Partition, rows: Rows) -> Keys:
    """Without a ledger the offers' own ids count, but only while the catalogue is first built."""
    if plan.catalogue.disputed is None:
        return np.zeros(len(rows), np.int64)
    lost = [
        product_number(id_)
        for id_, owner in plan.catalogue.disputed.items()
        if owner != partition.name
    ]
    return np.where(np.isin(rows.written_product, lost), 0, rows.written_product)


def _finish(
    site: Site, plan: Plan, partition: Partition, shelf: Shelf, placed: _Placed, notes: Json
) -> Report:
    ledger, report, source = placed.ledger, placed.report, plan.catalogue.source
    commit = shelf.notes.get("commit", 0) + 1
    mint_ids(ledger, f"{source} {partition.name} {plan.catalogue.layout} {commit}")
    follow_successors(ledger, placed.retirements.successors)
    label_products(ledger)
    ledger = ledger.compacted()
    counts = census(ledger)
    report += from_census(counts)
    if plan.dry_run:
        report.weakest, report.written = weakest_products(ledger), len(ledger.unwritten())
        return report

    site.advance("Writing", 0)
    applied = [each.id for each in plan.corrections if each.undone_at is None]
    notes = notes | {"commit": commit, "census": counts, "applied": applied, "digest": None}
    _record_successors(shelf.store, placed.retirements)
    unwritten = plan.writes and len(ledger.unwritten())
    if unwritten or len(ledger.unsummarised):
        shelf.save(ledger, notes)
    if unwritten:
        report += write_back(site, plan.reader, ledger)
    write_summary(site, source, partition, ledger)
    if not (plan.writes and len(ledger.unwritten())):
        rows, live = ledger.rows, ledger.live
        digest = (live.sum(), rows.seq_no[live].sum(), np.count_nonzero(rows.written_product[live]))
        notes = notes | {"digest": list(map(int, digest))}
    shelf.save(ledger, notes)
    return report


def _record_successors(store: Store, retirements: Retirements) -> None:
    store.delete(SUCCESSOR, map(product_text, retirements.revived))
    store.put_many(
        SUCCESSOR,
        (
            (product_text(old), {"id": product_text(new)})
            for old, new in retirements.successors.items()
        ),
    )
