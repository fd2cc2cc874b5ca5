"""What the two benchmarks of the sidecar share: a corpus in an engine, and a sidecar before it."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import click

from benchmarks import catalogue
from benchmarks.labelled_searches import read_searches
from clustercar.demo.local_engine.server import local_opensearch
from clustercar.engine import bulk
from clustercar.engine.client import Engine, index_path
from clustercar.engine.connection import Connection

folder_argument = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
url_option = click.option("--url", help="A running engine over HTTP; by default one is started.")


@dataclass(frozen=True)
class Corpus:
    documents: Iterable[dict[str, str]]
    queries: list[str]
    """Every one matches at least 100 documents."""
    searched: list[str]
    grouped: list[str]


def ambient(folder: Path) -> Corpus:
    searches = read_searches(folder, "ambient")
    documents = [
        {"title": title, "text": text, "tag": s.query} for s in searches for title, text in s.texts
    ]
    return Corpus(
        documents, [s.query for s in searches], ["title", "text", "tag"], ["title", "text"]
    )


def shop(folder: Path, count: int) -> Corpus:
    """A query is an offer's first word, which is mostly its brand, and its category."""
    some = catalogue.offers(folder, 44)
    queries = [f"{offer['title'].split()[0]} {offer['category']}" for offer in some]
    return Corpus(catalogue.offers(folder, count), queries, ["title", "category"], ["title"])


@dataclass(frozen=True)
class Stage:
    engine_url: str
    sidecar_url: str
    sidecar_pid: int
    path: str
    corpus: Corpus

    def bodies(self, clustered: bool, size: int = 100, **more: object) -> list[bytes]:
        """One search for each query."""
        ext = {"ext": {"clusters": {"fields": self.corpus.grouped}}} if clustered else {}
        matches = [
            {"query": query, "fields": self.corpus.searched} for query in self.corpus.queries
        ]
        searches = [{"query": {"multi_match": each}, "size": size} | more | ext for each in matches]
        return [json.dumps(search).encode() for search in searches]


class Client:
    """One kept-alive connection. It reads replies to their end and does not parse them."""

    def __init__(self, url: str, path: str) -> None:
        self.link, self.path = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60), path

    def search(self, body: bytes) -> tuple[int, float]:
        """The status and the seconds taken."""
        start = time.perf_counter()
        self.link.request("POST", self.path, body, {"Content-Type": "application/json"})
        reply = self.link.getresponse()
        reply.read()
        return reply.status, time.perf_counter() - start


@contextmanager
def staged(corpus: Corpus, url: str | None, *serve_options: str) -> Iterator[Stage]:
    index = f"benchmark-{uuid.uuid4().hex[:8]}"
    with ExitStack() as stack:
        url = url or stack.enter_context(local_opensearch(port=0)).url
        engine = Engine(Connection(url))
        engine.call("PUT", index_path(index), {"settings": {"number_of_replicas": 0}})
        stack.callback(engine.call, "DELETE", index_path(index))
        actions = (bulk.action("index", {"_index": index}, each) for each in corpus.documents)
        for batch in bulk.batches(actions):
            bulk.checked(bulk.write(engine, batch))
        engine.call("POST", index_path(index, "_refresh"))

        address, pid = stack.enter_context(serving(url, *serve_options))
        path = index_path(index, "_search")
        yield Stage(url, address, pid, path, corpus)


@contextmanager
def serving(url: str, *serve_options: str) -> Iterator[tuple[str, int]]:
    """A sidecar's address and process."""
    with ExitStack() as stack:
        serve = [sys.executable, "-m", "clustercar", "serve", "--json", "--url", url, "--port", "0"]
        # The access log is written as usual, so that its cost is measured.
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "log")
        streams = {"stdout": subprocess.PIPE, "stderr": stack.enter_context(log.open("w"))}
        sidecar = stack.enter_context(subprocess.Popen([*serve, *serve_options], **streams))
        stack.callback(sidecar.terminate)
        if not (announcement := sidecar.stdout.readline()):
            raise click.ClickException(f"The sidecar did not start:\n{log.read_text()}")
        yield json.loads(announcement)["url"], sidecar.pid
