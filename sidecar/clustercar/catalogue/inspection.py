"""Why an offer is where it is, and where a new one would go. Nothing here writes."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from clustercar.catalogue.lookup import locate, partition_of, partition_with
from clustercar.catalogue.read.analysis import analysis_for
from clustercar.catalogue.read.fields import key_field_of
from clustercar.catalogue.read.scanner import as_cell, offers_of
from clustercar.catalogue.recipe import PARTITION, TITLE
from clustercar.catalogue.state.views import View, view_of
from clustercar.catalogue.visible import Visible
from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import search
from clustercar.errors import InputError
from clustercar.jobs.changes.partitions import Value
from clustercar.offers.details import ATTRIBUTE

_CANDIDATES = 3


def explain(engine: Engine, index: str, offer: str, other: str | None = None) -> Json:
    """An offer against the least likely other offer of its product, or against another offer."""
    view = view_of(engine, index)
    located = [locate(engine, view, name) for name in (offer, other) if name is not None]
    visible = Visible(engine, view, partition_of(engine, view, located))
    places = [visible.place(each.row_in(visible.ledger)) for each in located]
    explanation = asdict(visible.explainer.explain(*places))
    compared = explanation.pop("other_row")
    runners_up = visible.explainer.candidates(places[0], 1)
    return {
        "offer": visible.offer(places[0]),
        "other": None if compared is None else visible.offer(compared),
        "explanation": explanation,
        "runner_up": visible.candidate(runners_up[0]) if runners_up else None,
    }


def match(
    engine: Engine,
    index: str,
    title: str | Sequence[str],
    partition: Value = None,
    attributes: Json | None = None,
    **fields: Any,
) -> Json:
    """The product that a new offer would join, or None, and the nearest ones.

    `title` may be a list, with one text for each field of the catalogue. `fields` are by role.
    """
    view = view_of(engine, index)
    catalogue = view.clustered
    home = partition_with(engine, view, _as_indexed(engine, view, partition))
    visible = Visible(engine, view, home)
    if not visible.ledger.live.any():
        if home.field and partition is None:
            raise InputError(f"{index!r} is partitioned by {home.field!r}. Name the partition.")
        return {"product": None, "candidates": []}
    recipe = catalogue.recipe
    given = {TITLE: title, PARTITION: partition, **fields}
    given |= {ATTRIBUTE + name: value for name, value in (attributes or {}).items()}
    if unknown := sorted(set(attributes or ()) - {*recipe.named_by("attribute_field")}):
        raise InputError(f"{index!r} was not clustered with the attribute field {unknown[0]!r}.")
    cells = {
        role: [as_cell(list(value) if isinstance(value, list | tuple) else [value])]
        for role, value in given.items()
        if value is not None
    }
    analysis = analysis_for(engine, view, recipe, catalogue.analyzer, may_create=False)
    found = visible.explainer.match(offers_of(engine, recipe, analysis, cells), _CANDIDATES)
    candidates = [visible.candidate(each) for each in found]
    return {
        "product": next((each for each in candidates if each["joins"]), None),
        "candidates": candidates,
    }


def _as_indexed(engine: Engine, view: View, value: Value) -> Value:
    """A partition's value as the engine keeps it: of the field's type, and normalized."""
    key_field = key_field_of(view.indices, view.clustered.recipe)
    if key_field is None or value is None:
        return None
    body = {
        "size": 1,
        "_source": False,
        "query": {"term": {key_field: value}},
        "docvalue_fields": [key_field],
    }
    hits = search(engine, view.name, body)["hits"]["hits"]
    values: list[Value] = hits[0]["fields"][key_field] if hits else [value]
    return next((each for each in values if str(each) == str(value)), values[0])
