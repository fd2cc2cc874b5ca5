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
from clustercar.jobs.background.launch import launch
from clustercar.jobs.background.records import Jobs, index_of
from clustercar.web.arguments import Arguments, Name, from_json, from_query, query_of
from clustercar.web.bodies import json_body
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import in_path, operation, schema_of

blueprint = Blueprint("jobs", __name__, url_prefix="/_clustercar/jobs")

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
    return json_reply({"jobs": Jobs.of(caller_engine(), from_query(Arguments).index).all()})


@blueprint.get("/<job_id>")
def follow(job_id: str) -> Response:
    return json_reply(Jobs.of(caller_engine(), index_of(job_id)).get(job_id))


@blueprint.delete("/<job_id>")
def cancel(job_id: str) -> Response:
    return json_reply(Jobs.of(caller_engine(), index_of(job_id)).cancel(job_id))
