"""Verdicts and corrections as the matcher takes them: pairs of a ledger's rows."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.place.binding import Bound, rows_today
from clustercar.catalogue.state.reviews import Review, Verdict
from clustercar.jobs.changes.keys import stable_hash
from clustercar.offers.verdicts import Verdicts

_TAUGHT_BY_A_SPLIT = 3
_TABLE = np.dtype(
    [
        ("row", np.int32),
        ("other_row", np.int32),
        ("same", np.bool_),
        ("sequence", np.int64),
        ("teaches", np.bool_),
        ("is_verdict", np.bool_),
    ]
)
Entry = tuple[int, int, bool, int, bool, bool]


@dataclass(frozen=True)
class Rulings:
    """Those in force, oldest first. Of two that contradict each other, the later counts."""

    pairs: Verdicts
    sequence: NDArray[np.int64]
    teaches: NDArray[np.bool_]
    is_verdict: NDArray[np.bool_]
    """Or else it stands for a part of a correction."""
    undone: list[tuple[int, int, Verdict]]
    """The verdicts that were taken back, after their two rows, with -1 for one that has left."""
    overruled: int
    reworded: NDArray[np.bool_]
    """By row, the offers that no longer have the title with which they were judged."""

    @property
    def verdicts(self) -> Verdicts:
        """Those that may shape whole products. A reworded offer follows its fellow alone."""
        return self.pairs[self.is_verdict & (self.teaches | ~self.pairs.same)]

    @property
    def lessons(self) -> Verdicts:
        return self.pairs[self.teaches]


def rulings_on(ledger: Ledger, bound: list[Bound], reviews: list[Review]) -> Rulings:
    entries = [entry for each in bound if each.in_force for entry in _of_correction(each)]
    undone, ids = [], np.unique(ledger.rows.id_hash[ledger.live])
    reworded = np.zeros(len(ledger.rows), np.bool_)
    given = [(review, each) for review in reviews for each in review.bearing_on(ids)]
    withdrawn = _Withdrawn(given, bound)
    found = rows_today(ledger, [one for _, each in given for one in (each.offer, each.other)])
    for (review, each), (row, is_same), (other, is_other_same) in zip(
        given, found[::2], found[1::2], strict=True
    ):
        is_whole = min(row, other) >= 0 and row != other
        # Two products stay joined when the offers that joined them leave.
        if each.undone_at is not None and (is_whole or each.has_joined):
            held_nothing = each.agreed and is_same and is_other_same
            if not held_nothing or withdrawn.were_outlasted_by(review.sequence, each, row):
                undone.append((row, other, each))
        if each.undone_at is not None or not is_whole:
            continue
        # An offer that has been reworded is still bound, but is no longer what was judged.
        are_reworded = (
            not is_same and title_hash(ledger, row) != each.offer.title_hash,
            not is_other_same and title_hash(ledger, other) != each.other.title_hash,
        )
        if not (review.mark and any(are_reworded)):  # A mark vouches only for what was seen.
            reworded[[row, other]] = are_reworded
            entries.append((row, other, each.same, review.sequence, not any(are_reworded), True))
    table = np.array(sorted(entries, key=lambda entry: entry[3]), _TABLE)
    pairs = Verdicts(np.column_stack([table["row"], table["other_row"]]), table["same"])
    holds = pairs.in_force()
    overruled = int((table["is_verdict"] & ~holds).sum())
    table = table[holds]
    return Rulings(
        pairs[holds],
        table["sequence"],
        table["teaches"],
        table["is_verdict"],
        undone,
        overruled,
        reworded,
    )


class _Withdrawn:
    """The undone decisions that had moved offers. A verdict that agreed may have kept those so."""

    def __init__(self, given: list[tuple[Review, Verdict]], bound: list[Bound]) -> None:
        self._corrections = [each for each in bound if not each.in_force]
        self._by_product = defaultdict[int, set[tuple[int, int]]](set)
        for review, each in given:
            if each.undone_at is not None and not each.agreed:
                for one in (each.offer, each.other):
                    self._by_product[one.product].add((review.sequence, each.undone_at))

    def were_outlasted_by(self, sequence: int, verdict: Verdict, row: int) -> bool:
        spans = self._by_product[verdict.offer.product] | self._by_product[verdict.other.product]
        spans |= {
            (each.correction.sequence, each.correction.undone_at or 0)
            for each in self._corrections
            if row in each.kept or row in each.moved
        }
        return any(made < sequence < undone for made, undone in spans)


def title_hash(ledger: Ledger, row: int) -> int:
    return stable_hash(ledger.rows.title(row))


def _of_correction(each: Bound) -> list[Entry]:
    """A merge teaches by the two offers that were named; a split by a few of those that it left."""
    if not len(each.kept) or not len(each.moved):
        return []
    sequence, lead = each.correction.sequence, int(each.moved[0])
    entries = [(lead, row, True, sequence, False, False) for row in each.moved[1:].tolist()]
    taught = 0 if lead in each.changed else 1 if each.is_merge else _TAUGHT_BY_A_SPLIT
    return entries + [
        (lead, row, each.is_merge, sequence, number < taught, False)
        for number, row in enumerate(each.kept.tolist())
    ]
