"""The hits of one request, read once for whichever algorithm groups them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustercar.text import tags
from clustercar.text.excerpts import MAX_QUERY_LENGTH, Text, needles, readable
from clustercar.text.languages import Language
from clustercar.text.tokens import Mask, Tokens, tokenize

FIELD_LENGTH = 500


@dataclass(frozen=True)
class Window:
    """The first `size` texts of `tokens` are the hits; the query follows, once in each language."""

    tokens: Tokens
    size: int
    end: int  # the tokens before this one belong to hits
    in_query: Mask  # for each stem


def read_window(
    texts: Sequence[Text],
    query: str,
    languages: Sequence[Language],
    *,
    excluded: Sequence[str] = (),
    field_length: int = FIELD_LENGTH,
) -> Window:
    """Strip, cut and tokenize the hits, and blank out each occurrence of an excluded phrase."""
    query = query[:MAX_QUERY_LENGTH]
    spoken = list({language.code: language for language in languages}.values())
    sought = {language.code: needles(query, language) for language in spoken}
    plain = [
        readable(text, sought[language.code], field_length, language)
        for text, language in zip(texts, languages, strict=True)
    ]
    extra = [text for text in (query, *excluded) for _ in spoken]
    tokens = tokenize(plain + extra, [*languages, *spoken * (1 + len(excluded))])
    end, query_end = np.searchsorted(tokens.texts, [len(texts), len(texts) + len(spoken)])
    in_query = np.zeros(len(tokens.stems), np.bool_)
    in_query[tokens.stems[end:query_end]] = True
    if excluded:
        tokens = _blanked(tokens, int(end), int(query_end))
    return Window(tokens, len(texts), int(end), in_query)


def _blanked(tokens: Tokens, end: int, first_excluded: int) -> Tokens:
    words = np.flatnonzero(tokens.tags < tags.BREAK)
    in_hits, unwanted = words[words < end], words[words >= first_excluded]
    stems = tokens.stems[in_hits]
    new_tags = tokens.tags.copy()
    for phrase in np.split(unwanted, np.flatnonzero(np.diff(tokens.texts[unwanted])) + 1):
        if not 0 < len(phrase) <= len(stems):
            continue
        starts = np.flatnonzero(stems[: len(stems) - len(phrase) + 1] == tokens.stems[phrase[0]])
        for offset, place in enumerate(phrase):
            same = stems[starts + offset] == tokens.stems[place]
            # No more punctuation between the words than the excluded phrase has itself.
            starts = starts[
                same & (in_hits[starts + offset] - in_hits[starts] <= place - phrase[0])
            ]
        new_tags[in_hits[starts[:, None] + np.arange(len(phrase))]] = tags.BREAK
    return replace(tokens, tags=new_tags)
