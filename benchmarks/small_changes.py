"""What one question, one change and one feed cost, in a catalogue and in one ten times its size.

python -m benchmarks.small_changes DATA_FOLDER [--url URL] [--offers N]
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks import catalogue
from benchmarks.job_stage import cluster, clustercar, engine_at, offers_index
from benchmarks.offer_quality import print_table
from benchmarks.sidecar_stage import serving
from clustercar import ArteCM
from clustercar.catalogue.indices import catalogue_indices
from clustercar.engine import bulk
from clustercar.engine.client import NDJSON, Engine, index_path
from clustercar.engine.connection import Connection

QUESTIONS, CHANGES, BULKS, BULK = 300, 15, 30, 1_000
OPTIONS = "--ingest", "--workers", "1"
Figures = dict[str, float]


def milliseconds(work: Callable, *arguments) -> float:
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def in_turns(works: dict[str, Callable], inputs: list) -> Figures:
    """Medians, after the first third has warmed both sides up."""
    times = [[milliseconds(work, each) for work in works.values()] for each in inputs]
    return dict(zip(works, map(median, zip(*times[len(times) // 3 :], strict=True)), strict=True))


def bytes_written(engine: Engine, index: str) -> int:
    """Into the state, the summary and the offers, as their transaction logs have grown."""
    state, _, summary, _ = catalogue_indices(index)
    stats = engine.call("GET", index_path(f"{state},{summary},{index}", "_stats", "translog"))
    return stats["_all"]["primaries"]["translog"]["uncommitted_size_in_bytes"]


def each_of(name: str, engine: Engine, index: str, changes: Iterable[Callable]) -> Figures:
    """Each change returns its milliseconds. The first loads the catalogue, and does not count."""
    found = []
    for change in changes:
        before = bytes_written(engine, index)
        found.append((change(), (bytes_written(engine, index) - before) / 1000))
    took, written = map(median, zip(*found[1:], strict=True))
    return {f"{name}, ms": took, f"{name}, kB written": written}


def questions(engine: Engine, sidecar: Engine, index: str, old: list, new: list) -> Figures:
    def ask(body: dict) -> None:
        sidecar.call("POST", "/_clustercar/match", {"index": index} | body)

    def query(pair: tuple) -> None:
        body = {"query": {"match": {"title": pair[1]["title"]}}}
        engine.call("POST", index_path(index, "_search"), body)

    works = {
        "A `match` query on the engine, ms": query,
        "`match`, ms": lambda pair: ask({"title": pair[1]["title"]}),
        "`explain`, ms": lambda pair: sidecar.call(
            "GET", "/_clustercar/explain", params={"index": index, "id": pair[0]["id"]}
        ),
    }
    batch = {"offers": [{"title": each["title"]} for each in new[:BULK]]}
    return in_turns(works, list(zip(old[:QUESTIONS], new, strict=False))) | in_turns(
        {"`match` of 1,000 offers, ms": ask}, [batch] * 3
    )


def as_bulk(index: str, offers: list) -> bytes:
    return b"".join(
        bulk.action("index", {"_index": index, "_id": each["id"]}, each | {"id": None})
        for each in offers
    )


def watched(engine: Engine, index: str, new: list) -> Figures:
    command = [sys.executable, "-m", "clustercar", "cluster", index, "--watch", "--json"]

    def change(offer: dict) -> float:
        body, refreshing = as_bulk(index, [offer]), {"refresh": "true"}
        engine.send("POST", "/_bulk", body, params=refreshing, content_type=NDJSON).json()
        seconds = json.loads(watch.stdout.readline())["seconds"]
        time.sleep(2)  # It looks again, and finds its own write.
        return 1000 * seconds

    with subprocess.Popen([*command, "--url", engine.url], stdout=subprocess.PIPE) as watch:
        try:
            watch.stdout.readline()
            changes = (lambda each=each: change(each) for each in new[:CHANGES])
            return each_of("One new offer under `--watch`", engine, index, changes)
        finally:
            watch.terminate()


def corrections(engine: Engine, sidecar: Engine, index: str, old: list) -> Figures:
    def by_route(one: dict, other: dict) -> float:
        body = {"index": index, "id": one["id"], "other": other["id"]}
        return milliseconds(sidecar.call, "POST", "/_clustercar/merge", body)

    def by_command(one: dict, other: dict) -> float:
        return 1000 * clustercar(engine, "merge", index, one["id"], other["id"]).seconds

    pairs = zip(old, reversed(old), strict=True)
    routed = (lambda pair=pair: by_route(*pair) for pair in islice(pairs, 6))
    commanded = (lambda pair=pair: by_command(*pair) for pair in islice(pairs, 4))
    return each_of("One merge by route", engine, index, routed) | each_of(
        "One merge by command", engine, index, commanded
    )


def feed(engine: Engine, sidecar: Engine, index: str, old: list, new: list) -> Figures:
    def sent_to(receiver: Engine) -> Callable:
        return lambda body: receiver.send("POST", "/_bulk", body, content_type=NDJSON).json()

    def of(what: str, offers: list) -> Figures:
        bodies = [as_bulk(index, offers[at : at + BULK]) for at in range(0, len(offers), BULK)]
        receivers = {"straight to the engine": engine, "through `--ingest`": sidecar}
        works = {f"1,000 {what} offers {how}, ms": sent_to(to) for how, to in receivers.items()}
        return in_turns(works, bodies)

    return of("known", old[: BULKS * BULK]) | of("new", new[: 3 * BULK])


def library(old: list, new: list) -> Figures:
    model = ArteCM().fit([each["title"] for each in old])
    works = {
        f"`ArteCM.{name}` of one title, ms": getattr(model, name)
        for name in ("predict", "partial_fit")
    }
    return in_turns(works, [[each["title"]] for each in new[:QUESTIONS]])


def measure(engine: Engine, folder: Path, count: int) -> Figures:
    every = list(catalogue.offers(folder, count + 3 * BULK + CHANGES))
    step = len(every) // (3 * BULK + CHANGES)
    new = every[::step][: 3 * BULK + CHANGES]
    ids = {each["id"] for each in new}
    old = [each for each in every if each["id"] not in ids]
    spread = old[:: len(old) // QUESTIONS]
    with (
        offers_index(engine, map(dict, old), 2) as index,
        serving(engine.url, *OPTIONS) as (url, _),
    ):
        cluster(engine, index)
        sidecar = Engine(Connection(url))
        return (
            questions(engine, sidecar, index, spread, new[:: len(new) // BULK])
            | watched(engine, index, new[-CHANGES:])
            | corrections(engine, sidecar, index, spread)
            | feed(engine, sidecar, index, old, new)
            | library(old, new)
        )


def main(folder: Path, url: str | None, offers: int) -> None:
    with engine_at(url) as engine:
        small, large = (measure(engine, folder, count) for count in (offers // 10, offers))
    print_table(
        ["Work", f"{offers // 10:,} offers", f"{offers:,} offers", "Ratio"],
        ([k, f"{small[k]:.1f}", f"{large[k]:.1f}", f"{large[k] / small[k]:.2f}"] for k in small),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--url")
    parser.add_argument("--offers", type=int, default=350_000)
    main(**vars(parser.parse_args()))
