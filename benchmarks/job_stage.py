"""A large index of offers, and commands on it whose time and memory are measured."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from clustercar.catalogue.indices import catalogue_indices
from clustercar.corpus.indices import corpus_indices
from clustercar.demo.local_engine.server import local_opensearch
from clustercar.engine import bulk
from clustercar.engine.client import Engine, index_path
from clustercar.engine.connection import Connection
from clustercar.engine.overlap import overlapped

KEYWORD = {"type": "keyword"}
PROPERTIES = {
    "title": {"type": "text"},
    "merchant": KEYWORD,
    "category": KEYWORD,
    "product": KEYWORD,
}


@dataclass(frozen=True)
class Measured:
    summary: dict
    seconds: float
    cpu_seconds: float
    megabytes: float


@contextmanager
def engine_at(url: str | None) -> Iterator[Engine]:
    with ExitStack() as stack:
        url = url or stack.enter_context(local_opensearch(heap="2g")).url
        yield Engine(Connection(url), timeout=600)


@contextmanager
def offers_index(engine: Engine, offers: Iterable[dict], shards: int) -> Iterator[str]:
    """An index as a shop has it: the standard analyzer, and no stored term vectors."""
    name = f"clustercar-benchmark-{uuid.uuid4().hex[:8]}"
    settings = {"number_of_shards": shards, "number_of_replicas": 0}
    engine.call(
        "PUT", index_path(name), {"settings": settings, "mappings": {"properties": PROPERTIES}}
    )
    try:
        add(engine, name, offers)
        yield name
    finally:
        for index in (name, *catalogue_indices(name), *corpus_indices(name)):
            engine.call("DELETE", index_path(index), allow=[404])


def add(engine: Engine, index: str, offers: Iterable[dict]) -> None:
    actions = (
        bulk.action("index", {"_index": index, "_id": each.pop("id")}, each) for each in offers
    )
    for outcomes in overlapped(lambda batch: bulk.write(engine, batch), bulk.batches(actions)):
        bulk.checked(outcomes)
    engine.call("POST", index_path(index, "_refresh"))
    engine.call("POST", index_path(index, "_flush"))


def clustercar(engine: Engine, *arguments: str) -> Measured:
    """The whole command, from the start of its process."""
    command = [sys.executable, "-m", "clustercar", *arguments, "--url", engine.url, "--json"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"clustercar {' '.join(arguments)} failed.")
    seconds, cpu_seconds = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    return Measured(json.loads(printed), seconds, cpu_seconds, usage.ru_maxrss / 1024)


def cluster(engine: Engine, index: str, *options: str) -> Measured:
    return clustercar(engine, "cluster", index, "--field", "title", "--in-place", *options)
