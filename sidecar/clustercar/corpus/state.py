"""An index's topics in the engine: one snapshot, so that they change all at once or not at all."""

from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import sparse

from clustercar.corpus.indices import state_index
from clustercar.corpus.ledger import Ledger
from clustercar.corpus.recipe import Recipe
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import Index, indices_of
from clustercar.errors import MappingError, NotFoundError
from clustercar.jobs.relatives import relatives_with_state
from clustercar.jobs.state.migrations import Arrays
from clustercar.jobs.state.snapshots import HEAD, Snapshot
from clustercar.jobs.state.store import Store
from clustercar.topics.collection.bags import TermReader
from clustercar.topics.collection.centroids import Centroids
from clustercar.topics.collection.model import Model
from clustercar.topics.collection.space import Points, Space
from clustercar.topics.collection.tree import Tree

_WHOLE = "all"


class CorpusStore(Store):
    """Apart from that of the products, so that each job has its own leases."""

    @property
    def index(self) -> str:
        return state_index(self.source)


@dataclass(frozen=True)
class Notes:
    """What can be known without loading the arrays."""

    recipe: Recipe
    tree: Tree
    languages: tuple[str, ...]
    stems: bool
    analysed: tuple[tuple[str, str], ...]
    analyzers: tuple[str, ...]
    """Each by what it makes of some words."""
    alias_filters: str
    """A hash of those under which all phrases were found; empty where none hid anything."""
    commit: int
    consented: tuple[str, ...]
    """The uuids of the indices that the user has let us update."""
    context: str
    """A hash of what, when it changes, makes every document be read again."""
    untried: int = 0
    """Documents that have begun to wait since a new topic was last looked for."""
    digest: list[int] | None = None
    """The source's, where nothing is left to write."""
    census: Json = field(default_factory=dict)


@dataclass(frozen=True)
class View:
    """The documents that one name shows, and the topics that were found on them."""

    name: str
    indices: list[Index]
    source: str
    notes: Notes | None
    whole: bool = True

    @property
    def found(self) -> Notes:
        if self.notes is None:
            raise NotFoundError(
                f"{self.name!r} has no topics. Run `clustercar topics` on it first."
            )
        return self.notes

    def require_whole(self) -> None:
        if not self.whole:
            raise MappingError(
                f"The documents of {self.name!r} have the topics of {self.source!r}, which shows "
                f"others too, or fewer. Use that name, or delete {state_index(self.source)}."
            )


def view_of(engine: Engine, name: str) -> View:
    """An index and its aliases share their topics, on whichever of them those were found."""
    indices = indices_of(engine, name)
    if notes := notes_of(engine, name):
        return View(name, indices, name, notes)
    for source, notes, whole in relatives_with_state(engine, name, indices, notes_of):
        return View(name, indices, source, notes, whole)
    return View(name, indices, name, None)


def notes_of(engine: Engine, source: str) -> Notes | None:
    head = CorpusStore(engine, source).get(HEAD, _WHOLE)
    return msgspec.convert(head.body["notes"], Notes) if head else None


class Corpus(NamedTuple):
    notes: Notes
    model: Model
    ledger: Ledger


class StoredCorpus:
    def __init__(self, engine: Engine, source: str) -> None:
        self._snapshot = Snapshot(CorpusStore(engine, source), _WHOLE)

    def load(self) -> Corpus | None:
        for arrays in filter(None, self._snapshot.load().values()):
            notes = msgspec.convert(self._snapshot.notes, Notes)
            return Corpus(notes, _model_from(arrays, notes), Ledger.from_arrays(arrays))
        return None

    def commit(self, notes: Notes, model: Model, ledger: Ledger) -> None:
        self._snapshot.save(ledger.arrays() | _arrays_of(model), msgspec.to_builtins(notes))


def _arrays_of(model: Model) -> Arrays:
    space, (words, meanings) = model.space, model.centroids.directions
    return {
        "model_shape": np.array([space.documents, len(model.centroids), *space.axes.shape]),
        "model_terms": space.terms,
        "model_rarity": space.rarity,
        "model_centre": space.centre,
        "model_axes": space.axes.ravel(),
        "model_weights": words.data,
        "model_columns": words.indices,
        "model_starts": words.indptr,
        "model_meanings": meanings.ravel(),
        "model_typical": model.centroids.typical.ravel(),
    }


def _model_from(stored: Arrays, notes: Notes) -> Model:
    own = {name.removeprefix("model_"): each for name, each in stored.items()}
    documents, count, width, axes = own["shape"].tolist()
    space = Space(
        own["terms"], own["rarity"], documents, own["centre"], own["axes"].reshape(width, axes)
    )
    words = sparse.csr_array(
        (own["weights"], own["columns"], own["starts"]), (count, len(space.terms))
    )
    directions = Points(words, own["meanings"].reshape(count, axes))
    reader = TermReader(notes.languages, notes.stems, notes.recipe.settings, notes.analysed)
    return Model(reader, space, Centroids(directions, own["typical"].reshape(count, 2)), notes.tree)
