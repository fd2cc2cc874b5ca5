"""A real `clustercar serve`, and a small client for it."""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import urllib3

from tests.support.commands import Commands
from tests.support.fault_proxy import FaultProxy


class Sidecar:
    def __init__(self, url, process, log_file):
        self.url, self.process, self._log_file = url, process, log_file
        self.pool = urllib3.PoolManager(maxsize=32, retries=False, timeout=60)

    def request(self, method, path, body=None, *, headers=None, **options):
        """urllib3's response. A body of bytes is sent as it is, any other as JSON."""
        if body is not None or method == "POST":
            headers = {"Content-Type": "application/json", **(headers or {})}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        return self.pool.request(method, self.url + path, body=data, headers=headers, **options)

    def json(self, method, path, body=None, *, status=200, **options):
        """The parsed reply, which must have this status."""
        reply = self.request(method, path, body, **options)
        assert reply.status == status, (reply.data[:2000], self.log()[-2000:])
        return reply.json()

    def refusal(self, method, path, body=None, *, status=400, **options):
        """The reason in an error envelope."""
        envelope = self.json(method, path, body, status=status, **options)
        assert envelope["status"] == status
        return envelope["error"]["root_cause"][0]["reason"]

    def log(self):
        return self._log_file.read_text()


@contextmanager
def running_sidecar(engine_url, *options, env=None, workers=1):
    """A sidecar of one's own. Starting takes seconds, so prefer the two shared fixtures."""
    arguments = ("serve", "--port", 0, "--workers", workers, "--json", *options)
    with tempfile.TemporaryDirectory() as folder:
        log_file = Path(folder, "log")
        with log_file.open("w") as log:
            commands = Commands(engine_url)
            process = commands.start(*arguments, env=env, stdout=subprocess.PIPE, stderr=log)
        with process:
            try:
                announcement = process.stdout.readline()
                assert announcement, log_file.read_text()
                running = Sidecar(json.loads(announcement)["url"], process, log_file)
                with running.pool:
                    yield running
            finally:
                process.terminate()


@contextmanager
def behind_a_proxy(engine_url, *options, workers=1):
    """The same, with a FaultProxy as its `proxy` between it and the engine."""
    with (
        FaultProxy(engine_url) as proxy,
        running_sidecar(proxy.url, *options, workers=workers) as running,
    ):
        running.proxy = proxy
        yield running


@pytest.fixture(scope="session")
def sidecar(engine_url):
    """Straight in front of the engine."""
    with running_sidecar(engine_url) as running:
        yield running


@pytest.fixture(scope="session")
def session_proxied(engine_url):
    with behind_a_proxy(engine_url) as running:
        yield running


@pytest.fixture
def proxied(session_proxied):
    """In front of `proxied.proxy`, a FaultProxy that is clean for each test."""
    session_proxied.proxy.requests.clear()
    yield session_proxied
    session_proxied.proxy.intercept = None
