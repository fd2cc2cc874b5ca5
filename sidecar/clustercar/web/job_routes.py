"""Routes that start, follow and cancel a clustering job."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec
from flask import Blueprint, Response

from clustercar.catalogue import background
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.run.request import Request, checked_request
from clustercar.jobs.background.launch import launch
from clustercar.jobs.background.records import Jobs, index_of
from clustercar.web.arguments import Arguments, Name, from_body, from_query, query_of
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import in_path, operation, schema_of

blueprint = Blueprint("jobs", __name__, url_prefix="/_clustercar/jobs")

_RUN_OPTIONS = [
    *((name, bool, False) for name in ("rebuild", "dry_run", "in_place")),
    *((name, Name | None, None) for name in ("into", "alias")),
]
NewJob: Any = msgspec.defstruct(
    "NewJob",
    [*((each.name, each.type, each.default) for each in fields(Recipe)), *_RUN_OPTIONS],
    bases=(Arguments,),
    frozen=True,
)
"""The options of `clustercar cluster`, without those that name a machine or never end."""


OPENAPI = {
    "/_clustercar/jobs": {
        "post": operation("Start a clustering job", body=schema_of(NewJob), status=202),
        "get": operation("An index's recent jobs, newest first", *query_of(Arguments)),
    },
    "/_clustercar/jobs/{id}": {
        "get": operation("A job's status and progress", in_path("id")),
        "delete": operation("Ask a job to stop", in_path("id")),
    },
}


@blueprint.post("")
def start() -> Response:
    engine, asked = caller_engine(), msgspec.to_builtins(from_body(NewJob))
    request = Request.from_options(asked)
    jobs = Jobs.of(engine, request.index)
    checked_request(engine, request)
    # The one private folder that all workers of this sidecar share.
    folder = Path(os.environ["PROMETHEUS_MULTIPROC_DIR"])
    return json_reply(launch(jobs, background.__name__, asked, folder), 202)


@blueprint.get("")
def recent() -> Response:
    return json_reply({"jobs": Jobs.of(caller_engine(), from_query(Arguments).index).all()})


@blueprint.get("/<job_id>")
def follow(job_id: str) -> Response:
    return json_reply(Jobs.of(caller_engine(), index_of(job_id)).get(job_id))


@blueprint.delete("/<job_id>")
def cancel(job_id: str) -> Response:
    return json_reply(Jobs.of(caller_engine(), index_of(job_id)).cancel(job_id))
