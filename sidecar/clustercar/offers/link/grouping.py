"""A collection's offers in groups that grow, with the evidence for any two of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import on_all_cores
from clustercar.offers.link.candidates import KEPT, Postings, fill_cosines, post, search
from clustercar.offers.link.passes import Numbers, roots
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.score.columns import WIDTH
from clustercar.offers.score.evidence import list_evidence
from clustercar.offers.score.facts import Facts, Floats
from clustercar.offers.score.fixed_statistics import USUAL_SHAPE
from clustercar.offers.score.group_particulars import (
    PARTICULAR,
    SPAN,
    list_particulars,
    make_room_for_particulars,
)
from clustercar.offers.score.groups import ENTRY, MEMBER, Groups, describe, gathered, make_room
from clustercar.offers.score.model import Model, judge_pairs
from clustercar.offers.score.parsed import Mask, Parsed
from clustercar.offers.score.statistics import count_in_groups


class Grouping:
    def __init__(
        self,
        parsed: Parsed,
        labels: NDArray[Any],
        represents: Mask,
        identifier: Numbers,
        settled: Mask,
    ) -> None:
        """Offers with equal `labels` start as one group."""
        # As bytes, since NumPy copies records field by field.
        self._parsed, self._terms = (
            parsed,
            parsed.terms.view(np.uint8).copy().view(parsed.terms.dtype),
        )
        self.members = np.zeros(len(labels), MEMBER)
        self.members["profile"], self.members["represents"] = parsed.profile, represents
        self.members["shop"] = parsed.shop if parsed.shop.any() else NONE
        # Numbered as their profiles are, so that like groups lie side by side.
        by_profile = np.argsort(parsed.profile, kind="stable")
        first = np.full(labels.max() + 1, len(labels), np.int64)
        first[labels[by_profile[::-1]]] = np.arange(len(labels))[::-1]
        is_first = np.zeros(len(labels) + 1, np.int32)
        is_first[first] = 1
        self._started_in = (np.cumsum(is_first, dtype=np.int32) - 1)[first[labels]]
        order = by_profile[np.argsort(self._started_in[by_profile], kind="stable")]
        self.groups = gathered(self.members, self._started_in, order)
        self.groups["identifier"][self._started_in[identifier > 0]] = identifier[identifier > 0]
        self.groups["settled"][self._started_in[settled]] = True
        self._identified = float(np.mean(identifier > 0))
        self._entries, self._used = np.empty(0, ENTRY), 0
        self._spans = np.zeros(len(self.groups) if len(parsed.particulars.keys) else 0, SPAN)
        self._particulars, self._listed = np.empty(0, PARTICULAR), 0
        self.living = np.arange(len(self.groups), dtype=np.int32)
        self.renew(self.living)

    @property
    def table(self) -> Groups:
        return Groups(self.groups, self.members, self._entries)

    def group_of(self, offers: Any = slice(None)) -> Numbers:
        started_in = self._started_in[offers]
        return roots(self.groups, started_in.ravel()).reshape(started_in.shape)

    def renew(self, changed: Numbers) -> None:
        """After these groups have taken others in."""
        profiles = self._parsed.profiles
        self.living = self.living[self.groups["parent"][self.living] == self.living]
        used = make_room(self.table, profiles, changed, self._used)
        self._entries, self._used = _grown(self._entries, self._used, used), used
        table = self.table
        on_all_cores(lambda first, end: describe(table, profiles, changed[first:end]), len(changed))
        if len(self._spans):
            self._list_particulars(changed)
        fixed = self._parsed.fixed
        self.usual = fixed.usual.copy() if fixed else np.zeros(USUAL_SHAPE)
        products = fixed.products if fixed else 0
        count_in_groups(self._terms, profiles.forms, table, self.living, products, self.usual)
        self.facts = Facts(
            self.groups,
            self._entries,
            self._terms,
            profiles.forms,
            profiles.text,
            self._parsed.habits.strictness,
            fixed.catalogue if fixed else self._catalogue_columns(),
            self._spans,
            self._particulars,
            self._parsed.requirement,
            float(self._parsed.price_trust),
        )
        self._posted: Postings | None = None

    def _postings(self) -> Postings:
        self._posted = self._posted or post(self.facts, self.living)
        return self._posted

    def neighbours(self, wanted: Numbers, effort: int = 1) -> tuple[Numbers, Floats]:
        """For each wanted group a row of its nearest, and their cosines, padded with zeros."""
        found = np.zeros((len(wanted), KEPT * effort), np.int32)
        cosines, postings = np.zeros(found.shape, np.float32), self._postings()

        def work(first: int, end: int) -> None:
            part = slice(first, end)
            search(self.groups, postings, wanted[part], found[part], cosines[part], effort)

        on_all_cores(work, len(wanted))
        return found, cosines

    def probabilities(self, model: Model, pairs: Numbers) -> Floats:
        return self.judged(model, pairs, np.full(len(pairs), np.nan, np.float32))[0]

    def judged(self, model: Model, pairs: Numbers, known: Floats) -> tuple[Floats, Floats]:
        """As by `judge_pairs`. Of the `known` cosines, those that are NaN are filled in."""
        found, left = np.empty((2, len(pairs)), np.float32)
        pairs, postings = np.ascontiguousarray(pairs, np.int32), self._postings()

        def work(first: int, end: int) -> None:
            part = slice(first, end)
            fill_cosines(postings, pairs[part], known[part])
            judge_pairs(self.facts, model, pairs[part], known[part], found[part], left[part])

        on_all_cores(work, len(pairs))
        return found, left

    def evidence(self, pairs: Numbers) -> Floats:
        cosines = np.full(len(pairs), np.nan, np.float32)
        found = np.empty((len(pairs), WIDTH), np.float32)
        pairs, postings = np.ascontiguousarray(pairs, np.int32), self._postings()

        def work(first: int, end: int) -> None:
            part = slice(first, end)
            fill_cosines(postings, pairs[part], cosines[part])
            list_evidence(self.facts, pairs[part], cosines[part], found[part])

        on_all_cores(work, len(pairs))
        return found

    def _list_particulars(self, changed: Numbers) -> None:
        table, offers, spans = self.table, self._parsed.particulars, self._spans
        used = make_room_for_particulars(table, offers, changed, spans, self._listed)
        self._particulars, self._listed = _grown(self._particulars, self._listed, used), used

        def work(first: int, end: int) -> None:
            list_particulars(table, offers, changed[first:end], spans, self._particulars)

        on_all_cores(work, len(changed))

    def _catalogue_columns(self) -> Floats:
        titles = self.groups["titles"][self.living].astype(np.float64)
        total = titles.sum()
        size = np.clip(np.log10(total), 1, 3.5)
        typical = (titles * np.log(np.minimum(titles, 50))).sum() / (total + 20)
        return np.array(
            [size, (total - len(titles)) / (total + 20), typical, min(self._identified, 0.5)],
            np.float32,
        )


def _grown(array: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    if needed <= len(array):
        return array
    # Only the part that is filled is ever given memory, so ample room spares a later copy.
    larger = np.empty(3 * needed, array.dtype)
    larger[:used] = array[:used]
    return larger
