"""The pairs that wait for a verdict, and the reviewer to whom each is lent."""

import msgspec

from clustercar.jobs.state.store import Record, Store

QUESTIONS = "questions"


class Question(msgspec.Struct):
    partition: str | int | bool | None
    keys: list[int]
    names: list[str]
    products: list[str]
    """Those that its offers had when it was drawn."""
    probability: float | None
    """None for a spot check."""
    reviewer: str = ""
    until: float = 0
    skipped_by: list[str] = []

    def holder(self, now: float) -> str:
        return self.reviewer if now < self.until else ""


class SpotCheck(msgspec.Struct, array_like=True):
    """A pair that was lent for no doubt, but drawn by chance from those that share a product."""

    keys: list[int]
    epoch: int


class Queue(msgspec.Struct):
    """One record, replaced by compare-and-swap, so no two reviewers can take the same pair."""

    questions: list[Question] = []
    spot_checks: list[SpotCheck] = []
    draws: int = 0
    judged: int = 0
    """How many verdicts there were at the last draw."""
    epoch: int = 0
    """The catalogue's, at that draw."""

    @classmethod
    def load(cls, store: Store) -> "tuple[Queue, Record | None]":
        record = store.get(QUESTIONS)
        return msgspec.convert(record.body if record else {}, cls), record

    def replaces(self, store: Store, old: Record | None) -> bool:
        return store.swap(QUESTIONS, "", msgspec.to_builtins(self), old) is not None
