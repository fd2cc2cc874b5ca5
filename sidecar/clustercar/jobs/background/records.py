"""Jobs started over HTTP. Their records live in the engine, so any sidecar can answer for them."""

import secrets
import time
from dataclasses import dataclass

from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import search
from clustercar.errors import BusyError, NotFoundError
from clustercar.jobs.state.store import Store

RECORD, CANCEL = "http-job", "http-job-cancel"
RUNNING = "running"
SILENCE_SECONDS = 60
"""A running job renews its record twice a second. After this long without that, it has died."""
KEPT = 20

_DIED = "The job's process ended without a result. Start the job again; it goes on from there."


@dataclass(frozen=True)
class Jobs:
    """The jobs of one index name."""

    store: Store

    @classmethod
    def of(cls, engine: Engine, index: str) -> "Jobs":
        """Refuses a caller who may not read the index, whatever they may do with our own."""
        if not search(engine, index, {"size": 0, "query": {"match_none": {}}})["_shards"]["total"]:
            raise NotFoundError(f"There is no index or alias named {index!r}.")
        return cls(Store(engine, index))

    def register(self, request: Json) -> Json:
        earlier = self.all()
        alike = [job for job in earlier if job["request"].get("job") == request.get("job")]
        if running := [job["id"] for job in alike if job["status"] == RUNNING]:
            raise BusyError(f"Job {running[0]} is still running. Wait for it to end, or cancel it.")
        now = time.time()
        job = {
            "id": f"{self.store.source}:{secrets.token_hex(8)}",
            "status": RUNNING,
            "request": request,
            "started": now,
            "updated": now,
            "stages": [],
        }
        self.store.create()
        self.save(job)
        for kind in (RECORD, CANCEL):
            self.store.delete(kind, [_key(old["id"]) for old in earlier[KEPT - 1 :]])
        return job

    def save(self, job: Json) -> None:
        self.store.put(RECORD, _key(job["id"]), job | {"updated": time.time()})

    def get(self, job_id: str) -> Json:
        if (record := self.store.get(RECORD, _key(job_id))) is None:
            raise NotFoundError(
                f"There is no job {job_id!r}. The last {KEPT} of an index are kept."
            )
        return self._as_it_stands(record.body)

    def all(self) -> list[Json]:
        """Newest first."""
        jobs = sorted(self.store.all(RECORD).values(), key=lambda job: -job["started"])
        return [self._as_it_stands(job) for job in jobs]

    def cancel(self, job_id: str) -> Json:
        """The request is a record of its own, so that the job's renewals cannot overwrite it."""
        if self.get(job_id)["status"] == RUNNING:
            self.store.put(CANCEL, _key(job_id), {})
        return self.get(job_id)

    def cancelled(self, job_id: str) -> bool:
        return self.store.get(CANCEL, _key(job_id)) is not None

    def note_exit(self, job_id: str) -> None:
        """Spares readers the wait for silence, where the process was seen to end."""
        if (record := self.store.get(RECORD, _key(job_id))) and record.body["status"] == RUNNING:
            self.save(_died(record.body))

    def _as_it_stands(self, job: Json) -> Json:
        if job["status"] != RUNNING:
            return job
        if time.time() - job["updated"] > SILENCE_SECONDS:
            return _died(job)
        return job | {"cancelling": self.cancelled(job["id"])}


def index_of(job_id: str) -> str:
    index = job_id.rpartition(":")[0]
    if not index:
        raise NotFoundError(f"There is no job {job_id!r}. A job's id has the form INDEX:NUMBER.")
    return index


def failed(job: Json, kind: str, reason: str) -> Json:
    return job | {"status": "failed", "error": {"type": kind, "reason": reason}}


def _key(job_id: str) -> str:
    return job_id.rpartition(":")[2]


def _died(job: Json) -> Json:
    return failed(job, "job_died_exception", _DIED)
