"""All that is known of one partition: its offers, and the product of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.learnt import Learnt
from clustercar.catalogue.ledger.rows import FOLLOWS_THE_DOCUMENT, Rows
from clustercar.catalogue.ledger.stamps import SCORE_STEPS, label_stamp, product_text
from clustercar.engine.client import Json
from clustercar.jobs.changes.finding import Known
from clustercar.jobs.changes.keys import Keys, find
from clustercar.jobs.changes.ragged import Places
from clustercar.offers.clustering import Clustering
from clustercar.offers.collection import Offers, in_use
from clustercar.offers.score.fixed_statistics import Statistics

NO_LABEL = NOT_SKIPPED = -1
# Each column of an offer's placement, with what it holds until the offer is placed.
PLACEMENT = {
    "product": np.int64(0),
    "score": np.int16(0),
    "representative": np.False_,
    "label": np.int32(NO_LABEL),
}
BLANKS = PLACEMENT | {"live": np.True_, "skip_reason": np.int32(NOT_SKIPPED), "master": np.int8(0)}
MASTER, FORMER_MASTER = 1, 2
_DEAD_SHARE = 0.25
_REMEMBERED = 10_000


@dataclass(frozen=True)
class Rest:
    """What a part of a ledger knows of the products that it lacks."""

    indices: set[str]
    holds: Callable[[Keys], NDArray[np.bool_]]


@dataclass
class Ledger:
    """Rows are only appended, and die in place, so that their numbers hold throughout a run."""

    rows: Rows
    live: NDArray[np.bool_]
    product: Keys
    """0 until the offer is placed, and negative until its product has an id."""
    score: NDArray[np.int16]
    representative: NDArray[np.bool_]
    label: NDArray[np.int32]
    skip_reason: NDArray[np.int32]
    """Why the offer could not be written as it now stands, as a place in `reasons`."""
    master: NDArray[np.int8]
    """A master's row stands for a known product. It is not live, since it is no offer."""
    labels: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    unsummarised: Keys = field(default_factory=lambda: np.empty(0, np.int64))
    """Products whose summary may be out of date."""
    departed: Keys = field(default_factory=lambda: np.empty(0, np.int64))
    """Offers that have left, oldest first, as runs of identity, product, score and flag."""
    learnt: Learnt = field(default_factory=Learnt)
    statistics: Statistics | None = None
    rest: Rest | None = None
    """Set where this is only a part, which has each of its products whole."""

    @classmethod
    def unplaced(cls, rows: Rows) -> "Ledger":
        blank: Json = {name: np.full(len(rows), value) for name, value in BLANKS.items()}
        return cls(rows, **blank)

    @property
    def living(self) -> Places:
        return np.flatnonzero(self.live)

    @property
    def masters(self) -> Places:
        return np.flatnonzero(self.master == MASTER)

    @property
    def holders(self) -> Places:
        """The rows that keep a product present: masters and living offers."""
        return np.append(self.masters, self.living)

    @property
    def needed(self) -> Places:
        """A former master is kept until its product's summary is gone."""
        is_needed = self.live | (self.master == MASTER)
        former = np.flatnonzero(self.master == FORMER_MASTER)
        is_needed[former] = np.isin(self.product[former], self.unsummarised)
        return np.flatnonzero(is_needed)

    @property
    def fixed(self) -> Statistics | None:
        """A whole ledger is counted as it stands."""
        return self.statistics if self.rest else None

    @property
    def known(self) -> Known:
        return Known([(self.rows, self.living)])

    @property
    def master_ids(self) -> dict[int, str]:
        rows = np.flatnonzero(self.master)
        return dict(zip(self.product[rows].tolist(), self.rows.id.texts(rows), strict=True))

    def id_texts(self) -> Callable[[int], str]:
        """What spells a product's id."""
        own = self.master_ids
        return lambda product: own.get(product) or product_text(product)

    @property
    def indices_in_use(self) -> set[str]:
        own = {self.rows.indices[number] for number in np.unique(self.rows.index[self.live])}
        return own | self.rest.indices if self.rest else own

    def rows_of(self, keys: Keys) -> Places:
        return find(self.rows.key, keys, self.living)

    def offers(self, rows: Places) -> Offers:
        """Only living offers have a shop: a former one must not count as its offer of a product."""
        offers = self.rows.offers(rows)
        offers.merchants[~self.live[rows]] = 0
        return offers

    def members(self, product: int) -> Places:
        return np.flatnonzero(self.live & (self.product == product))

    def append(self, rows: Rows) -> Places:
        """Add offers without a product, and return their places."""
        first = len(self.rows)
        if len(rows):
            self.rows = Rows.joined([self.rows, rows]) if first else rows
            for name, value in BLANKS.items():
                setattr(self, name, np.append(getattr(self, name), np.full(len(rows), value)))
        return np.arange(first, len(self.rows))

    def copy_placement(self, origins: Places, targets: Places) -> None:
        for name in PLACEMENT:
            getattr(self, name)[targets] = getattr(self, name)[origins]

    def retire(self, rows: Places) -> None:
        """Let offers die, but remember their products, since most are only out of stock."""
        self.live[rows] = False
        rows = rows[self.product[rows] > 0]
        self.touch(self.product[rows])
        placement = (self.product[rows], self.score[rows], self.representative[rows])
        table = np.vstack(
            [self.departures, np.column_stack([self.rows.identity[rows], *placement])]
        )
        self.departed = table.ravel()

    @property
    def departures(self) -> Keys:
        return self.departed.reshape(-1, 4)

    def new_product(self) -> int:
        """A number for a product that has no id yet."""
        return int(self.product.min(initial=0)) - 1

    def touch(self, products: Any) -> None:
        self.unsummarised = np.union1d(self.unsummarised, products[products > 0])

    def clustering(self, rows: Places) -> tuple[Keys, Clustering]:
        """The placed rows' products as dense numbers, and the product behind each number."""
        placed = self.product[rows] != 0
        products, first, numbers = np.unique(
            self.product[rows][placed], return_index=True, return_inverse=True
        )
        # Numbered by first row and not by id, so that a tie never depends on an index's name.
        order = np.argsort(first)
        cluster = np.full(len(rows), -1, np.int32)
        cluster[placed] = np.argsort(order)[numbers]
        score = (self.score[rows] / SCORE_STEPS).astype(np.float32)
        known = Clustering(cluster, score, self.representative[rows])
        return products[order], known

    def products_of(self, found: Clustering, products: Keys) -> Keys:
        """The reverse of `clustering`, with a new product for each cluster that was founded."""
        founded = max(0, int(found.cluster.max()) + 1 - len(products))
        return np.append(products, self.new_product() - np.arange(founded))[found.cluster]

    def stamps(self) -> Keys:
        """What `written_extras` is for each row once its document is up to date."""
        by_label = np.array([*map(label_stamp, self.labels), 0], np.int64)
        return by_label[self.label] + self.score

    def unwritten(self) -> Places:
        """The offers that differ from their rows, and are worth trying."""
        return np.flatnonzero(self.differing() & (self.skip_reason == NOT_SKIPPED))

    def skipped(self) -> Places:
        were_skipped = np.flatnonzero(self.skip_reason != NOT_SKIPPED)
        return were_skipped[self.take(were_skipped).differing()]

    def skip(self, reasons: dict[int, str]) -> None:
        """Note why some rows were not written, and forget the reasons that no row has any more."""
        earlier = np.flatnonzero(self.live & (self.skip_reason != NOT_SKIPPED)).tolist()
        reasons = {row: self.reasons[self.skip_reason[row]] for row in earlier} | reasons
        numbers = {reason: n for n, reason in enumerate(dict.fromkeys(reasons.values()))}
        self.reasons, self.skip_reason[:] = list(numbers), NOT_SKIPPED
        self.skip_reason[list(reasons)] = [numbers[reason] for reason in reasons.values()]

    def differing(self) -> NDArray[np.bool_]:
        differs = np.abs(self.rows.written_id) != self.product
        differs |= self.rows.written_extras != self.stamps()
        return np.asarray(self.live & differs)

    def compacted(self) -> "Ledger":
        """Without the dead rows, once there are enough to repay storing everything anew."""
        if not self.rest:
            self.departed = self.departures[-max(_REMEMBERED, len(self.rows)) :].ravel()
        needed = self.needed
        return self if len(needed) >= (1 - _DEAD_SHARE) * len(self.rows) else self.take(needed)

    def take(self, rows: Places) -> "Ledger":
        kept: Json = {name: getattr(self, name)[rows] for name in BLANKS}
        labels, kept["label"] = in_use(self.labels, kept["label"])
        return replace(
            self, rows=self.rows.take(rows).without_unused_terms(), labels=labels, **kept
        )

    def copy(self) -> "Ledger":
        """It shares only what never changes."""
        following = {name: getattr(self.rows, name).copy() for name in FOLLOWS_THE_DOCUMENT}
        own: Json = {name: getattr(self, name).copy() for name in (*BLANKS, "labels", "departed")}
        return replace(self, rows=replace(self.rows, **following), **own)

    @classmethod
    def joined(cls, parts: Sequence["Ledger"]) -> "Ledger":
        """Only their rows."""
        own: Json = {
            name: np.concatenate([getattr(each, name) for each in parts]) for name in BLANKS
        }
        for column, names in (("label", "labels"), ("skip_reason", "reasons")):
            lists = [getattr(each, names) for each in parts]
            earlier = np.cumsum([0, *map(len, lists[:-1])]).repeat(
                [len(each.rows) for each in parts]
            )
            own[column] += earlier * (own[column] >= 0)
            own[names] = list(chain.from_iterable(lists))
        return cls(Rows.joined(each.rows for each in parts), **own)
