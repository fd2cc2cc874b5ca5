"""Which analyzer turns the offers' text into terms."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.indices import terms_index
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Field, Index
from clustercar.engine.term_vectors import AnalyzedField, read_terms
from clustercar.errors import MappingError
from clustercar.jobs.hidden_indices import create_hidden
from clustercar.offers.codes import says_something
from clustercar.offers.collection import BREAK, Offers
from clustercar.offers.details import ATTRIBUTES_ONLY, Cell, side_by_side
from clustercar.resources import shipped_json
from clustercar.text.offer_terms import offer_terms
from clustercar.text.signs import spell_out_signs

OURS, STANDARD, OWN = "clustercar_offer", "standard", "the field's own"
_PROBE = ["Kettles the K200"], ["kettles", "the", "k200"]
_PROVEN = deque[object](maxlen=256)


@dataclass(frozen=True)
class Analysis:
    analyzer: str
    field: AnalyzedField | None
    """None stands for the library's equal of our analyzer, for work that may create no index."""

    adds_attributes: bool = False
    """A user's own analyzer may stem or split them, so ours then reads the title too."""

    def offers(self, engine: Engine, titles: Sequence[Cell]) -> Offers:
        """Each has one text for each of its fields and values."""
        texts = [list(filter(says_something, cell)) or [""] for cell in titles]
        flat = list(chain.from_iterable(texts))
        spelt = flat if self.analyzer == OWN else list(map(spell_out_signs, flat))
        vocabulary, stream = (
            read_terms(engine, self.field, spelt, BREAK) if self.field else _in_the_library(spelt)
        )
        # The BREAK after an offer's last text marks where its row ends, and is then dropped.
        ends = np.flatnonzero(stream == BREAK)[np.cumsum(list(map(len, texts))) - 1]
        starts = np.append(0, ends - np.arange(len(ends)))
        offers = Offers.of_terms(vocabulary, np.delete(stream, ends), starts)
        if not self.adds_attributes:
            return offers
        again = (" ".join([ATTRIBUTES_ONLY, *each]) for each in texts)
        return side_by_side(offers, Offers.from_titles(again))


def _in_the_library(texts: Sequence[str]) -> tuple[list[str], NDArray[np.int32]]:
    numbers: dict[str, int] = {}
    stream: list[int] = []
    for text in texts:
        stream += [numbers.setdefault(term, len(numbers)) for term in offer_terms(text)]
        stream.append(BREAK)
    return list(numbers), np.array(stream, np.int32)


def _lent_analysis(
    engine: Engine, view: View, fields: Sequence[str], wanted: str | None
) -> Analysis | None:
    """Of the first field that has the wanted analyzer, or else one that leaves codes whole.

    A catalogue keeps the analyzer it began with, so that its terms stay comparable.
    """
    for analyzer in [wanted] if wanted else [OURS, STANDARD]:
        for index in view.indices:
            for field in [index.fields[name] for name in fields if name in index.fields]:
                if field.type == "text" and analyzer in (OWN, _analyzer_of(index, field)):
                    routed = index.needs_routing or int(index.setting("number_of_shards") or 1) > 1
                    # A role that is granted on an alias does not cover the index's own name.
                    names = dict.fromkeys([index.name, view.name][: 1 + (len(view.indices) == 1)])
                    lenders = [
                        AnalyzedField(n, field.name, field.source_paths[0], routed) for n in names
                    ]
                    if lender := _tried_once(engine, index, lenders, analyzer):
                        return Analysis(analyzer, lender)
    return None


def borrowed_analysis(engine: Engine, source: str) -> Analysis:
    """Our analyzer, in an empty index that exists only to lend it."""
    name = terms_index(source)
    mappings = {"properties": {"text": {"type": "text", "analyzer": OURS}}}
    create_hidden(engine, name, mappings, analysis=shipped_json("analyzers/offer.json"))
    return Analysis(OURS, AnalyzedField(name, "text", "text"))


def _analyzer_of(index: Index, field: Field) -> str | None:
    name = field.spec.get("analyzer", "default")
    if name != OURS and index.setting(f"analysis.analyzer.{name}"):
        return None
    return STANDARD if name == "default" else str(name)


def _tried_once(
    engine: Engine, index: Index, fields: list[AnalyzedField], analyzer: str
) -> AnalyzedField | None:
    """A field that has given terms always will. Which of two names serves depends on the caller."""
    key = index.uuid, tuple(fields), analyzer
    if key in _PROVEN:
        return fields[0]
    lender = _first_that_gives_terms(engine, fields, analyzer == OWN)
    if lender and len(fields) == 1:
        _PROVEN.append(key)
    return lender


def _first_that_gives_terms(
    engine: Engine, fields: list[AnalyzedField], any_will_do: bool
) -> AnalyzedField | None:
    """Nested and unindexed fields, among others, give an artificial document no terms."""
    for field in fields:
        try:
            vocabulary, stream = read_terms(engine, field, _PROBE[0], BREAK)
        except RefusalError as error:
            if error.status == 400:
                return None
            if error.status != 403 or field is fields[-1]:
                raise
        else:
            is_as_ours = [vocabulary[term] for term in stream[:-1]] == _PROBE[1]
            return field if is_as_ours or any_will_do else None
    return None


def analysis_for(
    engine: Engine, view: View, recipe: Recipe, wanted: str | None, may_create: bool
) -> Analysis:
    wanted = OWN if recipe.own_analyzer else wanted
    if analysis := _lent_analysis(engine, view, recipe.fields, wanted):
        weighs_attributes = recipe.settings.similarity == "product"
        return replace(analysis, adds_attributes=wanted == OWN and weighs_attributes)
    if wanted == OWN:
        raise MappingError(
            f"--own-analyzer needs a text field whose analyzer gives whole words, and "
            f"{', '.join(map(repr, recipe.fields))} of {view.source!r} has none. Name another "
            "field or sub-field with --field."
        )
    if wanted not in (None, OURS):
        raise MappingError(
            f"{view.source!r} was clustered on terms of the {wanted} analyzer, which its text "
            "fields no longer use. Run `clustercar cluster` with --rebuild."
        )
    return borrowed_analysis(engine, view.source) if may_create else Analysis(OURS, None)
