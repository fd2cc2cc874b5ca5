"""Handing a catalogue from one name to another."""

from dataclasses import replace

from clustercar.catalogue.indices import catalogue_indices
from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.corrections import CORRECTION, SUCCESSOR
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.reviews import REVIEW
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine
from clustercar.engine.mapping import delete_if_present
from clustercar.jobs.state.lease import JOB, WRITER, Lease
from clustercar.jobs.state.snapshots import Snapshot, partition_notes


def copy_decisions(ours: CatalogueStore, theirs: CatalogueStore) -> None:
    theirs.create()
    for kind in (CORRECTION, REVIEW, SUCCESSOR):
        theirs.put_many(kind, ours.all(kind).items())


def copy_ledger(ours: CatalogueStore, theirs: CatalogueStore, partition: str) -> None:
    snapshot, target = Snapshot(ours, partition), Snapshot(theirs, partition)
    target.load()
    for kept, arrays in enumerate(filter(None, snapshot.load().values())):
        target.save(arrays, snapshot.notes, kept)


def copy_state(ours: CatalogueStore, theirs: CatalogueStore) -> None:
    """All but the catalogue's own record, which commits the copy."""
    theirs.create()
    for partition in partition_notes(ours):
        copy_ledger(ours, theirs, partition)
    copy_decisions(ours, theirs)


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
    ours, theirs = CatalogueStore(engine, view.source), CatalogueStore(engine, view.name)
    with Lease(ours, JOB), Lease(ours, WRITER, patience=float("inf")):
        copy_state(ours, theirs)
        moved = replace(Catalogue.load(ours) or catalogue, source=view.name)
        moved.save(theirs)
        for index in catalogue_indices(ours.source):
            delete_if_present(engine, index)
    return replace(view, catalogue=moved)
