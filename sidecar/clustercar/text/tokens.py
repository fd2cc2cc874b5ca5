"""Texts as flat integer arrays, with the way back from a span of tokens to its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.text import tags
from clustercar.text.chunk_cache import CHUNKS
from clustercar.text.languages import Language
from clustercar.text.words import ENDS_IN_S, FIELD_END, vocabulary

Integers = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]

_IS_SPACE = np.array([chr(code).isspace() for code in range(ord("\u3000") + 1)])


@dataclass(frozen=True)
class Tokens:
    """Every array has one entry for each token, and every text closes with an END token."""

    stems: Integers  # numbered from 0 in order of appearance
    spellings: NDArray[np.int64]  # equal where the words are written alike
    tags: Bytes
    flags: Bytes
    texts: Integers  # which text the token is in
    starts: Integers  # in `joined`
    ends: Integers
    joined: str
    languages: Sequence[Language]  # of each text

    def written(self, start: int, length: int) -> str:
        """The span as its author wrote it, with hyphens and apostrophes."""
        first, last = self.starts.item(start), self.ends.item(start + length - 1)
        return " ".join(self.joined[first:last].split())


class Chunks(NamedTuple):
    """The runs of characters between spaces. Most have been met before, and are only looked up."""

    starts: Integers
    ends: Integers
    texts: Integers
    keys: NDArray[np.int64]  # equal for equal chunks of one language


def tokenize(texts: Sequence[str], languages: Sequence[Language]) -> Tokens:
    """Split plain texts, each in its own language, into stemmed and tagged tokens."""
    closing = f" {FIELD_END} "
    joined = closing.join([*texts, ""])
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    text_ends = (np.fromiter(map(len, texts), np.int64, len(texts)) + len(closing)).cumsum()
    # A string's hash differs from process to process, so no caller can aim two chunks at one key.
    seeds = np.array([hash(language.code) for language in languages], np.int64)
    chunks = split(codes, text_ends, seeds)

    def read(places: NDArray[np.int64]) -> list[bytes]:
        spans = zip(*(column[places].tolist() for column in chunks[:3]), strict=True)
        readers = [vocabulary(language).tokens for language in languages]
        return [readers[text](joined[start:end]) for start, end, text in spans]

    records, chunk = CHUNKS.tokens(chunks.keys, read)
    flags, offsets = records["flags"].copy(), chunks.starts[chunk]
    return Tokens(
        stems=numbered(records["stem"].copy()),
        spellings=records["spelling"].copy(),
        tags=tags.tags_in_context(records["tag"].copy(), flags & ENDS_IN_S > 0),
        flags=flags,
        texts=chunks.texts[chunk],
        starts=offsets + records["start"],
        ends=offsets + records["end"],
        joined=joined,
        languages=languages,
    )


@kernel
def split(
    codes: NDArray[np.uint32], text_ends: NDArray[np.int64], seeds: NDArray[np.int64]
) -> Chunks:
    """`codes` are the texts' characters, and each text ends with a space."""
    room = len(codes) // 2 + 1
    starts, ends, texts = (
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
    )
    keys = np.empty(room, np.int64)
    count = start = 0
    for text, text_end in enumerate(text_ends):
        key = seeds[text]
        for at in range(start, text_end):
            if codes[at] >= len(_IS_SPACE) or not _IS_SPACE[codes[at]]:
                key = (key ^ key >> 32 ^ codes[at]) * 0x2545F4914F6CDD1D + 1
                continue
            starts[count], ends[count], texts[count], keys[count] = start, at, text, key
            count += at > start
            start, key = at + 1, seeds[text]
    return Chunks(starts[:count], ends[:count], texts[:count], keys[:count])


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
