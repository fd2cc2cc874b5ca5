"""From a request to a plan: first the checks, which write nothing, and then the preparations."""

from dataclasses import dataclass, field, replace

from clustercar.engine.client import Engine
from clustercar.engine.mapping import Index, delete_if_present, refresh
from clustercar.errors import InputError, MappingError
from clustercar.jobs.ledger.rows import stable_hash
from clustercar.jobs.names import summary_index
from clustercar.jobs.reading.analysis import OURS, Analysis, borrowed_analysis, own_analysis
from clustercar.jobs.reading.fields import partition_key_field, source_paths
from clustercar.jobs.reading.partitions import disputed_ids
from clustercar.jobs.reading.reader import Reader
from clustercar.jobs.recipe import Recipe
from clustercar.jobs.state.catalogue import Catalogue, View, require_one_catalogue, view_of
from clustercar.jobs.state.corrections import Correction, load_corrections
from clustercar.jobs.state.store import Store
from clustercar.jobs.writing import preflight
from clustercar.jobs.writing.summary import ensure_summary


@dataclass(frozen=True)
class Request:
    index: str
    recipe: Recipe = field(default_factory=Recipe)
    rebuild: bool = False
    dry_run: bool = False
    in_place: bool = False
    into: str | None = None
    alias: str | None = None

    def __post_init__(self) -> None:
        if self.into and self.in_place:
            raise InputError("Choose --in-place or --into, not both.")
        if self.alias and not self.into:
            raise InputError("--alias switches an alias to the copy, so it needs --into.")

    @property
    def writes(self) -> bool:
        return not (self.dry_run or self.into)


class ConsentError(MappingError):
    """The index has not been updated by us before, and the user has not said that it may be."""


@dataclass(frozen=True)
class Plan:
    """All that a partition's run needs to know. It holds no credentials, so it can travel."""

    catalogue: Catalogue
    reader: Reader
    key_field: str | None
    context: str
    """A hash of what, when it changes, makes a partition be read and summarised again."""
    corrections: list[Correction]
    dry_run: bool
    writes: bool


def checked_view(engine: Engine, request: Request, sample: bool = True) -> View:
    """Refuse whatever can be refused without having written anything.

    `sample` also brings the latest writes into view, and looks at some documents.
    """
    view = view_of(engine, request.index)
    view.require_whole()
    preflight.check_readable(view.indices)
    stored = view.catalogue.recipe if view.catalogue else None
    recipe = request.recipe.over(stored)
    source_paths(view.indices, recipe)
    key_field_of(view.indices, recipe)
    if sample:
        refresh(engine, view.source)
    if request.dry_run:
        return view
    if stored and not request.rebuild and (changes := recipe.changes_from(stored)):
        raise InputError(
            f"{view.source!r} was clustered with other settings: {'; '.join(changes)}. Add "
            "--rebuild to apply the new ones, or leave out all settings to keep the old."
        )
    preflight.check_rewritable(view.indices)
    if request.writes:
        preflight.check_unblocked(view.indices)
        require_one_catalogue(engine, view)
    if sample:
        preflight.check_sample(engine, view.source, versions_in=_to_update(request, view))
    if request.writes and not request.in_place and (names := lacking_consent(view)):
        raise ConsentError(
            f"Writing ids into {', '.join(map(repr, names))} raises each offer's _version, which "
            "breaks a feed that sets external versions. Add --in-place if yours does not, or "
            "write into a copy with --into NEW_INDEX."
        )
    return view


def _to_update(request: Request, view: View) -> frozenset[str]:
    return preflight.unvouched(view.indices if request.writes else [])


def lacking_consent(view: View) -> list[str]:
    given = view.catalogue.consented if view.catalogue else []
    return [
        index.name
        for index in view.indices
        if index.uuid not in given and not preflight.made_by_load(index)
    ]


def prepare(engine: Engine, request: Request, view: View) -> Plan:
    """Unless this is a dry run, map our fields and store the catalogue; it needs the lease."""
    store, stored = Store(engine, view.source), view.catalogue
    recipe = request.recipe.over(stored.recipe if stored else None)
    rebuild = not stored or request.rebuild or bool(recipe.changes_from(stored.recipe))
    wanted = stored.analyzer if stored and not rebuild else None
    analysis = analysis_for(engine, view, recipe, wanted, may_create=not request.dry_run)
    key_field = key_field_of(view.indices, recipe)

    catalogue = stored or Catalogue(view.source, recipe, analysis.analyzer)
    catalogue = replace(
        catalogue, recipe=recipe, analyzer=analysis.analyzer, epoch=catalogue.epoch + rebuild
    )
    if request.writes:
        preflight.map_our_fields(engine, view.indices)
        catalogue = replace(catalogue, consented=[index.uuid for index in view.indices])
    if not stored or stored.recipe.partition_field != recipe.partition_field:
        disputed = dict(disputed_ids(engine, view.source, key_field)) if key_field else {}
        catalogue = replace(catalogue, disputed=disputed, layout=catalogue.epoch)
        if not request.dry_run:
            delete_if_present(engine, summary_index(view.source))
    summary = "" if request.dry_run else ensure_summary(engine, view.source)
    if not request.dry_run and catalogue != stored:
        catalogue.save(store)
    context = (summary, recipe.price_field, request.writes, [index.uuid for index in view.indices])
    return Plan(
        catalogue,
        Reader(
            view.source, source_paths(view.indices, recipe), analysis, _to_update(request, view)
        ),
        key_field,
        str(stable_hash(repr(context))),
        load_corrections(store),
        request.dry_run,
        request.writes,
    )


def analysis_for(
    engine: Engine, view: View, recipe: Recipe, wanted: str | None, may_create: bool
) -> Analysis:
    if analysis := own_analysis(engine, view.indices, recipe.fields, wanted):
        return analysis
    if wanted not in (None, OURS):
        raise MappingError(
            f"{view.source!r} was clustered on terms of the {wanted} analyzer, which its text "
            "fields no longer use. Run `clustercar cluster` with --rebuild."
        )
    return borrowed_analysis(engine, view.source) if may_create else Analysis(OURS, None)


def key_field_of(indices: list[Index], recipe: Recipe) -> str | None:
    return partition_key_field(indices, recipe.partition_field) if recipe.partition_field else None
