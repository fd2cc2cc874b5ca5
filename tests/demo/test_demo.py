import json
import re
import shlex
import signal
import subprocess

import psutil
import pytest
import urllib3

from tests.support.commands import Commands
from tests.support.fault_proxy import FaultProxy
from tests.support.processes import survivors


def test_the_demo_runs_both_jobs_on_an_engine_of_its_own_and_leaves_nothing_running():
    with FaultProxy(None) as production:
        demo = Commands(production.url).start("demo", "--port", 0, "--json", stdout=subprocess.PIPE)
        with demo:
            try:
                summary = json.loads(demo.stdout.readline())
                _, url, _, _, _, body = shlex.split(summary["search"]["curl"])
                reply = urllib3.request("POST", url, json=json.loads(body)).json()
                page = urllib3.request("GET", summary["search"]["page"])
                children = psutil.Process(demo.pid).children(recursive=True)
            finally:
                demo.send_signal(signal.SIGTERM)
    assert (demo.returncode, survivors(children), production.requests) == (0, [], [])
    assert summary["catalogue"]["offers"] == 3_000
    assert 700 < summary["catalogue"]["products"] < 1_100
    variants = " ".join(product["label"] for product in summary["catalogue"]["variants"])
    assert re.search("Soda|Yoghurt|Coffee", variants)
    assert re.search("Jacket|Shoes|Jeans", variants)
    labels = " ".join(group["label"].lower() for group in reply["clusters"]["groups"])
    assert "car" in labels
    assert "guitar" in labels
    assert page.status == 200
    assert "Jaguar Cars" in [each["label"] for each in summary["topics"]["topics"]]


@pytest.mark.modules
def test_a_users_file_on_their_engine_touches_only_new_indices(clustercar, engine, proxy, tmp_path):
    (file := tmp_path / "feed.csv").write_text(
        "Product Name;Shop;Preis\n"
        "Norvik K200 kettle 1.7L;a;19,90\nKettle NORVIK K-200 1,7 l;b;21\n"
        "Zenta M30 \x1b[31m[red]128GB;a;199\n"
    )
    result = clustercar.run("demo", file, "--url", proxy.url, "--port", 0, "--no-serve")
    assert result.exit_code == 0, result.output
    assert "3 offers are 2 products" in result.stdout
    assert "[31m[red]128GB" in result.stdout
    assert "curl " in result.stdout
    created = {r.path.split("/")[1] for r in proxy.requests if r.method == "PUT"}
    assert created
    for index in created:
        assert "clustercar-demo-" in index
        assert engine.send("HEAD", f"/{index}").status == 404


def test_a_file_without_titles_is_refused_before_an_engine_starts(tmp_path):
    (file := tmp_path / "feed.csv").write_text("sku,what\n1,Kettle\n")
    message = Commands("").refusal("demo", file, "--port", 0)
    assert "--field: one of 'sku', 'what'" in message
    assert "Starting" not in message
