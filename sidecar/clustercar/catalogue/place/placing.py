"""From a partition's changes to its products: by placing the new offers, or all of them."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.rows import Rows
from clustercar.catalogue.ledger.stamps import product_number
from clustercar.catalogue.place.absorbing import (
    Absorbed,
    absorb,
    take_as_handed,
    take_new_terms,
)
from clustercar.catalogue.place.binding import bind
from clustercar.catalogue.place.following import follow
from clustercar.catalogue.place.labels import label_products
from clustercar.catalogue.place.masters import append_masters, take_masters
from clustercar.catalogue.place.matching import place_all, place_arrivals
from clustercar.catalogue.place.moves import Retirements
from clustercar.catalogue.place.product_ids import (
    follow_successors,
    inherit_ids,
    mint_ids,
    some_offers_of,
)
from clustercar.catalogue.place.replay import apply_new, defend, keep_hand_made, sides_apart
from clustercar.catalogue.place.rulings import rulings_on
from clustercar.catalogue.place.seals import honour_seals
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.report import Report, moves_from
from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.reviews import Decisions
from clustercar.engine.client import Json
from clustercar.jobs.changes.finding import Changes
from clustercar.jobs.changes.keys import Keys, find
from clustercar.jobs.changes.partitions import Partition


@dataclass(frozen=True)
class Placed:
    ledger: Ledger
    retirements: Retirements
    report: Report


def place(
    ledger: Ledger,
    notes: Json,
    changes: Changes[Rows],
    catalogue: Catalogue,
    partition: Partition,
    decisions: Decisions,
    masters: Rows | None = None,
    handed: Ledger | None = None,
) -> Placed:
    """`notes` were stored with the ledger, and are empty where there was none.

    `masters` are given where they have changed. `handed` has offers that a copy has placed already.
    """
    recipe = Recipe.from_json(notes["recipe"]) if notes else None
    is_current, retirements = notes.get("epoch") == catalogue.epoch, Retirements()
    if masters is not None:
        take_masters(ledger, masters, catalogue.recipe.settings, retirements)
    if recipe and recipe.reads_like(catalogue.recipe):
        if notes["read_by"] != asdict(catalogue.read_by):
            take_new_terms(ledger, changes.seen)
        absorbed = absorb(ledger, changes)
        report = Report(added=absorbed.added, changed=absorbed.changed, removed=absorbed.removed)
        # Where no offer has stayed, the new ones get a full run.
        is_current = is_current and bool(ledger.rest or ledger.product[ledger.live].any())
        # A rebuild, too, first has to know which of the changed offers are still their product.
        if is_current or len(absorbed.ghosts) or absorbed.previous.any() or decisions.corrections:
            retirements |= _update(ledger, absorbed, recipe, decisions, partition, notes, handed)
        if partition.field:
            stayed = np.isin(ledger.product[absorbed.ghosts], ledger.product[ledger.live])
            stayed |= np.isin(ledger.rows.id_hash[absorbed.ghosts], changes.seen.id_hash)
            retirements.emptied |= some_offers_of(ledger, absorbed.ghosts[~stayed])
    else:
        added = int((ledger.rows_of(changes.seen.key) < 0).sum())
        report = Report(added=added, removed=len(changes.gone))
    if not is_current:
        rows = changes.seen
        former = _former_ids(ledger, rows) if notes else _ids_on_offers(catalogue, partition, rows)
        ledger = _rebuilt(ledger, catalogue.recipe, decisions, partition, rows, former, retirements)
        report.moved, report.moves = moves_from(
            ledger, np.pad(former, (0, len(ledger.rows) - len(rows)))
        )
    return Placed(ledger, retirements, report)


def named(placed: Placed, occasion: str) -> Ledger:
    """The ledger with an id and a label for every product, ready to be committed."""
    mint_ids(placed.ledger, occasion)
    follow_successors(placed.ledger, placed.retirements.successors)
    label_products(placed.ledger)
    return placed.ledger.compacted()


def _update(
    ledger: Ledger,
    absorbed: Absorbed,
    recipe: Recipe,
    decisions: Decisions,
    partition: Partition,
    notes: Json,
    handed: Ledger | None,
) -> Retirements:
    if handed:
        take_as_handed(ledger, handed)
    unplaced, bound = ledger.product == 0, bind(ledger, decisions.corrections, partition.name)
    honour_seals(ledger, absorbed.ghosts, recipe.settings)
    rulings, reviewed = rulings_on(ledger, bound, decisions.reviews), notes["reviewed"]
    with sides_apart(ledger, bound):
        decided = rulings.pairs.pairs.ravel().astype(np.intp)
        place_arrivals(ledger, absorbed.ghosts, recipe.settings, decided=decided)
    ledger.touch(ledger.product[unplaced])
    # An offer that has got an earlier text back is placed already, where it was at that time.
    arrived = unplaced | (absorbed.previous != 0)
    defend(ledger, bound, arrived, absorbed.previous)
    retirements = apply_new(ledger, bound, notes["applied"], recipe.settings)
    follow(ledger, rulings, recipe.settings, partition.name, reviewed, retirements, arrived)
    taken = np.isin(
        absorbed.claims, [*ledger.product[ledger.live & unplaced], *retirements.successors]
    )
    retirements.successors |= inherit_ids(ledger, np.where(taken, 0, absorbed.claims))
    return retirements


def _rebuilt(
    old: Ledger,
    recipe: Recipe,
    decisions: Decisions,
    partition: Partition,
    rows: Rows,
    former: Keys,
    retirements: Retirements,
) -> Ledger:
    ledger = replace(Ledger.unplaced(rows), departed=old.departed, unsummarised=old.unsummarised)
    known = np.intersect1d(np.flatnonzero(old.master), old.needed)
    masters = append_masters(ledger, old.rows.take(known), old.product[known])
    ledger.master[masters], former = old.master[known], np.append(former, 0 * known)
    bound = bind(ledger, decisions.corrections, partition.name)
    rulings = rulings_on(ledger, bound, decisions.reviews)
    place_all(ledger, recipe.settings, rulings.verdicts, rulings.lessons)
    if not former.any():
        apply_new(ledger, bound, (), recipe.settings)
    retirements.successors |= inherit_ids(ledger, keep_hand_made(ledger, bound, former))
    seen, settings = decisions.next_sequence, recipe.settings
    follow(ledger, rulings, settings, partition.name, seen, retirements, rulings.reworded)
    ledger.touch(ledger.product[ledger.live])
    return ledger


def _former_ids(ledger: Ledger, rows: Rows) -> Keys:
    places = ledger.rows_of(rows.key)
    left = np.setdiff1d(ledger.living, places)
    places = np.where(places < 0, find(ledger.rows.id_hash, rows.id_hash, left), places)
    former: Keys = np.append(ledger.product, 0)[places]
    return former


def _ids_on_offers(catalogue: Catalogue, partition: Partition, rows: Rows) -> Keys:
    """Without a ledger the offers' own ids count, but only while the catalogue is first built."""
    if catalogue.disputed is None:
        return np.zeros(len(rows), np.int64)
    lost = [
        product_number(id_) for id_, owner in catalogue.disputed.items() if owner != partition.name
    ]
    return np.where(np.isin(rows.written_id, lost), 0, rows.written_id.clip(0))
