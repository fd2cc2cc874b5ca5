"""All that holds for a collection of offers, however they are grouped."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.collection import Offers
from clustercar.offers.identifiers import sorted_codes, trusted_identifiers
from clustercar.offers.parse.particulars import Particulars, particulars_of
from clustercar.offers.parse.profiles import Profiles, profiles_of
from clustercar.offers.parse.reading import read
from clustercar.offers.parse.requirements import requirements_of
from clustercar.offers.rules import Rules
from clustercar.offers.score import shops
from clustercar.offers.score.fixed_statistics import Statistics
from clustercar.offers.score.statistics import overlap, take_what_was_counted, terms_of
from clustercar.offers.score.twins import twins_of

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Parsed:
    profiles: Profiles
    terms: NDArray[Any]
    habits: shops.Habits
    price_trust: float
    particulars: Particulars
    requirement: NDArray[np.int32]
    """Of each required value."""
    profile: NDArray[np.int32]
    """Of each offer, as are all that follow."""
    twin: NDArray[np.int32]
    """Equal for offers that nothing tells apart."""
    identifier: NDArray[np.int32]
    """A small number for its GTIN, or 0; as is the next for its shop's own barcode."""
    in_store: NDArray[np.int32]
    shop: NDArray[np.int32]
    apart: Mask
    spellings: NDArray[np.int32]
    """Of each form, how often it is written as a word, whatever that is then read as."""
    fixed: Statistics | None
    """Of the catalogue, where these offers are only a part of it."""


def parsed(offers: Offers, rules: Rules = (), fixed: Statistics | None = None) -> Parsed:
    reading = read(offers, rules)
    codes, required = sorted_codes(offers, reading.texts), requirements_of(reading, rules)
    particulars = particulars_of(reading, codes, required, offers.prices)
    spellings = reading.forms["uses"].copy()
    counted = (
        fixed.of_forms(reading.forms, reading.read.form[: reading.read.starts[-1]])
        if fixed
        else None
    )
    least_uses = 0 if counted is None else counted["uses"]
    profiles, profile = profiles_of(reading.titles, reading.forms, reading.text, least_uses)
    del reading
    shop = shops.numbered(offers.merchants)
    habits = fixed.habits_of(offers.merchants) if fixed else shops.habits(profiles, profile, shop)
    apart = shops.kept_apart(habits, profiles, profile, shop)
    apart |= (np.diff(profiles.starts) == 0)[profile]
    terms = terms_of(profiles, profile, shop, particulars, fixed)
    if counted is not None:
        take_what_was_counted(terms, profiles, counted)

    def trusted(keys: NDArray[np.int64]) -> NDArray[np.int32]:
        if not keys.any():
            return np.zeros(len(keys), np.int32)
        return trusted_identifiers(
            required.parting(keys), lambda a, b: overlap(profiles, terms, profile[a], profile[b])
        )

    twin, price_trust = twins_of(
        profiles, profile, particulars, fixed.price_trust if fixed else None
    )
    return Parsed(
        *(profiles, terms, habits, price_trust, particulars, required.requirement, profile, twin),
        *(trusted(codes.gtin), trusted(codes.in_store), shop, apart, spellings, fixed),
    )
