"""The paper's first phase: variants of a question, built from its noun phrases."""

from dataclasses import dataclass

from clustercar.text import languages
from clustercar.text.excerpts import MAX_QUERY_LENGTH
from clustercar.text.inflections import other_forms
from clustercar.text.languages import Language
from clustercar.text.noun_phrases import noun_phrases
from clustercar.text.tags import ARTICLE
from clustercar.text.tokens import tokenize
from clustercar.text.words import UNSPACED

OUTSIDE_PHRASE_WEIGHT = 0.5
PAIR_WEIGHT = 0.2
MAX_OTHER_FORMS = 4


@dataclass(frozen=True)
class Variant:
    text: str
    weight: float
    other_forms: tuple[str, ...] = ()  # any of these may stand in for it
    is_phrase: bool = False  # its words must stand close together


def variants(query: str, language: str | Language) -> list[Variant]:
    """The words of the noun phrases, the other words that carry meaning, and neighbouring pairs.

    The heaviest come first. Whole noun phrases would be too strict: few texts repeat one exactly.
    """
    spoken = languages.language(language)
    tokens = tokenize([query[:MAX_QUERY_LENGTH]], [spoken])
    spans = noun_phrases(tokens.tags).tolist()
    in_phrase = {at for start, length in spans for at in range(start, start + length)}
    found = []
    for at, (tag, flags) in enumerate(zip(tokens.tags, tokens.flags, strict=True)):
        if tag < ARTICLE and flags & UNSPACED:
            # The index may hold each ideograph alone, and a word is then a phrase of them.
            found.append(Variant(tokens.written(at, 1), 1.0, is_phrase=True))
        elif tag < ARTICLE:
            word = tokens.written(at, 1)
            forms = other_forms(word.lower())[:MAX_OTHER_FORMS] if spoken.code == "en" else []
            found.append(
                Variant(word, 1.0 if at in in_phrase else OUTSIDE_PHRASE_WEIGHT, (*forms,))
            )
        if {at, at + 1} <= in_phrase:
            found.append(Variant(tokens.written(at, 2), PAIR_WEIGHT, is_phrase=True))
    return sorted(dict.fromkeys(found), key=lambda variant: -variant.weight)
