"""The hidden index with one document per product."""

import uuid
from itertools import chain

import numpy as np
import orjson

from clustercar.catalogue.indices import summary_index
from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.read.analysis import OURS, STANDARD
from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.views import View, view_of
from clustercar.catalogue.write.records import mapping, records
from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import delete_if_present, exists, indices_of
from clustercar.engine.overlap import overlapped
from clustercar.engine.stored import Address, current
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.hidden_indices import create_hidden
from clustercar.jobs.writing import checks
from clustercar.names import NAMESPACE
from clustercar.resources import shipped_json

_SHAPE = 2


def ensure_summary(engine: Engine, catalogue: Catalogue) -> None:
    is_ours = catalogue.analyzer == OURS
    # Serverless shows no uuid.
    meta = {"_meta": {"made_as": uuid.uuid4().hex, "shape": _SHAPE}}
    settings = {"analysis": shipped_json("analyzers/offer.json")} if is_ours else {}
    fields = mapping(OURS if is_ours else STANDARD) | meta
    create_hidden(engine, summary_index(catalogue.source), fields, **settings)


def prepare_summary(engine: Engine, catalogue: Catalogue, afresh: bool) -> str:
    """Begin anew one of an earlier shape, and return what tells the index from an earlier one."""
    name = summary_index(catalogue.source)
    afresh = afresh and exists(engine, name)
    ensure_summary(engine, catalogue)
    (index,) = indices_of(engine, name)
    if index.name != name:  # The name was lent to the summary of a copy.
        _change_aliases(engine, [{"remove": {"index": index.name, "alias": name}}])
        return prepare_summary(engine, catalogue, False)
    if not afresh and index.mappings.get("_meta", {}).get("shape") == _SHAPE:
        return f"{index.uuid} {index.mappings['_meta']['made_as']}"
    delete_if_present(engine, name)
    ensure_summary(engine, catalogue)
    kept = index.aliases.items()
    _change_aliases(engine, [{"add": {"index": name, "alias": key, **rest}} for key, rest in kept])
    return prepare_summary(engine, catalogue, False)


def name_summary_after(engine: Engine, alias: str, source: str) -> None:
    """So that it keeps one name while the alias moves from copy to copy.

    An alias that hides offers lends it none, since its readers may be let in by that name.
    """
    name, summary = summary_index(alias), summary_index(source)
    holders = indices_of(engine, name) if exists(engine, name) else []
    is_free = all(name in index.aliases for index in holders)  # Else the alias has a catalogue.
    if is_free and [index.name for index in holders] != [summary]:
        removals = [{"remove": {"index": index.name, "alias": name}} for index in holders]
        added = {"add": {"index": summary, "alias": name, "is_hidden": True}}
        _change_aliases(engine, [*removals, added] if view_of(engine, alias).whole else removals)


def readable_summary(engine: Engine, view: View) -> str:
    """It tells of every offer, so it is only for a caller who sees them all."""
    view.require_whole()
    checks.check_unrestricted(engine, view.name, view.indices)
    return summary_index(view.clustered.source)


def _change_aliases(engine: Engine, actions: list[Json]) -> None:
    if actions:
        engine.call("POST", "/_aliases", {"actions": actions})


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
            for document in records(ledger, rows, partition)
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
