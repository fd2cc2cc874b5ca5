"""Texts as flat integer arrays, with the way back from a span of tokens to its words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.text import tags
from clustercar.text.languages import Language
from clustercar.text.words import ENDS_IN_S, FIELD_END, OPENS_CHUNK, TOKEN, vocabulary

Integers = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Tokens:
    """Every array has one entry for each token, and every text closes with an END token."""

    stems: Integers  # numbered from 0 in order of appearance
    tags: Bytes
    flags: Bytes
    texts: Integers  # which text the token is in
    languages: Sequence[Language]  # of each text
    records: NDArray[np.void]
    chunks: list[str]
    chunk_of: Integers

    def written(self, start: int, length: int) -> str:
        """The span as its author wrote it, with hyphens and apostrophes."""
        last = start + length - 1
        chunks = self.chunks[self.chunk_of[start] : self.chunk_of[last] + 1]
        chunks[-1] = chunks[-1][: self.records[last].item()[3]]
        return " ".join(chunks)[self.records[start].item()[2] :]


def tokenize(texts: Sequence[str], languages: Sequence[Language]) -> Tokens:
    """Split plain texts, each in its own language, into stemmed and tagged tokens."""
    chunks: list[str] = []
    packed = []
    current = None
    for text, language in zip(texts, languages, strict=True):
        if language is not current:
            current, look_up = language, vocabulary(language).__getitem__
        own = text.split()
        own.append(FIELD_END)
        chunks += own
        packed.append(b"".join(map(look_up, own)))
    records = np.frombuffer(b"".join(packed), TOKEN)
    lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // TOKEN.itemsize
    flags = records["flags"].copy()
    return Tokens(
        stems=numbered(records["stem"].copy()),
        tags=tags.tags_in_context(records["tag"].copy(), flags & ENDS_IN_S > 0),
        flags=flags,
        texts=np.repeat(np.arange(len(packed), dtype=np.int32), lengths),
        languages=languages,
        records=records,
        chunks=chunks,
        chunk_of=np.cumsum(flags & OPENS_CHUNK, dtype=np.int32) - 1,
    )


@kernel
def numbered(keys: NDArray[np.int64]) -> Integers:
    """Equal keys get equal numbers, from 0 in order of first appearance."""
    bits = 4
    while 1 << bits < 2 * len(keys):
        bits += 1
    last_slot = (1 << bits) - 1
    first_seen = np.full(last_slot + 1, -1, np.int32)
    numbers = np.empty(len(keys), np.int32)
    count = 0
    for at, key in enumerate(keys):
        slot = (key * 0x2545F4914F6CDD1D >> 64 - bits) & last_slot
        while first_seen[slot] >= 0 and keys[first_seen[slot]] != key:
            slot = (slot + 1) & last_slot
        if first_seen[slot] < 0:
            first_seen[slot] = at
            numbers[at] = count
            count += 1
        else:
            numbers[at] = numbers[first_seen[slot]]
    return numbers
