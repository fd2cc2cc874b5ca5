"""Concurrent clients, beside the engine alone: python -m benchmarks.sidecar_load DATA"""

import http.client
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import click

from benchmarks.sidecar_stage import Client, Stage, ambient, folder_argument, staged, url_option

Outcomes = list[tuple[int, float]]
NO_REPLY = 0


def one_client(url: str, path: str, bodies: list[bytes], first: int, until: float) -> Outcomes:
    """Search without a pause, but wait as told after a 429."""
    client, outcomes = Client(url, path), []
    with closing(client.link):
        for body in islice(cycle(bodies), first, None):
            if time.monotonic() > until:
                break
            try:
                outcomes.append(client.search(body))
            except (OSError, http.client.HTTPException):
                outcomes.append((NO_REPLY, 0.0))
                client.link.close()
            if outcomes[-1][0] != 200:
                time.sleep(1)
    return outcomes


def megabytes(pid: int) -> float:
    """Of the parent and its workers, with shared pages counted once."""
    pids = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    rollups = (Path(f"/proc/{each}/smaps_rollup").read_text() for each in pids)
    return sum(int(text.split("\nPss:")[1].split()[0]) for text in rollups) / 1024


class Run(NamedTuple):
    outcomes: Outcomes
    seconds: float
    """Until the last reply."""
    memory: list[float]
    """The sidecar's, after each quarter of the time."""


def hold(stage: Stage, through: bool, clients: int, seconds: float) -> Run:
    url, bodies = stage.sidecar_url if through else stage.engine_url, stage.bodies(through)
    start, memory = time.monotonic(), []
    until = start + seconds
    with ThreadPoolExecutor(clients) as pool:
        runs = [pool.submit(one_client, url, stage.path, bodies, n, until) for n in range(clients)]
        for _ in range(4):
            time.sleep(seconds / 4)
            memory.append(megabytes(stage.sidecar_pid))
    outcomes = [outcome for run in runs for outcome in run.result()]
    return Run(outcomes, time.monotonic() - start, memory)


def row(name: str, run: Run) -> str:
    outcomes, seconds, _ = run
    statuses = Counter(status for status, _ in outcomes)
    millis = [1000 * taken for status, taken in outcomes if status == 200]
    errors = statuses.total() - statuses[200] - statuses[429]
    return (
        f"| {name} | {statuses[200] / seconds:,.0f} | {median(millis):.0f} ms "
        f"| {quantiles(millis, n=100)[-1]:.0f} ms | {statuses[429]:,} | {errors} |"
    )


@click.command(help=__doc__)
@folder_argument
@url_option
@click.option("--clients", default=32, show_default=True)
@click.option("--seconds", default=60.0, show_default=True)
@click.option("--flood", default=256, show_default=True, help="Clients of the run past capacity.")
def main(folder: Path, url: str | None, clients: int, seconds: float, flood: int) -> None:
    short = seconds / 6
    with staged(ambient(folder), url, "--workers", "2") as stage:
        for through in (False, True):
            hold(stage, through, clients, short)
        alone = hold(stage, False, clients, seconds)
        grouped = hold(stage, True, clients, seconds)
        flooded = hold(stage, True, flood, short)
    print("| | Searches/s | Median | p99 | 429s | Errors |\n| --- | --- | --- | --- | --- | --- |")
    print(row(f"Engine alone, {clients} clients", alone))
    print(row(f"Sidecar with groups, {clients} clients", grouped))
    print(row(f"Sidecar with groups, {flood} clients", flooded))
    sizes = ", ".join(f"{size:.0f} MB" for size in grouped.memory)
    print(f"\nThe sidecar's memory by quarter: {sizes}")
    if refusals := [1000 * taken for status, taken in flooded.outcomes if status == 429]:
        print(f"Past capacity, the median 429 takes {median(refusals):.0f} ms.")
    if any(status != 200 for status, _ in grouped.outcomes):
        raise click.ClickException(f"The sidecar did not answer every one of {clients} clients.")


if __name__ == "__main__":
    main()
