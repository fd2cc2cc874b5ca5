"""One holder at a time, with no trust in any two clocks agreeing."""

import os
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

from clustercar.engine.client import Json
from clustercar.engine.errors import EngineError
from clustercar.errors import BusyError, InputError, StoppedError
from clustercar.jobs.state.store import Record, Store

LEASE = "lease"
JOB, WRITER = "job", "writer"
"""A job holds the first while it lives, and the second, as does a correction, while it writes."""

PATIENCE_OF_A_PERSON = 30
"""The seconds for which a correction waits for the writer's lease."""

_BEATS_PER_TERM = 4
# Only a lease this much older than its term is judged by the clock, and taken without watching it.
_CLOCK_SKEW = 600


class Lease:
    """A holder renews its record; one that stays unchanged for a whole term has lost its holder."""

    def __init__(
        self,
        store: Store,
        name: str,
        *,
        holder: str | None = None,
        heir_of: str | None = None,
        patience: float = 0,
        stopped: Callable[[], bool] = bool,
    ) -> None:
        self._store, self._name, self._patience, self._stopped = store, name, patience, stopped
        self._term = _term()
        self._record: Record | None = None
        self._released = Event()
        self._heart = Thread(target=self._beat, daemon=True)
        self.holder = holder or uuid.uuid4().hex
        self._known_gone = (self.holder, heir_of)
        self.predecessor: str | None = None
        """The holder before this one, if it never let go."""
        self.lost = False

    def __enter__(self) -> "Lease":
        began = time.monotonic()
        seen: Record | None = None
        seen_at = began
        while self._record is None:
            current, now = self._store.get(LEASE, self._name), time.monotonic()
            if current and current != seen:
                if seen and now - began >= self._patience:
                    raise BusyError(
                        f"Another job is working on {self._store.source!r}. "
                        "Wait for it to end, or stop it."
                    )
                seen, seen_at = current, now
            if (
                current is None
                or current.body["holder"] in self._known_gone
                or _abandoned(current.body, now - seen_at)
            ):
                self._record = self._store.swap(LEASE, self._name, self._body(), current)
                self.predecessor = current.body["holder"] if current else None
            elif self._stopped():
                raise StoppedError
            else:
                time.sleep(0.1)
        self._heart.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heart.join()
        with suppress(EngineError):
            if not self.lost:
                self._store.delete(LEASE, [self._name], self._record)

    def _body(self) -> Json:
        return {"holder": self.holder, "term": self._term, "renewed": time.time()}

    def _beat(self) -> None:
        while not self.lost and not self._released.wait(self._term / _BEATS_PER_TERM):
            # While the engine is away nobody else can take the lease either.
            with suppress(EngineError):
                if renewed := self._store.swap(LEASE, self._name, self._body(), self._record):
                    self._record = renewed
                    continue
                # An earlier renewal whose reply was lost also makes this one fail.
                current = self._store.get(LEASE, self._name)
                if current and current.body["holder"] == self.holder:
                    self._record = current
                else:
                    self.lost = True


def _abandoned(lease: Json, unchanged_for: float) -> bool:
    long_ago = time.time() - lease["renewed"] > lease["term"] + _CLOCK_SKEW
    return bool(long_ago or unchanged_for >= lease["term"])


def _term() -> float:
    text = os.environ.get("CLUSTERCAR_LEASE_SECONDS", "20")
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"CLUSTERCAR_LEASE_SECONDS must be a whole number above 0, not {text!r}.")
    return float(text)
