"""From the engine's hits to rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from clustercar.catalogue.ledger.rows import Rows
from clustercar.catalogue.ledger.stamps import extras_stamp, seal_of, written_number
from clustercar.catalogue.read.analysis import Analysis
from clustercar.catalogue.read.facts import encoded_facts
from clustercar.catalogue.read.fields import Paths, SourcePaths, id_keyword, source_paths
from clustercar.catalogue.recipe import CONDITION, PARTITION, RECORD, TITLE, Recipe
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine, Json
from clustercar.engine.source import values_at
from clustercar.jobs.changes.documents import address_columns
from clustercar.jobs.changes.keys import SEPARATOR, Keys, stable_hash
from clustercar.jobs.changes.ragged import Ragged
from clustercar.jobs.changes.scanning import Scanner
from clustercar.names import NAMESPACE, PRODUCT_ID, SEAL
from clustercar.offers import details
from clustercar.offers.collection import Offers
from clustercar.offers.details import CATEGORY, IDENTIFIER, MERCHANT, Cell, Columns, with_details

# Past these an offer is a description, not a title, and the rest does not help to match it.
MAX_VALUES, MAX_CHARACTERS = 32, 1_000
_FIRST_ROLES = (TITLE, MERCHANT, IDENTIFIER, PARTITION)


@dataclass(frozen=True)
class OfferScanner(Scanner[Rows]):
    recipe: Recipe
    paths: dict[str, SourcePaths]
    analysis: Analysis | None
    """None leaves the terms out."""
    ids_are_keywords: bool = True
    """If not, as after a plain `_reindex`, they are read from `_source`."""
    truth_key: Callable[[str], int] | None = None
    """Where the identifier field holds the truth, what makes a key of it."""

    @classmethod
    def of(
        cls, view: View, recipe: Recipe, analysis: Analysis | None, **others: Any
    ) -> "OfferScanner":
        """Of the offers that the view's own name shows."""
        paths, are_keywords = (
            source_paths(view.indices, recipe),
            id_keyword(view.indices) == PRODUCT_ID,
        )
        return cls(view.name, recipe, paths, analysis, are_keywords, **others)

    @property
    def indices(self) -> list[str]:
        return list(self.paths)

    @property
    def id_field(self) -> str:
        return PRODUCT_ID

    @property
    def wanted(self) -> Json:
        # A filter on a dotted path also matches a key that holds those dots.
        paths = {NAMESPACE}.union(*chain.from_iterable(map(dict.values, self.paths.values())))
        # The id as it is indexed: one that is only in _source cannot be collapsed on.
        indexed = [PRODUCT_ID] if self.ids_are_keywords else []
        return {"_source": sorted(paths), "docvalue_fields": indexed}

    def columns(self, engine: Engine, hits: list[Json]) -> Rows:
        sources = [(hit.get("_source", {}), self.paths[hit["_index"]]) for hit in hits]
        cells = {role: [()] * len(hits) for role in (TITLE, details.PRICES)} | {
            role: [_cell(source, paths[role]) for source, paths in sources]
            for role in self.recipe.roles
        }
        fingerprints, facts = _fingerprints(cells), encoded_facts(self.recipe, cells)
        truth = cells.pop(IDENTIFIER) if self.truth_key else []
        offers = offers_of(engine, self.recipe, self.analysis, cells)
        if key := self.truth_key:
            keys = [next(filter(None, map(key, cell)), 0) for cell in truth]
            offers = replace(offers, identifiers=_keys(keys))
        written_ids = list(map(self._written_id, hits))
        ours = [source.get(NAMESPACE) for source, _ in sources]
        return Rows(
            **address_columns(hits, self.audiences),
            vocabulary=list(offers.vocabulary),
            text=Ragged.from_texts(list(map(SEPARATOR.join, cells[TITLE]))),
            terms=Ragged(offers.terms, offers.starts),
            merchant=offers.merchants,
            identifier=offers.identifiers,
            fingerprint=fingerprints,
            price=offers.prices["amount"].copy(),
            currency=offers.prices["currency"].copy(),
            facts=Ragged.from_texts(facts),
            facts_hash=_keys(list(map(stable_hash, facts))),
            written_id=_keys(written_ids),
            written_extras=_keys(list(map(extras_stamp, ours))),
            is_sealed=np.fromiter(map(self._is_sealed, ours, fingerprints, written_ids), np.bool_),
        )

    def fingerprints(self, sources: list[Json], index: str) -> Keys:
        roles = self.paths[index].items()
        return _fingerprints(
            {role: [_cell(each, paths) for each in sources] for role, paths in roles}
        )

    def _is_sealed(self, ours: Any, fingerprint: int, written_id: int) -> bool:
        seal = ours.get(SEAL) if isinstance(ours, dict) else None
        return bool(seal) and seal == seal_of(self.source, int(fingerprint), abs(written_id))

    def _written_id(self, hit: Json) -> int:
        place = hit.get("fields" if self.ids_are_keywords else "_source", {})
        ids = place.get(PRODUCT_ID) if self.ids_are_keywords else values_at(place, PRODUCT_ID)
        return written_number(ids[0]) if ids and len(ids) == 1 else 0


def offers_of(engine: Engine, recipe: Recipe, analysis: Analysis | None, cells: Columns) -> Offers:
    """From the values of each role."""
    if PARTITION in cells and any(rule.category for rule in recipe.rules or ()):
        cells = {CATEGORY: [tuple(sorted(cell)[:1]) for cell in cells[PARTITION]], **cells}
    if analysis and cells[TITLE]:
        return with_details(analysis.offers(engine, cells[TITLE]), cells)
    return with_details(Offers.from_titles([""] * len(cells[TITLE])), cells)


def as_cell(values: list[Any]) -> Cell:
    return tuple(filter(None, map(_plain, values)))[:MAX_VALUES]


def _cell(source: Json, paths: Paths) -> Cell:
    if len(paths) == 1 and "." not in paths[0] and isinstance(value := source.get(paths[0]), str):
        return (text,) if (text := _plain(value)) else ()  # By far the commonest, and much quicker.
    return as_cell([value for path in paths for value in values_at(source, path)])


def _plain(value: Any) -> str:
    text = details.as_text(value)[:MAX_CHARACTERS].replace(SEPARATOR, " ").strip()
    return text if text.isascii() else text.encode(errors="replace").decode()


def _fingerprints(cells: Columns) -> Keys:
    """Corrections know an offer by this, so a role that is not in use adds nothing to it."""
    nothing: list[Cell] = [()] * len(cells[TITLE])
    further = sorted(cells.keys() - {*_FIRST_ROLES, details.PRICES, details.CURRENCY})
    further = [role for role in further if not role.startswith((CONDITION, RECORD))]
    columns = (cells.get(role, nothing) for role in (*_FIRST_ROLES, *further))
    return _keys(
        [
            stable_hash(
                *(texts or ("",)), "", *(shops[:1] or ("",)), *codes, "", *partitions,
                *map(" ".join, others),
            )
            for texts, shops, codes, partitions, *others in zip(*columns, strict=True)
        ]
    )  # fmt: skip


def _keys(numbers: list[int]) -> Keys:
    return np.array(numbers, np.int64)
