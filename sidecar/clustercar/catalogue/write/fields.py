"""Rows of a ledger as the fields that their offers should hold."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.stamps import SCORE_STEPS, product_text
from clustercar.engine.client import Json
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.writing.write_back import Fields


@dataclass(frozen=True)
class Placement:
    product: Keys
    score: NDArray[np.int16]
    label: NDArray[np.int32]
    labels: list[str]
    masters: dict[int, str]

    @classmethod
    def of(cls, ledger: Ledger, rows: Places | slice = slice(None)) -> "Placement":
        return cls(
            ledger.product[rows],
            ledger.score[rows],
            ledger.label[rows],
            ledger.labels,
            ledger.master_ids,
        )


def fields_of(placement: Placement, rows: Places) -> list[Json]:
    columns = (placement.product, placement.label, placement.score)
    return [
        {
            "id": placement.masters.get(product) or product_text(product),
            "label": placement.labels[label],
            "score": score / SCORE_STEPS,
        }
        for product, label, score in zip(
            *(column[rows].tolist() for column in columns), strict=True
        )
    ]


def fields_for(ledger: Ledger, rows: Places) -> Fields:
    return partial(fields_of, Placement.of(ledger, rows))
