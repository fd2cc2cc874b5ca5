"""The engines that the suite can start for itself.

`python -m tests.support.engines NAME` runs one until Ctrl-C, for use in CLUSTERCAR_TEST_URL.
"""

import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

from clustercar.cli.local_engine import announce, until_stopped
from clustercar.engine.local.installation import installed
from clustercar.engine.local.server import Distribution, local_opensearch, running

ELASTICSEARCH = "8.19.21"


def elasticsearch():
    """Elastic's test build, with security on.

    A caller without credentials may do anything; an API key may do only what it was given.
    """
    if not (shutil.which("mvn") and shutil.which("java")):
        raise RuntimeError("Elasticsearch's test build needs Maven and Java 17 or later on PATH.")
    home = installed(f"elasticsearch-{ELASTICSEARCH}", _fetch) / f"elasticsearch-{ELASTICSEARCH}"
    java_home = Path(shutil.which("java")).resolve().parents[1]
    settings = {
        "xpack.security.enabled": True,
        "xpack.security.authc.anonymous.roles": "superuser",
    }
    return running(Distribution(home / "bin/elasticsearch", java_home, "ES"), settings, "1g")


def _fetch(folder):
    artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{ELASTICSEARCH}:zip"
    options = [f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
    subprocess.run(["mvn", "-B", "-q", "dependency:copy", *options], cwd=folder, check=True)
    (archive,) = folder.glob("*.zip")
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
    archive.unlink()
    for script in folder.glob("*/bin/*"):
        script.chmod(0o755)


ENGINES = {
    "opensearch": partial(local_opensearch, announce=announce),
    "opensearch2": partial(local_opensearch, version="2.19.1", announce=announce),
    "elasticsearch": elasticsearch,
}

if __name__ == "__main__":
    with until_stopped(), ENGINES[sys.argv[1]]() as engine:
        print(engine.url, flush=True)
        engine.watch()
