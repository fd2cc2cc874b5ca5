"""The tokens of each chunk that has been read, in a bounded table that compiled code can search.

Chunks are known by a hash alone, so the table holds no text.
"""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.text.words import TOKEN

Longs = NDArray[np.int64]

MAX_TOKENS = 400_000  # over all languages; about 30 MB with the table
_FIRST_TOKENS = 50_000
_COUNT_BITS = 24
_COUNT = (1 << _COUNT_BITS) - 1


class ChunkCache:
    def __init__(self) -> None:
        self._lock = Lock()
        self.forget()

    def __len__(self) -> int:
        return self._used

    def forget(self, room: int = _FIRST_TOKENS) -> None:
        # A slot is a key and its span: where its tokens start, above how many there are.
        self._slots = np.zeros((1 << (room + room // 4).bit_length(), 2), np.int64)
        self._tokens, self._used = np.empty(room, TOKEN), 0

    def tokens(
        self, keys: Longs, read: Callable[[Longs], Sequence[bytes]]
    ) -> tuple[NDArray[np.void], Longs]:
        """The tokens of all these chunks in a row, and the chunk of each.

        `read` gives the packed tokens of the chunks at some places.
        """
        with self._lock:
            spans = _spans(self._slots, keys)
            if not spans.all():
                self._learn(keys, spans, read)
                spans = _spans(self._slots, keys)
            found = _gathered(self._tokens, spans)
            if len(self._tokens) > MAX_TOKENS:  # It had grown for one huge window.
                self.forget(MAX_TOKENS)
            return found

    def _learn(self, keys: Longs, spans: Longs, read: Callable[[Longs], Sequence[bytes]]) -> None:
        new = _distinct(keys, spans == 0)
        packed = read(new)
        tokens = np.frombuffer(b"".join(packed), TOKEN)
        if (needed := self._used + len(tokens)) > len(self._tokens):
            # Starting afresh, with this window's words, needs no record of which are in use.
            known = _distinct(keys, spans != 0)
            kept, _ = _gathered(self._tokens, spans[known])
            self.forget(max(min(2 * needed, MAX_TOKENS), len(kept) + len(tokens)))
            self._store(keys[known], kept, spans[known] & _COUNT)
        sizes = np.fromiter(map(len, packed), np.int64, len(packed))
        self._store(keys[new], tokens, sizes // TOKEN.itemsize)

    def _store(self, keys: Longs, tokens: NDArray[np.void], counts: Longs) -> None:
        starts = self._used + np.cumsum(counts) - counts
        self._tokens[self._used : self._used + len(tokens)] = tokens
        self._used += len(tokens)
        _insert(self._slots, keys, starts << _COUNT_BITS | counts)


def _distinct(keys: Longs, chosen: NDArray[np.bool_]) -> Longs:
    """One place for each distinct key among the chosen."""
    places = np.flatnonzero(chosen)
    return places[np.unique(keys[places], return_index=True)[1]]


@kernel
def _slot(slots: Longs, key: int) -> int:
    """Where the key is, or the free slot where it would be."""
    slot = (key * 0x2545F4914F6CDD1D >> 32) & len(slots) - 1
    while slots[slot, 1] and slots[slot, 0] != key:
        slot = (slot + 1) & len(slots) - 1
    return slot


@kernel
def _spans(slots: Longs, keys: Longs) -> Longs:
    """0 for an unknown key."""
    spans = np.empty(len(keys), np.int64)
    for at, key in enumerate(keys):
        spans[at] = slots[_slot(slots, key), 1]
    return spans


@kernel
def _insert(slots: Longs, keys: Longs, spans: Longs) -> None:
    for at, key in enumerate(keys):
        slot = _slot(slots, key)
        slots[slot, 0], slots[slot, 1] = key, spans[at]


@kernel
def _gathered(tokens: NDArray[np.void], spans: Longs) -> tuple[NDArray[np.void], Longs]:
    counts = spans & _COUNT
    found, chunks = np.empty(counts.sum(), tokens.dtype), np.empty(counts.sum(), np.int64)
    filled = 0
    for chunk, span in enumerate(spans):
        for at in range(span >> _COUNT_BITS, (span >> _COUNT_BITS) + counts[chunk]):
            found[filled], chunks[filled] = tokens[at], chunk
            filled += 1
    return found, chunks


CHUNKS = ChunkCache()
