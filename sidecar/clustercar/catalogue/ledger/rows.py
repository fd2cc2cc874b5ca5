"""Offers as flat columns, one row each."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from clustercar.jobs.changes.documents import Documents
from clustercar.jobs.changes.keys import SEPARATOR, Keys
from clustercar.jobs.changes.ragged import Places, Ragged
from clustercar.offers.collection import PRICE, Offers, in_use

FOLLOWS_THE_DOCUMENT = (
    "seq_no",
    "primary_term",
    "audience",
    "price",
    "currency",
    "facts_hash",
    "written_id",
    "written_extras",
)
"""The columns that change in place."""


@dataclass(frozen=True)
class Rows(Documents):
    LOOKUPS: ClassVar = {**Documents.LOOKUPS, "vocabulary": "terms"}

    vocabulary: list[str]
    text: Ragged
    """The values of the text fields, with SEPARATOR between them."""
    terms: Ragged
    merchant: Keys
    identifier: Keys
    fingerprint: Keys
    """A hash of all that decides the offer's product."""
    price: NDArray[np.float64]
    currency: Keys
    facts: Ragged
    """Each offer's `Facts` in JSON; empty until it is read by a version that has them."""
    facts_hash: Keys

    written_extras: Keys
    """A stamp of the label and score that the document holds."""
    is_sealed: NDArray[np.bool_]
    """Whether the document got its product on its way in, and still reads as it did then."""

    @property
    def identity(self) -> Keys:
        """The same for the same offer with the same text, in whichever index."""
        return self.id_hash ^ self.fingerprint

    def offers(self, rows: Places) -> Offers:
        terms = self.terms.take(rows)
        merchants, identifiers = self.merchant[rows], self.identifier[rows]
        priced = rows if not np.isnan(self.price).all() else rows[:0]
        prices = np.empty(len(priced), PRICE)
        prices["amount"], prices["currency"] = self.price[priced], self.currency[priced]
        return Offers(self.vocabulary, terms.values, terms.starts, merchants, identifiers, prices)

    @property
    def every_offer(self) -> Offers:
        """Without prices, and without a copy."""
        terms = self.terms
        return Offers(self.vocabulary, terms.values, terms.starts, self.merchant, self.identifier)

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
        vocabulary, terms = in_use(self.vocabulary, self.terms.values)
        return replace(self, vocabulary=vocabulary, terms=Ragged(terms, self.terms.starts))
