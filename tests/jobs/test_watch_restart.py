"""`--watch` on an engine of its own, which really stops and starts again."""

import json
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from clustercar.demo.local_engine.server import local_opensearch
from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection
from tests.support.commands import Commands
from tests.support.engines import BRIEF
from tests.support.shop import TITLES, Shop, titled


@pytest.mark.nodes
def test_watch_rides_out_an_engine_restart():
    job = None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        data = Path(folder, "data")
        try:
            with local_opensearch(data=data, java_options=BRIEF) as first:
                commands, port = Commands(first.url), urlsplit(first.url).port
                shop = Shop(Engine(Connection(first.url)), commands, "offers").create()
                job = commands.start(*shop.arguments("--watch", "--json"), stdout=subprocess.PIPE)
                assert json.loads(job.stdout.readline())["written"] == 6
            with local_opensearch(data=data, port=port, java_options=BRIEF):
                shop.put(titled({"k4": TITLES["k1"]}))
                summary = json.loads(job.stdout.readline())
                assert (summary["added"], summary["removed"], summary["written"]) == (1, 0, 1)
                assert shop.ids()["k4"] == shop.ids()["k1"]
                job.terminate()
                assert job.wait(60) == 0
        finally:
            if job:
                job.kill()
