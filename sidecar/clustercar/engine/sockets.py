"""Connections that keep one deadline for a whole exchange, where urllib3 times each read."""

import http.client
import io
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

_CHECK_SECONDS = 0.25


@dataclass
class Attempt:
    """One request to one node."""

    deadline: float
    connect_seconds: float
    check: Callable[[], None]
    """Called while the reply is awaited; it raises to give up."""
    meanwhile: Callable[[], object]
    connected: bool = True
    """False if no connection came about, so that nothing can have been sent."""

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left


# urllib3 has no way to hand a value from a request to its connection.
CURRENT: ContextVar[Attempt] = ContextVar("attempt")


class _Reader(io.RawIOBase):
    def __init__(self, link: socket.socket, keeps_it_open: io.RawIOBase) -> None:
        self._link, self._keeps_it_open, self._attempt = link, keeps_it_open, CURRENT.get()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            self._attempt.check()
            self._link.settimeout(min(self._attempt.seconds_left(), _CHECK_SECONDS))
            with suppress(TimeoutError):
                return self._link.recv_into(buffer)

    def close(self) -> None:
        self._keeps_it_open.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, link: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(link, *arguments, **options)
        self.fp = io.BufferedReader(_Reader(link, self.fp.detach()))


class _Connection(HTTPConnection):
    response_class = _Response

    def connect(self) -> None:
        attempt = CURRENT.get()
        attempt.connected, self.timeout = False, attempt.connect_seconds
        super().connect()
        attempt.connected, self.timeout = True, attempt.seconds_left()
        self.sock.settimeout(self.timeout)

    def getresponse(self) -> Any:
        attempt, began = CURRENT.get(), time.monotonic()
        attempt.meanwhile()
        attempt.deadline += time.monotonic() - began
        return super().getresponse()


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class SecurePool(HTTPSConnectionPool):
    ConnectionCls = _SecureConnection
