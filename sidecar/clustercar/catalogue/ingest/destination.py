"""The catalogue behind a name that documents are sent to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from clustercar.catalogue.ingest.bulk_lines import Item
from clustercar.catalogue.lookup import as_indexed
from clustercar.catalogue.read.fields import Paths, key_field_of
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.recipe import PARTITION, Recipe
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.catalogue.state.views import View, view_of
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Index
from clustercar.engine.source import values_at
from clustercar.errors import NotFoundError
from clustercar.jobs.changes.partitions import Partition, Value
from clustercar.jobs.state.snapshots import HEAD
from clustercar.jobs.writing import checks
from clustercar.jobs.writing.updates import map_if_allowed, map_our_fields
from clustercar.names import PRODUCT_FIELDS, PRODUCT_ID, SEAL_FIELD


@dataclass(frozen=True)
class Destination:
    engine: Engine
    view: View
    index: Index
    """The one that takes the writes."""
    scanner: OfferScanner
    takes_seals: bool

    @classmethod
    def of(cls, engine: Engine, name: str) -> "Destination | None":
        """None where there is no catalogue. Our fields are mapped, lest the engine guess them."""
        try:
            view = view_of(engine, name)
        except NotFoundError:
            return None
        writable = [
            each for each in view.indices if each.aliases.get(name, {}).get("is_write_index")
        ]
        if not view.catalogue or len(indices := writable or view.indices) > 1:
            return None
        if not view.catalogue.consented and PRODUCT_ID not in indices[0].fields:
            return None  # It is only the source of copies.
        checks.check_rewritable(indices)
        checks.check_our_fields(indices, PRODUCT_FIELDS)
        map_our_fields(engine, indices[0], name, PRODUCT_FIELDS)
        takes_seals = map_if_allowed(engine, indices[0], name, SEAL_FIELD)
        scanner = OfferScanner.of(replace(view, name=view.source), view.catalogue.recipe, None)
        return cls(engine, view, indices[0], scanner, takes_seals)

    @property
    def store(self) -> CatalogueStore:
        return CatalogueStore(self.engine, self.view.source)

    @property
    def routing(self) -> str:
        return str(self.index.aliases.get(self.view.name, {}).get("index_routing", ""))

    def is_an_offer(self, item: Item, document: Json) -> bool:
        """An update that leaves out the partition field may belong anywhere."""
        if item.member == "doc" and self._partition_paths:
            return _lowest(document, self._partition_paths) is not None
        return bool(document)

    def shares_labels(self, stored: StoredLedger) -> bool:
        """Who will see a document is not known yet, so among several audiences it labels itself."""
        is_filtered = any("filter" in rules for rules in self.index.aliases.values())
        is_open = stored.notes.get("one_audience") and not is_filtered
        return bool(is_open or self.scanner.recipe.shared_labels)

    @property
    def _partition_paths(self) -> Paths:
        return self.scanner.paths[self.index.name].get(PARTITION, ())

    def ledgers_of(self, documents: list[Json]) -> Iterator[tuple[StoredLedger | None, list[int]]]:
        """Each with the places of its documents. A new partition has none."""
        field, places = key_field_of(self.view.indices, self.scanner.recipe), defaultdict(list)
        for place, document in enumerate(documents):
            places[_lowest(document, self._partition_paths) if field else None].append(place)
        names = [Partition(field, value).name for value in places]
        heads = self.store.get_many(HEAD, names)
        for (value, own), name, head in zip(places.items(), names, heads, strict=True):
            if not head and value is not None:
                name = Partition(field, self._as_indexed(value)).name
            stored = StoredLedger.opened(self.store, name, head)
            is_usable = stored and Recipe.from_json(stored.notes["recipe"]).reads_like(
                self.scanner.recipe
            )
            yield stored if is_usable else None, own

    def _as_indexed(self, value: Value) -> Value:
        try:
            return as_indexed(self.engine, self.view, value)
        except RefusalError as error:
            if error.status != 400:
                raise
            return None  # No number, as "" is: the engine drops the value or the document.


def _lowest(document: Json, paths: Paths) -> Value:
    values: list[Value] = [each for path in paths for each in values_at(document, path)]
    return min(values, key=lambda each: (isinstance(each, str), each), default=None)
