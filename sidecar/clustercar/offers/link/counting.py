"""Counting a clustered catalogue, for the offers that are yet to come."""

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.link.seeds import seeded
from clustercar.offers.matcher import Clustering
from clustercar.offers.parse.particulars import DESCRIBED, ROLE, ROLE_BITS
from clustercar.offers.score.fixed_statistics import BEHAVIOUR, COUNTED, Statistics
from clustercar.offers.score.parsed import Parsed
from clustercar.offers.score.statistics import USUAL_RELIABILITY, rarity_of
from clustercar.offers.verdicts import NO_VERDICTS

# A rarer form's offers are found with any new one that has it, and are counted then.
_FEWEST_USES = 3


def statistics_of(offers: Parsed, known: Clustering, merchants: NDArray[np.int64]) -> Statistics:
    grouping = seeded(offers, known, offers.identifier, NO_VERDICTS)
    forms, terms, keys = offers.profiles.forms, grouping.facts.terms, offers.particulars.keys
    titles = len(offers.profiles.starts) - 1
    # Among fewer titles, a word may lack the other spelling that it was read as here.
    uses = np.where(forms["uses"] > 0, forms["uses"], np.minimum(offers.spellings, titles))
    described = np.bincount(keys[keys & ROLE == DESCRIBED] >> ROLE_BITS, minlength=len(forms))
    kept = np.flatnonzero(np.maximum(uses, described) >= _FEWEST_USES)
    kept = kept[np.argsort(forms["hash"][kept])]
    counted = np.zeros(len(kept), COUNTED)
    for name in BEHAVIOUR:
        counted[name] = terms[name][kept]
    counted["uses"] = uses[kept]
    counted["described_rarity"] = 100 * rarity_of(described[kept], len(merchants))
    is_unread = forms["uses"][kept] == 0
    counted["group_rarity"][is_unread] = rarity_of(uses[kept][is_unread], titles)
    counted["reliability"][is_unread] = USUAL_RELIABILITY
    habits = offers.habits
    return Statistics(
        forms["hash"][kept],
        counted,
        grouping.usual,
        grouping.facts.catalogue,
        np.append(0, np.unique(merchants[merchants != 0])),
        np.append(habits.usual, habits.strictness[1:]),
        habits.are_known,
        float(offers.price_trust),
        len(merchants),
        titles,
        len(grouping.living),
    )
