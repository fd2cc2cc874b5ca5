"""The paper's first phase: variants of a question, built from its noun phrases."""

from dataclasses import dataclass

from clustercar.text import languages
from clustercar.text.languages import Language
from clustercar.text.noun_phrases import noun_phrases
from clustercar.text.tokens import tokenize


@dataclass(frozen=True)
class Variant:
    text: str
    weight: float


def variants(query: str, language: str | Language) -> list[Variant]:
    tokens = tokenize([query[:2000]], [languages.language(language)])
    return [Variant(tokens.written(*span), 1.0) for span in noun_phrases(tokens.tags).tolist()]
