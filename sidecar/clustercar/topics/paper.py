"""OSFC as published: noun phrases, cosine ranking, base clusters, merging and labels."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clustercar.text.nltk_phrases import noun_phrases
from clustercar.topics.groups import Group
from clustercar.topics.labels import Labeller
from clustercar.topics.suffixes import shared_phrases
from clustercar.topics.window import Window

STOP_NODE_SHARE = 0.8
MAX_BASE_CLUSTERS = 500
MERGE_OVERLAP = 0.6
MAX_PHRASE_LENGTH = 16


@dataclass(frozen=True)
class BaseCluster:
    stems: tuple[int, ...]
    span: tuple[int, int]  # the first token of one occurrence, and its length
    hits: frozenset[int]
    score: float


def paper_groups(
    window: Window, labeller: Labeller, max_phrases: int, ranks: Sequence[int]
) -> Iterator[Group]:
    """Groups, best first. They may overlap. Hits are by cosine with the query, then by `ranks`."""
    tokens = window.tokens
    found = noun_phrases(tokens)
    stems = tokens.stems.tolist()
    terms: list[list[Hashable]] = [[] for _ in tokens.languages]
    for phrase in found:
        terms[tokens.texts[phrase[0]]].append(tuple(stems[place] for place in phrase))
    closeness = cosines(terms[: window.size], terms[window.size])
    clusters = [
        cluster
        for cluster in base_clusters(window, found)
        if not window.in_query[list(cluster.stems)].all() and labeller.allows(*cluster.span)
    ]
    for members in sorted(merged(clusters), key=lambda members: -_score(members)):
        phrases = tuple(labeller.shown(*best.span) for best in labelling(members)[:max_phrases])
        hits = {hit for cluster in members for hit in cluster.hits}
        ranked = sorted(hits, key=lambda hit: (-closeness[hit], ranks[hit]))
        yield Group(phrases[0], phrases, _score(members), tuple(ranked))


def cosines(hits: Sequence[Sequence[Hashable]], query: Sequence[Hashable]) -> list[float]:
    """Equations 1 to 3: each hit's cosine with the query, on tf / max tf × log(N / df)."""
    holders = Counter(term for terms in hits for term in set(terms))

    def unit_vector(terms: Sequence[Hashable]) -> dict[Hashable, float]:
        # Dividing by max tf scales the whole vector, so the cosine does not see it.
        weights = {
            term: count * math.log(len(hits) / holders[term])
            for term, count in Counter(terms).items()
            if term in holders
        }
        norm = math.hypot(*weights.values()) or 1.0
        return {term: weight / norm for term, weight in weights.items()}

    asked = unit_vector(query)
    return [
        sum(weight * asked.get(term, 0.0) for term, weight in unit_vector(terms).items())
        for terms in hits
    ]


def base_clusters(window: Window, phrases: Sequence[Sequence[int]]) -> list[BaseCluster]:
    """Equations 5 to 7: the best nodes of the suffix tree over the hits' noun phrases.

    log2(1) is 0, so a phrase of one word scores nothing and is no base cluster.
    """
    tokens = window.tokens
    in_hits = [phrase for phrase in phrases if phrase[0] < window.end]
    if not in_hits:
        return []
    # The phrases in a row, each closed by a repeat of its last place, which becomes a gap.
    origins = np.array([place for phrase in in_hits for place in (*phrase, phrase[-1])], np.intp)
    words, texts = tokens.stems[origins], tokens.texts[origins]
    words[np.cumsum([len(phrase) + 1 for phrase in in_hits]) - 1] = -1
    found = shared_phrases(words, texts, MAX_PHRASE_LENGTH, 2)
    sizes = found.hit_counts
    scores = np.log(np.diff(found.bounds)) * np.log(window.size / sizes)
    scores *= np.log2(found.lengths) * sizes
    scores[~found.branches | (sizes > STOP_NODE_SHARE * window.size)] = 0
    clusters = []
    for node in np.argsort(-scores, kind="stable")[: min(MAX_BASE_CLUSTERS, (scores > 0).sum())]:
        places = found.places[found.bounds[node] : found.bounds[node + 1]]
        stems = tuple(words[places[0] : places[0] + found.lengths[node]].tolist())
        first, last = origins[[places[0], places[0] + len(stems) - 1]].tolist()
        hits = frozenset(texts[places].tolist())
        clusters.append(BaseCluster(stems, (first, last - first + 1), hits, float(scores[node])))
    return clusters


def merged(clusters: Sequence[BaseCluster]) -> list[list[BaseCluster]]:
    """Equation 9: link two base clusters that share over 0.6 of either, and take the components."""
    components: list[list[BaseCluster]] = []
    for cluster in clusters:
        joined, apart = [cluster], []
        for component in components:
            if any(_linked(cluster.hits, other.hits) for other in component):
                joined += component
            else:
                apart.append(component)
        components = [*apart, joined]
    return components


def labelling(members: Sequence[BaseCluster]) -> list[BaseCluster]:
    """The longest phrase first, then those that are not part of a chosen one."""
    chosen: list[BaseCluster] = []
    for cluster in sorted(members, key=lambda cluster: (-len(cluster.stems), -cluster.score)):
        if not any(set(cluster.stems) <= set(other.stems) for other in chosen):
            chosen.append(cluster)
    return chosen


def _linked(a: frozenset[int], b: frozenset[int]) -> bool:
    return len(a & b) > MERGE_OVERLAP * min(len(a), len(b))


def _score(members: Sequence[BaseCluster]) -> float:
    """Equation 10."""
    return math.fsum(cluster.score for cluster in members)
