"""`clustercar serve`"""

import os

import click

from clustercar.catalogue.state.cache import DEFAULT_MIB
from clustercar.cli.shared import json_option, print_json, url_option
from clustercar.engine.connection import DEFAULT_URL, Connection, split_credentials
from clustercar.errors import InputError
from clustercar.web.guards import host_name
from clustercar.web.settings import ServerSettings

_MOST_WORKERS_BY_DEFAULT = 8


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=9280,
    show_default=True,
    help="0 takes a free port.",
)
@click.option(
    "--allowed-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="A host name that callers use, besides localhost and IP addresses. May repeat.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=min(os.cpu_count() or 1, _MOST_WORKERS_BY_DEFAULT),
    help=f"Worker processes.  [default: one per core, at most {_MOST_WORKERS_BY_DEFAULT}]",
)
@click.option(
    "--capacity",
    type=click.IntRange(1, 1000),
    default=64,
    show_default=True,
    help="Requests that one worker holds at a time; more get a 429.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    default=30,
    show_default=True,
    help="Seconds to wait for the engine, and for a silent client.",
)
@click.option(
    "--reply-memory",
    metavar="MIB",
    type=click.IntRange(min=1),
    default=1024,
    show_default=True,
    help="MiB that one worker may spend on the engine's replies, parsed or relayed.",
)
@click.option(
    "--ledger-memory",
    metavar="MIB",
    type=click.IntRange(min=0),
    default=DEFAULT_MIB,
    show_default=True,
    help="MiB that one worker may spend on keeping catalogues at hand.",
)
@click.option(
    "--ingest", is_flag=True, help="Add _bulk, which gives offers their ids as they come."
)
@click.option(
    "--ingest-wait",
    type=click.FloatRange(0.001, 600),
    default=8,
    show_default=True,
    help="Seconds after which a _bulk goes on with the ids that it has.",
)
@click.option("--access-log/--no-access-log", default=True, help="Log a line for each request.")
@url_option
@json_option
def command(
    host: str,
    port: int,
    allowed_hosts: tuple[str, ...],
    workers: int,
    capacity: int,
    timeout: float,
    reply_memory: int,
    ledger_memory: int,
    ingest: bool,
    ingest_wait: float,
    access_log: bool,
    url: str | None,
    as_json: bool,
) -> None:
    """Answer searches with groups of hits, under each caller's own credentials."""
    from clustercar.web.server import serve

    def announce(address: str) -> None:
        if as_json:
            print_json({"url": address, "workers": workers})
        else:
            click.echo(f"Serving on {address}. The page is at {address}/_clustercar/ui")

    names = frozenset(map(_allowed_name, allowed_hosts))
    connection = _without_credentials(url)
    limits = capacity, timeout, reply_memory * 2**20, ledger_memory * 2**20
    wait = ingest_wait if ingest else None
    serve(
        ServerSettings(connection, host, port, names, workers, *limits, wait, access_log), announce
    )


def _allowed_name(given: str) -> str:
    name = host_name(given)
    if name is None or any(mark in name for mark in "*/, "):
        raise InputError(f"--allowed-host takes one name such as search.internal, not {given!r}.")
    return name


def _without_credentials(url: str | None) -> Connection:
    ca_file = os.environ.get("ELASTICSEARCH_CA_FILE") or None
    if not url and (cloud_id := os.environ.get("ELASTICSEARCH_CLOUD_ID")):
        return Connection(None, cloud_id, ca_file)
    url, user, _ = split_credentials(url or os.environ.get("ELASTICSEARCH_URL") or DEFAULT_URL)
    if user is not None:
        raise InputError(
            "The engine's URL holds credentials, which every caller of the sidecar would share. "
            "Remove them: each caller sends their own."
        )
    return Connection(url, None, ca_file)
