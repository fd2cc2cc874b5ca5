"""Offers as flat arrays, the one input of every matcher."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.codes import bare_code, says_something
from clustercar.text.offer_terms import offer_terms
from clustercar.text.signs import spell_out_signs

BREAK = -1
"""Stands between fields and between array values, so that no code is joined across them."""

PRICE = np.dtype([("amount", np.float64), ("currency", np.int64)])


@dataclass(frozen=True)
class Offers:
    """Offer `i` has the vocabulary numbers `terms[starts[i]:starts[i + 1]]`, in title order.

    The terms of its other fields follow, as `details.py` packs them. Merchants, GTINs and
    currencies are keys, with 0 for none. No result depends on the order of the vocabulary or on
    entries that no offer uses.
    """

    vocabulary: Sequence[str]
    terms: NDArray[np.int32]
    starts: NDArray[np.int64]
    merchants: NDArray[np.int64]
    identifiers: NDArray[np.int64]
    prices: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, PRICE))
    """Empty where no offer has one."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def of_terms(
        cls, vocabulary: Sequence[str], terms: NDArray[np.int32], starts: NDArray[np.int64]
    ) -> "Offers":
        return cls(vocabulary, terms, starts, *np.zeros((2, len(starts) - 1), np.int64))

    @classmethod
    def from_titles(cls, titles: Iterable[str]) -> "Offers":
        """Analyse raw titles as the offer analyzer would."""
        said = (title if says_something(title) else "" for title in titles)
        return cls.of_terms(*analysed(said, terms_of_chunk))

    def take(self, rows: NDArray[np.intp]) -> "Offers":
        """With only the vocabulary that they use."""
        lengths = self.starts[rows + 1] - self.starts[rows]
        vocabulary, terms = in_use(self.vocabulary, self.terms[places_in(self.starts, rows)[1]])
        prices = self.prices[rows] if len(self.prices) else self.prices
        starts = np.append(0, np.cumsum(lengths))
        return Offers(
            vocabulary, terms, starts, self.merchants[rows], self.identifiers[rows], prices
        )

    def followed_by(self, others: "Offers") -> "Offers":
        """These offers and then the others, over one vocabulary."""
        numbers = dict.fromkeys(others.vocabulary, BREAK)
        numbers.update((term, at) for at, term in enumerate(self.vocabulary) if term in numbers)
        added = [term for term, number in numbers.items() if number == BREAK]
        numbers.update(zip(added, count(len(self.vocabulary)), strict=False))
        renumbered = np.array([*map(numbers.__getitem__, others.vocabulary), BREAK], np.int32)
        prices = np.zeros(
            (len(self) + len(others)) * any(map(len, (self.prices, others.prices))), PRICE
        )
        prices[: len(self.prices)] = self.prices
        prices[len(prices) - len(others.prices) :] = others.prices
        return Offers(
            [*self.vocabulary, *added],
            np.concatenate([self.terms, renumbered[others.terms]], dtype=np.int32),
            np.concatenate([self.starts, others.starts[1:] + self.starts[-1]]),
            np.concatenate([self.merchants, others.merchants]),
            np.concatenate([self.identifiers, others.identifiers]),
            prices,
        )


def places_in(starts: NDArray[np.int64], rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], Any]:
    """For all items of these rows: the place in `rows` that each comes from, and its own."""
    lengths = starts[rows + 1] - starts[rows]
    owner = np.repeat(np.arange(len(rows)), lengths)
    return owner, np.arange(len(owner)) + (starts[rows] - (np.cumsum(lengths) - lengths))[owner]


def in_use(names: Sequence[str], numbers: NDArray[np.int32]) -> tuple[list[str], NDArray[np.int32]]:
    """The names that these numbers stand for, and the numbers among those. -1 stays as it is."""
    used, renumbered = np.unique(numbers[numbers >= 0]), np.empty(len(names) + 1, np.int32)
    renumbered[used], renumbered[-1] = np.arange(len(used)), -1
    return [names[number] for number in used.tolist()], renumbered[numbers]


def terms_of_chunk(chunk: str) -> list[str]:
    is_plain = chunk.isalnum() and chunk.isascii() and len(chunk) < 64
    return [chunk.lower()] if is_plain else offer_terms(spell_out_signs(chunk))


def analysed(
    titles: Iterable[str], terms_of: Callable[[str], list[str]]
) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """No term spans white space, so each distinct chunk is analysed once."""
    chunk_numbers, term_numbers = (defaultdict[str, int](count().__next__) for _ in range(2))
    chunks, chunk_starts, number_of = list[int](), [0], chunk_numbers.__getitem__
    for title in titles:
        chunks += map(number_of, title.split())
        chunk_starts.append(len(chunks))
    # No list is kept for each chunk, since that many would wake the garbage collector.
    of_chunks, counts = list[str](), []
    for found in map(terms_of, chunk_numbers):
        of_chunks += found
        counts.append(len(found))
    terms = np.fromiter(map(term_numbers.__getitem__, of_chunks), np.int32, len(of_chunks))
    lengths = np.array(counts, np.int32)
    used = np.fromiter(chunks, np.int32, len(chunks))
    starts = np.append(0, np.cumsum(lengths[used], dtype=np.int64))
    shifts = np.repeat((np.cumsum(lengths) - lengths)[used] - starts[:-1], lengths[used])
    return list(term_numbers), terms[shifts + np.arange(starts[-1])], starts[chunk_starts]


def name_key(value: str) -> int:
    """A key for a shop's or a currency's name, whatever its case; 0 for an empty one."""
    return key_of(value.strip().casefold())


def identifier_key(value: str) -> int:
    """A key for a code whatever its padding and spelling; 0 for a filler."""
    return key_of(bare.lstrip("0") if (bare := bare_code(value)).isdecimal() else bare)


def key_of(text: str) -> int:
    digest = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) if text else 0
