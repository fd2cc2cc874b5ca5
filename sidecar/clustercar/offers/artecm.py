"""The library's entry point for offers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clustercar.errors import InputError
from clustercar.offers.clustering import extend
from clustercar.offers.collection import Offers, is_missing
from clustercar.offers.labels import labels
from clustercar.offers.matcher import NOTHING, UNPLACED, Clustering
from clustercar.offers.settings import Settings

Column = Iterable[object] | None


@dataclass(frozen=True)
class _Partition:
    offers: Offers
    titles: list[str]
    clustering: Clustering = NOTHING
    products: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """The number that callers see, for each of the partition's own clusters."""


class ArteCM:
    """Groups offers into products by their titles, after Carullo et al. (2008).

    >>> titles = ["Norvik K200 kettle 1.7L", "Kettle NORVIK K-200 1,7 l", "Norvik T40 toaster"]
    >>> ArteCM().fit_predict(titles).tolist()
    [0, 0, 1]

    After fitting, `labels_` holds the product number of each offer of the last call and `scores_`
    how well it fits there.
    """

    def __init__(
        self, similarity: str = "product", epsilon: float | None = None, eta: float | None = None
    ) -> None:
        Settings(similarity, epsilon, eta)
        self.similarity, self.epsilon, self.eta = similarity, epsilon, eta
        self._partitions: dict[object, _Partition] = {}

    def __repr__(self) -> str:
        return f"ArteCM({', '.join(f'{k}={v!r}' for k, v in self.get_params().items())})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"similarity": self.similarity, "epsilon": self.epsilon, "eta": self.eta}

    def set_params(self, **params: Any) -> Self:
        vars(self).update(vars(Settings(**self.get_params() | params)))
        return self

    def fit(self, titles: Iterable[str | None], y: object = None, **columns: Column) -> Self:
        """Forget earlier offers and cluster these. `columns` are those of `partial_fit`."""
        fitted = type(self)(**self.get_params()).partial_fit(titles, **columns)
        vars(self).update(vars(fitted))
        return self

    def fit_predict(
        self, titles: Iterable[str | None], y: object = None, **columns: Column
    ) -> NDArray[np.int64]:
        return self.fit(titles, **columns).labels_

    def partial_fit(
        self,
        titles: Iterable[str | None],
        y: object = None,
        *,
        merchants: Column = None,
        identifiers: Column = None,
        partitions: Column = None,
    ) -> Self:
        """Add offers. Earlier offers keep their products."""
        texts, following = _texts(titles), self.n_clusters_
        found, scores = np.zeros(len(texts), np.int64), np.zeros(len(texts), np.float32)
        for key, (rows, part) in self._batches(texts, merchants, identifiers, partitions).items():
            placed = self._place(part)
            added = int(placed.cluster.max()) + 1 - len(part.products)
            products = np.concatenate([part.products, following + np.arange(added)])
            following += added
            self._partitions[key] = _Partition(part.offers, part.titles, placed, products)
            found[rows] = products[placed.cluster[-len(rows) :]]
            scores[rows] = placed.score[-len(rows) :]
        self.labels_, self.scores_ = found, scores
        return self

    def predict(
        self,
        titles: Iterable[str | None],
        *,
        merchants: Column = None,
        identifiers: Column = None,
        partitions: Column = None,
    ) -> NDArray[np.int64]:
        """The products that `partial_fit` would put these offers in, with -1 for a new one."""
        if not hasattr(self, "labels_"):
            raise InputError("This ArteCM has no offers yet. Call fit or partial_fit first.")
        texts = _texts(titles)
        found = np.zeros(len(texts), np.int64)
        for rows, part in self._batches(texts, merchants, identifiers, partitions).values():
            cluster = self._place(part).cluster[-len(rows) :]
            found[rows] = np.append(part.products, UNPLACED)[cluster.clip(max=len(part.products))]
        return found

    @property
    def n_clusters_(self) -> int:
        return sum(len(part.products) for part in self._partitions.values())

    def names(self) -> list[str]:
        """A readable name for each product, by its number."""
        names: dict[int, str] = {}
        for part in self._partitions.values():
            asked = range(len(part.products))
            found = labels(part.offers, part.clustering, part.titles.__getitem__, asked)
            names.update(zip(part.products.tolist(), found, strict=True))
        return [names[product] for product in range(len(names))]

    def _place(self, part: _Partition) -> Clustering:
        known = part.clustering.with_room_for(len(part.offers) - len(part.clustering.cluster))
        return extend(part.offers, Settings(**self.get_params()), known)

    def _batches(
        self, titles: list[str], merchants: Column, identifiers: Column, partitions: Column
    ) -> dict[object, tuple[list[int], _Partition]]:
        """For each partition, its rows among the titles, and itself with them appended."""
        shops = _column("merchants", merchants, len(titles))
        codes = _column("identifiers", identifiers, len(titles))
        rows_of: dict[object, list[int]] = {}
        for row, key in enumerate(_column("partitions", partitions, len(titles)) or titles):
            rows_of.setdefault(None if partitions is None or is_missing(key) else key, []).append(
                row
            )
        batches = {}
        for key, rows in rows_of.items():
            own = [titles[row] for row in rows]
            extras = (column and [column[row] for row in rows] for column in (shops, codes))
            part = _Partition(Offers.from_titles(own, *extras), own)
            if old := self._partitions.get(key):
                offers = old.offers.followed_by(part.offers)
                part = _Partition(offers, old.titles + own, old.clustering, old.products)
            batches[key] = rows, part
        return batches


def _texts(titles: Iterable[str | None]) -> list[str]:
    if isinstance(titles, str | bytes) or getattr(titles, "ndim", 1) != 1:
        raise InputError("Give the titles as a list or one column, with one string for each offer.")
    texts: list[Any] = list(titles)
    for row, title in enumerate(texts):
        if not isinstance(title, str):
            if not is_missing(title):
                raise InputError(f"Title {row} is of type {type(title).__name__}, not a string.")
            texts[row] = ""
    return texts


def _column(name: str, values: Column, size: int) -> list[object] | None:
    if values is None:
        return None
    column = list(values)
    if len(column) != size:
        raise InputError(f"There are {size} titles but {len(column)} {name}: give one for each.")
    return column
