"""A search through the sidecar beside the engine alone: python -m benchmarks.sidecar_search DATA"""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.sidecar_stage import (
    Client,
    Corpus,
    ambient,
    folder_argument,
    shop,
    staged,
    url_option,
)
from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection

SHAPES = {
    "100 hits, grouped": (True, {}),
    "A page of 10, top 100 grouped": (True, {"size": 10}),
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
@click.option("--rounds", default=10, show_default=True, help="As many again warm up.")
def main(folder: Path, url: str | None, rounds: int) -> None:
    print("| Index | Search | Engine alone | Through the sidecar | Ratio | To the last byte |")
    print("| --- | --- | --- | --- | --- | --- |")
    compare("4,400 snippets", ambient(folder), url, rounds)
    for count in (35_000, 350_000):
        compare(f"{count:,} offers", shop(folder, count), url, rounds)


def compare(title: str, corpus: Corpus, url: str | None, rounds: int) -> None:
    times: dict[tuple[str, str, bool], list[float]] = defaultdict(list)
    with staged(corpus, url, "--workers", "1") as stage:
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
    for name in SHAPES:
        alone, through, bare_alone, bare_through = (
            1000 * median(times[name, end, side])
            for end in ("Parsed", "Last byte")
            for side in (False, True)
        )
        ratios = f"{through / alone:.1f} | {bare_through / bare_alone:.1f}"
        print(f"| {title} | {name} | {alone:.1f} ms | {through:.1f} ms | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
