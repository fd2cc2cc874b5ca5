"""The entry point: search hits in, labelled groups out."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, fields, replace
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from clustercar.errors import InputError
from clustercar.text.detection import languages_of
from clustercar.text.excerpts import Text
from clustercar.text.languages import AUTO, Language, named_language
from clustercar.text.tokens import Floats
from clustercar.topics.candidates import telling_hits
from clustercar.topics.embeddings import Vectors, embedding_rows
from clustercar.topics.expansion import variants
from clustercar.topics.grouping import Limits, default_groups, wording_of
from clustercar.topics.groups import Group
from clustercar.topics.labels import Labeller
from clustercar.topics.reranking import rerank
from clustercar.topics.roles import roles_in
from clustercar.topics.synonyms import Synonyms, synonym_sets
from clustercar.topics.window import Window, read_window

__all__ = ["ALGORITHMS", "OSFC", "Group", "warm_up"]

Value = TypeVar("Value")

ALGORITHMS = ("osfc", "osfc-paper")
MAX_LIST_LENGTH = 1000
MAX_PHRASE_CHARACTERS = 200
_BOUNDS = {
    "max_groups": (1, 100),
    "min_group_size": (2, 10_000),
    "max_phrases": (1, 10),
    "max_label_words": (1, 8),
    "depth": (1, 2),
}


@dataclass(frozen=True)
class OSFC:
    """Optimized Snippet Flat Clustering. An instance keeps no state, so threads may share it.

    >>> titles = ["Glass kettle", "Glass kettles", "Steel kettle", "Kettle of steel"]
    >>> [(group.label, group.hits) for group in OSFC().cluster(titles, query="kettle")]
    [('Glass Kettle', (0, 1)), ('Steel', (2, 3))]
    """

    algorithm: str = "osfc"
    max_groups: int = 15
    language: str | Language = AUTO
    exclude_labels: Sequence[str] = ()  # phrases that neither name a group nor hold one together
    min_group_size: int = 2
    max_phrases: int = 3
    max_label_words: int = 4  # stop words do not count
    stop_words: Sequence[str] = ()  # added to the language's own
    label_filters: Sequence[str] = ()  # globs such as "free *"; a phrase that matches is not shown
    depth: int = 1  # 2 divides each group again
    synonyms: Synonyms = ()
    exact_labels: bool = False  # whether every hit must have its label's words, whatever they are

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise InputError(
                f"Unknown algorithm {self.algorithm!r}. Choose one of: {', '.join(ALGORITHMS)}."
            )
        named_language(self.language)
        for key, (least, most) in _BOUNDS.items():
            value = getattr(self, key)
            if type(value) is not int or not least <= value <= most:
                raise InputError(f"{key} must be a whole number from {least} to {most}: {value!r}.")
        for key in ("exclude_labels", "stop_words", "label_filters"):
            object.__setattr__(self, key, _phrase_list(key, getattr(self, key)))
        sets = synonym_sets(self.synonyms)
        _phrase_list("synonyms", [phrase for phrases in sets for phrase in phrases])
        object.__setattr__(self, "synonyms", sets)
        if type(self.exact_labels) is not bool:
            raise InputError(f"exact_labels must be true or false: {self.exact_labels!r}.")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __sklearn_clone__(self) -> "OSFC":
        return replace(self)

    def cluster(
        self,
        texts: Sequence[Text],
        query: str = "",
        *,
        languages: Sequence[str | Language | None] | None = None,
        vectors: Vectors | None = None,
    ) -> list[Group]:
        """Group `texts`, each a string or a hit's several fields. The best group comes first.

        The order of the texts does not change the groups.
        """
        _check_hits(texts, query, languages=languages, vectors=vectors)
        order, spoken = self._read(texts, languages)
        embeddings = None if vectors is None else _comparable(embedding_rows(vectors))
        if embeddings is not None:
            order.sort(key=lambda hit: embeddings[hit].tobytes())
        return self._grouped(_Hits(texts, spoken, embeddings), order, query, self.depth)

    def languages(
        self, texts: Sequence[Text], languages: Sequence[str | Language | None] | None = None
    ) -> list[Language]:
        """The language in which `cluster` reads each text."""
        _check_hits(texts, "", languages=languages)
        return self._read(texts, languages)[1]

    def telling(self, texts: Sequence[Text], query: str = "") -> list[int]:
        """The positions of the texts that share a word with others, beyond the query and codes."""
        if not texts:
            return []
        return telling_hits(roles_in(self._window(texts, query, self.languages(texts))))

    def _window(self, texts: Sequence[Text], query: str, languages: list[Language]) -> Window:
        excluded = (*self.exclude_labels, *self.stop_words)
        return read_window(texts, query, languages, excluded=excluded, synonyms=(*self.synonyms,))

    def _read(
        self, texts: Sequence[Text], languages: Sequence[str | Language | None] | None
    ) -> tuple[list[int], list[Language]]:
        """The hits in an order that follows from what they say, and the language of each."""
        default = named_language(self.language)
        named = [default] * len(texts)
        keys = [text if isinstance(text, str) else " | ".join(text) for text in texts]
        order = list(range(len(texts)))
        if languages is not None:
            named = [default if name is None else named_language(name) for name in languages]
            order.sort(key=lambda hit: getattr(named[hit], "code", ""))
        order.sort(key=keys.__getitem__)
        found = languages_of(_at(keys, order), _at(named, order))
        if len(set(found)) == 1:
            return order, found
        by_hit = dict(zip(order, found, strict=True))
        return order, list(map(by_hit.__getitem__, range(len(texts))))

    def _grouped(self, hits: "_Hits", chosen: list[int], query: str, depth: int) -> list[Group]:
        """Groups among the `chosen` hits."""
        if len(chosen) < 2:
            return []
        groups = []
        for group in self._flat(hits, chosen, query):
            own, parts = _at(chosen, group.hits), []
            if depth > 1 and len(own) > self.min_group_size:
                # The label is what all these hits are about, as the query is for the window.
                parts = self._grouped(hits, own, f"{group.label} . {query}", depth - 1)
                parts = [part for part in parts if len(part.hits) < len(own)]
            ranked = sorted(own) if self.algorithm == "osfc" else own
            groups.append(Group(group.label, group.phrases, group.score, (*ranked,), (*parts,)))
        return groups

    def _flat(self, hits: "_Hits", chosen: list[int], query: str) -> list[Group]:
        window = self._window(_at(hits.texts, chosen), query, _at(hits.languages, chosen))
        labeller = Labeller(window.tokens, self.label_filters)
        if self.algorithm == "osfc-paper":
            from clustercar.topics.paper import paper_groups  # NLTK is slow to import.

            groups = paper_groups(window, labeller, self.max_phrases, chosen)
            large = (group for group in groups if len(group.hits) >= self.min_group_size)
            return list(islice(large, self.max_groups))
        limits = Limits(*(getattr(self, name) for name in Limits._fields))
        embeddings = None if hits.embeddings is None else hits.embeddings[chosen]
        return default_groups(
            wording_of(window, labeller, self.max_label_words), embeddings, limits
        )


class _Hits(NamedTuple):
    texts: Sequence[Text]
    languages: Sequence[Language]
    embeddings: Floats | None


def _comparable(embeddings: Floats) -> Floats | None:
    return embeddings if embeddings.any(axis=1).sum() > 1 else None


def _at(values: Sequence[Value], places: Sequence[int]) -> list[Value]:
    return list(map(values.__getitem__, places))


def _check_hits(texts: Sequence[Text], query: str, **per_hit: Sized | None) -> None:
    if isinstance(texts, str):
        raise InputError("texts must be a list with one entry for each hit, not one string.")
    if not isinstance(query, str):
        raise InputError(f"query must be a string: {query!r}.")
    # Most calls are right, and that shows at once.
    are_rows = set(map(type, texts)) <= {list, tuple}
    is_right = set(map(type, chain.from_iterable(texts) if are_rows else texts)) <= {str}
    for position, text in enumerate(() if is_right else texts):
        for part in text if isinstance(text, (list, tuple)) else (text,):
            if not isinstance(part, str):
                raise InputError(
                    f"texts[{position}] must be a string or a list of strings, but holds {part!r}."
                )
    for key, values in per_hit.items():
        if values is not None and len(values) != len(texts):
            raise InputError(f"{key} has {len(values)} entries, but there are {len(texts)} texts.")


def _phrase_list(key: str, phrases: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(phrases, list | tuple | set | frozenset) or not all(
        isinstance(phrase, str) for phrase in phrases
    ):
        raise InputError(f"{key} must be a list of strings.")
    if len(phrases) > MAX_LIST_LENGTH or max(map(len, phrases), default=0) > MAX_PHRASE_CHARACTERS:
        raise InputError(
            f"{key} takes at most {MAX_LIST_LENGTH} entries of {MAX_PHRASE_CHARACTERS} characters."
        )
    return tuple(phrases)


def warm_up() -> None:
    """Compile the kernels and read the English lexicon, so that no request has to wait for it."""
    texts = ["glass kettle", "glass kettles", "steel lid", "steel lids"]
    OSFC().cluster(texts, "kettle")
    OSFC().cluster(["玻璃水壶", "玻璃水壶", "der Deckel", "der Deckel"])
    variants("glass kettle", "en")
    rerank(texts, "kettle", [1.0] * len(texts), "en")
