"""`clustercar kibana`."""

from dataclasses import replace
from pathlib import Path

import click

from clustercar.catalogue.indices import summary_index
from clustercar.catalogue.state.views import view_of
from clustercar.cli.shared import connect, console, json_option, print_json, url_option
from clustercar.corpus import indices as corpus_indices
from clustercar.corpus import state as corpus_state
from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.connection import Connection
from clustercar.errors import InputError
from clustercar.kibana.dates import dates_of
from clustercar.kibana.importing import import_objects
from clustercar.kibana.objects import as_ndjson, product_objects, topic_objects

DEFAULT_KIBANA = "http://localhost:5601"


@click.command("kibana")
@click.argument("index")
@click.option(
    "--kibana-url",
    metavar="URL",
    envvar="KIBANA_URL",
    default=DEFAULT_KIBANA,
    help="Kibana, with its base path or /s/SPACE if it has one."
    f"  [default: KIBANA_URL or {DEFAULT_KIBANA}]",
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write an .ndjson file to import by hand, and leave Kibana alone.",
)
@click.option("--date-field", metavar="F", help="For topics over time.  [default: the fullest]")
@url_option
@json_option
def command(
    index: str,
    kibana_url: str,
    output: Path | None,
    date_field: str | None,
    url: str | None,
    as_json: bool,
) -> None:
    """Import data views, saved searches and a dashboard for the products and topics of INDEX."""
    named = click.get_current_context().get_parameter_source("kibana_url")
    if output and named is click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("Give either --kibana-url or --output.")
    engine = connect(url)
    objects = _objects(engine, index, date_field)
    if output:
        _write(output, as_ndjson(objects))
        summary: Json = {"file": str(output)}
        done = f"Wrote {len(objects)} objects to {output}. Import it under Saved Objects."
    else:
        kibana = _kibana(kibana_url, engine.connection)
        ids = zip(objects, import_objects(kibana, objects), strict=True)
        links = [
            f"{kibana.url}/app/dashboards#/view/{id_}" for x, id_ in ids if x["type"] == "dashboard"
        ]
        summary = {"dashboard": links[0], "dashboards": links}
        done = f"Imported {len(objects)} objects. The dashboard: {' and '.join(links)}"
    if as_json:
        print_json({"objects": len(objects), **summary})
    else:
        console.print(done, soft_wrap=True)


def _objects(engine: Engine, index: str, date_field: str | None) -> list[Json]:
    view, corpus, objects = view_of(engine, index), corpus_state.view_of(engine, index), []
    if view.catalogue or not corpus.notes:
        view.require_whole()
        # The alias of a copy has a summary name that outlasts the copy.
        own = engine.call("POST", index_path(summary_index(index), "_count"), allow=[403, 404])
        summary_of = index if "count" in own else view.source
        objects += product_objects(index, view.clustered, summary_index(summary_of))
    if corpus.notes:
        corpus.require_whole()
        dates, fields = (
            dates_of(engine, index, view.indices, date_field),
            corpus.notes.recipe.fields,
        )
        objects += topic_objects(
            index, fields or (), corpus_indices.summary_index(corpus.source), dates
        )
    return objects


def _kibana(url: str, engine: Connection) -> Connection:
    """Kibana takes the engine's credentials, unless its URL holds others."""
    try:
        kibana = Connection.from_environment(url)
    except InputError:
        raise InputError(
            f"Kibana's URL needs a scheme and a host, as in {DEFAULT_KIBANA}."
        ) from None
    # An address copied from the browser goes on to one of Kibana's apps.
    base = f"{kibana.url}/".partition("/app/")[0].rstrip("/")
    return replace(kibana, url=base, headers=kibana.headers or engine.headers)


def _write(file: Path, content: bytes) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error
