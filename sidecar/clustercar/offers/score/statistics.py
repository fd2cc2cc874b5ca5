"""What a catalogue says of its own terms: how rare each is, and how it behaves in a product."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel, lean_kernel
from clustercar.offers.parse.kinds import CODE, LONG_NUMBER
from clustercar.offers.parse.particulars import DESCRIBED, ROLE, ROLE_BITS, Particulars
from clustercar.offers.parse.profiles import Profiles
from clustercar.offers.parse.slips import starts_letter
from clustercar.offers.score.fixed_statistics import BEHAVIOUR, RARITY_BANDS, Statistics
from clustercar.offers.score.groups import MOST_DESCRIBED, Groups

TERM = np.dtype(
    [
        *((f"trigrams{word}", np.uint64) for word in range(4)),  # one bit for each
        ("rarity", np.float32),  # among titles
        ("group_rarity", np.float32),
        ("weight", np.float32),  # in the search for candidates
        ("reliability", np.float32),  # how often another title of the product has it too
        ("purity", np.float32),  # how often another title that has it is of the product
        ("opens", np.float32),  # the share of its titles that start with it, as with a brand
        ("one_shop", np.float32),  # how far one shop alone uses it
        ("described_rarity", np.uint8),  # among descriptions, in hundredths
        ("spelling", np.uint8),  # one of 64 classes, which a word shares with its slips
        ("is_unique", np.bool_),
        ("is_fixed", np.bool_),  # counted in more offers than are at hand
    ],
    align=True,
)
# A handful of titles says little about rarity, so they count as part of this many.
_IMAGINED_TITLES = 1000
_IMAGINED_PAIRS = 3.0
CODE_WEIGHT, USUAL_RELIABILITY = 1.5, 0.6


def terms_of(
    profiles: Profiles,
    profile: NDArray[np.int32],
    shop: NDArray[np.int32],
    particulars: Particulars,
    fixed: Statistics | None,
) -> NDArray[Any]:
    forms, features = profiles.forms, profiles.features
    terms, uses = np.zeros(len(forms), TERM), forms["uses"]
    _sign(terms, forms, profiles.text)
    terms["rarity"] = rarity_of(uses, max(len(profiles.starts) - 1, fixed.titles if fixed else 0))
    terms["spelling"] = np.where(forms["core"] < 0, np.arange(len(forms)), forms["core"]) % 64
    terms["is_unique"] = uses == 1
    openings = np.bincount(features["form"][features["place"] == 0], minlength=len(forms))
    terms["opens"] = openings / (uses + 1)
    if len(described := particulars.keys[particulars.keys & ROLE == DESCRIBED] >> ROLE_BITS):
        uses = np.bincount(described, minlength=len(forms))
        offers = max(len(profile), fixed.offers if fixed else 0)
        terms["described_rarity"] = 100 * rarity_of(uses, offers)
    if shop.any():
        sizes = np.bincount(shop)
        terms["one_shop"] = _one_shop(
            profiles, profile, shop, np.argsort(shop, kind="stable"), sizes
        )
    return terms


def rarity_of(uses: NDArray[Any], among: int) -> NDArray[np.float64]:
    total = among + _IMAGINED_TITLES
    return np.asarray(np.log(total / np.clip(uses, 2, total)) / np.log(total / 2))


def take_what_was_counted(terms: NDArray[Any], profiles: Profiles, counted: NDArray[Any]) -> None:
    """A form whose titles are all at hand is counted anew, so that the new offers count too."""
    terms["described_rarity"] = np.minimum(terms["described_rarity"], counted["described_rarity"])
    at_hand = np.bincount(profiles.features["form"], minlength=len(terms))
    fixed = np.flatnonzero(counted["uses"] > at_hand)
    terms["is_fixed"][fixed] = True
    for name in BEHAVIOUR:
        terms[name][fixed] = counted[name][fixed]


@kernel
def _sign(terms: NDArray[Any], forms: NDArray[Any], text: NDArray[np.uint8]) -> None:
    words = np.zeros(4, np.uint64)
    for number in np.flatnonzero(forms["uses"]):
        start, end = forms[number]["offset"], forms[number]["offset"] + forms[number]["length"]
        words[:] = 0
        first = second = third = 0
        for at in range(start, end):
            third = third * 256 + text[at]
            if at + 1 == end or starts_letter(text[at + 1]):
                if second and (first or at + 1 == end):
                    bit = (
                        (first * 1_000_003 + second) * 1_000_003 + third
                    ) * 0x2545F4914F6CDD1D >> 40 & 255
                    words[bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)
                first, second, third = second, third, 0
        term = terms[number]
        term["trigrams0"], term["trigrams1"] = words[0], words[1]
        term["trigrams2"], term["trigrams3"] = words[2], words[3]


@kernel
def _one_shop(
    profiles: Profiles,
    profile: NDArray[np.int32],
    shop: NDArray[np.int32],
    by_shop: NDArray[np.int64],
    sizes: NDArray[np.int64],
) -> NDArray[np.float32]:
    """How far the share of the shop that uses a form most lies above that shop's share of all."""
    count = len(profiles.forms)
    total, run, last = (
        np.zeros(count, np.int32),
        np.zeros(count, np.int32),
        np.zeros(count, np.int32),
    )
    most, leader_size = np.zeros(count, np.int32), np.zeros(count, np.int64)
    for offer in by_shop:
        for at in range(profiles.starts[profile[offer]], profiles.starts[profile[offer] + 1]):
            form, size = profiles.features[at]["form"], sizes[shop[offer]]
            run[form] = run[form] + 1 if last[form] == shop[offer] else 1
            total[form], last[form] = total[form] + 1, shop[offer]
            if shop[offer] and (run[form], size) > (most[form], leader_size[form]):
                most[form], leader_size[form] = run[form], size
    usual = leader_size / (len(shop) + 1)
    return np.maximum(0, (most / (total + 2) - usual) / (1 - usual)).astype(np.float32)


@kernel
def count_in_groups(
    terms: NDArray[Any],
    forms: NDArray[Any],
    table: Groups,
    living: NDArray[np.int32],
    products: int,
    usual: NDArray[np.float64],
) -> None:
    """Renew the numbers that depend on the products as they stand.

    `usual` says how the forms of each kind and rarity recur. If it is all zeros, it is counted.
    """
    groups, _, entries = table
    # For each form: its groups, its titles, those with company, those that agree, and pairs.
    sums = np.zeros((len(terms), 5), np.float32)
    for number in living:
        group = groups[number]
        titles = min(group["titles"], MOST_DESCRIBED)
        for at in range(group["start"], group["start"] + group["length"]):
            form, share = entries[at]["form"], entries[at]["share"]
            holders = share * titles
            sums[form, 0] += share
            sums[form, 1] += holders
            if titles > 1:
                # A large product counts for more than a small one, but not by its size.
                votes = share * np.sqrt(titles)
                sums[form, 2] += votes
                sums[form, 3] += votes * (holders - 1) / (titles - 1)
                sums[form, 4] += holders * (holders - 1)
    for form in range(0 if usual.any() else len(terms)):
        kind, band = forms[form]["kind"], _band(terms[form])
        usual[kind, band, 0] += sums[form, 2]
        usual[kind, band, 1] += sums[form, 3]
    total = max(len(living), products) + _IMAGINED_TITLES
    for form in np.flatnonzero(sums[:, 0]):
        term, kind = terms[form], forms[form]["kind"]
        is_code = LONG_NUMBER <= kind <= CODE
        accompanied, agreeing = usual[kind, _band(term), 0], usual[kind, _band(term), 1]
        prior = (agreeing + 10 * (0.8 if is_code else USUAL_RELIABILITY)) / (accompanied + 10)
        if not term["is_fixed"]:
            term["reliability"] = (sums[form, 3] + _IMAGINED_PAIRS * prior) / (
                sums[form, 2] + _IMAGINED_PAIRS
            )
            term["purity"] = sums[form, 4] / (sums[form, 1] * (sums[form, 1] - 1) + _IMAGINED_PAIRS)
            term["group_rarity"] = np.log(total / max(sums[form, 0], 2)) / np.log(total / 2)
        rarity = (term["rarity"] + term["group_rarity"]) / 2 * (0.7 if term["is_unique"] else 1)
        term["weight"] = (
            rarity
            * (0.3 + term["reliability"])
            * (CODE_WEIGHT if is_code else 1)
            * (1 - 0.5 * term["one_shop"])
        )


@inner_kernel
def _band(term: Any) -> int:
    return min(int(term["rarity"] * RARITY_BANDS), RARITY_BANDS - 1)


@lean_kernel
def overlap(profiles: Profiles, terms: NDArray[Any], a: int, b: int) -> float:
    """The share of two profiles' rarity that lies in the forms which both have."""
    features, starts = profiles.features, profiles.starts
    i, j, shared, total = starts[a], starts[b], 0.0, 1e-9
    while i < starts[a + 1] or j < starts[b + 1]:
        x = features[i]["form"] if i < starts[a + 1] else len(terms)
        y = features[j]["form"] if j < starts[b + 1] else len(terms)
        rarity = terms[min(x, y)]["rarity"] * (1 + (x == y))
        shared, total = shared + rarity * (x == y), total + rarity
        i, j = i + (x <= y), j + (x >= y)
    return shared / total
