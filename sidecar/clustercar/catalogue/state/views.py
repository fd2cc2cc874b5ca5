"""Which catalogue a name leads to, and how much of it that name shows."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.formats import CATALOGUE, CatalogueStore, SettingsStore
from clustercar.engine.client import Engine
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Index, indices_of
from clustercar.errors import MappingError, NotFoundError
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.hidden_indices import state_index
from clustercar.jobs.relatives import relatives_with_state
from clustercar.jobs.state.snapshots import HEAD
from clustercar.jobs.state.store import Record


@dataclass(frozen=True)
class View:
    """The offers that one name shows, and the catalogue that holds them."""

    name: str
    indices: list[Index]
    catalogue: Catalogue | None
    whole: bool = True
    """Whether the name shows the very offers that the catalogue's own name does."""
    head: Record | None = field(default=None, compare=False)
    """Of the one ledger, where there are no partitions. It spares a question one request."""

    @property
    def clustered(self) -> Catalogue:
        if self.catalogue is None:
            raise NotFoundError(
                f"{self.name!r} has not been clustered. Run `clustercar cluster` on it first."
            )
        return self.catalogue

    @property
    def source(self) -> str:
        return self.catalogue.source if self.catalogue else self.name

    def require_whole(self) -> None:
        if not self.whole:
            raise MappingError(
                f"The offers of {self.name!r} are clustered as {self.source!r}, which shows other "
                "offers too, or fewer. Use that name. Deleting its state index would free this "
                "one, but forgets every correction."
            )


def view_of(engine: Engine, name: str) -> View:
    """An index and its aliases share one catalogue, whichever of them was clustered first."""
    indices = indices_of(engine, name)
    return next(clustered_views(engine, name, indices), View(name, indices, None))


def clustered_views(engine: Engine, name: str, indices: list[Index]) -> Iterator[View]:
    """Several, where filtered aliases divide the index and each was clustered on its own."""
    catalogue, head = _catalogue_and_head(engine, name)
    if catalogue:
        yield View(name, indices, catalogue, head=head)
    else:
        yield from _through_relatives(engine, name, indices)


def newcomers_with_state(engine: Engine, view: View) -> list[Catalogue]:
    """Of indices that were clustered alone and then put behind this alias, whose ids prevail.

    Any other second catalogue is refused.
    """
    others = [each.clustered for each in _through_relatives(engine, view.name, view.indices)]
    others = [each for each in others if each.source != view.source]
    behind = {index.name for index in view.indices if view.source in index.aliases}
    for other in (each for each in others if each.source not in behind):
        raise MappingError(
            f"The offers of {view.name!r} are clustered both as {view.source!r} and as "
            f"{other.source!r}, and each would overwrite the other's ids. Delete the state "
            f"that you do not need: {state_index(view.source)} or {state_index(other.source)}."
        )
    return others


def _through_relatives(engine: Engine, name: str, indices: list[Index]) -> Iterator[View]:
    found = relatives_with_state(engine, name, indices, lambda *each: _catalogue_and_head(*each)[0])
    return (View(name, indices, catalogue, whole) for _, catalogue, whole in found)


def _catalogue_and_head(engine: Engine, name: str) -> tuple[Catalogue | None, Record | None]:
    try:
        names = [(CATALOGUE, ""), (HEAD, Partition(None).name)]
        record, head = CatalogueStore(engine, name).get_each(names)
    except RefusalError as error:
        if error.status != 403:
            raise
        return Catalogue.load(SettingsStore(engine, name)), None
    return Catalogue.from_record(record, name), head
