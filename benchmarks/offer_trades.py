"""The model-labelled cases of tests/offers/trades: python -m benchmarks.offer_trades"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustercar import ArteCM


class Case(NamedTuple):
    trade: str
    kind: str
    titles: list[str]
    products: list[int]


def read_cases(folder: Path) -> list[Case]:
    cases = []
    for file in sorted(folder.glob("*.txt")):
        for block in file.read_text("utf-8").strip().split("\n\n"):
            kind, *lines = block.split("\n")
            listed = [(title, n) for n, line in enumerate(lines) for title in line.split(" | ")]
            cases.append(Case(file.stem, kind.lstrip("# "), *map(list, zip(*listed, strict=True))))
    return cases


def verdicts_on(cases: list[Case], others: list[str] | None) -> tuple[np.ndarray, np.ndarray]:
    """Which have a wrong merge, and which a wrong split: each alone, or all among other titles."""
    if others is None:
        found = [ArteCM().fit_predict(case.titles) for case in cases]
    else:
        every = ArteCM().fit_predict([title for case in cases for title in case.titles] + others)
        found = np.split(every, np.cumsum([len(case.titles) for case in cases]))[:-1]
    pairs = [
        (np.equal.outer(clusters, clusters), np.equal.outer(case.products, case.products))
        for clusters, case in zip(found, cases, strict=True)
    ]
    return tuple(np.array([((a > b).any(), (a < b).any()) for a, b in pairs]).T)


if __name__ == "__main__":
    from benchmarks.offer_quality import print_table

    every_case = read_cases(Path("tests/offers/trades"))
    runs = [verdicts_on(every_case, others) for others in (None, [])]
    shares = [each for merged, split in runs for each in (~merged & ~split, merged)]
    head = ["Cases", "Right alone", "A wrong merge", "Right in one catalogue", "A wrong merge"]
    for column in ("trade", "kind"):
        names = np.array([getattr(case, column) for case in every_case])
        chosen = {name: names == name for name in sorted({*names})} | {"All": names != ""}
        rows = ([n, c.sum(), *(f"{s[c].mean():.0%}" for s in shares)] for n, c in chosen.items())
        print_table([column.title(), *head], rows)
