"""The hidden index with one document per product."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import create_if_absent, indices_of
from clustercar.jobs.ledger.ledger import Ledger
from clustercar.jobs.ledger.ragged import Places
from clustercar.jobs.ledger.stamps import SCORE_STEPS, product_text
from clustercar.jobs.names import HIDDEN, OUR_FIELDS, summary_index
from clustercar.jobs.reading.partitions import Partition
from clustercar.jobs.site import Site, overlapped

MAPPING: Json = {
    "dynamic": "strict",
    "properties": {
        "clustercar": {"properties": {name: OUR_FIELDS[name] for name in ("id", "label")}},
        "offers": {"type": "integer"},
        "merchants": {"type": "integer"},
        "weakest_score": {"type": "float"},
        "partition": {"type": "keyword"},
        "price_min": {"type": "double"},
        "price_max": {"type": "double"},
        "price_spread": {"type": "double"},
    },
}


def ensure_summary(engine: Engine, source: str) -> str:
    """Create the index where it is missing, and return its uuid."""
    name = summary_index(source)
    create_if_absent(engine, name, {"settings": HIDDEN, "mappings": MAPPING})
    return indices_of(engine, name)[0].uuid


def write_summary(site: Site, source: str, partition: Partition, ledger: Ledger) -> None:
    """Write or delete the documents of the products that changed."""
    name = summary_index(source)
    rows = np.flatnonzero(ledger.live & np.isin(ledger.product, ledger.unsummarised))
    ended = np.setdiff1d(ledger.unsummarised, ledger.product[rows]).tolist()
    actions = chain(
        (bulk.action("delete", {"_index": name, "_id": product_text(each)}) for each in ended),
        (
            bulk.action("index", {"_index": name, "_id": document["clustercar"]["id"]}, document)
            for document in _documents(ledger, rows, partition)
        ),
    )
    site.advance("Summarising", 0, len(ledger.unsummarised))
    for outcomes in overlapped(
        lambda batch: bulk.write(site.engine, batch, [name]), bulk.batches(actions)
    ):
        site.advance("Summarising", len(bulk.checked(outcomes)))
    ledger.unsummarised = ledger.unsummarised[:0]


def _documents(ledger: Ledger, rows: Places, partition: Partition) -> Iterator[Json]:
    if not len(rows):
        return
    rows = rows[np.lexsort((ledger.rows.merchant[rows], ledger.product[rows]))]
    product, merchant, price = (
        ledger.product[rows],
        ledger.rows.merchant[rows],
        ledger.rows.price[rows],
    )
    opens_product = np.append(True, product[1:] != product[:-1])
    opens_merchant = (opens_product | np.append(True, merchant[1:] != merchant[:-1])) & (
        merchant != 0
    )
    starts = np.flatnonzero(opens_product)
    table = np.rec.fromarrays(
        [
            product[starts],
            ledger.label[rows[starts]],
            np.diff(starts, append=len(rows)),
            np.add.reduceat(opens_merchant.astype(np.int32), starts),
            np.minimum.reduceat(ledger.score[rows], starts),
            np.fmin.reduceat(price, starts),
            np.fmax.reduceat(price, starts),
        ]
    )
    for first in range(0, len(table), bulk.MAX_ITEMS):
        for id_, label, offers, merchants, score, low, high in table[
            first : first + bulk.MAX_ITEMS
        ].tolist():
            document = {
                "clustercar": {"id": product_text(id_), "label": ledger.labels[label]},
                "offers": offers,
                "merchants": merchants,
                "weakest_score": score / SCORE_STEPS,
            }
            if partition.value is not None:
                document["partition"] = partition.value
            if low <= high:  # False for NaN, which stands for no price.
                document |= {"price_min": low, "price_max": high}
            if low > 0:
                document["price_spread"] = high / low
            yield document
