"""What a job did to documents."""

from dataclasses import dataclass, field, fields
from typing import Self

from clustercar.engine.client import Json
from clustercar.engine.stored import Address

FAILURES_LISTED = 1_000


@dataclass(kw_only=True)
class Tally:
    added: int = 0
    changed: int = 0
    removed: int = 0
    written: int = 0
    waiting: int = 0
    """Documents that changed while the run went on; the next run places them."""
    vanished: int = 0
    """Documents that were deleted while the run went on."""
    failed: int = 0
    skipped: int = 0
    """Those of the failed that are not tried again until they change."""
    failures: list[Json] = field(default_factory=list)

    def __iadd__(self, other: "Tally") -> Self:
        for each in fields(other):
            ours, theirs = getattr(self, each.name), getattr(other, each.name)
            setattr(self, each.name, ours or theirs if isinstance(ours, bool) else ours + theirs)
        self.failures = self.failures[:FAILURES_LISTED]
        return self

    def fail(self, address: Address, reason: str) -> None:
        self.failed += 1
        if len(self.failures) < FAILURES_LISTED:
            self.failures.append({"_index": address.index, "_id": address.id, "reason": reason})
