"""What a user asks of a run, and all that can be refused before anything is written."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields

import msgspec

from clustercar.corpus.content import content_of
from clustercar.corpus.indices import state_index
from clustercar.corpus.recipe import Recipe
from clustercar.corpus.scanner import Content
from clustercar.corpus.state import View, notes_of, view_of
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import Index, refresh
from clustercar.errors import InputError, MappingError
from clustercar.jobs.access import whole_source
from clustercar.jobs.changes.audiences import Audiences
from clustercar.jobs.requests import (
    CheckedJobRequest,
    JobRequest,
    checked_for_updates,
    with_consent,
)
from clustercar.jobs.writing import checks
from clustercar.jobs.writing.copy_target import check_target, with_coming_alias
from clustercar.jobs.writing.targets import Target
from clustercar.names import TOPIC_FIELDS


@dataclass(frozen=True)
class Request(JobRequest[Recipe]):
    recipe: Recipe = field(default_factory=Recipe)

    @classmethod
    def from_options(cls, options: Json) -> "Request":
        """From one flat object, as the job route takes it."""
        others = {name: value for name, value in options.items() if name != "job"}
        own = {each.name: others.pop(each.name) for each in fields(Recipe)}
        return cls(recipe=msgspec.convert(own, Recipe), **others)


@dataclass(frozen=True)
class CheckedRequest(CheckedJobRequest[Request]):
    view: View
    recipe: Recipe
    content: Content
    targets: dict[str, Target]
    """Empty where no document is updated."""

    @property
    def indices(self) -> list[Index]:
        return self.view.indices

    def as_of_now(self, engine: Engine) -> "CheckedRequest":
        then, now = self.view, view_of(engine, self.request.index)
        stored = now.notes.recipe if now.notes else self.recipe
        # The first documents tell how large they are, and how long their vectors.
        has_topics = bool(then.notes and then.notes.tree.branches)
        has_topics &= bool(self.content.dimensions or not self.recipe.vector_field)
        is_same = (then.indices, then.source, self.recipe) == (now.indices, now.source, stored)
        if is_same and has_topics:
            return CheckedRequest(self.request, now, self.recipe, self.content, self.targets)
        return _checked_against(engine, self.request, now)


def checked_request(
    engine: Engine, request: Request, confirm: Callable[[str], bool] | None = None
) -> CheckedRequest:
    """`confirm` may put the question of a ConsentError to the user."""
    view = view_of(engine, request.index)
    if not request.watch:  # A watch leaves the index to its own refresh interval.
        refresh(engine, view.source)
    checked = with_consent(lambda each: _checked_against(engine, each, view), request, confirm)
    if request.into:
        check_target(engine, view.indices, request.into, request.alias)
        if notes_of(engine, request.into):
            raise InputError(
                f"An earlier index named {request.into!r} has left its topics in "
                f"{state_index(request.into)!r}. Delete that index, or choose a new name."
            )
    return checked


def _checked_against(engine: Engine, request: Request, view: View) -> CheckedRequest:
    view.require_whole()
    engine, stored = whole_source(engine, view.indices), view.notes
    checks.check_readable(view.indices)
    checks.check_unrestricted(engine, view.name, view.indices)
    recipe = request.recipe.over(stored.recipe if stored else None)
    content = content_of(engine, view.source, view.indices, recipe)
    if not request.dry_run:
        if stored and not request.rebuild and (changes := recipe.changes_from(stored.recipe)):
            raise InputError(
                f"The topics of {view.source!r} were found with other settings: "
                f"{', '.join(changes)}. Add --rebuild to apply the new ones."
            )
        checks.check_rewritable(view.indices)
        _check_one_audience(engine, request, view, recipe)
    targets = {}
    if request.writes:
        consented = stored.consented if stored else ()
        targets = checked_for_updates(engine, request, view.indices, TOPIC_FIELDS, consented)
    return CheckedRequest(request, view, recipe, content, targets)


def _check_one_audience(engine: Engine, request: Request, view: View, recipe: Recipe) -> None:
    indices = with_coming_alias(engine, view.indices, request.alias)
    if not recipe.shared_labels and Audiences.of(engine, view.source, indices) != Audiences():
        raise MappingError(
            f"Filtered aliases or roles may hide documents of {view.name!r}, and a topic's label "
            "quotes a phrase that only hidden ones may have. Add --shared-labels if that does no "
            "harm, or find the topics of each filtered alias on their own."
        )
