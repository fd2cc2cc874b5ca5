"""The library's entry point for offers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from clustercar.errors import InputError
from clustercar.evaluation.metrics import scores as measured
from clustercar.library.archive import read_archive, write_archive
from clustercar.library.columns import (
    Column,
    Pairs,
    column_of,
    details_of,
    is_missing,
    label_names,
    texts_of,
    verdicts_of,
)
from clustercar.library.growing import GrowingPartition
from clustercar.library.partition import Partition
from clustercar.offers.clustering import extend
from clustercar.offers.collection import Offers
from clustercar.offers.details import CATEGORY, as_text, with_details
from clustercar.offers.labels import labels
from clustercar.offers.matcher import NOTHING, UNPLACED, Clustering
from clustercar.offers.rules import checked_rules, read_rules
from clustercar.offers.settings import Settings


class ArteCM:
    """Groups offers into products by their titles, after Carullo et al. (2008).

    >>> titles = ["Norvik K200 kettle 1.7L", "Kettle NORVIK K-200 1,7 l", "Norvik T40 toaster"]
    >>> ArteCM().fit_predict(titles).tolist()
    [0, 0, 1]

    After fitting, `labels_` holds the product number of each offer of the last call and `scores_`
    the probability at which it joined there.
    """

    def __init__(
        self,
        similarity: str = "product",
        epsilon: float | None = None,
        eta: float | None = None,
        rules: str | Path | Sequence[dict[str, Any]] | None = None,
    ) -> None:
        listed = read_rules(Path(rules)) if isinstance(rules, str | Path) else rules or ()
        self._rules = checked_rules(listed)
        Settings(similarity, epsilon, eta, self._rules)
        self.similarity, self.epsilon, self.eta, self.rules = similarity, epsilon, eta, rules
        self._partitions: dict[object, GrowingPartition] = {}

    def __repr__(self) -> str:
        return f"ArteCM({', '.join(f'{k}={v!r}' for k, v in self.get_params().items())})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("similarity", "epsilon", "eta", "rules")}

    def set_params(self, **params: Any) -> Self:
        changed = type(self)(**self.get_params() | params)
        vars(self).update(changed.get_params(), _rules=changed._rules)
        return self

    def fit(self, titles: Iterable[str | None], y: Column = None, **columns: Any) -> Self:
        """Forget earlier offers and cluster these. `columns` are those of `partial_fit`."""
        fitted = self._unfitted().partial_fit(titles, y, **columns)
        vars(self).update(vars(fitted))
        return self

    def fit_predict(
        self, titles: Iterable[str | None], y: Column = None, **columns: Any
    ) -> NDArray[np.int64]:
        return self.fit(titles, y, **columns).labels_

    def partial_fit(
        self,
        titles: Iterable[str | None],
        y: Column = None,
        *,
        pairs: Pairs = None,
        partitions: Column = None,
        **fields: Any,
    ) -> Self:
        """Add offers. Earlier offers keep their products.

        `y` names the products of some offers, with None or -1 for the others. Each of `pairs` is
        two positions among these titles and whether they are one product. Both bind, and teach.
        `fields` are `merchants`, `identifiers`, `brands`, `descriptions`, `prices`, `currencies`
        and `categories`, each a column, and `attributes`, a dict of columns.
        """
        texts, following = texts_of(titles), self.n_clusters_
        found, scores = np.zeros(len(texts), np.int64), np.zeros(len(texts), np.float32)
        batches = self._batches(texts, fields, partitions, y, pairs)
        # All are placed before any is kept, so that a refusal changes nothing.
        placed = [(key, rows, *self._placed(key, new)) for key, (rows, new) in batches.items()]
        for key, rows, part, clustering in placed:
            added = max(0, int(clustering.cluster.max()) + 1 - len(part.products))
            products = np.concatenate([part.products, following + np.arange(added)])
            following += added
            self._partitions[key] = replace(part, products=products)
            found[rows], scores[rows] = products[clustering.cluster], clustering.score
        self.labels_, self.scores_ = found, scores
        return self

    def predict(
        self,
        titles: Iterable[str | None],
        *,
        partitions: Column = None,
        **fields: Any,
    ) -> NDArray[np.int64]:
        """The products that `partial_fit` would put these offers in, with -1 for a new one."""
        if not hasattr(self, "labels_"):
            raise InputError("This ArteCM has no offers yet. Call fit or partial_fit first.")
        texts = texts_of(titles)
        found = np.zeros(len(texts), np.int64)
        for key, (rows, new) in self._batches(texts, fields, partitions).items():
            part, clustering = self._placed(key, new)
            cluster = clustering.cluster.clip(max=len(part.products))
            found[rows] = np.append(part.products, UNPLACED)[cluster]
        return found

    @property
    def n_clusters_(self) -> int:
        return sum(len(part.products) for part in self._partitions.values())

    def names(self) -> list[str]:
        """A readable name for each product, by its number."""
        names: dict[int, str] = {}
        for part in self._partitions.values():
            asked, whole = range(len(part.products)), part.whole
            found = labels(whole.offers, whole.clustering, whole.titles.__getitem__, asked)
            names.update(zip(part.products.tolist(), found, strict=True))
        return [names[product] for product in range(len(names))]

    def score(
        self,
        titles: Iterable[str | None],
        y: Column = None,
        *,
        partitions: Column = None,
        **fields: Any,
    ) -> float:
        """The pair F1 against `y` of these offers, clustered alone with what has been learnt."""
        texts = texts_of(titles)
        if not any(truth := label_names(y, len(texts)) or []):
            raise InputError("`score` needs `y`, the true product of at least some offers.")
        found = np.zeros(len(texts), np.int64)
        for key, (rows, part) in self._batches(texts, fields, partitions).items():
            model = (
                self._partitions[key].parts[0].models.in_use if key in self._partitions else None
            )
            placed = extend(part.offers, self._settings, NOTHING.with_room_for(len(rows)), model)
            found[rows] = found.max() + 1 + placed.cluster
        is_known = np.array(truth) != ""
        return measured(np.array(truth)[is_known], found[is_known]).pair_f1

    def save(self, path: str | Path) -> None:
        """The offers, their products and what was learnt. The file holds no pickle."""
        results = {name: each for name, each in vars(self).items() if name.endswith("_")}
        params = self.get_params() | {"rules": msgspec.to_builtins(self._rules) or None}
        write_archive(Path(path), params, results, self._partitions)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        params, results, partitions = read_archive(Path(path))
        loaded = cls(**params)
        vars(loaded).update(results, _partitions=partitions)
        return loaded

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is there to be imported."""
        from sklearn.utils import InputTags, Tags, TargetTags

        inputs = InputTags(one_d_array=True, string=True)
        return Tags("clusterer", TargetTags(required=False), input_tags=inputs)

    @property
    def _settings(self) -> Settings:
        return Settings(self.similarity, self.epsilon, self.eta, self._rules)

    def _placed(self, key: object, new: Partition) -> tuple[GrowingPartition, Clustering]:
        return self._partitions.get(key, GrowingPartition()).with_offers(new, self._settings)

    def _unfitted(self) -> Self:
        unfitted = copy(self)
        unfitted._partitions = {}
        return unfitted

    def _batches(
        self,
        titles: list[str],
        fields: dict[str, Any],
        partitions: Column,
        y: Column = None,
        pairs: Pairs = None,
    ) -> dict[object, tuple[list[int], Partition]]:
        """For each partition, its rows among the titles, and their offers."""
        size, rows_of = len(titles), defaultdict[object, list[int]](list)
        columns = details_of(fields, size)
        names, verdicts = label_names(y, size) or [""] * size, verdicts_of(pairs, size)
        keys = column_of("partitions", partitions, size) or [None] * size
        keys = keys if partitions is None else [None if is_missing(key) else key for key in keys]
        if any(rule.category for rule in self._rules):
            columns.setdefault(CATEGORY, [() if key is None else (as_text(key),) for key in keys])
        for a, b in verdicts.pairs[verdicts.same].tolist():
            if keys[a] != keys[b]:
                raise InputError(f"Titles {a} and {b} are in two partitions, and are never joined.")
        for row, key in enumerate(keys):
            rows_of[key].append(row)
        batches = {}
        for key, rows in rows_of.items():
            own = [titles[row] for row in rows]
            cells = {role: [column[row] for row in rows] for role, column in columns.items()}
            judged = verdicts.among(np.array(rows)) if len(verdicts) else verdicts
            part = Partition.of(
                with_details(Offers.from_titles(own), cells),
                own,
                [names[row] for row in rows],
                judged,
            )
            batches[key] = rows, part
        return batches
