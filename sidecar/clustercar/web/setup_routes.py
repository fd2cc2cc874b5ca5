"""The route that says what a job can be told, and guesses it for one index."""

from collections.abc import Mapping
from typing import Any, Literal, get_type_hints

from flask import Blueprint, Response

from clustercar.catalogue import recipe as products
from clustercar.catalogue.guessing import guessed_recipe, guessed_texts
from clustercar.catalogue.state.catalogue import Catalogue
from clustercar.catalogue.state.views import view_of
from clustercar.corpus import recipe as topics
from clustercar.corpus import state as topics_state
from clustercar.engine.client import Json
from clustercar.engine.samples import field_types, sampled_fields
from clustercar.jobs.marks import MADE_BY_LOAD, has_mark
from clustercar.jobs.settings import Setting
from clustercar.offers.settings import SIMILARITIES
from clustercar.web.arguments import Arguments, from_query, query_of
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import operation

blueprint = Blueprint("setup", __name__, url_prefix="/_clustercar/setup")

_SAMPLES, _SAMPLE_LENGTH = 3, 120
_KINDS = {"rules": "rules", "synonyms": "synonyms", "language": "language"}


class Setup(Arguments, frozen=True):
    job: Literal["products", "topics"] = "products"


OPENAPI = {
    "/_clustercar/setup": {
        "get": operation("A job's settings, with guesses and sample values", *query_of(Setup))
    }
}


@blueprint.get("")
def setup() -> Response:
    engine, asked = caller_engine(), from_query(Setup)
    sampled = sampled_fields(engine, asked.index, field_types(engine, asked.index))
    stored: Catalogue | topics_state.Notes | None
    if asked.job == "topics":
        found = topics_state.view_of(engine, asked.index)
        indices, stored = found.indices, found.notes
        settings = _described(topics.Recipe, topics.SETTINGS)
        guess: Json = {"fields": guessed_texts(sampled)}
    else:
        view = view_of(engine, asked.index)
        indices, stored = view.indices, view.catalogue
        settings = _described(products.Recipe, products.SETTINGS)
        guess = {name: value for name, value in vars(guessed_recipe(sampled)).items() if value}
    consented = stored.consented if stored else ()
    fields = [
        {"name": each.name, "type": each.type, "samples": _samples(each.values)} for each in sampled
    ]
    return json_reply(
        {
            "settings": settings,
            "stored": stored and vars(stored.recipe),
            "guess": guess,
            "fields": fields,
            "needs_in_place": not all(
                each.uuid in consented or has_mark(each, MADE_BY_LOAD) for each in indices
            ),
        }
    )


def _samples(values: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(value[:_SAMPLE_LENGTH] for value in values))[:_SAMPLES]


def _described(recipe: type, settings: Mapping[str, Setting]) -> list[Json]:
    hints = get_type_hints(recipe)
    return [
        {
            "name": name,
            "help": each.help,
            "kind": _kind(name, hints[name]),
            "repeats": each.repeats,
            "needs_rebuild": not each.lasts,
            **({"choices": SIMILARITIES} if name == "similarity" else {}),
        }
        for name, each in settings.items()
    ]


def _kind(name: str, hint: Any) -> str:
    if name == "fields" or name.endswith("_field"):
        return "field"
    return _KINDS.get(name) or {bool | None: "flag", float | None: "number"}.get(hint, "text")
