"""The other job's state goes along to a copy, so that its settings and people's decisions last."""

from dataclasses import dataclass

from clustercar.engine import bulk
from clustercar.engine.client import Engine
from clustercar.engine.mapping import Index, exists, refresh
from clustercar.engine.scan import scan
from clustercar.jobs.background.records import CANCEL, RECORD
from clustercar.jobs.hidden_indices import hidden_index
from clustercar.jobs.relatives import relatives_with_state
from clustercar.jobs.state.lease import LEASE, WRITER, Lease
from clustercar.jobs.state.snapshots import HEAD
from clustercar.jobs.state.store import Store

_LASTING = {"bool": {"must_not": {"terms": {"kind": [LEASE, RECORD, CANCEL]}}}}
_RECORDS_AT_ONCE = 16


@dataclass(frozen=True)
class _StoreOf(Store):
    purpose: str

    @property
    def index(self) -> str:
        return hidden_index(self.purpose, self.source)

    def migrations_from(self, stored: int) -> tuple[()]:
        return ()


def carry_state(
    engine: Engine, purpose: str, source: str, indices: list[Index], name: str, alias: str | None
) -> None:
    """Record for record. The job's next run on the copy finds that its documents have moved."""

    def stored(engine: Engine, under: str) -> Store | None:
        store = _StoreOf(engine, under, purpose)
        return store if exists(engine, store.index) and store.all(HEAD, []) else None

    relatives = (
        x for _, x, whole in relatives_with_state(engine, source, indices, stored) if whole
    )
    ours = stored(engine, source) or next(relatives, None)
    # State under the alias stays with it.
    if ours is None or ours.source == alias or stored(engine, name):
        return
    (theirs := _StoreOf(engine, name, purpose)).create()
    with Lease(ours, WRITER, patience=float("inf")):
        refresh(engine, ours.index)
        for hits in scan(engine, ours.index, {"query": _LASTING, "size": _RECORDS_AT_ONCE}):
            actions = [
                bulk.action("index", {"_index": theirs.index, "_id": x["_id"]}, x["_source"])
                for x in hits
            ]
            bulk.checked(bulk.write(engine, actions, [theirs.index]))
