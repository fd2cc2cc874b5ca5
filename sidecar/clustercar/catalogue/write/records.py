"""A product's record, by the vote of its offers."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import msgspec
import numpy as np

from clustercar.catalogue.ledger.facts import Facts
from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.stamps import SCORE_STEPS
from clustercar.engine.bulk import MAX_ITEMS
from clustercar.engine.client import Json
from clustercar.jobs.changes.keys import SEPARATOR
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.changes.ragged import Places
from clustercar.names import NAMESPACE, PRODUCT_FIELDS
from clustercar.offers.codes import codes_in, says_something, sure_gtin
from clustercar.offers.details import Cell

MAX_IDENTIFIERS, MAX_CURRENCIES = 20, 200
_KEYWORD, _NUMBER, _COUNT = {"type": "keyword"}, {"type": "double"}, {"type": "integer"}
_read_facts = msgspec.json.Decoder(Facts).decode


def mapping(analyzer: str) -> Json:
    prices = {"currency": _KEYWORD, "min": _NUMBER, "max": _NUMBER, "offers": _COUNT}
    return {
        "dynamic": "strict",
        "date_detection": False,
        "dynamic_templates": [{"attributes": {"path_match": "attributes.*", "mapping": _KEYWORD}}],
        "properties": {
            NAMESPACE: {"properties": {name: PRODUCT_FIELDS[name] for name in ("id", "label")}},
            "name": {"type": "text", "analyzer": analyzer},
            **dict.fromkeys(("brand", "category", "gtin", "partition", "currency"), _KEYWORD),
            "identifiers": _KEYWORD | {"normalizer": "lowercase"},
            "attributes": {"type": "object", "dynamic": True},
            **dict.fromkeys(("offers", "merchants"), _COUNT),
            "weakest_score": {"type": "float"},
            **dict.fromkeys(("price_min", "price_max", "price_spread"), _NUMBER),
            "prices": {"type": "nested", "properties": prices},
        },
    }


def records(ledger: Ledger, rows: Places, partition: Partition) -> Iterator[Json]:
    """Of the products that have these rows, and no others."""
    # Where offers are labelled apart, the one that fits best names the product.
    rows = rows[np.lexsort((ledger.rows.id_hash[rows], -ledger.score[rows], ledger.product[rows]))]
    starts, id_text = np.flatnonzero(np.diff(ledger.product[rows], prepend=0)), ledger.id_texts()
    place = {} if partition.value is None else {"partition": partition.value}
    for some in np.split(rows, starts[MAX_ITEMS::MAX_ITEMS]) if len(rows) else ():
        columns = ledger.product, ledger.label, ledger.score, ledger.rows.merchant
        products, labels, scores, merchants = (column[some].tolist() for column in columns)
        prices, texts = ledger.rows.price[some].tolist(), ledger.rows.facts.texts(some)
        firsts = np.flatnonzero(np.diff(products, prepend=0)).tolist()
        for first, end in pairwise([*firsts, len(some)]):
            label = ledger.labels[labels[first]]
            record = {
                NAMESPACE: {"id": id_text(products[first]), "label": label},
                "offers": end - first,
                "merchants": len({*merchants[first:end]} - {0}),
                "weakest_score": scores[end - 1] / SCORE_STEPS,
                **place,
            }
            facts = [_read_facts(text or "[]") for text in texts[first:end]]
            record |= _prices(facts, prices[first:end])
            if all(texts[first:end]):
                yield record | {"name": label} | _voted(facts)
            else:  # A correction on a ledger of format 1, whose summary has no further fields.
                record.pop("prices", None)
                yield record


def _voted(facts: Sequence[Facts]) -> Json:
    codes = _ranked(code for each in facts for code in _codes(each.identifiers))
    # A dot would make an object of one field's name, which another may need for a value.
    attributes = {
        name.replace(".", "_"): value
        for name in facts[0].attributes
        if (value := _winner(each.attributes.get(name, ()) for each in facts))
    }
    voted = {
        "brand": _winner(each.brand for each in facts),
        "category": _winner(each.category for each in facts),
        "gtin": next(filter(sure_gtin, codes), None),
        "identifiers": codes[:MAX_IDENTIFIERS],
        "attributes": attributes,
    }
    return {key: value for key, value in voted.items() if value}


def _winner(cells: Iterable[Cell]) -> str | list[str] | None:
    """An offer's several values stand together, as the steps of a category's path must."""
    ballots = _ranked(filter(None, map(_ballot, cells)))
    if not ballots:
        return None
    return ballots[0].split(SEPARATOR) if SEPARATOR in ballots[0] else ballots[0]


@lru_cache(maxsize=65_536)
def _ballot(cell: Cell) -> str:
    return SEPARATOR.join(each for each in cell if says_something(each) or each.casefold() == "no")


def _ranked(ballots: Iterable[str]) -> list[str]:
    """Most votes first, whatever the letter case, each in its commonest spelling.

    >>> _ranked(["Zenta", "NORVIK", "Norvik", "Zenta", "Norvik", "Orla"])
    ['Norvik', 'Zenta', 'Orla']
    """
    cast = list(ballots)
    if len(distinct := set(cast)) < 2:
        return list(distinct)
    spellings, votes = Counter(cast), Counter(map(str.casefold, cast))

    def standing(text: str) -> tuple[int, str, int, bool, str]:
        return -votes[text.casefold()], text.casefold(), -spellings[text], text.isupper(), text

    best: dict[str, str] = {}
    for text in sorted(distinct, key=standing):
        best.setdefault(text.casefold(), text)
    return list(best.values())


@lru_cache(maxsize=65_536)
def _codes(cell: Cell) -> frozenset[str]:
    """GTINs in one length, so that their paddings vote together; part numbers as they are spelt."""
    found = ((value, codes_in([value])) for value in cell)
    return frozenset(
        gtin.zfill(13) if (gtin := sure_gtin(code)) else value if len(codes) == 1 else code.upper()
        for value, codes in found
        for code in codes
    )


def _prices(facts: Sequence[Facts], prices: Sequence[float]) -> Json:
    """The commonest currency first. A bare amount is taken to be in that one."""
    amounts = defaultdict(list)
    for each, price in zip(facts, prices, strict=True):
        if each.price_counts and math.isfinite(price):
            amounts[each.currency].append(price)
    if not amounts:
        return {}
    bare = amounts.pop("", [])
    currencies = sorted(amounts, key=lambda name: (-len(amounts[name]), name)) or [""]
    amounts[main := currencies[0]] += bare
    ranges = [
        ({"currency": name} if name else {})
        | {"min": min(amounts[name]), "max": max(amounts[name]), "offers": len(amounts[name])}
        for name in currencies[:MAX_CURRENCIES]
    ]
    low, high = min(amounts[main]), max(amounts[main])
    found: Json = {"price_min": low, "price_max": high, "prices": ranges}
    return (
        found
        | ({"price_spread": high / low} if low > 0 else {})
        | ({"currency": main} if main else {})
    )
