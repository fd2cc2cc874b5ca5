"""Why an offer is where it is, and where a new one would go."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from clustercar.offers.clustering import matcher_for
from clustercar.offers.collection import Offers
from clustercar.offers.matcher import AppliedRule, Clustering, Contribution, Evidence, Matcher, Term
from clustercar.offers.score.fixed_statistics import Statistics
from clustercar.offers.score.model import Model
from clustercar.offers.settings import Settings

_MOST_COMPARED = 200
_MOST_NAMED = 3
_OF_OTHER_FIELDS = ("conflict in price", "conflict in brand", "conflict in part number")


@dataclass(frozen=True)
class Explanation:
    """The terms are those against `other_row`: the one asked for, or the least likely fellow."""

    score: float
    epsilon: float
    same_product: bool
    reason: str
    other_row: int | None
    shared: list[Term]
    conflicting: list[Term]
    unshared: list[Term]
    prior: float | None = None
    evidence: list[Contribution] = field(default_factory=list)
    rules: list[AppliedRule] = field(default_factory=list)


@dataclass(frozen=True)
class Candidate:
    cluster: int
    score: float
    joins: bool = False


class Explainer:
    """Changes nothing, so threads may share one."""

    def __init__(
        self,
        offers: Offers,
        settings: Settings,
        clustering: Clustering,
        model: Model | None = None,
        fixed: Statistics | None = None,
    ) -> None:
        self._model, self._fixed = model, fixed
        self._offers, self._settings, self._clustering = offers, settings, clustering
        self._epsilon, self._eta = settings.thresholds

    @cached_property
    def _matcher(self) -> Matcher:
        return matcher_for(self._offers, self._settings, self._model, self._fixed)

    def explain(self, row: int, other_row: int | None = None) -> Explanation:
        """An offer against another, or else against the least likely of its product."""
        row, cluster = int(row), self._clustering.cluster
        others = self._fellows(row) if other_row is None else [int(other_row)]
        other_row, evidence = self._matcher.compare(row, others or [row], self._clustering)
        if not others:
            terms = [replace(term, other_term=None) for term in evidence.shared]
            reason = "No other offer is in its product." if terms else "Its text has no terms."
            return Explanation(1.0, self._epsilon, False, reason, None, [], [], terms)
        together = bool(cluster[row] == cluster[other_row] >= 0)
        return Explanation(
            round(evidence.score, 4),
            self._epsilon,
            together,
            self._reason(row, other_row, together, evidence),
            other_row,
            evidence.shared,
            evidence.conflicting,
            evidence.unshared,
            evidence.prior,
            evidence.contributions,
            evidence.rules,
        )

    def candidates(self, row: int, limit: int) -> list[Candidate]:
        """The best products other than the offer's own, even if under epsilon."""
        (scores,) = self._matcher.rivals(np.array([row]), self._clustering)
        scores.pop(int(self._clustering.cluster[row]), None)
        return _ranked(scores, None, limit)

    def match(
        self, new: Offers, limit: int, sides: Clustering | None = None
    ) -> list[list[Candidate]]:
        """The best products for each new offer. The one that a run would put it in comes first.

        `sides` divides the products that were merged by hand, since either side may be matched.
        """
        sides = sides or self._clustering
        product_of = dict(
            zip(sides.cluster.tolist(), self._clustering.cluster.tolist(), strict=True)
        )
        offers, known = self._offers.followed_by(new), sides.with_room_for(len(new))
        matcher = matcher_for(offers, self._settings, self._model, self._fixed)
        rows = np.flatnonzero(known.cluster < 0)
        placed, found = matcher.place(known, self._epsilon, self._eta), []
        for row, by_side in zip(rows, matcher.rivals(rows, known), strict=True):
            best_last = sorted(by_side, key=by_side.__getitem__)
            scores = {product_of[side]: by_side[side] for side in best_last}
            home = product_of.get(int(placed.cluster[row]))
            if home is not None and scores.get(home, 0) < self._epsilon:
                # By an identifier, an equal title, or another of the new offers.
                scores[home] = float(placed.score[row])
            found.append(_ranked(scores, home, limit))
        return found

    def _fellows(self, row: int) -> list[int]:
        """Its product's other offers, the weakest first. One with its identifier is in no doubt."""
        cluster, identifier = self._clustering.cluster, self._matcher.identifier
        rows = np.flatnonzero((cluster == cluster[row]) & (cluster >= 0))
        rows = rows[rows != row]
        if identifier[row] and (identifier[rows] != identifier[row]).any():
            rows = rows[identifier[rows] != identifier[row]]
        order = np.argsort(self._clustering.score[rows], kind="stable")
        return [int(other) for other in rows[order[:_MOST_COMPARED]]]

    def _reason(self, row: int, other: int, together: bool, evidence: Evidence) -> str:
        if not together and (parting := [rule.name for rule in evidence.rules if rule.parts_them]):
            return f"They must agree under {', '.join(parting)}, and do not."
        ours, theirs = self._matcher.identifier[[row, other]]
        if ours and theirs and together == (ours == theirs):
            return "Same identifier." if together else "Their identifiers differ."
        enough = evidence.score >= self._epsilon
        shared = ", ".join(str(term.term) for term in evidence.shared[:_MOST_NAMED])
        facts = f"They share {shared}" if shared else "They share no term"
        if evidence.conflicting:
            facts += ", but differ in " + ", ".join(map(_clash, evidence.conflicting[:_MOST_NAMED]))
        if far := [each.name for each in evidence.contributions if each.name in _OF_OTHER_FIELDS]:
            facts += f", with a {' and a '.join(far)}"
        verdict = f"{evidence.score:.2f} is {'at least' if enough else 'under'} {self._epsilon:g}"
        if together and not enough:
            verdict += ", so other offers, their shops or a correction put them together"
        elif enough and not together:
            shop, other_shop = self._offers.merchants[[row, other]]
            rule = "coming from one shop" if shop and shop == other_shop else "a better match"
            verdict += f", yet {rule}, their products' other offers or a correction parts them"
        return f"{facts}; the score {verdict}."


def _clash(term: Term) -> str:
    if term.term and term.other_term:
        return f"{term.term} against {term.other_term}"
    return f'"{term.term or term.other_term}" in one title only'


def _ranked(scores: dict[int, float], home: int | None, limit: int) -> list[Candidate]:
    best = sorted(scores, key=lambda cluster: (cluster != home, -scores[cluster], cluster))
    return [
        Candidate(cluster, round(scores[cluster], 4), cluster == home)
        for cluster in best[:limit]
        if scores[cluster] > 0
    ]
