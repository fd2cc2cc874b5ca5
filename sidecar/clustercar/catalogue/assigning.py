"""Lending doubtful pairs to reviewers, so that no two judge the same one."""

import time
from collections import defaultdict
from collections.abc import Collection
from functools import partial

import numpy as np

from clustercar.catalogue.asking import (
    DEFAULT_QUESTIONS,
    Doubt,
    add_fields,
    described_pair,
    doubts,
    reviewable,
    spot_checks,
)
from clustercar.catalogue.guessing import columns_to_show
from clustercar.catalogue.ledger.segments import SegmentedLedger
from clustercar.catalogue.lookup import partition_with
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.questions import Question, Queue, SpotCheck
from clustercar.catalogue.state.reviews import Decisions
from clustercar.catalogue.state.views import View
from clustercar.catalogue.visible import Visible, answered, around_a_sample
from clustercar.engine.client import Engine, Json
from clustercar.errors import BusyError
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.partitions import Partition

LEASE_SECONDS, MAX_CLAIMED = 600, 50
_SAMPLE, _ATTEMPTS, _SKIPS_KEPT = 2_000, 8, 500
_RUN, _CHECKS_KEPT = 3, 1_000
"""So many doubts come before each spot check, and so many of those count for the precision."""


def claim(
    engine: Engine, index: str, reviewer: str, count: int, skipped: Collection[frozenset[str]] = ()
) -> Json:
    """The reviewer then holds just these pairs: first those held before, less the `skipped`."""
    view = reviewable(engine, index)
    store = CatalogueStore(engine, view.source)
    desk = _Desk(engine, view, Decisions.load(store), reviewer)
    for _ in range(_ATTEMPTS):
        queue, record = Queue.load(store)
        pairs = desk.lend(queue, count, skipped)
        if queue.replaces(store, record):
            columns = columns_to_show(view.clustered.recipe, view.indices)
            add_fields(engine, view, pairs, list(columns))
            return {"pairs": pairs, "columns": columns, "lease_seconds": LEASE_SECONDS}
    raise BusyError(f"Many reviewers are asking for pairs of {index!r} at once. Try again.")


class _Desk:
    """What it has worked out is kept for the next attempt, when another reviewer came first."""

    def __init__(self, engine: Engine, view: View, decisions: Decisions, reviewer: str) -> None:
        self._engine, self._view, self._decisions = engine, view, decisions
        self._reviewer, self._now = reviewer, time.time()
        self._judged = {each.keys for each in decisions.judged}
        self._pairs: dict[frozenset[int], Json | None] = {}
        """As each stands today; None for one that is no question any more."""

    def lend(self, queue: Queue, count: int, skipped: Collection[frozenset[str]]) -> list[Json]:
        for each in queue.questions:
            if frozenset(each.names) in skipped and self._reviewer not in each.skipped_by:
                each.skipped_by.append(self._reviewer)
        is_stale = queue.epoch != self._view.clustered.epoch
        is_stale |= abs(len(self._judged) - queue.judged) >= DEFAULT_QUESTIONS
        if count and (is_stale or len(self._open(queue, count)) < count):
            self._draw(queue, count)
        lent = self._open(queue, count)
        for each in queue.questions:
            if each in lent:
                each.reviewer, each.until = self._reviewer, self._now + LEASE_SECONDS
            elif each.reviewer == self._reviewer and frozenset(each.keys) not in self._judged:
                # A judged one stays with its reviewer, who may undo the verdict.
                each.reviewer = ""
        noted = {frozenset(each.keys) for each in queue.spot_checks}
        new = [x.keys for x in lent if x.probability is None and frozenset(x.keys) not in noted]
        checks = queue.spot_checks + [SpotCheck(keys, queue.epoch) for keys in new]
        queue.spot_checks = checks[-_CHECKS_KEPT:]
        return [pair for each in lent if (pair := self._pairs[frozenset(each.keys)])]

    def _open(self, queue: Queue, count: int) -> list[Question]:
        """The first that this reviewer may have, and that are still in doubt."""
        waiting = [
            each
            for each in queue.questions
            if each.holder(self._now) in ("", self._reviewer)
            and self._reviewer not in each.skipped_by
            and frozenset(each.keys) not in self._judged
        ]
        waiting.sort(key=lambda each: each.holder(self._now) != self._reviewer)
        found = list[Question]()
        while waiting and (lacking := count - len(found)):
            some, waiting = waiting[:lacking], waiting[lacking:]
            self._look_at([each for each in some if frozenset(each.keys) not in self._pairs])
            found += [each for each in some if self._pairs[frozenset(each.keys)]]
        return found

    def _draw(self, queue: Queue, count: int) -> None:
        """Replace those that nobody holds or has skipped with what today's model doubts."""
        held = [each for each in queue.questions if each.holder(self._now)]
        skipped = [x for x in queue.questions if x.skipped_by and not x.holder(self._now)]
        kept = held + skipped[-_SKIPS_KEPT:]
        unanswered = [each for each in kept if frozenset(each.keys) not in self._judged]
        wanted = max(count, DEFAULT_QUESTIONS) + len(unanswered)
        # Other offers of the same two products would be the same question.
        asked = {frozenset(each.products) for each in unanswered}
        asked_of = {frozenset(each.keys) for each in kept}
        for doubt in self._drawn(wanted, queue.draws):
            pair, keys = doubt.pair, frozenset(doubt.keys)
            products = [pair[side]["product"]["id"] for side in ("offer", "other")]
            if keys not in asked_of and (pair["same_product"] or frozenset(products) not in asked):
                names, home = [pair["id"], pair["other_id"]], doubt.partition.value
                kept.append(Question(home, doubt.keys, names, products, pair["probability"]))
                self._pairs[keys] = pair
                asked_of.add(keys)
        queue.questions, queue.draws = kept, queue.draws + 1
        queue.judged, queue.epoch = len(self._judged), self._view.clustered.epoch

    def _drawn(self, count: int, seed: int) -> list[Doubt]:
        """The doubts, with a spot check after every few."""
        checks = list[Doubt]()

        def look_at(engine: Engine, view: View, partition: Partition) -> Visible:
            visible, sample = around_a_sample(engine, view, partition, _SAMPLE, seed)
            checks.extend(spot_checks(view, partition, visible, sample, count // _RUN, seed))
            return visible

        found = doubts(self._engine, self._view, self._decisions, count, seed, look_at)
        checks.sort(key=lambda each: -each.worth)
        for number, check in enumerate(checks[: len(found) // _RUN]):
            found.insert((number + 1) * _RUN + number, check)
        return found

    def _look_at(self, questions: list[Question]) -> None:
        by_partition = defaultdict(list)
        for each in questions:
            by_partition[partition_with(self._view, each.partition)].append(each)
        for partition, own in by_partition.items():
            keys = np.array([key for each in own for key in each.keys], np.int64)
            concerned, describe = partial(_products_of, keys), partial(self._described, own)
            self._pairs |= answered(self._engine, self._view, partition, concerned, describe)

    def _described(
        self, questions: list[Question], visible: Visible
    ) -> dict[frozenset[int], Json | None]:
        """A pair is settled once a decision has joined or parted its offers."""
        found: dict[frozenset[int], Json | None] = {}
        for each in questions:
            rows, pair = visible.ledger.rows_of(np.array(each.keys, np.int64)).tolist(), None
            if min(rows) >= 0:
                places = list(map(visible.place, rows))
                pair = described_pair(self._view, visible, places, each.probability)
            is_as_drawn = pair and pair["same_product"] == (each.products[0] == each.products[1])
            found[frozenset(each.keys)] = pair if is_as_drawn else None
        return found


def _products_of(keys: Keys, segments: SegmentedLedger) -> Keys:
    return segments.with_keys(keys).product
