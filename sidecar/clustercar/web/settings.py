"""What an operator chooses for one sidecar."""

from dataclasses import dataclass

from clustercar.engine.connection import Connection


@dataclass(frozen=True)
class ServerSettings:
    connection: Connection
    host: str
    port: int
    allowed_hosts: frozenset[str]
    workers: int
    capacity: int
    """Requests that one worker holds at a time."""
    timeout: float
    """Seconds to wait for the engine, and for a silent client."""
    reply_memory: int
    """Bytes that one worker may spend on the engine's replies."""
    ledger_memory: int
    """And on the catalogues that it keeps at hand."""
    ingest_wait: float | None
    """Seconds for which a `_bulk` waits for its ids. None leaves that route out."""
    access_log: bool

    def __post_init__(self) -> None:
        if self.connection.headers:
            raise ValueError("The sidecar holds no credentials.")
