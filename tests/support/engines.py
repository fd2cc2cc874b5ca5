"""The engines that the suite can start for itself.

`python -m tests.support.engines NAME` runs one until Ctrl-C, for use in CLUSTERCAR_TEST_URL.
"""

import shutil
import sys
import zipfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from clustercar.cli.local_engine import announce, until_stopped
from clustercar.demo.local_engine.host import data_folder
from clustercar.demo.local_engine.installation import installed
from clustercar.demo.local_engine.server import Distribution, local_opensearch, running
from tests.support.java import java_home, maven

ELASTICSEARCH = "8.19.21"
ELASTICSEARCH9 = "9.5.3"
PASSWORD = "only-for-tests"
MEMORY = Path("/dev/shm")
BRIEF = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
"""Java's optimising compiler would take more of the cores than it gives back in a few minutes."""


@contextmanager
def elasticsearch(roles=None, *, trial=False, version=ELASTICSEARCH):
    """Elastic's test build.

    With `roles`, security is on, and each role has a user of its name whose password is PASSWORD.
    They are kept in files, since the security index needs a module that this build lacks.
    Document- and field-level security need the `trial` licence.
    """
    name = f"elasticsearch-{version}"
    home = installed(name, partial(_fetch, version)) / name
    settings = {
        "xpack.security.enabled": bool(roles),
        "xpack.license.self_generated.type": "trial" if trial else "basic",
    }
    with TemporaryDirectory() as folder:
        config = shutil.copytree(home / "config", Path(folder, "config"))
        if roles:
            (config / "roles.yml").write_text(yaml.safe_dump(roles))
            (config / "users").write_text("".join(f"{name}:{PASSWORD}\n" for name in roles))
            (config / "users_roles").write_text("".join(f"{name}:{name}\n" for name in roles))
        distribution = Distribution(home / "bin/elasticsearch", config, java_home(), "ES")
        with _in_memory() as data, running(distribution, settings | data, "1g", BRIEF) as engine:
            yield engine


@contextmanager
def opensearch(**options):
    with (
        _in_memory() as data,
        local_opensearch(announce=announce, settings=data, java_options=BRIEF, **options) as engine,
    ):
        yield engine


@contextmanager
def _in_memory():
    """Tests make thousands of small indices, and would mostly wait for the disk to sync."""
    has_room = MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2**31
    with TemporaryDirectory(dir=MEMORY if has_room else None) as folder:
        Path(folder).chmod(0o755)
        yield {"path.data": str(data_folder(Path(folder, "data")))}


def _fetch(version, folder):
    artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}:zip"
    maven(folder, "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}")
    (archive,) = folder.glob("*.zip")
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
    archive.unlink()
    for script in folder.glob("*/bin/*"):
        script.chmod(0o755)


ENGINES = {
    "opensearch": opensearch,
    "opensearch2": partial(opensearch, version="2.19.1"),
    "elasticsearch": elasticsearch,
    "elasticsearch9": partial(elasticsearch, version=ELASTICSEARCH9),
}

if __name__ == "__main__":
    with until_stopped(), ENGINES[sys.argv[1]]() as engine:
        print(engine.url, flush=True)
        engine.watch()
