"""Merging and splitting products by hand, with effect at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import numpy as np

from clustercar.catalogue.editing import (
    Edit,
    check_repetition,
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
from clustercar.catalogue.place.binding import Bound, bind, rows_today
from clustercar.catalogue.place.surroundings import around_decisions
from clustercar.catalogue.place.undoing import obstacle_to_undoing
from clustercar.catalogue.state.corrections import MOST_KEPT, Correction, Member, decision_id
from clustercar.catalogue.state.reviews import Decisions, Review
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine, Json
from clustercar.errors import InputError, NotFoundError
from clustercar.jobs.changes.ragged import Places

MAX_NAMED, MAX_MOVED = 100, 50_000

Kind = Literal["merge", "split"]


class _Step(NamedTuple):
    """Rows of a ledger, as a `Correction` will hold them."""

    kept: Places
    moved: Places
    named: list[int]


def merge(
    engine: Engine, index: str, name: str, *others: str, request_id: str | None = None
) -> Json:
    """Move the others' products into `name`'s, or all into a master's. If one cannot, none is."""
    names = [name, *others]

    def steps(ledger: Ledger, rows: list[int]) -> list[_Step]:
        name_of = dict(zip(rows, names, strict=True))
        # One row stands for each product.
        rows = sorted({int(ledger.product[x]): x for x in reversed(rows)}.values(), key=rows.index)
        if len(rows) == 1:
            raise InputError(f"{' and '.join(map(repr, names))} are one product already.")
        masters = [row for row in rows if ledger.product[row] in ledger.product[ledger.masters]]
        if len(masters) > 1:
            raise InputError(
                f"{name_of[masters[0]]!r} and {name_of[masters[1]]!r} are two products of the "
                "master, which never merge."
            )
        host, *guests = dict.fromkeys([*masters, *rows])
        sides = [ledger.members(ledger.product[row]) for row in (host, *guests)]
        if (moved := sum(map(len, sides[1:]))) > MAX_MOVED:
            raise InputError(f"One merge moves at most {MAX_MOVED:,} offers, not {moved:,}.")
        return [
            _Step(np.concatenate(sides[:number]), sides[number], [host, guest])
            for number, guest in enumerate(guests, 1)
        ]

    return _corrected(engine, index, "merge", names, steps, request_id)


def split(
    engine: Engine,
    index: str,
    names: Sequence[str],
    apart: bool = False,
    request_id: str | None = None,
) -> Json:
    """Move these offers out of their product: into one that they share, or each `apart`."""
    if not 0 < len(names) <= MAX_NAMED:
        raise InputError(f"Name from 1 to {MAX_NAMED} offers to split off.")

    def steps(ledger: Ledger, rows: list[int]) -> list[_Step]:
        rows = list(dict.fromkeys(rows))
        if len(products := np.unique(ledger.product[rows])) > 1:
            raise InputError("These offers belong to different products. Split each on its own.")
        found, kept = [], ledger.members(products[0])
        for leaving in ([row] for row in rows) if apart else [rows]:
            # Of a product that is wholly taken apart, the last offer stays.
            if len(kept := np.setdiff1d(kept, leaving)) or len(ledger.masters):
                found.append(_Step(kept, np.sort(leaving), leaving))
        if not found:
            raise InputError("These offers are their whole product, so there is nothing to leave.")
        return found

    return _corrected(engine, index, "split", names, steps, request_id)


def undo(engine: Engine, index: str, id_: str) -> Json:
    """Take back a correction, a mark, a verdict, or a whole batch of verdicts."""
    with editing(engine, index) as (engine, view):
        decisions = decisions_on(engine, view)
        if outcome := undo_verdicts(engine, view, decisions, id_):
            return outcome
        steps = [each for each in decisions.steps_of(id_) if each.undone_at is None]
        if not steps:
            raise NotFoundError(f"{index!r} has no correction {id_!r} in force.")
        # Its own partition, and then those to which its offers have gone since.
        ids = [member.id for step in steps for member in step.moved if member.named]
        homes = [steps[0].partition, *partitions_holding(engine, view, ids)]
        edits = list(Edit.opened(engine, view, homes))
        for edit in edits:
            _check_undoing(edit, id_, decisions)
        # If the partitions have been drawn anew, another one gets a merge's retired id back.
        home = edits[0].partition.name if edits and steps[0].kind == "merge" else homes[0]
        # The last step is undone first.
        last = next_sequence(engine, view) + len(steps) - 1
        undone = [replace(x, undone_at=last - n, partition=home) for n, x in enumerate(steps)]
        return _applied(engine, view, undone, edits)


def _corrected(
    engine: Engine,
    index: str,
    kind: Kind,
    names: Sequence[str],
    plan: Callable[[Ledger, list[int]], list[_Step]],
    request_id: str | None,
) -> Json:
    with editing(engine, index) as (engine, view):
        id_, decisions = decision_id(request_id), decisions_on(engine, view)
        check_repetition(decisions, id_, kind)
        if earlier := decisions.steps_of(id_):
            # The first request may have died before it had written every offer.
            edits = list(Edit.opened(engine, view, [earlier[0].partition]))
            return _applied(engine, view, earlier, edits)
        offers = [locate(engine, view, name, or_product=kind == "merge") for name in names]
        edit, ledger, rows = _edit_of(engine, view, offers)
        first, now = next_sequence(engine, view), datetime.now(UTC).isoformat(timespec="seconds")
        steps = [
            Correction(
                id=f"{id_}-{number}" if number else id_,
                kind=kind,
                created=now,
                sequence=first + number,
                partition=edit.partition.name,
                kept=_members(ledger, kept, named, MOST_KEPT),
                moved=_members(ledger, moved, named),
                former_product=ledger.id_texts()(int(ledger.product[moved[0]])),
                former_label=ledger.labels[ledger.label[moved[0]]],
            )
            for number, (kept, moved, named) in enumerate(plan(ledger, rows))
        ]
        return _applied(engine, view, steps, [edit])


def _edit_of(engine: Engine, view: View, offers: list[Located]) -> tuple[Edit, Ledger, list[int]]:
    """With the products of these offers, and their rows there."""
    edit = next(Edit.opened(engine, view, [partition_of(view, offers).name]), None)
    if edit is None:
        raise offers[0].not_clustered()
    segments = edit.stored.segments
    ledger = segments.products(segments.with_keys(np.array([each.key for each in offers])).product)
    return edit, ledger, [offer.row_in(ledger) for offer in offers]


def _check_undoing(edit: Edit, id_: str, decisions: Decisions) -> None:
    ledger = around_decisions(edit.stored, decisions).ledger
    bound = bind(ledger, decisions.corrections, edit.partition.name)
    others = [each for each in bound if each.correction.batch != id_]
    for step in (each for each in bound if each.correction.batch == id_):
        if later := obstacle_to_undoing(ledger, step, others):
            obstacle = f"{later.kind} {later.batch}"
        elif review := _mark_across(ledger, step, decisions):
            obstacle = f"mark {review.id}"
        else:
            continue
        raise InputError(
            f"The {step.correction.kind} {id_} cannot be undone while the later {obstacle} "
            "holds some of its offers. Undo that one first."
        )


def _mark_across(ledger: Ledger, step: Bound, decisions: Decisions) -> Review | None:
    """A later mark that ties a merge's two sides, which its undo would then leave together."""
    for review in reversed(decisions.reviews if step.is_merge else ()):
        if review.mark and not review.mark.undone and review.sequence > step.correction.sequence:
            offers = [one for each in review.verdicts for one in (each.offer, each.other)]
            rows = [row for row, _ in rows_today(ledger, offers)]
            if np.isin(rows, step.moved).any() and np.isin(rows, step.kept).any():
                return review
    return None


def _members(
    ledger: Ledger, places: Places, named: list[int], limit: int | None = None
) -> list[Member]:
    rows, listed = ledger.rows, sorted(places.tolist(), key=lambda row: row not in named)[:limit]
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


def _applied(engine: Engine, view: View, steps: list[Correction], edits: list[Edit]) -> Json:
    for edit in edits:
        edit.targets()  # Refuses before anything is stored.
    decisions = save_decision(engine, view, steps)
    outcomes = [edit.apply(decisions, steps) for edit in edits]
    return described(steps) | concluded(engine, view, "correction", outcomes)
