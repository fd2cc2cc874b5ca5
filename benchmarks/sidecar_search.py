"""A search through the sidecar beside the engine alone: python -m benchmarks.sidecar_search DATA"""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.sidecar_stage import Client, folder_argument, staged, url_option
from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection

SHAPES = {
    "100 hits, grouped": (True, {}),
    "A page of 10, top 100 grouped": (True, {"size": 10}),
    "The same with highlights": (True, {"size": 10, "highlight": {"fields": {"text": {}}}}),
    "100 hits, no `ext`": (False, {}),
}
Timer = Callable[[bytes], float]


def parsed(engine: Engine, path: str, body: bytes) -> float:
    """As an application sees it: through the official client's transport, to parsed JSON."""
    start = time.perf_counter()
    engine.send("POST", path, body).json()
    return time.perf_counter() - start


def unparsed(client: Client, body: bytes) -> float:
    status, seconds = client.search(body)
    assert status == 200, status
    return seconds


@click.command(help=__doc__)
@folder_argument
@url_option
@click.option("--rounds", default=15, show_default=True, help="As many again warm up.")
def main(folder: Path, url: str | None, rounds: int) -> None:
    times: dict[tuple[str, str, bool], list[float]] = defaultdict(list)
    with staged(folder, url, "--workers", "1") as stage:
        timers: dict[tuple[str, bool], Timer] = {}
        for through, address in ((False, stage.engine_url), (True, stage.sidecar_url)):
            timers["Parsed", through] = partial(parsed, Engine(Connection(address)), stage.path)
            timers["Last byte", through] = partial(unparsed, Client(address, stage.path))
        # Taking turns spreads the machine's noise over all of them.
        for round_ in range(2 * rounds):
            for name, (clustered, shape) in SHAPES.items():
                for (end, through), timer in timers.items():
                    seconds = list(map(timer, stage.bodies(clustered and through, **shape)))
                    times[name, end, through] += seconds if round_ >= rounds else []
    print("| Search | Timed to | Engine alone | Through the sidecar | Ratio |")
    print("| --- | --- | --- | --- | --- |")
    for name in SHAPES:
        for end in ("Parsed", "Last byte"):
            alone, through = (1000 * median(times[name, end, side]) for side in (False, True))
            print(f"| {name} | {end} | {alone:.1f} ms | {through:.1f} ms | {through / alone:.1f} |")


if __name__ == "__main__":
    main()
