"""Matching under the default similarity, whose scores are probabilities."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.collection import Offers
from clustercar.offers.link.grouping import Grouping
from clustercar.offers.link.linker import link
from clustercar.offers.link.passes import Numbers
from clustercar.offers.link.seeds import seeded
from clustercar.offers.matcher import Clustering, Evidence
from clustercar.offers.parse.applied_rules import applied_rules
from clustercar.offers.rules import Rules
from clustercar.offers.score.contributions import contributions
from clustercar.offers.score.fixed_statistics import Statistics
from clustercar.offers.score.model import Model, shipped_model
from clustercar.offers.score.parsed import parsed
from clustercar.offers.score.terms import paired_terms
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts

# An explanation looks beyond an offer's own product, which may fill its usual neighbours.
_EFFORT_TO_EXPLAIN = 4


class ProductMatcher:
    def __init__(
        self,
        offers: Offers,
        model: Model | None = None,
        rules: Rules = (),
        fixed: Statistics | None = None,
    ) -> None:
        self.offers, self.model = parsed(offers, rules, fixed), model or shipped_model()
        self.identifier, self._given, self._rules = self.offers.identifier, offers, rules

    def place(
        self, known: Clustering, epsilon: float, eta: float, verdicts: Verdicts = NO_VERDICTS
    ) -> Clustering:
        return link(self.offers, known, self.identifier, self.model, (epsilon, eta), verdicts)

    def compare(self, row: int, others: list[int], known: Clustering) -> tuple[int, Evidence]:
        pairs = np.array([(row, other) for other in others], np.int32)
        grouping, groups = self._title_by_title(pairs, known)
        scores = grouping.probabilities(self.model, groups)
        scores[groups[:, 0] == groups[:, 1]] = 1
        least = int(np.argmin(scores))
        other, groups, profile = others[least], groups[least : least + 1], self.offers.profile
        terms = paired_terms(self.offers, int(profile[row]), int(profile[other]))
        has_rules = self._rules or len(self.offers.requirement)
        rules = (
            applied_rules(self._given.take(np.array([row, other])), self._rules)
            if has_rules
            else []
        )
        if groups[0, 0] == groups[0, 1]:
            return other, Evidence(1.0, *terms, rules=rules)
        steps = contributions(self.model, grouping.evidence(groups)[0])
        return other, Evidence(float(scores[least]), *terms, *steps, rules)

    def rivals(self, rows: NDArray[np.intp], known: Clustering) -> list[dict[int, float]]:
        apart = self.offers.apart.copy()
        apart[rows], known = True, known.without(rows)
        identifier = np.where(known.cluster < 0, 0, self.identifier)
        alone = replace(
            self.offers, apart=apart, in_store=self.offers.in_store * (known.cluster >= 0)
        )
        grouping = seeded(alone, known, identifier, NO_VERDICTS)
        own = grouping.group_of(rows)
        found, cosines = grouping.neighbours(own, _EFFORT_TO_EXPLAIN)
        asked, places = np.nonzero((cosines > 0) & grouping.groups["settled"][found])
        near = found[asked, places]
        grouping.neighbours(np.unique(near))
        scores = grouping.probabilities(self.model, np.column_stack([own[asked], near]))
        clusters = known.cluster[grouping.groups["first"][near]]
        rivals: list[dict[int, float]] = [{} for _ in rows]
        for place, cluster, score in zip(
            asked.tolist(), clusters.tolist(), scores.tolist(), strict=True
        ):
            rivals[place][cluster] = score
        return rivals

    def _title_by_title(self, pairs: Numbers, known: Clustering) -> tuple[Grouping, Numbers]:
        """The products of these offers taken apart, as before a first pass; and their groups."""
        known = known.without(np.flatnonzero(np.isin(known.cluster, known.cluster[pairs])))
        identifier = np.where(known.cluster < 0, 0, self.identifier)
        grouping = seeded(self.offers, known, identifier, NO_VERDICTS, joins_settled=False)
        groups = grouping.group_of(pairs)
        grouping.neighbours(np.unique(groups))
        return grouping, groups
