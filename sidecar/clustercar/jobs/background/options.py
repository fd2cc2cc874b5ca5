"""From the flat options in a job's record to the request that a run takes."""

from dataclasses import fields

from clustercar.engine.client import Json
from clustercar.jobs.planning import Request
from clustercar.jobs.recipe import Recipe


def request_from(options: Json) -> Request:
    others = dict(options)
    recipe = Recipe.from_json({field.name: others.pop(field.name) for field in fields(Recipe)})
    return Request(recipe=recipe, **others)
