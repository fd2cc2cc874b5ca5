"""Moving offers between products by hand."""

from dataclasses import dataclass, field

import numpy as np

from clustercar.catalogue.ledger.ledger import NO_LABEL, Ledger
from clustercar.catalogue.place.product_ids import Successors
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.ragged import Places


@dataclass
class Retirements:
    successors: Successors = field(default_factory=dict)
    revived: list[int] = field(default_factory=list)
    emptied: dict[int, list[str]] = field(default_factory=dict)
    """Products that have ended while their offers may go on elsewhere, with the ids of some."""

    def __ior__(self, later: "Retirements") -> "Retirements":
        successors, emptied = self.successors | later.successors, self.emptied | later.emptied
        return Retirements(successors, self.revived + later.revived, emptied)


def commonest(products: Keys) -> int:
    """Of equally common ones, the first."""
    values, first, counts = np.unique(products, return_index=True, return_counts=True)
    return int(values[np.lexsort((first, -counts))[0]])


def absorb_product(ledger: Ledger, winner: int, loser: int, outcome: Retirements) -> None:
    """A master's product is never absorbed."""
    masters = ledger.product[ledger.masters]
    winner, loser = (loser, winner) if loser in masters else (winner, loser)
    if winner != loser and loser not in masters:
        rows = ledger.product == loser
        ledger.product[rows], ledger.label[rows] = winner, NO_LABEL
        ledger.touch(np.array([winner, loser]))
        if loser > 0:
            outcome.successors[loser] = winner


def move_out(ledger: Ledger, rows: Places, product: int | Keys) -> None:
    ledger.touch(np.append(ledger.product[rows], product))
    ledger.product[rows], ledger.label[rows] = product, NO_LABEL
    ledger.representative[rows] = True
