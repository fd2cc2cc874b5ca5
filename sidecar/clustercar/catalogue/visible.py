"""The clustered offers of a partition that the caller can fetch right now.

Hidden offers are dropped before anything is counted, so no weight or label tells of them. Only for
a caller who sees all is a question answered by its neighbours and the stored statistics.
"""

from collections.abc import Callable
from functools import cached_property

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
from clustercar.engine.errors import RefusalError
from clustercar.engine.scan import hits_with_ids
from clustercar.engine.source import values_at
from clustercar.jobs.access import as_shown, is_restricted
from clustercar.jobs.changes.finding import Changes, are_unchanged, read_again, read_changes
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.executors.threads import ThreadExecutor
from clustercar.names import NAMESPACE, PRODUCT_ID, PRODUCT_LABEL
from clustercar.offers.explanation import Candidate, Explainer

Concerned = Callable[[SegmentedLedger], Keys]
"""Picks the products that a question is about."""


class Visible:
    def __init__(
        self, engine: Engine, view: View, partition: Partition, concerned: Concerned | None = None
    ) -> None:
        self._engine, self._view = as_shown(engine, view.indices), view
        stored = self._stored(partition, concerned)
        self.ledger = ledger = stored or self._from_the_offers(partition)
        self._has_labels = stored is not None
        self.rows = ledger.rows.in_hash_order(ledger.holders if concerned else ledger.living)
        self._products, self.clustering = ledger.clustering(self.rows)
        self.offers, settings = ledger.rows.offers(self.rows), view.clustered.recipe.settings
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
            if self._has_labels:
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

    def _stored(self, partition: Partition, concerned: Concerned | None) -> Ledger | None:
        """The ledger, less what the caller cannot see; None for one who has no right to it."""
        engine, view = self._engine, self._view
        if is_restricted(engine, view.name, view.indices):
            return None
        scanner, executor = (
            OfferScanner.of(view, view.clustered.recipe, None),
            ThreadExecutor(engine),
        )
        try:
            stored = StoredLedger.opened(CatalogueStore(engine, view.source), partition.name)
        except RefusalError as error:
            if error.status != 403:
                raise
            return None
        if stored is None:
            return Ledger.unplaced(scanner.columns(engine, []))
        if concerned and view.whole and stored.segments.statistics:
            ledger = stored.segments.products(concerned(stored.segments))
            if are_unchanged(engine, view.name, partition, ledger.known):
                return ledger
            return _without(ledger, read_again(executor, scanner, partition, ledger.known))
        ledger = stored.segments.whole()
        return _without(ledger, read_changes(executor, scanner, partition, ledger.known))

    def _from_the_offers(self, partition: Partition) -> Ledger:
        engine, view, catalogue = self._engine, self._view, self._view.clustered
        analysis = analysis_for(
            engine, view, catalogue.recipe, catalogue.analyzer, may_create=False
        )
        scanner = OfferScanner.of(view, catalogue.recipe, analysis)
        ledger = Ledger.unplaced(rows := scanner.read(ThreadExecutor(engine), partition.query))
        ledger.product, ledger.live = np.abs(rows.written_id), rows.written_id != 0
        ledger.score[:], ledger.representative[:] = score_of_stamps(rows.written_extras), True
        return ledger


def _without(ledger: Ledger, changes: Changes[Rows]) -> Ledger:
    known = ledger.rows_of(changes.seen.key)
    changed = known >= 0
    changed[changed] = ledger.rows.fingerprint[known[changed]] != changes.seen.fingerprint[changed]
    ledger.live[np.append(ledger.rows_of(changes.gone), known[changed])] = False
    return ledger
