"""The process of one job. It reads its order, credentials included, from standard input."""

import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread

import orjson

from clustercar.engine.client import Engine, Json
from clustercar.engine.connection import Connection
from clustercar.engine.errors import EngineError
from clustercar.errors import ClustercarError, StoppedError
from clustercar.jobs.background.records import Jobs, failed, index_of
from clustercar.jobs.state.store import Store
from clustercar.progress import Progress

_BEAT_SECONDS = 0.5


class Reporter:
    """Renews the job's record with its progress, and watches for a request to cancel."""

    def __init__(self, jobs: Jobs, job: Json) -> None:
        self._jobs, self._job = jobs, job
        self._stages: dict[str, Json] = {}
        self._lock = Lock()
        self.stop, self.ended = Event(), Event()

    def advance(self, stage: str, finished: int, total: int | None) -> None:
        with self._lock:
            before = self._stages.get(stage, {"finished": 0})["finished"]
            self._stages[stage] = {"name": stage, "finished": before + finished, "total": total}

    def record(self) -> Json:
        with self._lock:
            return self._job | {"stages": list(self._stages.values())}

    def beat(self) -> None:
        while True:
            with suppress(EngineError):
                if self._jobs.cancelled(self._job["id"]):
                    self.stop.set()
                self._jobs.save(self.record())
            if self.ended.wait(_BEAT_SECONDS):
                return


Work = Callable[[Engine, Json, Progress, Event], Json]
"""Runs what was asked until the event is set, and gives its summary."""


def attend(work: Work) -> None:
    order = orjson.loads(sys.stdin.buffer.read())
    engine, job = Engine(Connection(**order["connection"])), order["job"]
    jobs = Jobs(Store(engine, index_of(job["id"])))
    reporter = Reporter(jobs, job)
    signal.signal(signal.SIGTERM, lambda *_: reporter.stop.set())
    heart = Thread(target=reporter.beat, daemon=True)
    heart.start()
    outcome = _outcome(work, engine, job["request"], reporter)
    reporter.ended.set()
    heart.join()
    # With the engine away there is nobody to tell, and the silence will mark the job as failed.
    with suppress(ClustercarError):
        jobs.save(reporter.record() | outcome)


def _outcome(work: Work, engine: Engine, asked: Json, reporter: Reporter) -> Json:
    try:
        summary = work(engine, asked, reporter.advance, reporter.stop)
    except StoppedError:
        return {"status": "cancelled"}
    except ClustercarError as error:
        return failed({}, error.kind, str(error))
    except Exception as error:
        # The message may quote a document, so the log gets only the frames.
        traceback.print_tb(error.__traceback__)
        return failed({}, "exception", f"The job failed unexpectedly with {type(error).__name__}.")
    result = {key: value for key, value in summary.items() if key != "failures"}
    if not summary["failed"]:
        return {"status": "done", "result": result}
    reason = f"{summary['failed']:,} documents could not be written. The command lists them."
    return failed({"result": result}, "write_failed_exception", reason)
