"""The bound on the memory that one worker spends on the engine's replies."""

from collections.abc import Iterator
from io import BytesIO
from threading import Lock

import numpy as np

from clustercar.engine.errors import EngineError
from clustercar.heap import WORTH_RETURNING, return_freed_memory

MIB = 2**20
# A body, and the packed copy that goes out.
_RELAYED_COPIES = 2
# A body, its strings, and the reply that is written from them.
_PARSED_COPIES = 3
# One emoji makes Python store a whole string at four bytes a character.
_WIDE_COPIES = 3
# A Decimal with its place in a list, and no less than a key with a short string, or a small dict.
_BYTES_PER_VALUE = 120


class ReplyTooLargeError(EngineError):
    status = 400
    kind = "reply_too_large_exception"
    transient = False


class MemoryTakenError(EngineError):
    status = 429
    kind = "rejected_execution_exception"


class Budget:
    """The bytes that the requests of one worker share."""

    def __init__(self, limit: int) -> None:
        self.limit, self.taken, self.lock = limit, 0, Lock()


class Claim:
    """One request's part of the budget.

    With `keeps`, replies count until the request ends; without, only while they arrive.
    """

    def __init__(self, budget: Budget, keeps: bool) -> None:
        self._budget, self._keeps = budget, keeps
        self._held = self._most = 0

    def collect(self, chunks: Iterator[bytes], announced: int, parsed: bool) -> bytes:
        """The body, refused as soon as its announced length or its chunks show it will not fit."""
        copies = _PARSED_COPIES if parsed else _RELAYED_COPIES
        held = extra = 0
        try:
            held = self._grow(held, copies * announced)
            with BytesIO() as body:
                for chunk in chunks:
                    body.write(chunk)
                    extra += _cost_of_values(chunk) if parsed else 0
                    held = self._grow(held, copies * max(announced, body.tell()) + extra)
                if self._keeps:
                    held = 0
                return body.getvalue()
        except (ReplyTooLargeError, MemoryTakenError):
            held = 0
            raise
        finally:
            self._give_back(held)

    def reserve(self, size: int) -> None:
        """For a request's own body. One that is larger than the budget takes all of it."""
        self._grow(self._held, max(self._held, min(size, self._budget.limit)))

    def shrink(self, to: int) -> None:
        self._give_back(max(self._held - to, 0))

    def close(self) -> None:
        self.shrink(0)
        if self._most >= WORTH_RETURNING:
            return_freed_memory()

    def _grow(self, held: int, needed: int) -> int:
        """A refusal frees `held` in the same step, so that of rival replies one gets through."""
        budget, more = self._budget, needed - held
        with budget.lock:
            too_large, fits = self._held + more > budget.limit, budget.taken + more <= budget.limit
            change = more if fits else -held
            budget.taken += change
            self._held += change
            self._most = max(self._most, self._held)
        if too_large:
            raise ReplyTooLargeError(
                f"The engine's reply needs more than the {budget.limit // MIB:,} MiB that a "
                "worker has for replies. Ask for fewer hits, a smaller window or less of "
                "_source, or start the sidecar with a higher --reply-memory."
            )
        if not fits:
            raise MemoryTakenError(
                f"Other requests hold this worker's {budget.limit // MIB:,} MiB for bodies "
                "and the engine's replies (--reply-memory). Try again shortly."
            )
        return needed

    def _give_back(self, size: int) -> None:
        with self._budget.lock:
            size = min(size, self._held)
            self._budget.taken -= size
            self._held -= size


def _cost_of_values(chunk: bytes) -> int:
    """What parsing adds beyond the copies. Marks within strings count too, which errs upwards."""
    codes = np.frombuffer(chunk, np.uint8)
    values = sum(int(np.count_nonzero(codes == mark)) for mark in b",[{")
    is_narrow = chunk.isascii() and not (b"\\" in chunk and b"\\u" in chunk)
    return _BYTES_PER_VALUE * values + (0 if is_narrow else _WIDE_COPIES * len(chunk))
