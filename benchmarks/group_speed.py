"""CPU time of `OSFC().cluster` beside Carrot2: python -m benchmarks.group_speed DATA_FOLDER"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean, median

import click

from benchmarks import carrot2
from benchmarks.labelled_searches import Search, pooled, read_searches
from clustercar.text.chunk_cache import CHUNKS
from clustercar.topics.osfc import OSFC, warm_up

ROUNDS = 7
STC_WARM_UP_ROUNDS = 30
Timer = Callable[[list[Search]], float]


def ours(searches: list[Search], algorithm: str = "osfc") -> float:
    start = time.process_time()
    for search in searches:
        OSFC(algorithm).cluster(search.texts, search.query)
    return (time.process_time() - start) / len(searches)


def ours_on_new_words(searches: list[Search]) -> float:
    CHUNKS.forget()
    return ours(searches)


def theirs(peer: carrot2.Carrot2, algorithm: str, searches: list[Search]) -> float:
    return fmean(
        peer.cluster(algorithm, search.texts, search.query, search.language)[1]
        for search in searches
    )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--carrot2", "version", default=carrot2.VERSION, show_default=True)
def main(folder: Path, version: str) -> None:
    searches = read_searches(folder, "ambient")
    windows = [searches, pooled(searches, 10)]
    warm_up()
    with carrot2.running(version) as peer:
        stc, lingo = partial(theirs, peer, "STC"), partial(theirs, peer, "Lingo")
        timers: dict[str, Timer] = {
            "`osfc`, from an empty word cache": ours_on_new_words,
            "`osfc`": ours,
            "`osfc-paper`": partial(ours, algorithm="osfc-paper"),
            f"Carrot2 {version} STC": stc,
            f"Carrot2 {version} Lingo": lingo,
        }
        for timer in [stc] * STC_WARM_UP_ROUNDS + [lingo] * 2:
            for window in windows:
                timer(window)
        # Taking turns spreads the machine's noise over all of them.
        rounds = [
            [{name: timer(window) for name, timer in timers.items()} for window in windows]
            for _ in range(ROUNDS)
        ]
    times = [{name: median(r[at][name] for r in rounds) for name in timers} for at in (0, 1)]
    print("| | 100 hits | × STC | 1,000 hits | × STC |\n| --- | --- | --- | --- | --- |")
    for name in timers:
        cells = (
            f"{1000 * t[name]:.1f} ms | {t[name] / t[f'Carrot2 {version} STC']:.2f}" for t in times
        )
        print(f"| {name} | {' | '.join(cells)} |")
    largest = pooled(searches, 40)
    ours(largest)
    growth = median(ours(largest) / ours(windows[1]) for _ in range(ROUNDS))
    print(f"\n`osfc` on 4,000 hits takes {growth:.1f} times its time on 1,000.")


if __name__ == "__main__":
    main()
