"""Handing a catalogue from one name to another."""

from dataclasses import replace

from clustercar.engine.client import Engine
from clustercar.engine.mapping import delete_if_present
from clustercar.jobs.names import summary_index, terms_index
from clustercar.jobs.state.catalogue import Catalogue, View
from clustercar.jobs.state.corrections import CORRECTION, SUCCESSOR
from clustercar.jobs.state.lease import JOB, WRITER, Lease
from clustercar.jobs.state.ledgers import Shelf, partition_notes
from clustercar.jobs.state.store import Store


def copy_decisions(ours: Store, theirs: Store) -> None:
    theirs.create()
    for kind in (CORRECTION, SUCCESSOR):
        theirs.put_many(kind, ours.all(kind).items())


def copy_ledger(ours: Store, theirs: Store, partition: str) -> None:
    shelf, target = Shelf(ours, partition), Shelf(theirs, partition)
    if ledger := shelf.load():
        target.load()
        target.save(ledger, shelf.notes)


def moved_to_alias(engine: Engine, view: View) -> View:
    """An index's catalogue passes to the alias through which it is run, and so outlives it."""
    catalogue = view.catalogue
    if (
        catalogue is None
        or catalogue.origin  # A copy's alias moves on with the next copy, which has its own state.
        or not any(
            index.name == view.source and view.name in index.aliases for index in view.indices
        )
    ):
        return view
    ours, theirs = Store(engine, view.source), Store(engine, view.name)
    with Lease(ours, JOB), Lease(ours, WRITER, patience=float("inf")):
        copy_decisions(ours, theirs)
        for partition in partition_notes(ours):
            copy_ledger(ours, theirs, partition)
        moved = replace(Catalogue.load(ours) or catalogue, source=view.name)
        moved.save(theirs)
        for index in (ours.index, summary_index(ours.source), terms_index(ours.source)):
            delete_if_present(engine, index)
    return replace(view, catalogue=moved)
