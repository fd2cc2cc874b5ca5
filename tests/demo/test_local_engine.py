import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from clustercar.demo.local_engine.host import LocalEngineError
from clustercar.demo.local_engine.installation import installed
from clustercar.demo.local_engine.server import local_opensearch
from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection
from tests.support.commands import Commands
from tests.support.processes import survivors

commands = Commands("http://127.0.0.1:1")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTERCAR_CACHE", str(tmp_path))
    return tmp_path


@pytest.mark.nodes
def test_it_listens_on_loopback_keeps_its_data_and_stops_on_ctrl_c():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        data = Path(folder, "my data")
        arguments = ("local-engine", "--port", 0, "--data", data, "--heap", "300m", "--json")
        with commands.start(*arguments, stdout=subprocess.PIPE) as process:
            try:
                engine = Engine(Connection(json.loads(process.stdout.readline())["url"]))
                engine.call("PUT", "/kept")
                uuid = engine.call("GET", "/kept")["kept"]["settings"]["index"]["uuid"]
                (node,) = engine.call("GET", "/_nodes")["nodes"].values()
                children = psutil.Process(process.pid).children(recursive=True)
            finally:
                process.send_signal(signal.SIGINT)
        assert process.returncode == 0
        assert survivors(children) == []
        assert list(data.rglob(uuid))
    bound = node["http"]["bound_address"] + node["transport"]["bound_address"]
    assert {address.rpartition(":")[0] for address in bound} == {"127.0.0.1"}
    assert node["jvm"]["mem"]["heap_init_in_bytes"] == 300 * 2**20


def test_children_do_not_outlive_a_killed_parent():
    program = (
        "from clustercar.demo.local_engine.leash import leashed\n"
        "with leashed(['sh', '-c', 'sleep 60 & echo up; wait']) as child: child.wait()"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"up\n"
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(children) >= 2
    assert survivors(children) == []


def test_a_failed_start_shows_the_engines_log():
    failure = pytest.raises(LocalEngineError, match=r"(?s)stopped while starting.*heap")
    with failure, local_opensearch(heap="1m"):
        pass


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use" in commands.refusal(
            "local-engine", "--port", port
        )


def test_a_data_folder_that_the_engine_may_not_write_keeps_its_owner(tmp_path):
    (data := tmp_path / "data").mkdir(mode=0o500)
    assert "cannot write to" in commands.refusal("local-engine", "--port", 0, "--data", data)
    assert data.stat().st_uid == os.geteuid()


def test_an_interrupted_install_starts_afresh(cache):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        installed("engine", interrupted)
    folder = installed("engine", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[a-z]*")] == ["whole"]


def test_installs_at_the_same_time_happen_once(cache):
    together, installs = threading.Barrier(3), []

    def install(folder):
        installs.append(folder)
        threading.Event().wait(0.2)
        (folder / "whole").touch()

    def use(_):
        together.wait()
        return (installed("engine", install) / "whole").exists()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(use, range(3))) == [True] * 3
    assert len(installs) == 1
