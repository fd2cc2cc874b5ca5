"""The terms of documents, from the engine's term vectors under each field's own analyzer."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy import sparse

from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Index
from clustercar.engine.stored import Address
from clustercar.engine.term_vectors import (
    AnalyzedField,
    count_stored_terms,
    count_terms,
    read_terms,
)
from clustercar.errors import MappingError
from clustercar.text.markup import plain
from clustercar.topics.collection.bags import Sparse, counted

TEXT_TYPES = ("text", "match_only_text", "search_as_you_type")
_PROBES = ["The kettles were boiling in K200 Häusern", "Чайник 水壶"]
_SHORT_TEXT, _END = 500, -1
_WITHOUT_A_STEMMER = ("default", "standard", "simple", "stop", "whitespace", "classic")
_OURS = ("clustercar_document", "clustercar_offer")


@dataclass(frozen=True)
class TextField:
    """One field of one index."""

    analyzed: AnalyzedField
    paths: tuple[str, ...]
    is_stored: bool
    """Whether the index keeps its term vectors."""
    is_stemmed: bool
    """As far as the user has chosen how."""
    probed: str
    """What its analyzer makes of some words, by which another analyzer shows."""
    takes_many: bool = False
    """Whether many texts can be analysed as one document, and be told apart again."""

    @classmethod
    def of(cls, engine: Engine, index: Index, address: str, name: str) -> "TextField":
        field = index.fields[name]
        routed = index.needs_routing or int(index.setting("number_of_shards") or 1) > 1
        analyzed = AnalyzedField(address, field.name, field.source_paths[0], routed)
        analyzer = field.spec.get("analyzer", "default")
        is_plain = analyzer in _WITHOUT_A_STEMMER and not index.setting(
            f"analysis.analyzer.{analyzer}"
        )
        is_stored = field.spec.get("term_vector", "no") != "no"
        if not any(alone := count_terms(engine, analyzed, _PROBES)):
            raise MappingError(
                f"The engine gives no terms for {name!r} of {index.name!r}, as for a field that is "
                "nested or not indexed. Name another with --field."
            )
        is_stemmed, probed = not (is_plain or analyzer in _OURS), " ".join(sorted(chain(*alone)))
        found = cls(analyzed, field.source_paths, is_stored, is_stemmed, probed)
        with suppress(RefusalError):
            terms, counts = found._together(engine, _PROBES)
            together = [
                Counter({terms[at]: row[at] for at in row.nonzero()[0]}) for row in counts.toarray()
            ]
            return replace(found, takes_many=together == list(map(Counter, alone)))
        return found

    def counts(
        self, engine: Engine, hits: Sequence[Json], texts: Sequence[str]
    ) -> tuple[list[str], Sparse]:
        """The terms, and a row of their counts for each hit."""
        # Or else the mail program that wrote a text would decide its topic.
        given, texts = texts, list(map(plain, texts))
        if self.is_stored:
            addresses = [
                Address(self.analyzed.index, x["_id"], x.get("_routing", "")) for x in hits
            ]
            found = count_stored_terms(engine, self.analyzed, addresses)
            # A document that is older than the field has none, and markup spoils one.
            lacking = [
                at
                for at, terms in enumerate(found)
                if texts[at] and (not terms or texts[at] != given[at])
            ]
            made = count_terms(engine, self.analyzed, [texts[at] for at in lacking])
            by_place = dict(zip(lacking, made, strict=True))
            return counted(by_place.get(at, terms) for at, terms in enumerate(found))
        if self.takes_many and sum(map(len, texts)) < _SHORT_TEXT * len(texts):
            try:
                return self._together(engine, texts)
            except RefusalError as error:
                # An analyzer that strips markup may take a text's end for part of an open tag.
                if error.status != 400:
                    raise
        return counted(count_terms(engine, self.analyzed, texts))

    def spellings(self, engine: Engine, words: list[str]) -> set[tuple[str, str]]:
        """Each word that the analyzer turns into one other term, with that."""
        analysed = zip(words, count_terms(engine, self.analyzed, words), strict=True)
        return {
            (word, term) for word, own in analysed for term in own if len(own) == 1 and term != word
        }

    def _together(self, engine: Engine, texts: Sequence[str]) -> tuple[list[str], Sparse]:
        terms, stream = read_terms(engine, self.analyzed, texts, _END)
        is_term = stream != _END
        places = np.cumsum(~is_term)[is_term], stream[is_term]
        ones = np.ones(is_term.sum(), np.float32)
        return terms, sparse.csr_array((ones, places), (len(texts), len(terms)))
