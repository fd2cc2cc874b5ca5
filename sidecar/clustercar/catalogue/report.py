"""What a run found and did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.stamps import SCORE_STEPS
from clustercar.engine.client import Json
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.tally import FAILURES_LISTED, Tally

EXAMPLES = 10
_SIZE_BANDS = {"1": 1, "2": 2, "3-5": 5, "6-10": 10, "11-25": 25, "26-100": 100, "101+": np.inf}


@dataclass
class Report(Tally):
    offers: int = 0
    products: int = 0
    moved: int = 0
    """Offers to which a rebuild gave another product."""
    sizes: Counter[str] = field(default_factory=Counter)
    weakest: list[Json] = field(default_factory=list)
    moves: list[Json] = field(default_factory=list)
    learning: Counter[str] = field(default_factory=Counter)

    def __iadd__(self, other: Tally) -> Self:
        super().__iadd__(other)
        self.moves = sorted(self.moves, key=lambda one: (-one["offers"], one["_id"]))[:EXAMPLES]
        self.weakest = sorted(self.weakest, key=lambda one: (one["score"], one["label"]))[:EXAMPLES]
        return self

    def to_json(self) -> Json:
        counts, sizes = self.learning, {band: self.sizes[band] for band in _SIZE_BANDS}
        learning = {
            "from_identifiers": counts["from_identifiers"] > 0,
            "from_verdicts": counts["from_verdicts"] > 0,
            "checked_offers": counts["offers"],
            "precision": round(counts["right"] / counts["found"], 3) if counts["found"] else None,
            "recall": round(counts["right"] / counts["true"], 3) if counts["true"] else None,
        }
        return vars(self) | {"sizes": sizes, "learning": learning}


def census(ledger: Ledger) -> Json:
    """Counts that a partition's state keeps, so that an unchanged one need not be opened."""
    _, sizes = np.unique(ledger.product[ledger.live], return_counts=True)
    bands = np.bincount(np.searchsorted(list(_SIZE_BANDS.values()), sizes)).tolist()
    skipped, listed = ledger.rows.in_hash_order(ledger.skipped()), Report()
    for row, address in zip(
        skipped, ledger.rows.addresses(skipped[:FAILURES_LISTED]), strict=False
    ):
        listed.fail(address, ledger.reasons[ledger.skip_reason[row]])
    return {
        "offers": int(sizes.sum()),
        "products": len(sizes),
        "sizes": dict(zip(_SIZE_BANDS, bands, strict=False)),
        "skipped": len(skipped),
        "failures": listed.failures,
        "learning": ledger.learnt.counts(),
    }


def from_census(counts: Json) -> Report:
    return Report(
        counts["offers"],
        counts["products"],
        failed=counts["skipped"],
        skipped=counts["skipped"],
        failures=counts["failures"],
        sizes=Counter(counts["sizes"]),
        learning=Counter(counts["learning"]),
    )


def weakest_products(ledger: Ledger) -> list[Json]:
    """The products whose worst-fitting offer fits worst, with that offer's title."""
    rows = ledger.rows.in_hash_order(np.flatnonzero(ledger.live & (ledger.score < SCORE_STEPS)))
    rows = rows[np.argsort(ledger.score[rows], kind="stable")]
    first = np.sort(np.unique(ledger.product[rows], return_index=True)[1])[:EXAMPLES]
    id_text = ledger.id_texts()
    return [
        {
            "id": id_text(int(ledger.product[row])),
            "label": ledger.labels[ledger.label[row]],
            "offers": len(ledger.members(ledger.product[row])),
            "score": int(ledger.score[row]) / SCORE_STEPS,
            "weakest_id": ledger.rows.id.text(row),
            "weakest_title": ledger.rows.title(row),
        }
        for row in rows[first].tolist()
    ]


def moves_from(ledger: Ledger, former: Keys) -> tuple[int, list[Json]]:
    """How many offers are no longer in their `former` product, and the largest such moves."""
    rows = ledger.rows.in_hash_order(np.flatnonzero((former > 0) & (former != ledger.product)))
    _, first, sizes = np.unique(
        np.column_stack([former[rows], ledger.product[rows]]),
        axis=0,
        return_index=True,
        return_counts=True,
    )
    largest = np.lexsort((first, -sizes))[:EXAMPLES]

    def a_title(among: NDArray[np.bool_]) -> str | None:
        found = ledger.rows.in_hash_order(np.flatnonzero(among))
        return ledger.rows.title(int(found[0])) if len(found) else None

    return len(rows), [
        {
            "offers": size,
            "_id": ledger.rows.id.text(row),
            "title": ledger.rows.title(row),
            "leaves": a_title((former == former[row]) & (ledger.product != ledger.product[row])),
            "joins": a_title((former != former[row]) & (ledger.product == ledger.product[row])),
        }
        for row, size in zip(rows[first[largest]].tolist(), sizes[largest].tolist(), strict=True)
    ]
