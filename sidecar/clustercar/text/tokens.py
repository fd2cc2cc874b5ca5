"""Texts as flat integer arrays, with the way back from a span of tokens to its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.text import tags
from clustercar.text.chunk_cache import CHUNKS
from clustercar.text.languages import Language
from clustercar.text.words import ABBREVIATION, CAPITAL, ENDS_IN_S, FIELD_END, vocabulary

Integers = NDArray[np.int32]
Indices = NDArray[np.intp]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.uint32]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]

_OTHER, _SPACE, _LETTER, _OPENING, _CLOSING = range(5)
_KINDS = np.array([chr(code).isspace() for code in range(ord("\u3000") + 2)], np.uint8)
for _kind, _signs in ((_LETTER, ascii_letters + digits), (_OPENING, '("'), (_CLOSING, ",.:;!?)")):
    _KINDS[list(map(ord, _signs))] = _kind


@dataclass(frozen=True)
class Tokens:
    """Every array has one entry for each token, and every text closes with an END token."""

    stems: Integers  # numbered from 0 in order of appearance
    spellings: NDArray[np.int64]  # equal where the words are written alike
    tags: Bytes
    flags: Flags
    texts: Integers  # which text the token is in
    starts: Integers  # in `joined`
    ends: Integers
    joined: str
    languages: Sequence[Language]  # of each text

    def written(self, start: int, length: int) -> str:
        """The span as its author wrote it, with hyphens and apostrophes."""
        first, last = self.starts.item(start), self.ends.item(start + length - 1)
        text = self.joined[first:last]
        return text if length == 1 and " " not in text else " ".join(text.split())


class Chunks(NamedTuple):
    """The runs of characters between spaces. Most have been met before, and are only looked up.

    A mark before or after a word is a chunk of its own, so that the word is read only once.
    """

    starts: Integers
    ends: Integers
    texts: Integers
    keys: NDArray[np.int64]  # equal for equal chunks of one language


class _Columns(NamedTuple):
    """As in `Tokens`, but stems are still hashes, and tags are the usual ones."""

    stems: NDArray[np.int64]
    spellings: NDArray[np.int64]
    tags: Bytes
    flags: Flags
    texts: Integers
    starts: Integers
    ends: Integers


def tokenize(texts: Sequence[str], languages: Sequence[Language]) -> Tokens:
    """Split plain texts, each in its own language, into stemmed and tagged tokens."""
    # A string's hash differs from process to process, so no caller can aim two chunks at one key.
    joined, chunks = chunked(texts, [hash(language.code) for language in languages])

    def read(places: NDArray[np.int64]) -> list[bytes]:
        spans = zip(*(column[places].tolist() for column in chunks[:3]), strict=True)
        readers = [each.tokens for each in map(vocabulary, languages)]
        return [readers[text](joined[start:end]) for start, end, text in spans]

    columns = _columns(*CHUNKS.tokens(chunks.keys, read), chunks)
    if stops := _inner_stops(columns, joined):
        is_kept = np.ones(len(columns.tags), np.bool_)
        is_kept[stops] = False
        columns = _Columns._make(column[is_kept] for column in columns)
    stems, spellings = numbered(columns.stems), columns.spellings
    found = tags.tags_in_context(columns.tags, columns.flags & ENDS_IN_S > 0)
    if len(set(languages)) > 1:
        stems = _across_languages(stems, spellings, np.flatnonzero(found < tags.ARTICLE))
    return Tokens(stems, spellings, found, *columns[3:], joined, languages)


def chunked(texts: Sequence[str], seeds: Sequence[int]) -> tuple[str, Chunks]:
    """The texts as one string in which each ends with FIELD_END, and its chunks."""
    closing = f" {FIELD_END} "
    joined = closing.join([*texts, ""])
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    text_ends = (np.fromiter(map(len, texts), np.int64, len(texts)) + len(closing)).cumsum()
    return joined, split(codes, text_ends, np.array(seeds, np.int64))


@kernel
def _columns(records: NDArray[np.void], chunk_of: NDArray[np.int64], chunks: Chunks) -> _Columns:
    size = len(records)
    stems, spellings = np.empty(size, np.int64), np.empty(size, np.int64)
    usual, flags = np.empty(size, np.uint8), np.empty(size, np.uint32)
    texts, starts, ends = np.empty((3, size), np.int32)
    for at, chunk in enumerate(chunk_of):
        record, offset = records[at], chunks.starts[chunk]
        stems[at], spellings[at] = record["stem"], record["spelling"]
        usual[at], flags[at], texts[at] = record["tag"], record["flags"], chunks.texts[chunk]
        starts[at], ends[at] = offset + record["start"], offset + record["end"]
    return _Columns(stems, spellings, usual, flags, texts, starts, ends)


def _inner_stops(columns: _Columns, joined: str) -> list[int]:
    """The full stops between an abbreviation and a word in the same case, which part nothing."""
    flags = columns.flags
    return [
        at + 1
        for at in (flags[:-2] & ABBREVIATION > 0).nonzero()[0].tolist()
        if joined.startswith(". ", columns.ends.item(at))
        and columns.tags.item(at + 2) < tags.ARTICLE
        and not (flags.item(at) ^ flags.item(at + 2)) & CAPITAL
    ]


def _across_languages(stems: Integers, spellings: NDArray[np.int64], words: Indices) -> Integers:
    """Stemmers differ, but a name that two languages write alike is one word."""
    alike = numbered(spellings[words])
    first_of_spelling = np.full(len(words), len(stems), np.int32)
    np.minimum.at(first_of_spelling, alike, stems[words])
    renamed = np.arange(len(stems), dtype=np.int32)
    np.minimum.at(renamed, stems[words], first_of_spelling[alike])
    return renamed[renamed][stems]


@kernel
def split(
    codes: NDArray[np.uint32], text_ends: NDArray[np.int64], seeds: NDArray[np.int64]
) -> Chunks:
    """`codes` are the texts' characters, and each text ends with a space."""
    room = len(codes)
    starts, ends, texts = (
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
    )
    keys = np.empty(room, np.int64)
    count = start = 0
    for text, text_end in enumerate(text_ends):
        key, before = seeds[text], _SPACE
        for at in range(start, text_end):
            # Unsigned indices spare a check for negative ones, which counts in a loop this short.
            code = codes[np.uint64(at)]
            kind = _KINDS[min(np.uint64(code), np.uint64(len(_KINDS) - 1))]
            if kind == _LETTER and before != _OPENING:
                key, before = _mixed(key, code), kind
                continue
            if (
                kind == _SPACE
                or (kind == _LETTER and before == _OPENING and at == start + 1)
                or (kind == _CLOSING and before == _LETTER and _closes(codes, at))
            ):
                starts[count], ends[count], texts[count], keys[count] = start, at, text, key
                count += at > start
                start, key = at + (kind == _SPACE), seeds[text]
            if kind != _SPACE:
                key = _mixed(key, code)
            before = kind
    return Chunks(starts[:count], ends[:count], texts[:count], keys[:count])


@inner_kernel
def _mixed(key: int, code: int) -> int:
    return (key ^ key >> 32 ^ code) * 0x2545F4914F6CDD1D + 1


@inner_kernel
def _closes(codes: NDArray[np.uint32], at: int) -> bool:
    """Whether only closing marks follow, up to a space."""
    while codes[at] < 128 and (_KINDS[codes[at]] == _CLOSING or codes[at] == ord('"')):
        at += 1
    return bool(codes[at] == ord(" "))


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
