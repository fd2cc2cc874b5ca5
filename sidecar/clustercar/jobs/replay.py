"""Holding a ledger to the corrections. Where two disagree, the later one wins."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from clustercar.jobs.ledger import NO_LABEL, Ledger
from clustercar.jobs.product_ids import Successors
from clustercar.jobs.ragged import Places
from clustercar.jobs.rows import find, stable_hash
from clustercar.jobs.stamps import SCORE_STEPS, product_number
from clustercar.jobs.state.corrections import Correction, Member


@dataclass
class Replayed:
    successors: Successors = field(default_factory=dict)
    revived: list[int] = field(default_factory=list)


@dataclass
class _Bound:
    correction: Correction
    kept: Places
    moved: Places
    scores: list[int]


def replay(ledger: Ledger, corrections: list[Correction], applied: Collection[str]) -> Replayed:
    """Take back those of `applied` that have been undone since, and enforce the others."""
    outcome = Replayed()
    bound = _bind(ledger, corrections)
    _let_later_ones_win(bound)
    for each in bound:
        if each.correction.undone_at is not None and each.correction.id in applied:
            _take_back(ledger, each, outcome)
    for each in bound:
        if each.correction.undone_at is None and each.correction.kind == "merge":
            _join(ledger, each, outcome)
        elif each.correction.undone_at is None:
            moved = _separate(ledger, each, ledger.new_product())
            ledger.score[moved] = SCORE_STEPS
    return outcome


def _bind(ledger: Ledger, corrections: list[Correction]) -> list[_Bound]:
    """The corrections that have offers in this ledger on both sides."""
    members = [member for each in corrections for member in (*each.kept, *each.moved)]
    places = iter(_rows_of(ledger, members))
    bound = []
    for each in corrections:
        kept = [row for _ in each.kept if (row := next(places)) >= 0]
        moved = {row: member.score for member in each.moved if (row := next(places)) >= 0}
        if kept and moved:
            bound.append(_Bound(each, np.array(kept), np.array(list(moved)), list(moved.values())))
    return bound


def _rows_of(ledger: Ledger, members: list[Member]) -> list[int]:
    """A member whose index has been replaced is found by its id alone."""
    if not members:
        return []
    rows = ledger.rows
    present = {rows.indices[number] for number in np.unique(rows.index[ledger.live]).tolist()}
    by_key = ledger.rows_of(np.array([stable_hash(m.index, m.routing, m.id) for m in members]))
    by_id = find(rows.id_hash, np.array([stable_hash(m.id) for m in members]), ledger.living)
    found = np.where([member.index in present for member in members], by_key, by_id).tolist()
    return [
        row if row >= 0 and member.fingerprint in (None, int(rows.fingerprint[row])) else -1
        for member, row in zip(members, found, strict=True)
    ]


def _let_later_ones_win(bound: list[_Bound]) -> None:
    """A merge lets go of offers that were since split off, or whose own merge was undone."""
    merges_of: dict[int, list[_Bound]] = {}
    for each in bound:
        if each.correction.kind == "merge" and each.correction.undone_at is None:
            for row in (*each.kept.tolist(), *each.moved.tolist()):
                merges_of.setdefault(row, []).append(each)
    for each, leaving in [(each, each.moved) for each in bound]:
        made, undone = each.correction.sequence, each.correction.undone_at
        for merge in {
            id(m): m for row in leaving.tolist() for m in merges_of.get(row, ())
        }.values():
            when = merge.correction.sequence
            split_later = each.correction.kind == "split" and undone is None and when < made
            built_on = (
                each.correction.kind == "merge" and undone is not None and made < when < undone
            )
            for side in ("kept", "moved"):
                rows = getattr(merge, side)
                if split_later or (built_on and np.isin(each.kept, rows).any()):
                    setattr(merge, side, rows[~np.isin(rows, leaving)])


def _take_back(ledger: Ledger, each: _Bound, outcome: Replayed) -> None:
    if each.correction.kind == "split":
        _join(ledger, each, outcome)
        ledger.score[each.moved] = each.scores
        return
    former = product_number(each.correction.former_product)
    in_use = len(ledger.members(former)) > 0
    moved = _separate(ledger, each, ledger.new_product() if in_use else former)
    if len(moved) and not in_use:
        ledger.label[moved] = len(ledger.labels)
        ledger.labels.append(each.correction.former_label)
        outcome.revived.append(former)


def _join(ledger: Ledger, each: _Bound, outcome: Replayed) -> None:
    if not len(each.kept) or not len(each.moved):
        return
    involved = ledger.product[np.concatenate([each.kept, each.moved])]
    # A product that already has an id outranks one that was founded a moment ago.
    winner = int(involved[np.argmax(involved > 0)])
    if len(losers := np.setdiff1d(involved, winner)):
        rows = np.isin(ledger.product, losers)
        ledger.product[rows], ledger.label[rows] = winner, NO_LABEL
        ledger.touch(involved)
        outcome.successors |= {loser: winner for loser in losers.tolist() if loser > 0}


def _separate(ledger: Ledger, each: _Bound, product: int) -> Places:
    moved: Places = each.moved[np.isin(ledger.product[each.moved], ledger.product[each.kept])]
    if len(moved):
        ledger.touch(np.append(ledger.product[moved], product))
        ledger.product[moved], ledger.label[moved] = product, NO_LABEL
        ledger.representative[moved] = True
    return moved
