"""What offers say besides their titles.

Each value travels among its offer's terms, after a mark that names its role. So whatever stores or
moves terms needs no change for a new field.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.codes import codes_in, gtin_of, says_something, sure_gtin
from clustercar.offers.collection import PRICE, Offers, analysed, key_of, name_key, terms_of_chunk
from clustercar.text.amounts import LONGEST, lone_amount, parse_amount
from clustercar.text.markup import plain

MERCHANT, IDENTIFIER, PRICES, CURRENCY = "merchant", "identifier", "price", "currency"
BRAND, DESCRIPTION, CATEGORY, ATTRIBUTE = "brand", "description", "category", "attribute:"
"""An attribute's role ends with the name of its field."""
MAX_ATTRIBUTES = 32
LONGEST_DESCRIPTION, _LONGEST_VALUE = 500, 200
_MARK = "\x01"
_BETWEEN_VALUES = re.compile(r"[;|]|(?<!\d),|,(?!\d)")
_OUTER_SIGNS = re.compile(r"^-|[+-]+$")
ATTRIBUTES_ONLY = "attributesonly"
"""A word of a title, after which only attributes count."""

Cell = tuple[str, ...]
Columns = Mapping[str, Sequence[Cell]]
"""By role, each offer's values."""


def with_details(offers: Offers, columns: Columns) -> Offers:
    if MERCHANT in columns:
        offers = replace(offers, merchants=_each(_first_name, columns[MERCHANT], np.int64))
    if PRICES in columns:
        offers = replace(offers, prices=np.zeros(len(offers), PRICE))
        offers.prices["amount"] = _each(_price, columns[PRICES], np.float64)
        if CURRENCY in columns:
            offers.prices["currency"] = _each(_first_name, columns[CURRENCY], np.int64)
        else:
            offers.prices["currency"] = _each(_currency_in, columns[PRICES], np.int64)
    texts = [
        _each(partial(_marked, role), cells, object)
        for role, cells in columns.items()
        if role in (BRAND, DESCRIPTION, CATEGORY) or role.startswith(ATTRIBUTE)
    ]
    if IDENTIFIER in columns:
        gtins, codes = zip(*map(_gtin_and_other_codes, columns[IDENTIFIER]), (0, ""), strict=True)
        offers = replace(offers, identifiers=np.array(gtins[:-1], np.int64))
        texts += [np.array(codes[:-1], object)] * any(codes)
    if not texts:
        return offers
    lines = map(" ".join, zip(*texts, strict=True))
    return side_by_side(offers, Offers.of_terms(*analysed(lines, _terms_or_mark)))


def side_by_side(offers: Offers, others: Offers) -> Offers:
    """Each offer with the terms of its like among `others` after its own."""
    both, count = offers.followed_by(others), len(offers)
    lengths = np.diff(both.starts).reshape(2, count)
    is_own = np.repeat(np.tile([True, False], count), lengths.T.ravel())
    terms = np.empty_like(both.terms)
    terms[is_own], terms[~is_own] = np.split(both.terms, [both.starts[count]])
    return replace(
        offers, vocabulary=both.vocabulary, terms=terms, starts=offers.starts + others.starts
    )


@dataclass(frozen=True)
class Unpacked:
    """The titles, and then the values, as texts of one array."""

    terms: NDArray[np.int32]
    starts: NDArray[np.int64]
    roles: list[str]
    role: NDArray[np.intp]
    """Of each value, as is the next."""
    offer: NDArray[np.intp]

    @property
    def titles(self) -> int:
        return len(self.starts) - 1 - len(self.role)

    def values(self, role: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.role == (self.roles.index(role) if role in self.roles else -1))

    def terms_of(self, text: int) -> NDArray[np.int32]:
        return self.terms[self.starts[text] : self.starts[text + 1]]


def unpacked(offers: Offers) -> Unpacked:
    marks = sorted((term, at) for at, term in enumerate(offers.vocabulary) if term < " ")
    role_of = np.full(len(offers.vocabulary) + 1, -1, np.int8)
    role_of[[at for _, at in marks]] = np.arange(len(marks))
    places = np.flatnonzero(role_of[offers.terms] >= 0) if marks else np.zeros(0, np.intp)
    if not len(places):
        return Unpacked(offers.terms, offers.starts, [], places, places)
    offer = np.searchsorted(offers.starts, places, "right") - 1
    ends = np.minimum(np.append(places[1:], len(offers.terms)), offers.starts[offer + 1])
    steps = np.zeros(len(offers.terms) + 1, np.int8)
    steps[places] += 1
    steps[ends] -= 1
    is_detail = np.cumsum(steps[:-1], dtype=np.int8).view(np.bool_)
    titles = offers.terms[~is_detail]
    is_detail[places] = False
    lengths = np.diff(offers.starts) - np.bincount(offer, ends - places, len(offers)).astype(int)
    return Unpacked(
        np.concatenate([titles, offers.terms[is_detail]]),
        np.cumsum(np.concatenate([[0], lengths, ends - places - 1])),
        [term[1:].replace(_MARK, " ") for term, _ in marks],
        role_of[offers.terms[places]].astype(np.intp),
        offer,
    )


def titles_only(offers: Offers) -> Offers:
    texts = unpacked(offers)
    starts = texts.starts[: len(offers) + 1]
    return replace(offers, terms=texts.terms[: starts[-1]], starts=starts)


def _each(read: Callable[[Cell], object], cells: Sequence[Cell], kind: type) -> NDArray[Any]:
    found = {cell: read(cell) for cell in set(cells)}
    return np.fromiter(map(found.__getitem__, cells), kind, len(cells))


def _first_name(cell: Cell) -> int:
    return name_key(cell[0]) if cell and (len(cell[0]) == 1 or says_something(cell[0])) else 0


def _price(cell: Cell) -> float:
    price = lone_amount(cell[0]) if cell else None
    return math.nan if price is None else price


def _currency_in(cell: Cell) -> int:
    amount = parse_amount(cell[0][:LONGEST]) if cell else None
    return name_key(amount.currency) if amount else 0


def as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # An exported table writes the GTIN 4006381333931 as 4006381333931.0.
    return str(value)


def _attribute_values(cell: Cell) -> Iterator[str]:
    """Each worded so that it is read as in a title, and keeps a sign that no title would."""
    for value in sorted({part.strip() for text in cell for part in _BETWEEN_VALUES.split(text)}):
        if says_something(value) or value.casefold() == "no":
            signs = "".join(_OUTER_SIGNS.findall(value)).replace("+", "p").replace("-", "m")
            yield f"size {value[:_LONGEST_VALUE].replace(_MARK, ' ')} {signs and 'sign' + signs}"


def _marked(role: str, cell: Cell) -> str:
    if role.startswith(ATTRIBUTE):
        return " ".join(f"{_mark(role)} {value}" for value in _attribute_values(cell))
    text = " ".join(filter(says_something, cell)).replace(_MARK, " ")
    text = plain(text)[:LONGEST_DESCRIPTION] if role == DESCRIPTION else text[:_LONGEST_VALUE]
    return text and f"{_mark(role)} {text}"


def _mark(role: str) -> str:
    """One chunk, whatever white space a field's name has."""
    return _MARK + _MARK.join(role.split())


@lru_cache(maxsize=65_536)
def _gtin_and_other_codes(cell: Cell) -> tuple[int, str]:
    codes = codes_in(cell)
    first = next(filter(sure_gtin, codes), "")
    others = (
        f"{_mark(IDENTIFIER)} {code}"
        for code in codes
        if not first or gtin_of(code) != gtin_of(first)
    )
    return key_of(sure_gtin(first)), " ".join(others)


def _terms_or_mark(chunk: str) -> list[str]:
    return [chunk] if chunk.startswith(_MARK) else terms_of_chunk(chunk)
