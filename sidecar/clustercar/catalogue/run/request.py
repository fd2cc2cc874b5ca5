"""What a user asks of a run, and all that can be refused before anything is written."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace

from clustercar.catalogue.read.fields import key_field_of, source_paths
from clustercar.catalogue.read.master import Master
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.views import View, newcomers_with_state, view_of
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import Index, refresh
from clustercar.errors import InputError
from clustercar.jobs.access import whole_source
from clustercar.jobs.changes.audiences import Audiences
from clustercar.jobs.fields import mapped_as
from clustercar.jobs.requests import (
    CheckedJobRequest,
    JobRequest,
    checked_for_updates,
    with_consent,
)
from clustercar.jobs.writing import checks
from clustercar.jobs.writing.copy_target import check_target, with_coming_alias
from clustercar.jobs.writing.targets import Target
from clustercar.names import PRODUCT_FIELDS, currency_field


@dataclass(frozen=True)
class Request(JobRequest[Recipe]):
    recipe: Recipe = field(default_factory=Recipe)

    @classmethod
    def from_options(cls, options: Json) -> "Request":
        """From one flat object, as the job route takes it."""
        others = dict(options)
        recipe = Recipe.from_json({each.name: others.pop(each.name) for each in fields(Recipe)})
        return cls(recipe=recipe, **others)


@dataclass(frozen=True)
class CheckedRequest(CheckedJobRequest[Request]):
    view: View
    recipe: Recipe
    targets: dict[str, Target]
    """Empty where no offer is updated."""
    audiences: Audiences

    @property
    def indices(self) -> list[Index]:
        return self.view.indices

    @property
    def beside(self) -> str | None:
        return self.recipe.master

    def as_of_now(self, engine: Engine) -> "CheckedRequest":
        view = view_of(engine, self.request.index)
        return self if view == self.view else _checked_against(engine, self.request, view)


def checked_request(
    engine: Engine, request: Request, confirm: Callable[[str], bool] | None = None
) -> CheckedRequest:
    """`confirm` may put the question of a ConsentError to the user."""
    view = view_of(engine, request.index)
    if not request.watch:  # A watch leaves the index to its own refresh interval.
        refresh(engine, view.source)
    checked = with_consent(lambda each: _checked_against(engine, each, view), request, confirm)
    if request.into:
        _check_copy(engine, view, request.into, request.alias)
    return checked


def audiences_of(engine: Engine, view: View, recipe: Recipe, alias: str | None) -> Audiences:
    """`alias` is about to show the offers' copies."""
    if recipe.shared_labels:
        return Audiences()
    return Audiences.of(engine, view.source, with_coming_alias(engine, view.indices, alias))


def _checked_against(engine: Engine, request: Request, view: View) -> CheckedRequest:
    view.require_whole()
    engine = whole_source(engine, view.indices)
    checks.check_readable(view.indices)
    checks.check_unrestricted(engine, view.name, view.indices)
    stored = view.catalogue.recipe if view.catalogue else None
    recipe = request.recipe.over(stored)
    if (price := request.recipe.price_field) and request.recipe.currency_field is None:
        recipe = _with_loaded_currency(recipe, view, currency_field(price))
    source_paths(view.indices, recipe)
    key_field_of(view.indices, recipe)
    if Master.of(engine, view, recipe, None) and recipe.master and not request.watch:
        refresh(engine, recipe.master)
    if not request.dry_run:
        if stored and not request.rebuild and (changes := recipe.changes_from(stored)):
            raise InputError(
                f"{view.source!r} was clustered with other settings: {'; '.join(changes)}. Add "
                "--rebuild to apply the new ones, or leave out all settings to keep the old."
            )
        checks.check_rewritable(view.indices)
    targets = _checked_for_updates(engine, request, view) if request.writes else {}
    audiences = audiences_of(engine, view, recipe, request.alias)
    return CheckedRequest(request, view, recipe, targets, audiences)


def _with_loaded_currency(recipe: Recipe, view: View, name: str) -> Recipe:
    """Else "260 SEK", which `load` has parted in two, would count as 260 beside 24 EUR."""
    types = {field.type for field in mapped_as(view.indices, name)}
    is_usable = not recipe.currency_field and types and types <= {"text", "keyword"}
    return replace(recipe, currency_field=name) if is_usable else recipe


def _checked_for_updates(engine: Engine, request: Request, view: View) -> dict[str, Target]:
    newcomers = newcomers_with_state(engine, view)
    given = [uuid for each in (view.catalogue, *newcomers) if each for uuid in each.consented]
    return checked_for_updates(engine, request, view.indices, PRODUCT_FIELDS, given)


def _check_copy(engine: Engine, view: View, name: str, alias: str | None) -> None:
    check_target(engine, view.indices, name, alias)
    if Catalogue.load(store := CatalogueStore(engine, name)):
        raise InputError(
            f"An earlier index named {name!r} has left its state in {store.index!r}. "
            "Delete that index, or choose a new name."
        )
