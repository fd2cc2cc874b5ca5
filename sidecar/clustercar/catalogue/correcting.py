"""Merging and splitting products by hand, with effect at once."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal

import numpy as np

from clustercar.catalogue.editing import (
    Edit,
    concluded,
    decisions_on,
    editing,
    next_sequence,
    save_decision,
)
from clustercar.catalogue.judging import undo_verdicts
from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.listing import described
from clustercar.catalogue.lookup import (
    Located,
    locate,
    partition_of,
    partitions_holding,
)
from clustercar.catalogue.place.binding import bind
from clustercar.catalogue.place.surroundings import around_decisions
from clustercar.catalogue.place.undoing import obstacle_to_undoing
from clustercar.catalogue.state.corrections import MOST_KEPT, Correction, Member
from clustercar.catalogue.state.reviews import Decisions
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine, Json
from clustercar.errors import InputError, NotFoundError
from clustercar.jobs.changes.ragged import Places

MAX_NAMED, MAX_MOVED = 100, 50_000


def merge(engine: Engine, index: str, name: str, other: str) -> Json:
    """Move all of `other`'s product into `name`'s; the other way round if it is a master's."""
    with editing(engine, index) as (engine, view):
        edit, ledger, rows = _edit_of(
            engine, view, [locate(engine, view, each) for each in (name, other)]
        )
        kept, moved = (ledger.members(ledger.product[row]) for row in rows)
        if kept[0] == moved[0]:
            raise InputError(f"{name!r} and {other!r} are one product already.")
        is_known = np.isin(ledger.product[rows], ledger.product[ledger.masters])
        if is_known.all():
            raise InputError(
                f"{name!r} and {other!r} are two products of the master, which never merge."
            )
        if is_known[1]:
            kept, moved = moved, kept
        if len(moved) > MAX_MOVED:
            raise InputError(f"One merge moves at most {MAX_MOVED:,} offers, not {len(moved):,}.")
        return _applied(engine, view, _correction(edit, ledger, "merge", kept, moved, rows), [edit])


def split(engine: Engine, index: str, names: Sequence[str]) -> Json:
    """Move these offers out of their product, into a new one that they share."""
    if not 0 < len(names) <= MAX_NAMED:
        raise InputError(f"Name from 1 to {MAX_NAMED} offers to split off.")
    with editing(engine, index) as (engine, view):
        offers = [locate(engine, view, name, or_product=False) for name in names]
        edit, ledger, rows = _edit_of(engine, view, offers)
        moved = np.unique(rows)
        if len(products := np.unique(ledger.product[moved])) > 1:
            raise InputError("These offers belong to different products. Split each on its own.")
        kept = np.setdiff1d(ledger.members(products[0]), moved)
        if not len(kept) and not len(ledger.masters):
            raise InputError("These offers are their whole product, so there is nothing to leave.")
        return _applied(engine, view, _correction(edit, ledger, "split", kept, moved, rows), [edit])


def undo(engine: Engine, index: str, id_: str) -> Json:
    """Take back a correction, a verdict, or a whole batch of verdicts."""
    with editing(engine, index) as (engine, view):
        decisions = decisions_on(engine, view)
        if outcome := undo_verdicts(engine, view, decisions, id_):
            return outcome
        active = [
            each for each in decisions.corrections if each.id == id_ and each.undone_at is None
        ]
        if not active:
            raise NotFoundError(f"{index!r} has no correction {id_!r} in force.")
        undone = replace(active[0], undone_at=next_sequence(engine, view))
        # Its own partition, and then those to which its offers have gone since.
        ids = [member.id for member in undone.moved if member.named]
        homes = [undone.partition, *partitions_holding(engine, view, ids)]
        edits = list(Edit.opened(engine, view, homes))
        for edit in edits:
            _check_undoing(edit, undone, decisions)
        if edits and undone.kind == "merge":
            # If the partitions have been drawn anew, another one gets the retired id back.
            undone = replace(undone, partition=edits[0].partition.name)
        return _applied(engine, view, undone, edits)


def _edit_of(engine: Engine, view: View, offers: list[Located]) -> tuple[Edit, Ledger, list[int]]:
    """With the products of these offers, and their rows there."""
    edit = next(Edit.opened(engine, view, [partition_of(view, offers).name]), None)
    if edit is None:
        raise offers[0].not_clustered()
    segments = edit.stored.segments
    ledger = segments.products(segments.with_keys(np.array([each.key for each in offers])).product)
    return edit, ledger, [offer.row_in(ledger) for offer in offers]


def _check_undoing(edit: Edit, undone: Correction, decisions: Decisions) -> None:
    ledger = around_decisions(edit.stored, decisions).ledger
    bound = bind(ledger, decisions.corrections, edit.partition.name)
    for each in (each for each in bound if each.correction.id == undone.id):
        if later := obstacle_to_undoing(ledger, each, bound):
            raise InputError(
                f"The {undone.kind} {undone.id} cannot be undone while the later {later.kind} "
                f"{later.id} holds some of its offers. Undo that one first."
            )


def _correction(
    edit: Edit,
    ledger: Ledger,
    kind: Literal["merge", "split"],
    kept: Places,
    moved: Places,
    named: list[int],
) -> Correction:
    rows = ledger.rows

    def members(places: Places, limit: int | None = None) -> list[Member]:
        listed = sorted(places.tolist(), key=lambda row: row not in named)[:limit]
        return [
            Member(
                address.index,
                address.id,
                address.routing,
                int(ledger.score[row]),
                row in named,
                int(rows.fingerprint[row]),
            )
            for row, address in zip(listed, rows.addresses(np.array(listed, np.intp)), strict=True)
        ]

    return Correction(
        id=uuid.uuid4().hex[:12],
        kind=kind,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        sequence=next_sequence(edit.engine, edit.view),
        partition=edit.partition.name,
        kept=members(kept, MOST_KEPT),
        moved=members(moved),
        former_product=ledger.id_texts()(int(ledger.product[moved[0]])),
        former_label=ledger.labels[ledger.label[moved[0]]],
    )


def _applied(engine: Engine, view: View, correction: Correction, edits: list[Edit]) -> Json:
    for edit in edits:
        edit.targets()  # Refuses before anything is stored.
    decisions = save_decision(engine, view, correction)
    outcomes = [edit.apply(decisions, correction) for edit in edits]
    return described(correction) | concluded(engine, view, "correction", outcomes)
