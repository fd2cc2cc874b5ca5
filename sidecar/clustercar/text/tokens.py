"""Texts as flat integer arrays, with the way back from a span of tokens to its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import getitem
from typing import NamedTuple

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
        return " ".join(self.joined[self.starts[start] : self.ends[start + length - 1]].split())


class Chunks(NamedTuple):
    """The runs of characters between spaces. Most are repeats, and are looked up only once."""

    starts: Integers
    texts: Integers
    numbers: Integers  # equal for equal chunks of one language
    distinct: NDArray[np.uint32]  # the first chunk of each number, with a space after each
    distinct_languages: Integers


def tokenize(texts: Sequence[str], languages: Sequence[Language]) -> Tokens:
    """Split plain texts, each in its own language, into stemmed and tagged tokens."""
    closing = f" {FIELD_END} "
    joined = closing.join([*texts, ""])
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    text_ends = np.cumsum([len(text) + len(closing) for text in texts])
    spoken = {language.code: language for language in languages}
    number_of = {code: number for number, code in enumerate(spoken)}
    language_of = np.array([number_of[language.code] for language in languages], np.int32)
    chunks = split(codes, text_ends, language_of)

    distinct = chunks.distinct.tobytes().decode("utf-32-le", "surrogatepass").split()
    vocabularies = [vocabulary(language) for language in spoken.values()]
    own = map(vocabularies.__getitem__, chunks.distinct_languages.tolist())
    records = np.frombuffer(b"".join(map(getitem, own, distinct)), TOKEN)

    source, chunk = _repeated(chunks.numbers, records["flags"] & OPENS_CHUNK > 0)
    flags, offsets = records["flags"][source], chunks.starts[chunk]
    return Tokens(
        stems=numbered(records["stem"].copy())[source],
        spellings=records["spelling"][source],
        tags=tags.tags_in_context(records["tag"][source], flags & ENDS_IN_S > 0),
        flags=flags,
        texts=chunks.texts[chunk],
        starts=offsets + records["start"][source],
        ends=offsets + records["end"][source],
        joined=joined,
        languages=languages,
    )


@kernel
def split(codes: NDArray[np.uint32], text_ends: NDArray[np.int64], languages: Integers) -> Chunks:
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
        key = seed = (int(languages[text]) + 1) * 2**48
        for at in range(start, text_end):
            if codes[at] >= len(_IS_SPACE) or not _IS_SPACE[codes[at]]:
                key = (key ^ key >> 32 ^ codes[at]) * 0x2545F4914F6CDD1D + 1
                continue
            starts[count], ends[count], texts[count], keys[count] = start, at, text, key
            count += at > start
            start, key = at + 1, seed
    numbers = numbered(keys[:count])
    distinct, distinct_languages = np.empty(len(codes), np.uint32), np.empty(count, np.int32)
    seen = filled = 0
    for chunk, number in enumerate(numbers):
        if number == seen:
            distinct_languages[seen] = languages[texts[chunk]]
            seen += 1
            for at in range(starts[chunk], ends[chunk] + 1):
                distinct[filled] = codes[at]
                filled += 1
    return Chunks(
        starts[:count], texts[:count], numbers, distinct[:filled], distinct_languages[:seen]
    )


@kernel
def _repeated(numbers: Integers, opens: Mask) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each token of the chunks: its record, and its chunk. `opens` parts the records."""
    bounds = np.empty(len(opens) + 1, np.int64)
    count = 0
    for record, is_first in enumerate(opens):
        bounds[count] = record
        count += is_first
    bounds[count] = len(opens)
    total = 0
    for number in numbers:
        total += bounds[number + 1] - bounds[number]
    records, chunks = np.empty(total, np.int64), np.empty(total, np.int64)
    token = 0
    for chunk, number in enumerate(numbers):
        for record in range(bounds[number], bounds[number + 1]):
            records[token], chunks[token] = record, chunk
            token += 1
    return records, chunks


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
