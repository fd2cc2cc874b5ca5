"""Opening a partition's ledger for a person's decision, and writing the outcome at once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from clustercar.catalogue.indices import summary_index
from clustercar.catalogue.ledger.ledger import NOT_SKIPPED
from clustercar.catalogue.lookup import partition_with
from clustercar.catalogue.place.binding import bind
from clustercar.catalogue.place.following import follow
from clustercar.catalogue.place.placing import Placed
from clustercar.catalogue.place.replay import apply_new
from clustercar.catalogue.place.rulings import rulings_on
from clustercar.catalogue.place.surroundings import around_decisions
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.report import Report
from clustercar.catalogue.run.partition import commit_and_write
from clustercar.catalogue.run.plan import RunPlan
from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.corrections import Correction, save_steps
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.catalogue.state.reviews import Decisions, Review
from clustercar.catalogue.state.views import View, view_of
from clustercar.catalogue.write.summary import ensure_summary
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import refresh
from clustercar.errors import ClustercarError, InputError
from clustercar.jobs.access import whole_source
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.executors.threads import ThreadExecutor
from clustercar.jobs.state.lease import PATIENCE_OF_A_PERSON, WRITER, Lease
from clustercar.jobs.writing import checks
from clustercar.jobs.writing.targets import Target


@contextmanager
def editing(engine: Engine, index: str) -> Iterator[tuple[Engine, View]]:
    view = view_of(engine, index)
    view.require_whole()
    checks.check_unrestricted(engine, view.name, view.indices)
    store = CatalogueStore(engine, view.clustered.source)
    with Lease(store, WRITER, patience=PATIENCE_OF_A_PERSON):
        store.raise_format()
        yield whole_source(engine, view.indices), view_of(engine, index)


@dataclass(frozen=True)
class Edit:
    engine: Engine
    view: View
    partition: Partition
    stored: StoredLedger

    @classmethod
    def opened(cls, engine: Engine, view: View, partitions: Iterable[str]) -> "Iterator[Edit]":
        """Each of these that has a ledger, one after the other."""
        store = CatalogueStore(engine, view.source)
        for name in dict.fromkeys(partitions):
            if stored := StoredLedger.opened(store, name):
                yield cls(engine, view, partition_with(view, stored.notes["value"]), stored)

    def apply(self, decisions: Decisions, steps: Sequence[Correction] = ()) -> "Outcome":
        """`steps` are those of the correction that is new or has just been undone."""
        engine, view, notes = self.engine, self.view, self.stored.notes
        catalogue, targets, name = view.clustered, self.targets(), self.partition.name
        ensure_summary(engine, catalogue)
        ledger = (draft := around_decisions(self.stored, decisions)).ledger
        bound, before = bind(ledger, decisions.corrections, name), ledger.product.copy()
        named = [row for each in bound if each.correction in steps for row in each.named]
        settings, rulings = catalogue.recipe.settings, rulings_on(ledger, bound, decisions.reviews)
        retirements = apply_new(ledger, bound, notes["applied"], settings)
        follow(ledger, rulings, settings, name, notes["reviewed"], retirements)
        # What was skipped before is reported again only if this decision names or moves it.
        ledger.skip_reason[ledger.product != before] = NOT_SKIPPED
        if steps and steps[0].undone_at is None:
            ledger.skip_reason[named] = NOT_SKIPPED
        skipped = ledger.rows.addresses(ledger.skipped())

        scanner = OfferScanner.of(view, catalogue.recipe, None)
        plan = RunPlan(
            catalogue, scanner, self.partition.field, "", decisions, targets, is_correction=True
        )
        placed = Placed(ledger, retirements, Report())
        report = commit_and_write(
            ThreadExecutor(engine), plan, self.partition, draft, placed, notes
        )
        earlier = {(address.index, address.id) for address in skipped}
        return Outcome(
            list(map(ledger.id_texts(), ledger.product[named].tolist())),
            report.written,
            max(0, report.failed - len(skipped)) + report.waiting,
            [each for each in report.failures if (each["_index"], each["_id"]) not in earlier],
            not targets and len(ledger.unwritten()) > 0,
            rulings.overruled,
        )

    def targets(self) -> dict[str, Target]:
        """Offers that no run has been allowed to update get the correction with the next copy."""
        in_use = self.stored.segments.indices_in_use
        indices = [index for index in self.view.indices if index.name in in_use]
        if not all(index.uuid in self.view.clustered.consented for index in indices):
            return {}
        checks.check_rewritable(indices)
        checks.check_unblocked(indices)
        return checks.updatable(self.engine, self.view.name, indices)


class Outcome(NamedTuple):
    """Of a decision in one partition."""

    products: list[str]
    written: int
    unwritten: int
    failures: list[Json]
    is_deferred: bool
    overruled: int


def concluded(engine: Engine, view: View, kind: str, outcomes: list[Outcome]) -> Json:
    if outcomes:
        refresh(engine, view.name)
        refresh(engine, summary_index(view.source))
    if unwritten := sum(each.unwritten for each in outcomes):
        failures = [failure for each in outcomes for failure in each.failures]
        first = f", such as {failures[0]['_id']!r}: {failures[0]['reason']}" if failures else ""
        raise ClustercarError(
            f"The {kind} is stored, but {unwritten} offers could not be written{first}. "
            "`clustercar cluster` lists or writes them."
        )
    return {
        "products": list(dict.fromkeys(id_ for each in outcomes for id_ in each.products)),
        "written": sum(each.written for each in outcomes),
        "deferred": any(each.is_deferred for each in outcomes),
    }


def decisions_on(engine: Engine, view: View) -> Decisions:
    return Decisions.load(CatalogueStore(engine, view.clustered.source))


def next_sequence(engine: Engine, view: View) -> int:
    """A copy's decision must be the latest of its origin too, or that would take it for seen."""
    sources = filter(None, (view.clustered.source, view.clustered.origin))
    return max(Decisions.load(CatalogueStore(engine, each)).next_sequence for each in sources)


def save_decision(engine: Engine, view: View, decision: list[Correction] | Review) -> Decisions:
    """A copy's decision is also its origin's, so that it binds the next copy too."""

    def save(store: CatalogueStore) -> None:
        if isinstance(decision, Review):
            decision.save(store)
        else:
            save_steps(store, decision)

    catalogue = view.clustered
    save(CatalogueStore(engine, catalogue.source))
    if catalogue.origin and Catalogue.load(origin := CatalogueStore(engine, catalogue.origin)):
        origin.raise_format()
        save(origin)
    return decisions_on(engine, view)


def check_repetition(decisions: Decisions, id_: str, kind: str) -> None:
    """A request's id may come again only with a request of the same kind."""
    review = decisions.review(id_)
    earlier = [step.kind for step in decisions.steps_of(id_)] + ([review.kind] if review else [])
    if earlier and earlier[0] != kind:
        raise InputError(f"This request_id was used for a {earlier[0]}. Choose a new one.")
