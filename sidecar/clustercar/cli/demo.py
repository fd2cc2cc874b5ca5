"""`clustercar demo`."""

import json
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import click

from clustercar.catalogue.job import run
from clustercar.catalogue.run.request import Request, checked_request
from clustercar.cli.load import dialect_options, file_type, print_problems
from clustercar.cli.local_engine import announce, heap_option, port_type, until_stopped
from clustercar.cli.shared import connect, json_option, one_line, print_json, progress_bars
from clustercar.cli.topics import show_tree
from clustercar.corpus import job as topics_job
from clustercar.corpus import request as topics_request
from clustercar.corpus.recipe import Recipe as TopicsRecipe
from clustercar.demo.exhibits import Exhibit, borrowed_names, exhibit, sample_exhibits
from clustercar.demo.local_engine.host import require_free_port
from clustercar.demo.local_engine.leash import leashed
from clustercar.demo.local_engine.server import local_opensearch
from clustercar.demo.sample.documents import QUERIES
from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.connection import Connection
from clustercar.engine.source import values_at
from clustercar.errors import ClustercarError
from clustercar.files.index import KINDS
from clustercar.files.load import load
from clustercar.files.source import Source
from clustercar.search.products.browse import find_products, list_products, product_offers

_PRODUCTS, _VARIANTS, _OFFERS, _GROUPS, _WINDOW = 3, 2, 4, 6, 100


@click.command("demo")
@click.argument("file", type=file_type, required=False)
@click.option("--kind", type=click.Choice(KINDS), default="offers", help="What FILE holds.")
@click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="COLUMN",
    help="The text of FILE; may repeat.  [default: a column such as title or name]",
)
@dialect_options
@click.option("--query", help="The search whose hits are grouped.")
@click.option("--port", type=port_type, default=9280, show_default=True, help="The sidecar's.")
@click.option("--url", metavar="URL", help="Use this engine.  [default: start a local one]")
@heap_option
@click.option("--serve/--no-serve", default=True, help="Keep serving after the results.")
@json_option
def command(
    file: Path | None,
    kind: str,
    fields: tuple[str, ...],
    query: str | None,
    port: int,
    url: str | None,
    heap: str,
    serve: bool,
    as_json: bool,
    **dialect: Any,
) -> None:
    """Load a synthetic sample or FILE, cluster it, show the results, and keep serving.

    All that the demo stores is deleted when it stops.
    """
    require_free_port(port)
    with until_stopped(), ExitStack() as stack:
        if file:
            exhibits = [exhibit(Source(file, **dialect), kind, fields)]
        else:
            exhibits = sample_exhibits(Path(stack.enter_context(TemporaryDirectory())))
            query = query or QUERIES[0]
        if url:
            engine = connect(url)
            names = stack.enter_context(borrowed_names(engine))
        else:
            local = stack.enter_context(local_opensearch(heap=heap, announce=announce))
            engine, names = Engine(Connection(local.url)), {each: each for each in KINDS}
        serving = [sys.executable, "-Pm", "clustercar", "serve", "--json", "--no-access-log"]
        serving += ["--url", str(engine.connection.url), "--port", str(port), "--workers", "1"]
        sidecar = stack.enter_context(leashed(serving, stdout=subprocess.PIPE))

        summary: Json = {"engine": engine.connection.url, "synthetic": not file}
        for each in exhibits:
            summary |= _load_and_cluster(engine, each, names[each.kind])
        summary["url"] = _address(sidecar)
        searched = exhibits[-1]
        summary["search"] = _search(engine, summary["url"], names[searched.kind], searched, query)
        (print_json if as_json else _show)(summary)
        if serve:
            announce("Serving until Ctrl-C.")
            while sidecar.poll() is None:
                time.sleep(0.5)
            raise ClustercarError("The sidecar has stopped.")


def _load_and_cluster(engine: Engine, exhibit: Exhibit, index: str) -> Json:
    announce(f"Loading {exhibit.source.path.name} into {index}.")
    with progress_bars() as progress:
        report = load(engine, [exhibit.source], index, kind=exhibit.kind, progress=progress)
    print_problems(report)
    if exhibit.kind != "offers":
        return {"topics": _topics(engine, exhibit, index)}
    announce("Clustering. The first run compiles its kernels, which takes a while.")
    with progress_bars() as progress:
        counts = run(engine, checked_request(engine, Request(index, exhibit.recipe)), progress)
    if counts["failed"]:
        raise ClustercarError(f"Offers could not be written: {counts['failures'][0]['reason']}.")
    largest = list_products(engine, index, "size", 0, _PRODUCTS)["products"]
    fields = exhibit.recipe.fields
    ranges = (find_products(engine, index, words, fields)[0] for words in exhibit.ranges)
    variants = [
        product
        for ids in ranges
        for product in list_products(engine, index, "size", 0, _VARIANTS, ids)["products"]
    ]
    for product in (*largest, *variants):
        offers = product_offers(engine, index, product["id"], 0, _OFFERS, fields)["offers"]
        product["examples"] = {
            offer["_id"]: one_line(*chain(*offer["fields"].values())) for offer in offers
        }
    shown = {"offers": counts["offers"], "products": counts["products"], "largest": largest}
    shown["variants"] = variants
    return {"catalogue": {"index": index, "settings": exhibit.recipe.to_json(), **shown}}


def _topics(engine: Engine, exhibit: Exhibit, index: str) -> Json:
    announce("Finding topics.")
    # The index is the demo's own, so no role or alias hides a part of it.
    request = topics_request.Request(index, TopicsRecipe(exhibit.recipe.fields, shared_labels=True))
    with progress_bars() as progress:
        return topics_job.run(engine, topics_request.checked_request(engine, request), progress)


def _address(sidecar: subprocess.Popen[bytes]) -> str:
    if not (line := sidecar.stdout and sidecar.stdout.readline()):
        raise ClustercarError("The sidecar could not start; its own message is above.")
    return str(json.loads(line)["url"])


def _search(engine: Engine, url: str, index: str, exhibit: Exhibit, query: str | None) -> Json:
    fields = list(exhibit.recipe.fields)
    body: Json = {"query": {"multi_match": {"query": query, "fields": fields}}} if query else {}
    body |= {"size": 3, "ext": {"clusters": {"fields": fields}}}
    sidecar = Engine(Connection(url, headers=engine.connection.headers))
    reply = sidecar.call("POST", index_path(index, "_search"), body | {"size": _WINDOW})
    sources = {hit["_id"]: hit["_source"] for hit in reply["hits"]["hits"]}
    groups = [
        {
            "label": group["label"],
            "size": group["size"],
            "example": one_line(*values_at(sources[group["hits"][0]["_id"]], fields[0])),
        }
        for group in reply["clusters"]["groups"]
    ]
    target = f"{url}/{index}/_search?pretty"
    curl = ["curl", target, "-H", "Content-Type: application/json", "-d", json.dumps(body)]
    page = {"view": "search", "index": index, "q": query or "", "fields": ",".join(fields)}
    return {
        "query": query,
        "hits": len(sources),
        "groups": groups,
        "curl": shlex.join(curl),
        "page": f"{url}/_clustercar/ui?{urlencode(page)}",
    }


def _show_products(products: list[Json]) -> None:
    for product in products:
        click.echo(f"\n  {one_line(product['label'])}  ({product['offers']} offers)")
        for id_, title in product["examples"].items():
            click.echo(f"      {one_line(id_)}  {title}")


def _show(summary: Json) -> None:
    made_up = "synthetic " if summary["synthetic"] else ""
    pages = {}
    if catalogue := summary.get("catalogue"):
        counts = f"{catalogue['offers']:,} {made_up}offers are {catalogue['products']:,} products"
        click.secho(f"\n{counts}. The largest:", bold=True)
        _show_products(catalogue["largest"])
        if catalogue["variants"]:
            click.secho("\nGroceries and clothes, told apart by their attributes:", bold=True)
            _show_products(catalogue["variants"])
        pages["Products"] = f"{summary['url']}/_clustercar/ui?index={catalogue['index']}"
    if topics := summary.get("topics"):
        click.secho(f"\nThe topics of {topics['documents']:,} {made_up}documents:\n", bold=True)
        show_tree(topics["topics"], with_ids=False)
    search = summary["search"]
    found = f"hits for {search['query']!r}" if search["query"] else "first hits"
    groups = search["groups"][:_GROUPS]
    click.secho(f"\nGroups among {search['hits']} {made_up}{found}:\n", bold=True)
    width = max((len(group["label"]) for group in groups), default=0)
    for group in groups:
        click.echo(f"  {group['size']:>3}  {one_line(group['label']):<{width}}  {group['example']}")
    if not groups:
        click.echo("  None: too few hits share a phrase. Try another --query.")
    click.secho("\nTry it:\n", bold=True)
    click.echo(f"  {search['curl']}\n")
    for name, address in (pages | {"Search": search["page"], "Engine": summary["engine"]}).items():
        click.echo(f"  {name + ':':<10}{address}")
    click.echo()
