"""Loading, export, the records and a listing page, each beside the engine's nearest request.

python -m benchmarks.shop_speed [--url URL] [--offers N] [--shards N] [--only PART]
"""

import csv
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import click
import orjson
from openpyxl import Workbook

from benchmarks.job_stage import engine_at
from benchmarks.sidecar_stage import serving, url_option
from clustercar.catalogue.indices import catalogue_indices, summary_index
from clustercar.catalogue.job import run
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.run.request import Request, checked_request
from clustercar.demo.sample.offers import generate_offers
from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.connection import Connection
from clustercar.engine.mapping import create, indices_of, refresh
from clustercar.engine.overlap import overlapped
from clustercar.engine.scan import scan, scan_all
from clustercar.files.export import export
from clustercar.files.index import create_index
from clustercar.files.load import load
from clustercar.files.source import Source
from clustercar.names import PRODUCT_ID
from clustercar.progress import silent

PARTS = ("load", "export", "records", "listing")
RECIPE = Recipe(
    ("title",),
    merchant_field="merchant",
    identifier_field="gtin",
    brand_field="brand",
    price_field="price",
    partition_field="category",
)
EDGES = [None, 20, 50, 200, 500, None]
FACETS = {
    "brand": {"terms": {"field": "brand.keyword"}},
    "category": {"terms": {"field": "category.keyword"}},
    "price": {
        "range": {
            "field": "price",
            "ranges": [{"from": low, "to": high} for low, high in pairwise(EDGES)],
        }
    },
}
QUERIES = {"every offer": {"match_all": {}}, "one word": {"match": {"title": "black"}}}


@contextmanager
def scratch_index(engine: Engine) -> Iterator[str]:
    name = f"clustercar-benchmark-{uuid.uuid4().hex[:8]}"
    try:
        yield name
    finally:
        for index in (name, *catalogue_indices(name)):
            engine.call("DELETE", index_path(index), allow=[404])


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def in_turns(timers: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Medians. Taking turns spreads the machine's noise over all of them."""
    times = defaultdict(list)
    for _ in range(rounds):
        for name, timer in timers.items():
            times[name].append(timer())
    return {name: median(each) for name, each in times.items()}


def show(count: int, times: dict[str, float]) -> None:
    """Each beside the first."""
    (_, bare), *_ = times.items()
    for name, taken in times.items():
        shown = f"{taken:.1f} s" if taken > 1 else f"{1000 * taken:.0f} ms"
        print(f"| {count:,} | {name} | {shown} | {taken / bare:.2f} |", flush=True)


def write_feeds(folder: Path, offers: list[Json]) -> list[Path]:
    header = list(dict.fromkeys(name for offer in offers[:100] for name in offer))
    with (folder / "offers.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, header)
        writer.writeheader()
        writer.writerows(offers)
    with (folder / "offers.xml").open("w", encoding="utf-8") as file:
        file.write('<rss xmlns:g="http://base.google.com/ns/1.0"><channel>\n')
        for offer in offers:
            cells = (f"<g:{key}>{escape(str(v))}</g:{key}>" for key, v in offer.items() if v)
            file.write(f"<item>{''.join(cells)}</item>\n")
        file.write("</channel></rss>")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (header, *([offer.get(name) or None for name in header] for offer in offers)):
        sheet.append(row)
    book.save(folder / "offers.xlsx")
    return [folder / f"offers.{ending}" for ending in ("csv", "xml", "xlsx")]


def bare_bulk(engine: Engine, index: str, documents: dict[str, Json]) -> float:
    """Of bodies that are ready to send, with as many under way as `load` has."""
    actions = (
        bulk.action("index", {"_index": index, "_id": id_}, d) for id_, d in documents.items()
    )
    batches = list(bulk.batches(actions))
    began = time.perf_counter()
    for outcomes in overlapped(partial(bulk.write, engine), batches):
        bulk.checked(outcomes)
    refresh(engine, index)
    return time.perf_counter() - began


def time_loading(engine: Engine, offers: list[Json], feeds: list[Path], rounds: int) -> None:
    documents = {each["id"]: {key: v for key, v in each.items() if v} for each in offers}

    def bare() -> float:
        with scratch_index(engine) as index:
            create_index(engine, index, "offers", ["price"])
            return bare_bulk(engine, index, documents)

    def loaded(path: Path) -> float:
        with scratch_index(engine) as index:
            return seconds(partial(load, engine, [Source(path)], index))

    ours = {f"`load` of {path.suffix[1:].upper()}": partial(loaded, path) for path in feeds}
    show(len(offers), in_turns({"Bare bulk": bare, **ours}, rounds))


def time_export(engine: Engine, index: str, count: int, folder: Path, rounds: int) -> None:
    def bare() -> None:
        with (folder / "bare").open("wb") as file:
            file.writelines(map(orjson.dumps, scan(engine, index, {})))

    ours = {
        f"`export` to {name}": partial(export, engine, index, folder / "out", name, False, silent)
        for name in ("ndjson", "csv", "parquet")
    }
    works = {"Scroll into a file": bare, **ours}
    show(count, in_turns({name: partial(seconds, work) for name, work in works.items()}, rounds))


def cluster(engine: Engine, index: str) -> float:
    """The time of the summary's stage."""
    stages = []
    request = checked_request(engine, Request(index, RECIPE))
    run(engine, request, lambda stage, *_: stages.append((stage, time.perf_counter())))
    return sum(b - a for (_, a), (stage, b) in pairwise(stages) if stage == "Summarising")


def time_records(engine: Engine, index: str, count: int, rounds: int) -> None:
    (summary,) = indices_of(engine, summary_index(index))
    records = {hit["_id"]: hit["_source"] for hit in scan_all(engine, summary.name, {})}
    settings = {"analysis": summary.settings["analysis"], "number_of_replicas": 0}

    def bare() -> float:
        with scratch_index(engine) as name:
            create(engine, name, {"settings": settings, "mappings": summary.mappings})
            return bare_bulk(engine, name, records)

    def remade() -> float:
        engine.call("DELETE", index_path(summary.name))
        return cluster(engine, index)

    timers = {f"Bare bulk of {len(records):,} records": bare, "Voting and writing them": remade}
    show(count, in_turns(timers, rounds))


def listings(ask: Callable[[Json], Json], query: Json) -> dict[str, Json]:
    page = {"query": query, "size": 24, "aggs": FACETS}
    counter = {"products": {"cardinality": {"field": PRODUCT_ID}}}
    counting = {name: facet | {"aggs": counter} for name, facet in FACETS.items()} | counter
    collapsed = page | {"collapse": {"field": PRODUCT_ID}, "sort": [{"price": "asc"}]}

    def ours(**options: object) -> Json:
        return page | {"ext": {"products": options}}

    def following(body: Json, start: int) -> Json:
        last = ask(body | {"from": start - 1, "size": 1})["hits"]["hits"][0]
        return body | {"search_after": last["sort"]}

    deep = min(5_000, ask(ours())["products"]["total"] // 2)
    return {
        "Collapse, with facets that count products": collapsed | {"aggs": counting},
        "Collapse, with facets that count offers": collapsed,
        "`ext.products`": ours(),
        **{f"`{order}`": ours(order=order) for order in ("price_asc", "price_desc", "offers")},
        f"`price_asc` after {deep:,} products": following(ours(order="price_asc"), deep),
        f"`offers` after {deep:,} products": following(ours(order="offers"), deep),
        "`price_asc` with a facet by lowest price": ours(
            order="price_asc", lowest_price_facets=["price"]
        ),
    }


def time_listing(engine: Engine, index: str, count: int, rounds: int) -> None:
    """All go through the sidecar, and past the engine's cache of replies."""
    with serving(engine.url, "--workers", "1") as (address, _):
        sidecar, path = Engine(Connection(address)), index_path(index, "_search")
        ask = partial(sidecar.call, "POST", path, params={"request_cache": "false"})
        for title, query in QUERIES.items():
            timers = {
                f"{name} ({title})": partial(seconds, partial(ask, body))
                for name, body in listings(ask, query).items()
            }
            in_turns(timers, rounds)
            show(count, in_turns(timers, rounds))


@click.command(help=__doc__)
@url_option
@click.option("--offers", "counts", type=int, multiple=True, default=(35_000, 350_000))
@click.option("--shards", default=1, show_default=True)
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--rounds", default=3, show_default=True, help="A listing gets ten times as many.")
def main(url: str | None, counts: list[int], shards: int, parts: list[str], rounds: int) -> None:
    print("| Offers | Work | Time | Ratio |\n| --- | --- | --- | --- |")
    with engine_at(url) as engine, TemporaryDirectory() as folder:
        for count in counts:
            feeds = write_feeds(Path(folder), offers := list(generate_offers(count, 0)))
            if "load" in parts:
                time_loading(engine, offers, feeds, rounds)
            del offers
            if not {*parts} - {"load"}:
                continue
            with scratch_index(engine) as index:
                load(engine, [Source(feeds[0])], index, shards=shards)
                cluster(engine, index)
                if "export" in parts:
                    time_export(engine, index, count, Path(folder), rounds)
                if "records" in parts:
                    time_records(engine, index, count, rounds)
                if "listing" in parts:
                    time_listing(engine, index, count, 10 * rounds)


if __name__ == "__main__":
    main()
