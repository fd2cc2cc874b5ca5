"""The catalogue behind a name that documents are sent to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from clustercar.catalogue.ingest.bulk_lines import Item
from clustercar.catalogue.lookup import as_indexed, partition_value
from clustercar.catalogue.read.fields import Paths, key_field_of
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.recipe import PARTITION, Recipe
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.catalogue.state.views import View, clustered_views
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Index, indices_of
from clustercar.engine.scan import hits_with_ids
from clustercar.engine.source import values_at
from clustercar.errors import NotFoundError
from clustercar.jobs.changes.partitions import Partition, Value
from clustercar.jobs.state.snapshots import HEAD
from clustercar.jobs.writing import checks
from clustercar.jobs.writing.updates import map_if_allowed, map_our_fields
from clustercar.names import PRODUCT_FIELDS, PRODUCT_ID, SEAL_FIELD

Ledgers = Iterator[tuple[StoredLedger | None, list[int]]]
"""Each with the places of its documents. A new partition has none."""


@dataclass(frozen=True)
class Destination:
    engine: Engine
    view: View
    index: Index
    """The one that takes the writes."""
    scanner: OfferScanner
    takes_seals: bool

    @classmethod
    def all_behind(cls, engine: Engine, name: str) -> Iterator["Destination"]:
        """Mostly one or none. Filtered aliases that divide an index have a catalogue each."""
        try:
            indices = indices_of(engine, name)
        except NotFoundError:
            return
        for view in clustered_views(engine, name, indices):
            if destination := cls._of(engine, view):
                yield destination

    @classmethod
    def _of(cls, engine: Engine, view: View) -> "Destination | None":
        """Our fields are mapped, lest the engine guess them."""
        name, catalogue = view.name, view.clustered
        writable = [
            each for each in view.indices if each.aliases.get(name, {}).get("is_write_index")
        ]
        if len(indices := writable or view.indices) > 1:
            return None
        if not catalogue.consented and PRODUCT_ID not in indices[0].fields:
            return None  # It is only the source of copies.
        checks.check_rewritable(indices)
        checks.check_our_fields(indices, PRODUCT_FIELDS)
        map_our_fields(engine, indices[0], name, PRODUCT_FIELDS)
        takes_seals = map_if_allowed(engine, indices[0], name, SEAL_FIELD)
        scanner = OfferScanner.of(replace(view, name=view.source), catalogue.recipe, None)
        return cls(engine, view, indices[0], scanner, takes_seals)

    @property
    def store(self) -> CatalogueStore:
        return CatalogueStore(self.engine, self.view.source)

    @property
    def routing(self) -> str:
        return str(self.index.aliases.get(self.view.name, {}).get("index_routing", ""))

    @property
    def takes_every_offer(self) -> bool:
        """If not, a new one may be another catalogue's, and only known ones get their fields."""
        index, source = self.index, self.view.source
        shows_the_index = source in (index.name, *index.aliases) and not index.narrowing(source)
        return self.view.whole or shows_the_index

    def is_an_offer(self, item: Item, document: Json) -> bool:
        """An update that leaves out the partition field may belong anywhere."""
        if item.member == "doc" and self._partition_paths:
            return self._partition_of(document) is not None
        return bool(document)

    def shares_labels(self, stored: StoredLedger) -> bool:
        """Who will see a document is not known yet, so among several audiences it labels itself."""
        is_filtered = any("filter" in rules for rules in self.index.aliases.values())
        is_open = stored.notes.get("one_audience") and not is_filtered
        return bool(is_open or self.scanner.recipe.shared_labels)

    @property
    def _partition_paths(self) -> Paths:
        return self.scanner.paths[self.index.name].get(PARTITION, ())

    @cached_property
    def _key_field(self) -> str | None:
        return key_field_of(self.view.indices, self.scanner.recipe)

    def ledgers_of(self, documents: list[Json]) -> Ledgers:
        """As far as their `_source` tells."""
        return self._ledgers(enumerate(map(self._partition_of, documents)))

    def ledgers_holding(self, items: list[Item]) -> Ledgers:
        """Of those whose ids the index has now. A mapping can make its own of a value."""
        places = {item.id: at for at, item in enumerate(items) if item.id}
        if not (field := self._key_field) or not places:
            return iter(())
        hits = hits_with_ids(self.engine, self.view.source, places, docvalue_fields=[field])
        return self._ledgers((places[hit["_id"]], partition_value(hit, field)) for hit in hits)

    def _partition_of(self, document: Json) -> Value:
        """Its lowest value, in the order of the field's type."""
        if not self._key_field:
            return None
        values: list[Value] = [x for at in self._partition_paths for x in values_at(document, at)]
        field = self.index.fields.get(self._key_field)
        if field and field.type == "keyword":
            return min(values, key=str, default=None)
        return min(values, key=lambda each: (isinstance(each, str), each), default=None)

    def _ledgers(self, values: Iterable[tuple[int, Value]]) -> Ledgers:
        field, places = self._key_field, defaultdict(list)
        for place, value in values:
            places[value].append(place)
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
