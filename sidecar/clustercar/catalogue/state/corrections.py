"""Merges and splits made by hand, as they are stored."""

from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Literal
from uuid import uuid4

import msgspec

from clustercar.jobs.state.store import Store

CORRECTION, SUCCESSOR = "correction", "successor"
MOST_KEPT = 1_000
"""Of the offers that stay in their product, a correction lists this many."""


@dataclass(frozen=True)
class Member:
    index: str
    id: str
    routing: str
    score: int
    named: bool
    """Whether the user pointed at this very offer."""
    fingerprint: int


@dataclass(frozen=True)
class Correction:
    """A merge moves `moved` to the product of `kept`; a split moves it away from there."""

    id: str
    kind: Literal["merge", "split"]
    created: str
    sequence: int
    partition: str
    kept: list[Member]
    moved: list[Member]
    former_product: str
    former_label: str
    undone_at: int | None = None
    """The place of the undo in the same sequence."""

    @property
    def batch(self) -> str:
        """The id that people see. One request may take several steps, which share it."""
        return self.id.partition("-")[0]

    def save(self, store: Store) -> None:
        store.put(CORRECTION, self.id, asdict(self))


def decision_id(request_id: str | None) -> str:
    """A request that is sent again gets the same id, and so finds what it did the first time."""
    return sha256((request_id or uuid4().hex).encode(errors="replace")).hexdigest()[:12]


def save_steps(store: Store, steps: list[Correction]) -> None:
    """The first comes last, since the others count only once it is there."""
    store.put_many(CORRECTION, ((step.id, asdict(step)) for step in steps[1:]))
    steps[0].save(store)


def load_corrections(store: Store) -> list[Correction]:
    stored = store.all(CORRECTION)
    steps = msgspec.convert(list(stored.values()), list[Correction])
    found = (step for step in steps if step.batch in stored)
    return sorted(found, key=lambda correction: (correction.sequence, correction.id))
