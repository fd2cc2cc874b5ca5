"""Runs an unpacked engine on loopback, with its own configuration."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clustercar.demo.local_engine import host
from clustercar.demo.local_engine.installation import DEFAULT_VERSION, opensearch_prefix
from clustercar.demo.local_engine.leash import leashed
from clustercar.demo.local_engine.running import LocalEngine

DEFAULT_HEAP = "1g"


@dataclass(frozen=True)
class Distribution:
    launcher: Path
    config: Path
    java_home: Path
    variables: str
    """How its environment variables start."""


@contextmanager
def local_opensearch(
    *,
    port: int = 0,
    data: Path | None = None,
    version: str = DEFAULT_VERSION,
    heap: str = DEFAULT_HEAP,
    announce: Callable[[str], None] = lambda message: None,
    settings: Mapping[str, Any] | None = None,
    java_options: str = "",
) -> Iterator[LocalEngine]:
    """A ready engine on loopback. Port 0 is any free one; without `data`, nothing is kept."""
    host.require_free_port(port)
    own = {"http.port": port} | ({"path.data": str(host.data_folder(data))} if data else {})
    prefix = opensearch_prefix(version, announce)
    announce(f"Starting OpenSearch {version}.")
    home, java = prefix / "libexec/opensearch", prefix / "lib/jvm"
    distribution = Distribution(home / "bin/opensearch", home / "config", java, "OPENSEARCH")
    with running(distribution, own | dict(settings or {}), heap, java_options) as engine:
        yield engine


@contextmanager
def running(
    distribution: Distribution, settings: Mapping[str, Any], heap: str, java_options: str = ""
) -> Iterator[LocalEngine]:
    if not host.engine_may("-x", distribution.launcher):
        raise host.LocalEngineError(
            f"The engine's account cannot run {distribution.launcher}. "
            "Name a folder that every user may enter in CLUSTERCAR_CACHE."
        )
    with TemporaryDirectory(prefix="clustercar-engine-") as name:
        scratch = Path(name)
        _configure(distribution, scratch, settings)
        with (scratch / "output").open("wb") as output:
            host.hand_over(scratch)
            with leashed(
                [distribution.launcher],
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=scratch,
                env=_environment(distribution, scratch, f"-Xms{heap} -Xmx{heap} {java_options}"),
                **host.engine_account(),
            ) as process:
                engine = LocalEngine(
                    port=lambda: _port(scratch / "logs/http.ports"),
                    alive=lambda: process.poll() is None,
                    log=lambda: (scratch / "output").read_text("utf-8", "replace"),
                )
                engine.wait_until_ready()
                yield engine


def _configure(distribution: Distribution, scratch: Path, settings: Mapping[str, Any]) -> None:
    config = shutil.copytree(distribution.config, scratch / "config")
    for folder in ("data", "logs", "tmp"):
        (scratch / folder).mkdir()
    # The stock options write logs and dumps into the installation, which may be read-only.
    options = (config / "jvm.options").read_text(encoding="utf-8").splitlines()
    kept = [line for line in options if "gc.log" not in line and "HeapDump" not in line]
    (config / "jvm.options").write_text("\n".join(kept), encoding="utf-8")
    usual = {
        "cluster.name": "clustercar-local",
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": 0,
        "transport.port": 0,
        "node.portsfile": True,
        "path.data": str(scratch / "data"),
        "path.logs": str(scratch / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    text = json.dumps(usual | dict(settings), ensure_ascii=False)
    (config / f"{distribution.launcher.name}.yml").write_text(text, encoding="utf-8")


def _environment(distribution: Distribution, scratch: Path, java_options: str) -> dict[str, str]:
    """Nothing of the caller's is passed on: it may hold credentials or another engine's paths."""
    own = {
        "JAVA_HOME": str(distribution.java_home),
        "JAVA_OPTS": java_options,
        "PATH_CONF": str(scratch / "config"),
        "TMPDIR": str(scratch / "tmp"),
    }
    general = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C.UTF-8"}
    return general | {f"{distribution.variables}_{name}": value for name, value in own.items()}


def _port(ports_file: Path) -> int | None:
    """The engine writes this file once it listens, so the port is surely its own."""
    if not ports_file.exists():
        return None
    return int(ports_file.read_text(encoding="utf-8").split()[0].rpartition(":")[2])
