"""Writing our fields onto documents: never over somebody else's write, and never with harm.

Each document is looked at first. One that an update would leave as it is gets an update, and any
other is sent again byte for byte, with our fields added. If neither is safe, it is skipped.

An update makes the engine fetch the document once more, which is a third of its work. So after the
first updates, short documents are sent again too, where that is sure to be safe.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import RefusalError, describe
from clustercar.engine.mapping import Index
from clustercar.engine.stored import Address, Stored, current, refuse_if_deleted, searched
from clustercar.jobs.writing.checks import refuse_if_no_update_can_work
from clustercar.jobs.writing.fetching import Portions
from clustercar.jobs.writing.harm import harm_of_an_update, harm_of_any_write, lost_spellings
from clustercar.jobs.writing.sources import dotted_keys, surely_survives_an_update, with_our_fields
from clustercar.jobs.writing.targets import Target
from clustercar.names import NAMESPACE

_ROUNDS = 5
_INDEX_WIDE = (403, 429, 503)
_SHORT_BYTES = 4_000
_UPDATE = b'{"update"'


class Update(NamedTuple):
    address: Address
    revision: tuple[int, int]
    """The sequence number and primary term at which the job read the document."""
    fields: Json


@dataclass
class Outcomes:
    """What became of some updates, by their places."""

    done: dict[int, tuple[int, int]] = field(default_factory=dict)
    """With the revision up to which the job now knows the document."""
    skipped: dict[int, str] = field(default_factory=dict)
    """These would fail again, until the document changes."""
    failed: dict[int, str] = field(default_factory=dict)
    written: int = 0
    waiting: int = 0
    vanished: int = 0


@dataclass
class Resending:
    """Whether what was read is surely all of a document. The threads of one task share it."""

    is_allowed: bool
    """Not where a role could hide fields, which an API key or OpenSearch would not tell us."""
    updated: set[str] = field(default_factory=set)
    """The indices that have taken an update, as they mostly would not under such a role."""

    def is_safe_for(self, target: Target) -> bool:
        has_proof = self.is_allowed and target.address in self.updated
        return has_proof and not target.obstacle_to_indexing


def map_our_fields(engine: Engine, index: Index, address: str, fields: Json) -> None:
    missing = {
        name: each for name, each in fields.items() if f"{NAMESPACE}.{name}" not in index.fields
    }
    if missing:
        body = {"properties": {NAMESPACE: {"properties": missing}}}
        engine.call("PUT", index_path(address, "_mapping"), body)


def map_if_allowed(engine: Engine, index: Index, address: str, fields: Json) -> bool:
    try:
        map_our_fields(engine, index, address, fields)
    except RefusalError as error:
        if error.status != 403:
            raise
        return False
    return True


@dataclass
class GuardedUpdates:
    """Some updates on their way. A document that has changed is put to `still_applies`."""

    engine: Engine
    source: str
    targets: Mapping[str, Target]
    updates: Sequence[Update]
    still_applies: Callable[[int, Json], bool]
    resending: Resending
    outcomes: Outcomes = field(default_factory=Outcomes, init=False)

    def write(self, portions: Portions) -> Outcomes:
        for name, target in self.targets.items():
            places = [n for n, each in enumerate(self.updates) if each.address.index == name]
            for portion in portions.of(places):
                self._write_portion(target, portion, portions)
        return self.outcomes

    def _write_portion(self, target: Target, places: Sequence[int], portions: Portions) -> None:
        found = searched(self.engine, self.source, self._addresses(places))
        portions.learn(found)
        as_read = {
            place: stored
            for place, stored in zip(places, found, strict=True)
            if stored and (stored.revision == self.updates[place].revision or not stored.source)
        }
        changed = [place for place in places if place not in as_read]
        changed += self._send(target, as_read)
        for _ in range(_ROUNDS):
            if not changed:
                break
            changed = self._send(target, self._still_due(target, changed))
        self.outcomes.waiting += len(changed)

    def _still_due(self, target: Target, places: list[int]) -> dict[int, Stored]:
        due = {}
        found = current(self.engine, target.address, self._addresses(places))
        for place, stored in zip(places, found, strict=True):
            update = self.updates[place]
            if stored is None:
                self.outcomes.vanished += 1
            elif stored.revision == update.revision or not stored.source:
                due[place] = stored
            elif not self.still_applies(
                place, source := json.loads(stored.data.decode(errors="replace"))
            ):
                self.outcomes.waiting += 1
            elif _holds(source, update.fields):
                # Our own write, which searches did not show yet.
                self.outcomes.done[place] = update.revision
            else:
                due[place] = stored
        return due

    def _send(self, target: Target, documents: dict[int, Stored]) -> list[int]:
        """The places of those that somebody else has written meanwhile."""
        actions = self._actions(target, documents)
        outcomes = bulk.write_all(self.engine, actions.values(), target.address)
        _refuse_if_hopeless(outcomes)
        taken = (x for x, y in zip(actions.values(), outcomes, strict=True) if "error" not in y)
        if any(action.startswith(_UPDATE) for action in taken):
            self.resending.updated.add(target.address)
        conflicts = []
        for place, outcome in zip(actions, outcomes, strict=True):
            if "error" not in outcome:
                read_at, new = (
                    self.updates[place].revision,
                    (outcome["_seq_no"], outcome["_primary_term"]),
                )
                # After a change the old number stays, so that the next run reads it again.
                self.outcomes.done[place] = new if documents[place].revision == read_at else read_at
                self.outcomes.written += 1
            elif outcome["status"] in (404, 409):
                conflicts.append(place)
            else:
                kept = self.outcomes.skipped if outcome["status"] == 400 else self.outcomes.failed
                kept[place] = describe(outcome["error"])
        return conflicts

    def _actions(self, target: Target, documents: dict[int, Stored]) -> dict[int, bytes]:
        sources = {
            self.updates[n].address: each.data for n, each in documents.items() if each.source
        }
        lost = lost_spellings(self.engine, self.source, target, sources)
        may_resend = self.resending.is_safe_for(target)
        actions = {}
        for place, stored in documents.items():
            address, _, fields = self.updates[place]
            guard = {"if_seq_no": stored.seq_no, "if_primary_term": stored.primary_term}
            head = address.target(target.address) | guard
            if harm := harm_of_any_write(target, stored) or lost.get(address):
                self.outcomes.skipped[place] = harm
            elif surely_survives_an_update(source := sources[address]) and not (
                may_resend and len(source) <= _SHORT_BYTES
            ):
                actions[place] = _update(head, fields)
            elif not (obstacle := target.obstacle_to_indexing):
                whole = with_our_fields(source, fields)
                actions[place] = bulk.raw_action("index", head | {"pipeline": "_none"}, whole)
            elif harm := harm_of_an_update(target, source, fields):
                self.outcomes.skipped[place] = (
                    f"{harm}, and if it were sent again whole, {obstacle}"
                )
            else:
                actions[place] = _update(head, fields)
        return actions

    def _addresses(self, places: Sequence[int]) -> list[Address]:
        return [self.updates[place].address for place in places]


def _update(head: Json, fields: Json) -> bytes:
    # An equal value that was stored before it was mapped still has to be indexed.
    return bulk.action("update", head, {"doc": {NAMESPACE: fields}, "detect_noop": False})


def _holds(source: Json, fields: Json) -> bool:
    ours = source.get(NAMESPACE)
    is_equal = isinstance(ours, dict) and all(ours.get(name) == fields[name] for name in fields)
    return is_equal and not dotted_keys(source, fields)


def _refuse_if_hopeless(outcomes: list[Json]) -> None:
    """What holds for the whole index would fail every later batch too."""
    for outcome in outcomes:
        if "error" in outcome:
            refuse_if_deleted(outcome["error"])
            refuse_if_no_update_can_work(outcome["error"])
    if outcomes and all(outcome["status"] in _INDEX_WIDE for outcome in outcomes):
        raise RefusalError(outcomes[0]["status"], outcomes[0])
