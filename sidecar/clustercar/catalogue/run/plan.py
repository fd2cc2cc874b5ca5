"""From a checked request to a plan, with the preparations that its partitions share."""

from dataclasses import dataclass, replace

from clustercar.catalogue.indices import terms_index
from clustercar.catalogue.read.analysis import (
    analysis_for,
)
from clustercar.catalogue.read.fields import id_keyword, key_field_of
from clustercar.catalogue.read.master import Master
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.run.request import CheckedRequest
from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.reviews import Decisions
from clustercar.catalogue.state.views import View, view_of
from clustercar.catalogue.write.summary import prepare_summary
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import delete_if_present, exists
from clustercar.jobs.changes.keys import stable_hash
from clustercar.jobs.changes.partitions import disputed_ids
from clustercar.jobs.writing.targets import Target
from clustercar.jobs.writing.updates import map_if_allowed, map_our_fields
from clustercar.names import PRODUCT_FIELDS, SEAL_FIELD
from clustercar.offers.versions import CURRENT_VERSIONS


@dataclass(frozen=True)
class RunPlan:
    """All that a partition's run needs to know. It holds no credentials, so it can travel."""

    catalogue: Catalogue
    scanner: OfferScanner
    key_field: str | None
    context: str
    """A hash of what, when it changes, makes a partition be read and summarised again."""
    decisions: Decisions
    targets: dict[str, Target]
    """Empty where no offer is updated."""
    master: Master | None = None
    copy: str | None = None
    """Another catalogue of the same offers, which may have placed those that are new here."""
    uuids: tuple[str, ...] = ()
    """Of the indices that are read."""
    dry_run: bool = False
    refreshes: bool = True
    is_correction: bool = False
    """A correction also reaches offers that have changed since they were read."""

    def continues(self, notes: Json) -> bool:
        """Whether a ledger with these notes was read as this run would read it."""
        return (notes.get("epoch"), notes.get("context")) == (self.catalogue.epoch, self.context)

    @property
    def master_digest(self) -> str | None:
        return self.master.digest if self.master else None


def prepare(engine: Engine, checked: CheckedRequest) -> RunPlan:
    """Unless this is a dry run, map our fields and store the catalogue; it needs the lease."""
    request, view, recipe = checked.request, checked.view, checked.recipe
    store, stored = CatalogueStore(engine, view.source), view.catalogue
    rebuild = not stored or request.rebuild or bool(recipe.changes_from(stored.recipe))
    if not request.dry_run:
        store.raise_format()
        if stored and stored.read_by.analyzer != CURRENT_VERSIONS.analyzer:
            delete_if_present(engine, terms_index(view.source))
    wanted = stored.analyzer if stored and not rebuild else None
    analysis = analysis_for(engine, view, recipe, wanted, may_create=not request.dry_run)

    key_field = key_field_of(view.indices, recipe)
    scanner = OfferScanner.of(
        replace(view, name=view.source), recipe, analysis, audiences=checked.audiences
    )

    catalogue = stored or Catalogue(view.source, recipe, analysis.analyzer)
    catalogue = replace(
        catalogue, recipe=recipe, analyzer=analysis.analyzer, read_by=CURRENT_VERSIONS
    )
    if rebuild:
        catalogue = replace(catalogue, epoch=catalogue.epoch + 1, clustered_by=CURRENT_VERSIONS)
    if request.writes:
        for target in checked.targets.values():
            map_our_fields(engine, target.index, target.address, PRODUCT_FIELDS)
            map_if_allowed(engine, target.index, target.address, SEAL_FIELD)
        catalogue = replace(catalogue, consented=[index.uuid for index in view.indices])
    is_redrawn = not stored or stored.recipe.partition_field != recipe.partition_field
    if is_redrawn:
        disputed = _disputed(engine, view, key_field)
        catalogue = replace(catalogue, disputed=disputed, layout=catalogue.epoch)
    summary = "" if request.dry_run else prepare_summary(engine, catalogue, is_redrawn)
    if not request.dry_run and catalogue != stored:
        catalogue.save(store)
    if not request.dry_run:
        catalogue.publish(engine)
    uuids = [index.uuid for index in view.indices]
    obstacles = [target.obstacle_to_indexing for target in checked.targets.values()]
    recorded = (recipe.price_field, recipe.currency_field, recipe.price_if, recipe.record_field)
    context = (summary, recorded, uuids, obstacles, checked.audiences, CURRENT_VERSIONS)
    return RunPlan(
        catalogue,
        scanner,
        key_field,
        str(stable_hash(repr(context))),
        Decisions.load(store),
        checked.targets,
        Master.of(engine, view, recipe, analysis),
        _copy_behind(engine, request.alias, view.source),
        tuple(uuids),
        request.dry_run,
        refreshes=request.writes and not request.watch,
    )


def _copy_behind(engine: Engine, alias: str | None, source: str) -> str | None:
    copy = view_of(engine, alias).catalogue if alias and exists(engine, alias) else None
    return copy.source if copy and copy.origin == source else None


def _disputed(engine: Engine, view: View, key_field: str | None) -> dict[str, str] | None:
    """None where the engine cannot tell, so that no id is taken over and none given twice."""
    if key_field is None:
        return {}
    id_field = id_keyword(view.indices)
    return dict(disputed_ids(engine, view.source, key_field, id_field)) if id_field else None
