"""The hidden index with one document per product."""

import uuid
from collections.abc import Iterator
from itertools import chain

import numpy as np
import orjson

from clustercar.catalogue.indices import summary_index
from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.stamps import SCORE_STEPS
from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import exists, indices_of
from clustercar.engine.overlap import overlapped
from clustercar.engine.stored import Address, current
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.hidden_indices import create_hidden
from clustercar.names import NAMESPACE, PRODUCT_FIELDS

MAPPING: Json = {
    "dynamic": "strict",
    "properties": {
        NAMESPACE: {"properties": {name: PRODUCT_FIELDS[name] for name in ("id", "label")}},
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
    """Create the index where it is missing, and return what tells it from an earlier one."""
    name = summary_index(source)
    # Serverless shows no uuid.
    create_hidden(engine, name, MAPPING | {"_meta": {"made_as": uuid.uuid4().hex}})
    (index,) = indices_of(engine, name)
    return f"{index.uuid} {index.mappings.get('_meta')}"


def name_summary_after(engine: Engine, alias: str, source: str) -> None:
    """So that it keeps one name while the alias moves from copy to copy."""
    name = summary_index(alias)
    holders = indices_of(engine, name) if exists(engine, name) else []
    if all(name in index.aliases for index in holders):  # Else the alias has a catalogue itself.
        removals = [{"remove": {"index": index.name, "alias": name}} for index in holders]
        added = {"add": {"index": summary_index(source), "alias": name, "is_hidden": True}}
        engine.call("POST", "/_aliases", {"actions": [*removals, added]})


def write_summary(executor: Executor, source: str, partition: Partition, ledger: Ledger) -> None:
    """Write or delete the documents of the products that changed."""
    name, id_text = summary_index(source), ledger.id_texts()
    rows = np.flatnonzero(ledger.live & np.isin(ledger.product, ledger.unsummarised))
    ended = np.setdiff1d(ledger.unsummarised, ledger.product[rows])
    is_a_masters = np.isin(ended, ledger.product[ledger.master != 0])
    _delete_if_ours(
        executor.engine, name, partition, list(map(id_text, ended[is_a_masters].tolist()))
    )
    actions = chain(
        (
            bulk.action("delete", {"_index": name, "_id": id_text(each)})
            for each in ended[~is_a_masters].tolist()
        ),
        (
            bulk.action("index", {"_index": name, "_id": document[NAMESPACE]["id"]}, document)
            for document in _documents(ledger, rows, partition)
        ),
    )
    executor.advance("Summarising", 0, len(ledger.unsummarised))
    for outcomes in overlapped(
        lambda batch: bulk.write(executor.engine, batch, [name]), bulk.batches(actions)
    ):
        executor.advance("Summarising", len(bulk.checked(outcomes)))
    ledger.unsummarised = ledger.unsummarised[:0]


def _delete_if_ours(engine: Engine, name: str, partition: Partition, ids: list[str]) -> None:
    """A master's id may have passed to another partition, which has then written its document."""
    found = filter(None, current(engine, name, [Address(name, id_, "") for id_ in ids]))
    deletions = (
        bulk.action(
            "delete",
            {
                "_index": name,
                "_id": each.id,
                "if_seq_no": each.seq_no,
                "if_primary_term": each.primary_term,
            },
        )
        for each in found
        if orjson.loads(each.data).get("partition") == partition.value
    )
    bulk.checked(bulk.write_all(engine, deletions, name), allow=409)


def _documents(ledger: Ledger, rows: Places, partition: Partition) -> Iterator[Json]:
    if not len(rows):
        return
    # Where offers are labelled apart, the one that fits best names the product.
    best_first = rows[
        np.lexsort((ledger.rows.id_hash[rows], -ledger.score[rows], ledger.product[rows]))
    ]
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
    starts, id_text = np.flatnonzero(opens_product), ledger.id_texts()
    table = np.rec.fromarrays(
        [
            product[starts],
            ledger.label[best_first[starts]],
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
                NAMESPACE: {"id": id_text(id_), "label": ledger.labels[label]},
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
