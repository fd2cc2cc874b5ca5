"""Each distinct title as a weighted set of forms."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.collection import Offers
from clustercar.offers.known_words import CODE, LETTERS, LONG_NUMBER, NUMBER, WORD
from clustercar.offers.reading import KIND, Reading, read_titles
from clustercar.offers.weights import Weights

# `naming` is from 0 to 100: how likely a word is a brand, or a small number a model's.
FEATURE = np.dtype(
    [("form", np.int32), ("weight", np.float32), ("kind", np.int8), ("naming", np.int8)]
)
# A handful of titles says little about rarity, so they count as part of this many.
_IMAGINED_TITLES = 1000
_NAME_PLACES = 4
_SHORT_CODE = 5
_MIX = np.uint64(0xD6E8FEB86659FD93)


class Profiles(NamedTuple):
    """Profile `p` has `features[starts[p]:starts[p + 1]]`, by form number.

    Profiles are sorted by their rarest forms, so that like titles lie side by side. A form's
    `uses` here counts the profiles that have it.
    """

    features: NDArray[Any]
    starts: NDArray[np.int64]
    forms: NDArray[Any]
    text: NDArray[np.uint8]


def profile_offers(offers: Offers, weights: Weights) -> tuple[Profiles, NDArray[np.int32]]:
    """The profiles, and each offer's profile. Offers with equal sets of forms share one."""
    lexicon, reading = read_titles(offers)
    forms, text = lexicon.forms[: lexicon.size[0]], lexicon.text
    del lexicon
    hashes = np.ascontiguousarray(forms["hash"])
    _, rows, title_of = np.unique(
        _fingerprints(reading, hashes), return_index=True, return_inverse=True
    )
    titles, lead = _count(reading, rows, offers.merchants, len(forms))
    order = np.argsort(_sort_keys(reading, rows, titles, hashes), kind="stable")
    rows = rows[order]
    starts = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(np.diff(reading.starts)[rows], out=starts[1:])
    profiles = Profiles(np.empty(starts[-1], FEATURE), starts, forms, text)
    form_weights = _form_weights(forms, titles, len(rows), weights)
    if (offers.merchants != offers.merchants[0]).any():
        spread = _spread_over_shops(offers.merchants, titles, lead, weights)
        form_weights *= np.where(_coded(forms), 1, spread)
    # A word that starts most of its titles is probably a brand.
    openings = reading.form[reading.starts[rows[np.diff(starts) > 0]]]
    brands = (100 * np.bincount(openings, minlength=len(forms)) // (titles + 1)).astype(np.int8)
    _weigh(reading, rows, form_weights, brands, weights, profiles)
    forms["uses"] = titles
    rank = np.empty(len(rows), np.int32)
    rank[order] = np.arange(len(rows))
    return profiles, rank[title_of]


def _form_weights(
    forms: NDArray[Any], titles: NDArray[np.int32], total: int, weights: Weights
) -> NDArray[np.float32]:
    total += _IMAGINED_TITLES
    rarity = np.log(total / np.maximum(titles, 2)) / np.log(total / 2)
    weight = np.asarray(rarity**weights.rarity_power, np.float32)
    weight[_coded(forms) & (forms["length"] < _SHORT_CODE)] *= weights.short_code
    return weight


def _coded(forms: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((forms["kind"] == CODE) | (forms["kind"] == LONG_NUMBER))


def _spread_over_shops(
    merchants: NDArray[np.int64], titles: NDArray[np.int32], lead: NDArray[np.int32], w: Weights
) -> NDArray[np.float64]:
    """Near 1 for a form that several shops use, and low for one shop's own patter."""
    others = 1 - np.unique(merchants, return_counts=True)[1].max() / len(merchants)
    enough = w.patter_share * min(1.0, 2 * others)
    foreign = (titles - lead + w.patter_prior) / (titles + w.patter_prior)
    return np.asarray(w.patter + (1 - w.patter) * np.minimum(1, foreign / enough))


@kernel
def _fingerprints(reading: Reading, hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    prints = np.zeros(len(reading.starts) - 1, np.uint64)
    for row in range(len(prints)):
        for at in range(reading.starts[row], reading.starts[row + 1]):
            mixed = hashes[reading.form[at]] * _MIX
            prints[row] += mixed ^ (mixed >> np.uint64(32))
    return prints


@kernel
def _count(
    reading: Reading, rows: NDArray[np.int64], merchants: NDArray[np.int64], form_count: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each form, the distinct titles that have it, and one shop's lead among them.

    The lead is that of Boyer and Moore's majority vote: all titles if one shop has them all.
    """
    titles, lead = np.zeros(form_count, np.int32), np.zeros(form_count, np.int32)
    leader = np.zeros(form_count, np.int64)
    for row in rows:
        for form in reading.form[reading.starts[row] : reading.starts[row + 1]]:
            titles[form] += 1
            if not lead[form]:
                leader[form] = merchants[row]
            lead[form] += 1 if leader[form] == merchants[row] != 0 else -min(1, lead[form])
    return titles, lead


@kernel
def _sort_keys(
    reading: Reading, rows: NDArray[np.int64], titles: NDArray[np.int32], hashes: NDArray[np.uint64]
) -> NDArray[np.int64]:
    """Hashes of the three rarest forms that another title shares, the rarest on top."""
    keys = np.zeros(len(rows), np.int64)
    for number, row in enumerate(rows):
        first = second = third = 1 << 62
        for at in range(reading.starts[row], reading.starts[row + 1]):
            form = reading.form[at]
            if titles[form] > 1:
                key = (int(titles[form]) << 24) | int(np.int64(hashes[form] >> np.uint64(40)))
                third = min(third, max(second, key))
                second = min(second, max(first, key))
                first = min(first, key)
        keys[number] = (first & 0xFFFFFF) << 38 | (second & 0xFFFFF) << 18 | third & 0x3FFFF
    return keys


@kernel
def _weigh(
    reading: Reading,
    rows: NDArray[np.int64],
    form_weights: NDArray[np.float32],
    brands: NDArray[np.int8],
    weights: Weights,
    profiles: Profiles,
) -> None:
    w, features = weights, profiles.features
    by_kind = (
        w.word, w.letters, w.number, w.long_number, w.code, w.quantity, w.variant, w.colour,
        w.accessory,
    )  # fmt: skip
    for profile, row in enumerate(rows):
        start = profiles.starts[profile]
        for place in range(reading.starts[row + 1] - reading.starts[row]):
            form = reading.form[reading.starts[row] + place]
            kind = reading.kind[reading.starts[row] + place]
            at = start + place
            while at > start and features[at - 1]["form"] > form:
                features[at] = features[at - 1]
                at -= 1
            feature = features[at]
            feature["form"], feature["kind"], feature["naming"] = form, kind, brands[form]
            if kind & KIND != WORD:
                feature["naming"] = 100 * (LETTERS <= kind <= NUMBER and 0 < place < _NAME_PLACES)
            weight = form_weights[form] * by_kind[kind & KIND]
            feature["weight"] = weight / (1 + w.position_decay * place)
