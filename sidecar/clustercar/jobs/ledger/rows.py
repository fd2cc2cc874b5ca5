"""Offers as flat columns, one row each."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.jobs.ledger.ragged import Places, Ragged
from clustercar.offers.collection import BREAK, Offers

Keys = NDArray[np.int64]
SEPARATOR = "\x1f"


def stable_hash(*parts: str) -> int:
    """A positive 63-bit number that is the same in every process and version."""
    digest = blake2b(SEPARATOR.join(parts).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest) >> 1 or 1


def find(keys: Keys, wanted: Keys, among: Places) -> Places:
    """For each wanted key a row of `among` that holds it, or -1."""
    if not len(among):
        return np.full(len(wanted), -1, np.intp)
    rows = among[np.argsort(keys[among], kind="stable")]
    found = rows[np.searchsorted(keys[rows], wanted).clip(max=len(rows) - 1)]
    return np.where(keys[found] == wanted, found, -1)


@dataclass(frozen=True)
class Rows:
    indices: list[str]
    vocabulary: list[str]

    index: NDArray[np.int32]
    id: Ragged
    routing: Ragged
    seq_no: Keys
    primary_term: NDArray[np.int32]
    id_hash: Keys
    key: Keys
    """A hash of index, routing and id, which together name a document."""

    text: Ragged
    """The values of the text fields, with SEPARATOR between them."""
    terms: Ragged
    merchant: Keys
    identifier: Keys
    fingerprint: Keys
    """A hash of all that decides the offer's product."""
    price: NDArray[np.float64]

    written_product: Keys
    """The product that the document names, or 0."""
    written_extras: Keys
    """A stamp of the label and score that the document holds."""

    def __len__(self) -> int:
        return len(self.key)

    @property
    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in COLUMNS}

    @property
    def identity(self) -> Keys:
        """The same for the same offer with the same text, in whichever index."""
        return self.id_hash ^ self.fingerprint

    def take(self, rows: Places) -> "Rows":
        return replace(self, **{name: column.take(rows) for name, column in self.columns.items()})

    def in_hash_order(self, rows: Places) -> Places:
        """The order of clustering, which neither shards nor timing can change."""
        return rows[np.lexsort((self.key[rows], self.id_hash[rows]))]

    def offers(self, rows: Places) -> Offers:
        terms = self.terms.take(rows)
        merchants, identifiers = self.merchant[rows], self.identifier[rows]
        return Offers(self.vocabulary, terms.values, terms.starts, merchants, identifiers)

    def title(self, row: int) -> str:
        """The longest value, after any short ones that it lacks, such as a brand."""
        text = self.text.text(row)
        if SEPARATOR not in text:
            return text
        values = text.split(SEPARATOR)
        title = max(values, key=len)
        lacking = [
            value
            for value in dict.fromkeys(values)
            if len(value.split()) <= 3 and value.casefold() not in title.casefold()
        ]
        return " ".join([*lacking, title])

    def without_unused_terms(self) -> "Rows":
        terms = self.terms.values
        used = np.zeros(len(self.vocabulary) + 1, bool)
        used[terms] = True
        numbers = np.append(np.cumsum(used[:-1]) - 1, BREAK).astype(np.int32)
        vocabulary = [self.vocabulary[number] for number in np.flatnonzero(used[:-1]).tolist()]
        return replace(self, vocabulary=vocabulary, terms=Ragged(numbers[terms], self.terms.starts))


COLUMNS = tuple(field.name for field in fields(Rows))[2:]


def joined(parts: Iterable[Rows]) -> Rows:
    """One or more parts, one after the other; the first keeps its term and index numbers."""
    indices: dict[str, int] = {}
    vocabulary: dict[str, int] = {}
    columns: dict[str, list[Any]] = {name: [] for name in COLUMNS}
    for part in parts:
        # The last entry is what BREAK, being -1, looks up.
        terms = np.array([*_numbers(part.vocabulary, vocabulary), BREAK], np.int32)
        renumbered = {
            "index": np.array(_numbers(part.indices, indices), np.int32)[part.index],
            "terms": Ragged(terms[part.terms.values], part.terms.starts),
        }
        for name, column in (part.columns | renumbered).items():
            columns[name].append(column)
    whole = {name: _concatenate(columns.pop(name)) for name in COLUMNS}
    return Rows(list(indices), list(vocabulary), **whole)


def _numbers(names: list[str], known: dict[str, int]) -> list[int]:
    return [known.setdefault(name, len(known)) for name in names]


def _concatenate(parts: list[Any]) -> Any:
    return Ragged.joined(parts) if isinstance(parts[0], Ragged) else np.concatenate(parts)
