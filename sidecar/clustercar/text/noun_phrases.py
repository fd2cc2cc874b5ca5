"""Chunking: a noun phrase is a run of modifiers and nouns that ends with a noun."""

import numpy as np

from clustercar.compiled import kernel
from clustercar.text.tags import GERUND, NOUN, NUMBER, PARTICIPLE
from clustercar.text.tokens import Bytes, Integers


@kernel
def noun_phrases(tags: Bytes) -> Integers:
    """The (start, length) of each longest match of `modifier* noun (noun | number)*`.

    A modifier is an adjective, a participle or a number; nouns may stand among the modifiers,
    but a participle after a noun is a verb ("the probe landed").
    """
    spans = np.empty((len(tags), 2), np.int32)
    count = start = end = 0
    for at in range(len(tags) + 1):
        inside = at < len(tags) and tags[at] <= NUMBER
        if not inside or (end > start and tags[at] in (PARTICIPLE, GERUND)):
            if end > start:
                spans[count, 0], spans[count, 1] = start, end - start
                count += 1
            start = end = at + 1
        elif tags[at] == NOUN or (tags[at] == NUMBER and end == at > start):
            end = at + 1
    return spans[:count]
