"""The package in a new environment that has only its own dependencies, far from the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.install, pytest.mark.modules]

CHECKOUT = Path(__file__).parents[2]


def output(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def from_wheel(folder):
    output(sys.executable, "-m", "pip", "wheel", "--no-deps", CHECKOUT, cwd=folder)
    return next(folder.glob("clustercar-*.whl"))


def from_git(folder):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_an_installed_package_runs_both_jobs(package, engine_url, tmp_path):
    uv, python = (sys.executable, "-m", "uv"), tmp_path / "env/bin/python"
    output(*uv, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    pins = ("--constraint", CHECKOUT / "requirements.lock")
    output(*uv, "pip", "install", "--python", python, *pins, package(tmp_path), cwd=tmp_path)

    arguments = ("demo", "--url", engine_url, "--port", "0", "--no-serve", "--json")
    summary = json.loads(output(python.with_name("clustercar"), *arguments, cwd=tmp_path))
    assert 700 < summary["catalogue"]["products"] < 1_100
    assert len(summary["search"]["groups"]) >= 3

    (home,) = tmp_path.glob("env/lib/*/site-packages/clustercar")
    for folder, copy in {
        **{name: home / "shipped" / name for name in ("analyzers", "index_templates", "kibana")},
        "sidecar/clustercar/web/page": home / "web/page",
    }.items():
        assert {path.name for path in copy.iterdir()} == {
            path.name for path in (CHECKOUT / folder).iterdir()
        }
