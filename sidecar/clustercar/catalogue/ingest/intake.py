"""One `_bulk` body on its way in. At any moment it can go on, with the fields found so far."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import compress

from clustercar.catalogue.ingest import stamping
from clustercar.catalogue.ingest.bulk_lines import UNREAD, Item, document_of, items_in, with_fields
from clustercar.catalogue.ingest.destination import Destination, Ledgers
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.engine.client import Engine, Json

KNOWN, MATCHED, WAITING, PASSED, FAILED, LATE = (
    "known",
    "matched",
    "waiting",
    "passed",
    "failed",
    "late",
)
_AT_ONCE = 5_000


class Intake:
    def __init__(
        self,
        engine: Engine,
        lines: list[bytes],
        on_failure: Callable[[Exception], object],
        index: str | None = None,
        routing: str | None = None,
    ) -> None:
        self._engine, self._lines, self._on_failure = engine, lines, on_failure
        self._items = list(items_in(lines, index, routing))
        self._outcomes: dict[int, tuple[str, Json | None]] = {}
        """By the line of a document."""
        self._new: list[tuple[Destination, StoredLedger, list[Item]]] = []
        self._has_left = False

    @property
    def has_new_offers(self) -> bool:
        return bool(self._new)

    def recognise(self) -> None:
        """The quick step, which needs no matcher."""
        by_name = defaultdict(list)
        for item in self._items:
            by_name[item.destination].append(item)
        self._settle(by_name.pop(UNREAD, []), FAILED)
        for name, items in by_name.items():
            with self._failing_alone(items):
                self._recognise_behind(name, items)

    def match(self) -> None:
        for destination, stored, items in self._new:
            if self._has_left:
                return
            with self._failing_alone(items):
                sources = [document_of(self._lines, item) for item in items]
                for place, fields in stamping.of_new(destination, stored, items, sources).items():
                    outcome = MATCHED if fields and fields["id"] else WAITING
                    self._outcomes[items[place].line] = outcome, fields
                self._settle(items, WAITING)

    def result(self, unsettled: str = LATE) -> tuple[list[bytes], Counter[str]]:
        """The lines to send, and how many documents had each outcome."""
        self._has_left, lines, counts = True, self._lines.copy(), Counter[str]()
        for item in self._items:
            outcome, fields = self._outcomes.get(item.line, (unsettled, None))
            counts[outcome] += 1
            if fields:
                lines[item.line] = with_fields(lines[item.line], item, fields)
        return lines, counts

    def _recognise_behind(self, name: str, items: list[Item]) -> None:
        rest = PASSED
        for destination in Destination.all_behind(self._engine, name):
            for first in range(0, len(items), _AT_ONCE):
                self._recognise(destination, items[first : first + _AT_ONCE])
            items, rest = self._open(items), WAITING
            if destination.takes_every_offer or not items:
                return
        self._settle(items, rest)

    def _recognise(self, destination: Destination, items: list[Item]) -> None:
        documents = [document_of(self._lines, item) for item in items]
        are_offers = list(map(destination.is_an_offer, items, documents))
        self._settle(
            [item for item, each in zip(items, are_offers, strict=True) if not each], PASSED
        )
        items, documents = list(compress(items, are_offers)), list(compress(documents, are_offers))
        homes = self._look_up(destination, destination.ledgers_of(documents), items, documents)
        if unknown := self._open(items):
            documents = list(compress(documents, map(self._is_open, items)))
            self._look_up(destination, destination.ledgers_holding(unknown), unknown, documents)
        for stored, own in homes if unknown and destination.takes_every_offer else ():
            if stored is None:
                self._settle(own, WAITING)
            elif new := self._open(own):
                self._new.append((destination, stored, new))

    def _look_up(
        self, destination: Destination, ledgers: Ledgers, items: list[Item], documents: list[Json]
    ) -> list[tuple[StoredLedger | None, list[Item]]]:
        """Settles the known ones, and returns each ledger with the items that were tried there."""
        tried = []
        for stored, places in ledgers:
            own, sources = [items[at] for at in places], [documents[at] for at in places]
            stamps = stamping.of_known(destination, stored, own, sources) if stored else {}
            for place, fields in stamps.items():
                self._outcomes[own[place].line] = KNOWN if fields else PASSED, fields
            tried.append((stored, own))
        return tried

    def _open(self, items: list[Item]) -> list[Item]:
        return list(filter(self._is_open, items))

    def _is_open(self, item: Item) -> bool:
        return item.line not in self._outcomes

    def _settle(self, items: list[Item], outcome: str) -> None:
        for item in items:
            self._outcomes.setdefault(item.line, (outcome, None))

    @contextmanager
    def _failing_alone(self, items: list[Item]) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Whatever it is, the documents must still go in.
            self._settle(items, FAILED)
            self._on_failure(error)
