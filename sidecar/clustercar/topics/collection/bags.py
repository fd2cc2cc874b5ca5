"""Documents as the counts of their terms, and their vectors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clustercar.errors import InputError
from clustercar.hashing import stable_hash
from clustercar.text.detection import languages_of
from clustercar.text.languages import language, named_language
from clustercar.text.stop_words import stop_words
from clustercar.text.tokens import Floats
from clustercar.text.words import vocabulary
from clustercar.topics.collection.settings import Settings
from clustercar.topics.embeddings import embedding_rows

Keys = NDArray[np.int64]
Sparse = Any
MOST_TERMS = 200
"""Of one document, the most frequent. That bounds the memory, however long it is."""
MOST_DIMENSIONS = 4096
_LEAST_SHARE_OF_A_LANGUAGE, _MOST_CACHED = 0.05, 200_000


@dataclass(frozen=True)
class Bags:
    terms: Keys
    """Ascending hashes, one for each column of `counts`."""
    counts: Sparse
    vectors: Floats
    """Unit rows, or zeros where a document has none. Without columns where none has."""

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: NDArray[np.intp]) -> "Bags":
        return Bags(self.terms, self.counts[rows], self.vectors[rows])

    @classmethod
    def joined(cls, parts: Sequence["Bags"]) -> "Bags":
        terms = np.unique(np.concatenate([each.terms for each in parts]))
        counts = [each.over(terms) for each in parts]
        widths = {each.vectors.shape[1] for each in parts} - {0}
        if len(widths) > 1:
            raise InputError(f"The vectors differ in length: {sorted(widths)}.")
        width = max(widths, default=0)
        vectors = [
            each.vectors if each.vectors.size else np.zeros((len(each), width), np.float32)
            for each in parts
        ]
        return cls(terms, sparse.vstack(counts, "csr"), np.vstack(vectors))

    def over(self, terms: Keys) -> Sparse:
        """The counts of these ascending terms only."""
        _, ours, theirs = np.intersect1d(self.terms, terms, True, return_indices=True)
        return moved_columns(self.counts, ours, theirs, len(terms))


@dataclass(frozen=True)
class TermReader:
    """An analyzer's terms, less stop words, and with a synonym of one word as its label."""

    languages: tuple[str, ...]
    """The most used first."""
    stems: bool
    settings: Settings
    analysed: tuple[tuple[str, str], ...] = ()
    """Those of `listed_words` that the analyzer spells otherwise, each with its term."""

    @classmethod
    def for_texts(cls, texts: Sequence[str], settings: Settings, stems: bool) -> "TermReader":
        named = named_language(settings.language)
        counts = Counter(each.code for each in languages_of(texts, [named] * len(texts)))
        least = _LEAST_SHARE_OF_A_LANGUAGE * len(texts)
        codes = tuple(code for code, count in counts.most_common() if count >= least)
        return cls(codes or ("en",), stems, settings)

    @property
    def listed_words(self) -> list[str]:
        settings = self.settings
        own = (*settings.stop_words, *settings.exclude_labels, *chain(*settings.synonyms))
        return sorted({*self._listed_stop_words, *map(str.lower, own)})

    def bags(self, terms: Sequence[str], counts: Sparse, vectors: Floats) -> Bags:
        """`counts` has a row for each document, and a column for each of `terms`."""
        keys = np.fromiter(map(_key_reader(self), terms), np.int64, len(terms))
        kept = np.flatnonzero(keys)
        distinct, columns = np.unique(keys[kept], return_inverse=True)
        counts = largest_of_each_row(
            moved_columns(counts, kept, columns, len(distinct)), MOST_TERMS
        )
        used = np.unique(counts.indices)
        return Bags(distinct[used], counts[:, used], vectors)

    def key(self, term: str) -> int:
        """0 for a term that says nothing of a subject."""
        stem = self._stem(lower := term.lower())
        if lower in self._stop_words or stem in self._excluded or not any(map(str.isalpha, term)):
            return 0
        return stable_hash(self._synonyms.get(stem, stem))

    def _stem(self, lower: str) -> str:
        return vocabulary(language(self.languages[0])).stem(lower) if self.stems else lower

    @property
    def _listed_stop_words(self) -> set[str]:
        return {word for code in self.languages for word in stop_words(code)}

    @cached_property
    def _stop_words(self) -> set[str]:
        listed = self._listed_stop_words
        return listed | {term for word, term in self.analysed if word in listed}

    def _forms(self, word: str) -> set[str]:
        lower = word.lower()
        return {*map(self._stem, [lower, *(x for each, x in self.analysed if each == lower)])}

    @cached_property
    def _excluded(self) -> set[str]:
        given = (*self.settings.stop_words, *self.settings.exclude_labels)
        return {form for word in given for form in self._forms(word)}

    @cached_property
    def _synonyms(self) -> dict[str, str]:
        return {
            form: self._stem(phrases[0].lower())
            for phrases in self.settings.synonyms
            for phrase in phrases
            for form in self._forms(phrase)
        }


@lru_cache(maxsize=2)
def _key_reader(reader: TermReader) -> Any:
    return lru_cache(_MOST_CACHED)(reader.key)


def counted(documents: Iterable[Mapping[str, int]]) -> tuple[list[str], Sparse]:
    """From each document's terms and their counts."""
    numbers, columns, counts, starts = dict[str, int](), list[int](), list[int](), [0]
    for terms in documents:
        columns += [numbers.setdefault(term, len(numbers)) for term in terms]
        counts += terms.values()
        starts.append(len(columns))
    shape = len(starts) - 1, len(numbers)
    return list(numbers), sparse.csr_array((counts, columns, starts), shape, np.float32)


def unit_vectors(vectors: Sequence[Any]) -> Floats:
    """Each is a list of numbers, or None."""
    rows = embedding_rows(vectors)
    if rows.shape[1] > MOST_DIMENSIONS:
        raise InputError(f"vectors may have at most {MOST_DIMENSIONS} numbers each.")
    return rows


def unit_rows(rows: Any) -> Any:
    """Dense or sparse. A row of zeros stays one."""
    lengths = np.sqrt((rows * rows).sum(axis=1)).clip(1e-12)
    return sparse.diags_array(1 / lengths) @ rows


def moved_columns(matrix: Sparse, columns: NDArray[Any], to: NDArray[Any], width: int) -> Sparse:
    """Other columns are dropped, and those that meet are added up."""
    moves = (np.ones(len(to), np.float32), (columns, to))
    return (matrix @ sparse.csr_array(moves, (matrix.shape[1], width))).sorted_indices()


def largest_of_each_row(matrix: Sparse, most: int) -> Sparse:
    """Of equal values, the earlier columns."""
    matrix = matrix.sorted_indices()
    for row in np.flatnonzero(np.diff(matrix.indptr) > most).tolist():
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[most:]] = 0
    matrix.eliminate_zeros()
    return matrix
