"""The topics of a collection of texts, with no engine."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from itertools import chain
from typing import Any, Self

import numpy as np
import regex

from clustercar.errors import InputError
from clustercar.hashing import stable_hash
from clustercar.text.excerpts import Text
from clustercar.text.languages import AUTO
from clustercar.text.markup import plain
from clustercar.text.segmentation import SCRIPTS, unspaced_words
from clustercar.text.tokens import Floats, Indices
from clustercar.topics.collection.bags import Bags, TermReader, counted, unit_vectors
from clustercar.topics.collection.model import MOST_POOLED, POOR_FIT, Model, Sample, most_sampled
from clustercar.topics.collection.settings import Constants, Settings
from clustercar.topics.synonyms import Synonyms

Vectors = Sequence[Any] | None
_WORD = regex.compile(r"\w+(?:['’.]\w+)*")
_UNSPACED = regex.compile(f"[{SCRIPTS}]")
_AT_ONCE, _FOR_THE_LANGUAGE = 10_000, 300


@dataclass(eq=False)
class TopicModel:
    """What `clustercar topics` does. A topic's number is its place in `topics_`, and -1 is none.

    >>> texts = ["printer paper jam", "paper jam in tray", "paper jam again"]
    >>> texts += ["password reset", "password reset mail", "another password reset"]
    >>> model = TopicModel().fit(texts)
    >>> [model.topics_[number]["label"] for number in model.predict(["jam", "my password"])]
    ['Paper Jam', 'Password Reset']
    """

    granularity: float = 1.0
    language: str = AUTO
    exclude_labels: Sequence[str] = ()
    stop_words: Sequence[str] = ()
    label_filters: Sequence[str] = ()
    synonyms: Synonyms = ()
    constants: Constants = field(default=Constants(), repr=False)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def fit(self, texts: Iterable[Text], y: None = None, *, vectors: Vectors = None) -> Self:
        """Each text is a string or a document's several fields. Their order changes no topic."""
        texts, rows = _checked(texts, vectors)
        chosen = _in_hash_order(texts)[: most_sampled(rows.shape[1])]
        sampled = [texts[at] for at in chosen]
        heads = [" ".join(each) for each in sampled[:_FOR_THE_LANGUAGE]]
        reader = TermReader.for_texts(heads, Settings(**self.get_params()), stems=True)
        bags = _bags(sampled, rows[chosen], reader)
        self._model = Model.found_on(Sample(bags, sampled), reader)
        self._waiting: tuple[list[list[str]], Bags] = [], bags.take(chosen[:0])
        branch, rest = np.empty(len(texts), np.intp), np.delete(np.arange(len(texts)), chosen)
        branch[chosen] = self._model.place(bags)[0]
        branch[rest] = self._placed([texts[at] for at in rest], rows[rest])[0]
        self._sizes, self._last = Counter(branch.tolist()), branch
        return self

    def fit_predict(
        self, texts: Iterable[Text], y: None = None, *, vectors: Vectors = None
    ) -> Indices:
        return self.fit(texts, vectors=vectors).labels_

    def partial_fit(
        self, texts: Iterable[Text], y: None = None, *, vectors: Vectors = None
    ) -> Self:
        """Place further texts. Enough of them on a new subject found a topic."""
        if not hasattr(self, "_model"):
            return self.fit(texts, vectors=vectors)
        texts, rows = _checked(texts, vectors)
        (branch, fit), known = self._placed(texts, rows), len(self._model.centroids)
        poor = np.flatnonzero(fit < POOR_FIT)
        pooled = [*self._waiting[0], *(texts[at] for at in poor[:MOST_POOLED])]
        new = _bags(pooled[len(self._waiting[0]) :], rows[poor[:MOST_POOLED]], self._model.reader)
        bags = Bags.joined([self._waiting[1], new])
        if len(poor) and len(pooled) >= self._model.fewest_founders:
            order = _in_hash_order(pooled)
            pool = Sample(bags.take(order), [pooled[at] for at in order])
            self._model = self._model.with_topics_among(pool, str(known))
            again = self._placed([texts[at] for at in poor], rows[poor])[0]
            branch[poor] = np.where(again >= known, again, branch[poor])
        waiting = np.flatnonzero(self._model.place(bags)[0] < 0)[-MOST_POOLED:]
        self._waiting = [pooled[at] for at in waiting], bags.take(waiting)
        self._sizes, self._last = self._sizes + Counter(branch.tolist()), branch
        return self

    def predict(self, texts: Iterable[Text], *, vectors: Vectors = None) -> Indices:
        """It changes nothing."""
        return self._numbers(self._placed(*_checked(texts, vectors))[0])

    @property
    def labels_(self) -> Indices:
        """Of the texts of the last `fit` or `partial_fit`."""
        return self._numbers(self._last)

    @property
    def topics_(self) -> list[dict[str, Any]]:
        """Each with its id, label, phrases, parent and size. One that was merged away is empty."""
        tree, sizes = self._fitted.tree, Counter[int]()
        for branch, number in enumerate(self._numbers(np.arange(len(tree.topics))).tolist()):
            sizes[number] += self._sizes[branch]
        return [tree.described(x.id) | {"size": sizes[at]} for at, x in enumerate(tree.topics)]

    def rename(self, topic: int, label: str) -> Self:
        renamed = self._fitted.tree.renamed(self._id(topic), label)
        self._model = replace(self._model, tree=renamed)
        return self

    def merge(self, topic: int, other: int) -> Self:
        merged = self._fitted.tree.merged(self._id(topic), self._id(other))
        self._model = replace(self._model, tree=merged)
        return self

    @property
    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise InputError("This TopicModel has seen no texts. Call `fit` first.")
        return self._model

    def _id(self, topic: int) -> str:
        if topic not in range(len(topics := self._fitted.tree.topics)):
            raise InputError(f"There is no topic {topic!r}. The model has {len(topics)}, from 0.")
        return topics[topic].id

    def _numbers(self, branch: Indices) -> Indices:
        tree = self._fitted.tree
        places = {each.id: at for at, each in enumerate(tree.branches)}
        return np.array([*(places[each.id] for each in tree.topics), -1])[branch]

    def _placed(self, texts: list[list[str]], rows: Floats) -> tuple[Indices, Floats]:
        model, starts = self._fitted, range(0, max(len(texts), 1), _AT_ONCE)
        parts = (slice(at, at + _AT_ONCE) for at in starts)
        found = [model.place(_bags(texts[each], rows[each], model.reader)) for each in parts]
        return np.concatenate([x[0] for x in found]), np.concatenate([x[1] for x in found])


def _checked(texts: Iterable[Text], vectors: Vectors) -> tuple[list[list[str]], Floats]:
    if isinstance(texts, str):
        raise InputError("texts must have one entry for each document, and not be one string.")
    listed = [list(each) if isinstance(each, list | tuple) else [each] for each in texts]
    for position, own in enumerate(listed):
        if not all(isinstance(each, str) for each in own):
            raise InputError(
                f"texts[{position}] must be a string or a list of strings: {own!r:.80}."
            )
    if vectors is not None and len(vectors) != len(listed):
        raise InputError(f"vectors has {len(vectors)} entries, but there are {len(listed)} texts.")
    return listed, unit_vectors([None] * len(listed) if vectors is None else list(vectors))  # type: ignore[return-value]


def _in_hash_order(texts: list[list[str]]) -> Indices:
    return np.argsort(np.array([stable_hash(*each) for each in texts], np.int64), kind="stable")


def _bags(texts: list[list[str]], rows: Floats, reader: TermReader) -> Bags:
    chunks = (plain(" ".join(each)).split() for each in texts)
    return reader.bags(*counted(Counter(chain(*map(_words, each))) for each in chunks), rows)


@lru_cache(maxsize=100_000)
def _words(chunk: str) -> list[str]:
    """Much as the engine's standard analyzer finds them, but whole in scripts without spaces."""
    words = _WORD.findall(chunk.replace("İ", "i").lower())
    return [
        x for word in words for x in (unspaced_words(word) if _UNSPACED.search(word) else [word])
    ]
