import time
from threading import Event

import psutil
import pytest

from clustercar.engine.client import index_path
from clustercar.jobs.background.records import RECORD, SILENCE_SECONDS
from clustercar.jobs.hidden_indices import state_index
from clustercar.jobs.state.store import Store
from tests.support.catalogues import product_ids, unclustered_catalogue

JOBS = "/_clustercar/jobs"
SECRET = "c2VjcmV0LW9mLXRoZS1jYWxsZXI"


def order(index, **more):
    return {"index": index, "fields": ["title"], "in_place": True, **more}


def ended(sidecar, job):
    deadline = time.monotonic() + 180
    while (job := sidecar.json("GET", f"{JOBS}/{job['id']}"))["status"] == "running":
        assert time.monotonic() < deadline, job
        time.sleep(0.1)
    return job


def wait_until_held(held, sidecar, job):
    while not held.reached.wait(0.2):
        job = sidecar.json("GET", f"{JOBS}/{job['id']}")
        assert job["status"] == "running", (job.get("error"), held.log()[-2000:])


def job_processes(sidecar):
    children = psutil.Process(sidecar.process.pid).children(recursive=True)
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "background" in " ".join(child.cmdline())]


@pytest.fixture
def held(proxied):
    """A sidecar whose jobs stand still at their term vectors until `release` is set."""
    proxied.reached, proxied.release = Event(), Event()

    def hold(request):
        if "_mtermvectors" in request.path:
            proxied.reached.set()
            proxied.release.wait(180)

    proxied.proxy.intercept = hold
    yield proxied
    proxied.release.set()
    psutil.wait_procs(job_processes(proxied), timeout=60)


def test_a_job_runs_apart_under_credentials_that_are_kept_nowhere(held, sidecar, engine, own_name):
    index = unclustered_catalogue(engine, own_name())
    caller = {"Authorization": f"ApiKey {SECRET}"}
    job = held.json("POST", JOBS, order(index), status=202, headers=caller)
    wait_until_held(held, sidecar, job)
    (process,) = job_processes(held)
    assert process.nice() > psutil.Process(held.process.pid).nice()
    assert SECRET not in str([process.cmdline(), process.environ()])
    assert job["id"] in sidecar.refusal("POST", JOBS, order(index), status=409)
    held.release.set()

    # Another sidecar answers for the job.
    job = ended(sidecar, job)
    assert (job["status"], job["result"]["products"]) == ("done", 4)
    assert {"name": "Writing", "finished": 7, "total": 7} in job["stages"]
    assert len(set(product_ids(engine, index).values())) == 4
    assert sidecar.json("GET", f"{JOBS}?index={index}")["jobs"] == [job]
    assert {r.headers.get("authorization") for r in held.proxy.requests} == {f"ApiKey {SECRET}"}
    stored = engine.call("GET", index_path(state_index(index), "_search"), params={"size": 100})
    assert SECRET not in str(stored) + held.log()


def test_a_job_is_cancelled_through_another_sidecar(held, sidecar, engine, own_name):
    index = unclustered_catalogue(engine, own_name())
    job = held.json("POST", JOBS, order(index), status=202)
    wait_until_held(held, sidecar, job)
    asked = sidecar.json("DELETE", f"{JOBS}/{job['id']}")
    assert asked["cancelling"]
    # Two renewals later, the job has read the request.
    renewals = {asked["updated"]}
    while len(renewals) < 3:
        renewals.add(sidecar.json("GET", f"{JOBS}/{job['id']}")["updated"])
        time.sleep(0.1)
    held.release.set()
    assert ended(sidecar, job)["status"] == "cancelled"
    assert set(product_ids(engine, index).values()) == {None}


def test_jobs_are_few_and_a_killed_one_fails_and_frees_its_place(held, engine, own_name):
    first, second, third = (unclustered_catalogue(engine, own_name(name)) for name in "abc")
    jobs = [held.json("POST", JOBS, order(index), status=202) for index in (first, second)]
    assert "already runs 2 jobs" in held.refusal("POST", JOBS, order(third), status=429)
    for process in job_processes(held):
        process.kill()
    assert [ended(held, job)["error"]["type"] for job in jobs] == ["job_died_exception"] * 2
    held.json("POST", JOBS, order(first), status=202)
    job_processes(held)[0].kill()


def test_a_job_that_has_fallen_silent_has_failed(sidecar, engine, own_name):
    store = Store(engine, unclustered_catalogue(engine, own_name()))
    store.create()
    then = time.time() - SILENCE_SECONDS - 1
    job = {"id": f"{store.source}:1", "status": "running", "started": then, "updated": then}
    store.put(RECORD, "1", job)
    assert ended(sidecar, job)["status"] == "failed"


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ({"scheduler": "local"}, "unknown field `scheduler`"),
        ({"url": "elsewhere"}, "unknown field `url`"),
        ({"watch": True}, "unknown field `watch`"),
        ({"fields": ["titel"]}, "titel"),
        ({"in_place": False}, "_version"),
        ({"similarity": "cosine"}, "cosine"),
        ({"alias": "live"}, "`alias` switches an alias to the copy, so it needs `into`."),
    ],
)
def test_a_bad_order_is_refused_before_any_write(proxied, engine, own_name, more, named):
    index = unclustered_catalogue(engine, own_name())
    assert named in proxied.refusal("POST", JOBS, order(index, **more))
    assert not [r.path for r in proxied.proxy.requests if "_bulk" in r.path or r.method == "PUT"]


def test_a_results_titles_are_only_for_a_caller_who_sees_every_offer(proxied, engine, own_name):
    store = Store(engine, unclustered_catalogue(engine, own_name()))
    store.create()
    result = {"moved": 1, "moves": [{"title": "Zenta M30"}]}
    store.put(RECORD, "1", {"id": f"{store.source}:1", "status": "done", "result": result})
    assert proxied.json("GET", f"{JOBS}/{store.source}:1")["result"] == result
    hiding = (400, {"error": "cannot be profiled if document level security is enabled"})
    proxied.proxy.intercept = lambda request: hiding if b'"profile"' in request.body else None
    assert proxied.json("GET", f"{JOBS}/{store.source}:1")["result"] == {"moved": 1, "moves": []}


def test_an_unknown_job_is_not_found(sidecar, engine, own_name):
    index = unclustered_catalogue(engine, own_name())
    for job_id in (f"{index}:1", "1"):
        assert "no job" in sidecar.refusal("DELETE", f"{JOBS}/{job_id}", status=404)
