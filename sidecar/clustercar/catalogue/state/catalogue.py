"""The record that says how a source is clustered."""

from dataclasses import asdict, dataclass, field, replace

import msgspec

from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.state.formats import CATALOGUE, CatalogueStore, SettingsStore
from clustercar.engine.client import Engine
from clustercar.jobs.state.store import Record
from clustercar.offers.versions import CURRENT_VERSIONS, Versions


@dataclass(frozen=True)
class Catalogue:
    source: str
    recipe: Recipe
    analyzer: str
    epoch: int = 0
    """Each rebuild raises it; a partition of an earlier epoch is clustered afresh."""
    layout: int = 0
    """The epoch in which the partitions were last drawn, and their ledgers begun."""
    consented: list[str] = field(default_factory=list)
    """The uuids of the indices that the user has let us update."""
    disputed: dict[str, str] | None = None
    """While ids are being taken over from the offers: the partition that keeps each id which
    several partitions hold."""
    origin: str | None = None
    """The source of which this one is a copy."""
    clustered_by: Versions = CURRENT_VERSIONS
    """The code of the last full run."""
    read_by: Versions = CURRENT_VERSIONS
    """The code of the last run of any kind."""

    @property
    def rebuild_would_gain(self) -> str | None:
        """Why, if the products stem from an earlier version."""
        then, now = asdict(self.clustered_by), asdict(CURRENT_VERSIONS)
        if self.recipe.settings.similarity != "product":
            del then["model"]  # The paper's similarities have none.
        if not (earlier := [part for part in then if then[part] != now[part]]):
            return None
        return (
            f"These products were made with another version of the {' and '.join(earlier)}, and "
            "only new offers meet the current one. --rebuild applies it to all, and keeps the ids."
        )

    def save(self, store: CatalogueStore) -> None:
        store.put(CATALOGUE, "", msgspec.to_builtins(asdict(self)))

    def publish(self, engine: Engine) -> None:
        """Keep what tells of no offer where a restricted reader may be let in."""
        store, public = (
            SettingsStore(engine, self.source),
            replace(self, consented=[], disputed=None),
        )
        if Catalogue.load(store) != public:
            store.create()
            public.save(store)

    @classmethod
    def load(cls, store: CatalogueStore) -> "Catalogue | None":
        return cls.from_record(store.get(CATALOGUE), store.source)

    @classmethod
    def from_record(cls, record: Record | None, source: str) -> "Catalogue | None":
        """A record that came along with a copy of the topics job still names its first source."""
        return msgspec.convert(record.body | {"source": source}, cls) if record else None
