"""The engine gave no answer, or answered with a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from clustercar.errors import ClustercarError


class EngineError(ClustercarError):
    """The engine could not do its part; `transient` says whether trying again may help."""

    status = 502
    kind = "engine_exception"
    transient = True


class UnreachableError(EngineError):
    kind = "engine_unreachable_exception"


class EngineTimeoutError(UnreachableError):
    status = 504
    kind = "engine_timeout_exception"


class CertificateError(UnreachableError):
    transient = False


class CallerLeftError(UnreachableError):
    """Nobody waits for the reply any more. The status is nginx's for the same."""

    status = 499
    kind = "task_cancelled_exception"
    transient = False


class PartialReplyError(EngineError):
    """A 200 that reports failed shards, failed items or a timeout."""


class RefusalError(EngineError):
    """An error status; `body` is the engine's own envelope."""

    def __init__(self, status: int, body: Any) -> None:
        super().__init__(status, body)
        self.status, self.body = status, body
        self.error = body.get("error") if isinstance(body, dict) else body
        self.kind = self.error.get("type", "") if isinstance(self.error, dict) else ""
        self.transient = is_overload(status, self.error)

    def __str__(self) -> str:
        return f"The engine answered {self.status}: {describe(self.error)}"


def is_overload(status: int, error: Any) -> bool:
    """A full disk also answers 429, but waiting does not clear it."""
    disk_full = status == 429 and "cluster_block_exception" in str(error)
    return status in (429, 502, 503, 504) and not disk_full


def describe(error: Any) -> str:
    """One line for an error of the engine, from its root cause where it names one."""
    if not isinstance(error, dict):
        return str(error or "no reason given")[:300]
    cause = (error.get("root_cause") or [error])[0]
    return f"{cause.get('reason')} ({cause.get('type')})"


@contextmanager
def unless_forbidden() -> Iterator[None]:
    """Leaves the block where the caller's role does not allow it. Any other refusal is raised."""
    try:
        yield
    except RefusalError as error:
        if error.status != 403:
            raise
