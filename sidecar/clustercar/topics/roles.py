"""What each token is to its hit and to the query."""

from typing import NamedTuple

import numpy as np

from clustercar.compiled import kernel
from clustercar.text.tags import ARTICLE, DASH, END, NUMBER
from clustercar.text.tokens import Bytes, Integers, Mask
from clustercar.text.words import FURNITURE, SHORT
from clustercar.topics.window import Window

MAX_SIGNATURE_LENGTH = 6


class Roles(NamedTuple):
    """One entry for each token of the hits."""

    stems: Integers
    tags: Bytes
    flags: Bytes
    hits: Integers
    asked: Mask  # a word of the query
    telling: Mask  # able to set a group apart: no number, furniture or word of the query
    in_title: Mask  # in the hit's first field
    signed: Mask  # among the few words after a field's last dash or bar, where a site names itself


def roles_in(window: Window) -> Roles:
    tokens, end = window.tokens, window.end
    stems, tags, flags = tokens.stems[:end], tokens.tags[:end], tokens.flags[:end]
    hits = tokens.texts[:end]
    asked = window.in_query[stems] & (tags < ARTICLE)
    telling = (tags < NUMBER) & ~asked & (flags & (FURNITURE | SHORT) == 0)
    return Roles(stems, tags, flags, hits, asked, telling, *layout(tags, hits, asked))


@kernel
def layout(tags: Bytes, hits: Integers, asked: Mask) -> tuple[Mask, Mask]:
    """The masks `in_title` and `signed`. What holds a word of the query is no signature."""
    in_title, signed = np.ones(len(tags), np.bool_), np.zeros(len(tags), np.bool_)
    dash = -1
    for at, tag in enumerate(tags):
        if at and hits[at] == hits[at - 1]:
            in_title[at] = in_title[at - 1] and tags[at - 1] != END
        if tag == END and dash >= 0 and at - dash - 1 <= MAX_SIGNATURE_LENGTH:
            signed[dash + 1 : at] = True
        if tag >= DASH or asked[at]:
            dash = at if tag == DASH else -1
    return in_title, signed
