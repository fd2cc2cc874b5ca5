"""Runs the app under gunicorn: one warm parent, and forked workers with threads."""

import gc
import math
import os
import shutil
import socket
import struct
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.http.errors import ParseException
from gunicorn.workers.gthread import ThreadWorker

from clustercar.errors import InputError
from clustercar.search.request import lossless
from clustercar.search.request.envelopes import envelope
from clustercar.web import logs
from clustercar.web.settings import ServerSettings

# Threads beyond a worker's capacity, which answer probes and hand out the 429s.
_SPARE_THREADS = 16
# Longer than the minute for which load balancers reuse an idle connection.
_KEEP_ALIVE_SECONDS = 75
# A search makes thousands of objects that die with it, and need no collection.
_OBJECTS_PER_COLLECTION = 20_000
# How long a thread that accepts or refuses a request waits for one that is busy grouping.
_SWITCH_SECONDS = 0.0005


def serve(settings: ServerSettings, on_ready: Callable[[str], None]) -> None:
    """Take over this process until a signal ends it; `on_ready` gets the sidecar's URL."""
    listener = _listen(settings)
    port = listener.getsockname()[1]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    folder, parent = tempfile.mkdtemp(prefix="clustercar-metrics-"), os.getpid()
    try:
        _run(settings, listener, folder, lambda: on_ready(url))
    finally:
        # Workers leave through this frame too.
        if os.getpid() == parent:
            shutil.rmtree(folder, ignore_errors=True)


def _run(
    settings: ServerSettings, listener: socket.socket, folder: str, on_ready: Callable[[], None]
) -> None:
    # These are read on import. Each worker has one core, so NumPy needs no threads of its own.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
    from prometheus_client.multiprocess import mark_process_dead

    from clustercar.heap import share_one_heap
    from clustercar.offers.warming import warm_matcher
    from clustercar.topics.osfc import warm_up
    from clustercar.web.app import create_app

    threads = settings.capacity + _SPARE_THREADS
    app = create_app(settings, threads)
    warm_up()
    if settings.ingest_wait:
        warm_matcher()
    # The collector would otherwise write to, and so copy, the pages that workers share.
    gc.freeze()
    share_one_heap()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": settings.workers,
        "worker_class": _Worker,
        "threads": threads,
        "worker_connections": threads + 1000,
        "keepalive": _KEEP_ALIVE_SECONDS,
        "graceful_timeout": math.ceil(settings.timeout) + 5,
        "limit_request_line": 8190,
        "forwarded_allow_ips": "",
        "control_socket_disable": True,
        "loglevel": "warning",
        "when_ready": lambda _: on_ready(),
        "child_exit": lambda _, worker: mark_process_dead(worker.pid),  # type: ignore[no-untyped-call]
    }
    _Application(app, options).run()


def _listen(settings: ServerSettings) -> socket.socket:
    """Bound before the slow start-up, so that a taken port fails at once."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from error
    # Connections inherit these, so a client that falls silent cannot keep a thread.
    patience = struct.pack("ll", math.ceil(settings.timeout), 0)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, patience)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, patience)
    return listener


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Any, options: dict[str, Any]) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self._app


class _Worker(ThreadWorker):  # type: ignore[misc]
    def set_accept_enabled(self, enabled: bool) -> None:
        """A stopping worker stops listening, so that new callers are refused and do not wait."""
        super().set_accept_enabled(enabled)
        if not self.alive and not enabled:
            for listener in self.sockets:
                listener.close()

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        """Gunicorn's own version logs the offending line, which may hold credentials."""
        if isinstance(exc, ParseException):
            status, reason = 400, f"The request is not valid HTTP ({type(exc).__name__})."
            logs.event("invalid_http", type=type(exc).__name__)
        else:
            status, reason = 500, "The sidecar failed unexpectedly; its log shows where."
            logs.crash(exc)
        body = lossless.dumps(envelope(status, "http_exception", reason))
        head = (
            f"HTTP/1.1 {status} Error\r\nConnection: close\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with suppress(OSError):
            client.sendall(head.encode() + body)
