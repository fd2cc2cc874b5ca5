"""The commands of docs/shop.md, in one shell, print what its comments say."""

import csv
import json
import os
import re
import shlex
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

PAGE = (Path(__file__).parents[1] / "docs/shop.md").read_text()
# The shell hands our command to this process, which saves its start-up each time.
HANDING_OVER = 'clustercar() { echo; echo "clustercar ${*@Q}"; read -r; }\n'


@pytest.mark.modules
def test_the_walk_through_runs(engine_url, sidecar, clustercar, own_name, tmp_path, monkeypatch):
    script = "".join(re.findall(r"^```sh\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
    script = re.sub(r"\bshop\b", own_name("shop"), script)
    monkeypatch.chdir(tmp_path)
    env, printed = os.environ | {"ELASTICSEARCH_URL": engine_url, "SIDECAR": sidecar.url}, []
    bash = ["bash", "-e", "-o", "pipefail", "-c", HANDING_OVER + script]
    with Popen(bash, stdin=PIPE, stdout=PIPE, env=env, text=True) as shell:
        for line in shell.stdout:
            if line.startswith("clustercar "):
                clustercar.json(*shlex.split(line)[1:])
                print(file=shell.stdin, flush=True)
            elif line.startswith("["):
                printed.append(json.loads(line))
    assert shell.returncode == 0
    assert printed == list(map(json.loads, re.findall(r"^# (.+)$", script, re.MULTILINE))) != []
    with Path("products.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["offers"] for row in csv.DictReader(file)] == ["2", "2"]
