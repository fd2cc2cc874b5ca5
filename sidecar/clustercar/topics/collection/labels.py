"""OSFC's noun phrases as the labels of topics, and of their parents."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from clustercar.text.detection import languages_of
from clustercar.text.excerpts import Text
from clustercar.text.languages import named_language
from clustercar.text.tags import ARTICLE, BREAK, NOUN, NUMBER
from clustercar.text.tokens import Indices, Mask, Tokens
from clustercar.text.words import CAPITAL
from clustercar.topics.candidates import candidates
from clustercar.topics.collection.settings import Settings
from clustercar.topics.constants import FITTED
from clustercar.topics.grouping import known_names
from clustercar.topics.labels import Labeller
from clustercar.topics.roles import roles_in
from clustercar.topics.window import read_window

_TEXTS_READ, _LEAST_OF_A_TOPIC, _MOST_OF_A_TOPIC = 4_000, 12, 150
_MAX_WORDS, _PHRASES, _CONSIDERED = 4, 5, 40
_LEAST_USES_OF_A_NAME, _MORE_CAPITALS = 3, 0.3
_FURTHER_PHRASE_WORTH, _SECOND_SUBJECT_SHARE, _LEAST_SECOND_WORTH = 0.1, 0.5, 0.07


class Phrasebook:
    """The phrases in some texts of each topic. A text stands for as many as were not read."""

    def __init__(self, texts: Sequence[Text], topic: Indices, settings: Settings) -> None:
        sizes = np.bincount(topic + 1)
        quota = np.clip(_TEXTS_READ // len(sizes), _LEAST_OF_A_TOPIC, _MOST_OF_A_TOPIC)
        order = np.argsort(topic, kind="stable")
        rank = np.arange(len(topic)) - topic[order].searchsorted(topic[order])
        read = order[rank < quota]
        self._topic, self._weight = topic[read], np.maximum(sizes / quota, 1)[topic[read] + 1]
        chosen = [texts[row] for row in read.tolist()]
        heads = [text if isinstance(text, str) else " ".join(text) for text in chosen]
        window = read_window(
            chosen,
            "",
            languages_of(heads, [named_language(settings.language)] * len(heads)),
            excluded=(*settings.exclude_labels, *settings.stop_words),
            synonyms=tuple(settings.synonyms),
        )
        window = replace(window, tokens=_with_names_as_nouns(window.tokens))
        roles, self._labeller = roles_in(window), Labeller(window.tokens, settings.label_filters)
        # As in a small window, two texts make a phrase, since each topic has only a few here.
        self._phrases = candidates(window, roles, self._labeller, _MAX_WORDS, least_holders=2)
        self._names = names = known_names(self._phrases, roles, False, FITTED)
        hits = names.hits[: names.bounds[-1]]
        shape = len(names.appeal), len(read)
        self._holders = sparse.csr_array((np.ones(len(hits)), hits, names.bounds), shape)
        self._by_text, self._totals = self._holders.T.tocsr(), self._holders @ self._weight
        self._appeal = (names.appeal + names.label_appeal) / 2

    def of(self, groups: Sequence[Sequence[int]], taken: Iterable[str]) -> list[tuple[str, ...]]:
        """For each group of topics its label and further phrases. No two labels are alike."""
        ranked = [self._ranked(np.isin(self._topic, each)) for each in groups]
        labels, used = dict[int, str](), {label.casefold() for label in taken}
        senses = set[int]()
        # The group that a phrase suits best gets it.
        bids = sorted((-worth, at, name) for at, own in enumerate(ranked) for name, worth in own)
        for negative_worth, at, name in bids:
            if at not in labels and self._names.senses[name] not in senses:
                label = self._label(name, -negative_worth, np.isin(self._topic, groups[at]))
                if label.casefold() not in used:
                    labels[at] = label
                    used.add(label.casefold())
                    senses.add(self._names.senses[name])
        for at in sorted(set(range(len(groups))) - labels.keys()):
            labels[at] = _numbered(self._shown(ranked[at][0][0]) if ranked[at] else "Topic", used)
            used.add(labels[at].casefold())
        return [(labels[at], *self._further(own)) for at, own in enumerate(ranked)]

    def _ranked(self, is_member: Mask, uncovered: Mask | None = None) -> list[tuple[int, float]]:
        """The best names with their worth: true of many members, and of few others."""
        counted = is_member if uncovered is None else uncovered
        own = self._by_text[counted]
        share = self._weight[counted] @ own / max(self._weight[is_member].sum(), 1)
        precision = self._weight[is_member] @ self._by_text[is_member] / self._totals
        worth = self._appeal * share * precision * (own.sum(axis=0) > 1)
        best = np.flatnonzero(worth)
        best = best[np.argsort(-worth[best], kind="stable")[:_CONSIDERED]]
        return list(zip(best.tolist(), worth[best].tolist(), strict=True))

    def _label(self, name: int, worth: float, is_member: Mask) -> str:
        """With a second phrase where the first leaves out many that this one describes."""
        others = is_member & (self._holders[[name]].toarray()[0] == 0)
        for second, added in self._ranked(is_member, others):
            is_worthy = added >= max(_SECOND_SUBJECT_SHARE * worth, _LEAST_SECOND_WORTH)
            if is_worthy and not self._words(second) & self._words(name):
                return f"{self._shown(name)}, {self._shown(second)}"
        return self._shown(name)

    def _further(self, ranked: list[tuple[int, float]]) -> list[str]:
        """Each says a word that no earlier one has."""
        said, found = set[int](), list[str]()
        for name, worth in ranked:
            if worth >= _FURTHER_PHRASE_WORTH * ranked[0][1] and self._words(name) - said:
                said |= self._words(name)
                found.append(self._shown(name))
        return found[:_PHRASES]

    def _words(self, name: int) -> set[int]:
        return set(self._names.stems[name].tolist()) - {-1}

    def _shown(self, name: int) -> str:
        return self._labeller.shown(
            self._phrases.places.item(name), self._phrases.lengths.item(name)
        )


def _with_names_as_nouns(tokens: Tokens) -> Tokens:
    """A word that has a capital inside sentences far more often than its like, as "Excel" has."""
    is_other = (tokens.tags > NOUN) & (tokens.tags < ARTICLE) & (tokens.tags != NUMBER)
    is_inside = is_other & (np.roll(tokens.tags, 1) < BREAK)
    capitals = tokens.flags[is_inside] & CAPITAL > 0
    uses, raised = (
        np.bincount(tokens.stems[is_inside], x, len(is_other)) for x in (None, capitals)
    )
    usual = capitals.sum() / max(len(capitals), 1)
    is_name = (raised >= _LEAST_USES_OF_A_NAME) & (raised > (usual + _MORE_CAPITALS) * uses)
    return replace(tokens, tags=np.where(is_other & is_name[tokens.stems], NOUN, tokens.tags))


def _numbered(label: str, used: set[str]) -> str:
    numbered = (f"{label} {number}" for number in range(1 + (label != "Topic"), len(used) + 3))
    return next(each for each in numbered if each.casefold() not in used)
