"""Routes that start, follow and cancel a clustering job."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal

import msgspec
from flask import Blueprint, Response

from clustercar.catalogue import background
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.run import request as products_request
from clustercar.corpus import background as topics_background
from clustercar.corpus import request as topics_request
from clustercar.corpus.recipe import Recipe as TopicsRecipe
from clustercar.engine.client import Json
from clustercar.engine.errors import unless_forbidden
from clustercar.engine.mapping import indices_of
from clustercar.jobs.access import is_restricted
from clustercar.jobs.background.launch import launch
from clustercar.jobs.background.records import Jobs, index_of
from clustercar.web.arguments import Arguments, Name, from_json, from_query, query_of
from clustercar.web.bodies import json_body
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import in_path, operation, schema_of
from clustercar.web.wording import without_flags

blueprint = Blueprint("jobs", __name__, url_prefix="/_clustercar/jobs")

_EXAMPLES = ("moves", "weakest", "largest")
_RUN_OPTIONS = [
    *((name, bool, False) for name in ("rebuild", "dry_run", "in_place")),
    *((name, Name | None, None) for name in ("into", "alias")),
]


def _arguments(name: str, recipe: Any, *others: Any) -> Any:
    """The options of the command, without those that name a machine or never end."""
    own = ((each.name, each.type, each.default) for each in fields(recipe))
    return msgspec.defstruct(name, [*own, *_RUN_OPTIONS, *others], bases=(Arguments,), frozen=True)


NewJob = _arguments("NewJob", Recipe)
NewTopicsJob = _arguments("NewTopicsJob", TopicsRecipe, ("job", Literal["topics"], "topics"))
_EITHER = {"anyOf": [schema_of(NewJob), schema_of(NewTopicsJob)]}

OPENAPI = {
    "/_clustercar/jobs": {
        "post": operation("Start a clustering job", body=_EITHER, status=202),
        "get": operation("An index's recent jobs, newest first", *query_of(Arguments)),
    },
    "/_clustercar/jobs/{id}": {
        "get": operation("A job's status and progress", in_path("id")),
        "delete": operation("Ask a job to stop", in_path("id")),
    },
}


@blueprint.post("")
def start() -> Response:
    engine, body = caller_engine(), json_body()
    is_of_topics = "job" in body
    requests: Any = topics_request if is_of_topics else products_request
    asked = msgspec.to_builtins(from_json(body, NewTopicsJob if is_of_topics else NewJob))
    request = requests.Request.from_options(asked)
    jobs = Jobs.of(engine, request.index)
    requests.checked_request(engine, request)
    module = topics_background if is_of_topics else background
    # The one private folder that all workers of this sidecar share.
    folder = Path(os.environ["PROMETHEUS_MULTIPROC_DIR"])
    return json_reply(launch(jobs, module.__name__, asked, folder), 202)


@blueprint.get("")
def recent() -> Response:
    jobs = Jobs.of(caller_engine(), from_query(Arguments).index)
    return json_reply({"jobs": _as_shown(jobs, jobs.all())})


@blueprint.get("/<job_id>")
def follow(job_id: str) -> Response:
    jobs = Jobs.of(caller_engine(), index_of(job_id))
    return json_reply(_as_shown(jobs, [jobs.get(job_id)])[0])


@blueprint.delete("/<job_id>")
def cancel(job_id: str) -> Response:
    jobs = Jobs.of(caller_engine(), index_of(job_id))
    return json_reply(_as_shown(jobs, [jobs.cancel(job_id)])[0])


def _as_shown(jobs: Jobs, records: list[Json]) -> list[Json]:
    """A result's examples quote documents, so they are only for a caller who sees them all."""
    results = [each["result"] for each in records if "result" in each]
    if any(each.get(key) for each in results for key in _EXAMPLES) and not _sees_all(jobs):
        for result in results:
            result |= {key: [] for key in _EXAMPLES if key in result}
    for error in (each["error"] for each in records if "error" in each):
        error["reason"] = without_flags(error["reason"])
    for result in (each for each in results if each.get("rebuild_would_gain")):
        result["rebuild_would_gain"] = without_flags(result["rebuild_would_gain"])
    return records


def _sees_all(jobs: Jobs) -> bool:
    engine, index = jobs.store.engine, jobs.store.source
    with unless_forbidden():
        return not is_restricted(engine, index, indices_of(engine, index))
    return False
