"""The clustered offers of a partition that the caller can fetch right now.

Hidden offers are dropped before anything is counted, so no weight or label tells of them. Only for
a caller who sees all is a question answered by its neighbours and the stored statistics.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import TypeVar

import numpy as np

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.rows import Rows
from clustercar.catalogue.ledger.segments import SegmentedLedger
from clustercar.catalogue.ledger.stamps import SCORE_STEPS, score_of_stamps
from clustercar.catalogue.read.analysis import analysis_for
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import unless_forbidden
from clustercar.engine.scan import hits_with_ids
from clustercar.engine.source import values_at
from clustercar.jobs.access import as_shown, hides_fields, is_restricted
from clustercar.jobs.changes.documents import Documents
from clustercar.jobs.changes.finding import (
    Changes,
    are_unchanged,
    read_again,
    read_changes,
    read_everything,
)
from clustercar.jobs.changes.keys import Keys, find, stable_hash
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.executors.threads import ThreadExecutor
from clustercar.names import NAMESPACE, PRODUCT_ID, PRODUCT_LABEL, PRODUCT_SCORE
from clustercar.offers.explanation import Candidate, Explainer

Answer = TypeVar("Answer")


def answered(
    engine: Engine,
    view: View,
    partition: Partition,
    concerned: Callable[[SegmentedLedger], Keys],
    question: Callable[["Visible"], Answer],
) -> Answer:
    """`concerned` picks the products that the question is about."""
    engine = as_shown(engine, view.indices)
    stored = _stored(engine, view, partition)
    if stored and view.whole and stored.segments.statistics and _shows_fields(engine, view):
        ledger = stored.segments.products(concerned(stored.segments))
        answers: list[Answer] = []

        @cache
        def in_advance() -> None:
            # It is given out only if the engine confirms the offers. An error will come again.
            with suppress(Exception):
                answers.append(question(Visible(engine, view, ledger, stored)))

        unchanged = are_unchanged(
            engine.while_waiting(in_advance), view.name, partition, ledger.known
        )
        if unchanged and answers and stored.has_read(view.indices):
            return answers[0]
        if unchanged is not None:
            changes = read_again(ThreadExecutor(engine), _scanner(view), partition, ledger.known)
            return question(Visible(engine, view, _without(ledger, changes), stored))
    return question(_whole(engine, view, partition, stored, with_masters=True))


def every_offer(engine: Engine, view: View, partition: Partition) -> "Visible":
    engine = as_shown(engine, view.indices)
    return _whole(engine, view, partition, _stored(engine, view, partition), with_masters=False)


def around_a_sample(
    engine: Engine, view: View, partition: Partition, size: int, seed: int = 0
) -> "tuple[Visible, Places]":
    """The products of `size` offers and those near them, and the places of those offers there.

    Its cost has a bound. It is only for a caller who sees every offer.
    """

    def concerned(segments: SegmentedLedger) -> Keys:
        sample = segments.with_keys(_sampled(segments.known.keys, size, seed))
        return np.append(sample.product, segments.nearest(sample.rows.every_offer))

    found = answered(engine, view, partition, concerned, lambda visible: visible)
    visible = Visible(engine, view, found.ledger, found.stored, with_masters=False)
    keys = visible.ledger.rows.key[visible.rows]
    return visible, np.flatnonzero(np.isin(keys, _sampled(keys, size, seed)))


def _sampled(keys: Keys, size: int, seed: int) -> Keys:
    """Keys are hashes, so the lowest are a fair sample, which hardly changes as offers come."""
    shuffled = keys ^ stable_hash(str(seed))
    return keys[np.argpartition(shuffled, size)[:size]] if len(keys) > size else keys


class Visible:
    def __init__(
        self,
        engine: Engine,
        view: View,
        ledger: Ledger,
        stored: StoredLedger | None,
        *,
        with_masters: bool = True,
    ) -> None:
        """`stored` is what the ledger was taken from; None where it was read off the offers."""
        self._engine, self._view, self.ledger, self.stored = engine, view, ledger, stored
        self.rows = ledger.rows.in_hash_order(ledger.holders if with_masters else ledger.living)
        self._products, self.clustering = ledger.clustering(self.rows)
        self.offers, settings = ledger.offers(self.rows), view.clustered.recipe.settings
        self.explainer = Explainer(
            self.offers, settings, self.clustering, ledger.learnt.models.in_use, ledger.fixed
        )
        self._described: dict[int, Json] = {}

    def place(self, row: int) -> int:
        return int(np.argmax(self.rows == row))

    def offer(self, place: int) -> Json:
        rows, row = self.ledger.rows, int(self.rows[place])
        return {
            "_index": rows.indices[rows.index[row]],
            "_id": rows.id.text(row),
            "title": rows.title(row),
            "score": int(self.ledger.score[row]) / SCORE_STEPS,
            "product": self._product(int(self.clustering.cluster[place])),
        }

    def candidate(self, candidate: Candidate) -> Json:
        product = self._product(candidate.cluster)
        return product | {"score": round(float(candidate.score), 3), "joins": bool(candidate.joins)}

    def _product(self, cluster: int) -> Json:
        if cluster not in self._described:
            ledger, rows = self.ledger, self.rows[self.clustering.cluster == cluster]
            if self.stored:
                id_ = self._id_text(int(self._products[cluster]))
                label = ledger.labels[ledger.label[rows[0]]]
            else:
                id_, label = self._as_written(ledger.rows.id.text(rows[0]))
            self._described[cluster] = {
                "id": id_,
                "label": label,
                "offers": int(ledger.live[rows].sum()),
            }
        return self._described[cluster]

    @cached_property
    def _id_text(self) -> Callable[[int], str]:
        return self.ledger.id_texts()

    def _as_written(self, offer: str) -> tuple[str, str]:
        hits = hits_with_ids(self._engine, self._view.name, [offer], _source=[NAMESPACE])
        sources = [hit.get("_source", {}) for hit in hits]
        id_, label = ([*values_at(sources, name), ""][0] for name in (PRODUCT_ID, PRODUCT_LABEL))
        return id_, label


def _stored(engine: Engine, view: View, partition: Partition) -> StoredLedger | None:
    """None too for a caller who has no right to it."""
    store, head = CatalogueStore(engine, view.source), None if partition.field else view.head
    with unless_forbidden():
        return StoredLedger.opened(store, partition.name, head)
    return None


def _whole(
    engine: Engine,
    view: View,
    partition: Partition,
    stored: StoredLedger | None,
    with_masters: bool,
) -> Visible:
    if stored is None or is_restricted(engine, view.name, view.indices):
        return Visible(engine, view, _from_the_offers(engine, view, partition), None)
    ledger = stored.segments.whole()
    reading = ThreadExecutor(engine), _scanner(view), partition, ledger.known
    is_current = stored.has_read(view.indices)
    changes = read_changes(*reading) if is_current else read_everything(*reading, len(ledger.rows))
    return Visible(engine, view, _without(ledger, changes), stored, with_masters=with_masters)


def _shows_fields(engine: Engine, view: View) -> bool:
    """A field that a role hides is missing from the mapping too, so the role is seldom read."""
    used = {PRODUCT_ID, PRODUCT_LABEL, PRODUCT_SCORE}.union(*view.clustered.recipe.roles.values())
    are_mapped = all(used <= index.fields.keys() for index in view.indices)
    return are_mapped or not hides_fields(engine, view.name, view.indices)


def _scanner(view: View) -> OfferScanner:
    return OfferScanner.of(view, view.clustered.recipe, None)


def _from_the_offers(engine: Engine, view: View, partition: Partition) -> Ledger:
    catalogue = view.clustered
    analysis = analysis_for(engine, view, catalogue.recipe, catalogue.analyzer, may_create=False)
    scanner = OfferScanner.of(view, catalogue.recipe, analysis)
    ledger = Ledger.unplaced(rows := scanner.read(ThreadExecutor(engine), partition.query))
    ledger.product, ledger.live = np.abs(rows.written_id), rows.written_id != 0
    ledger.score[:], ledger.representative[:] = score_of_stamps(rows.written_extras), True
    return ledger


def _without(ledger: Ledger, changes: Changes[Rows]) -> Ledger:
    """Without what has changed or gone. An offer stays if it has only moved to another index."""
    seen, rows = changes.seen, ledger.rows
    known, gone = ledger.rows_of(seen.key), ledger.rows_of(changes.gone)
    changed = known >= 0
    changed[changed] = rows.fingerprint[known[changed]] != seen.fingerprint[changed]
    moved_to = find(seen.identity, rows.identity[gone], np.flatnonzero(known < 0))
    ledger.live[np.append(gone[moved_to < 0], known[changed])] = False
    if (has_moved := moved_to >= 0).any():
        latest = np.arange(len(rows))
        both = Documents.joined([rows.documents(latest), seen.documents(moved_to[has_moved])])
        latest[gone[has_moved]] = len(rows) + np.arange(has_moved.sum())
        ledger.rows = replace(rows, indices=both.indices, **both.take(latest).columns)
    return ledger
