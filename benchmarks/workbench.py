"""What the page's routes cost, and how near the review's estimates come to the truth.

python -m benchmarks.workbench DATA_FOLDER [--url URL] [--offers N] [--only speed|estimates]
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks import catalogue
from benchmarks.job_stage import cluster, engine_at, offers_index
from benchmarks.offer_quality import print_table
from benchmarks.sidecar_stage import serving
from benchmarks.small_changes import Figures, milliseconds
from clustercar.engine.client import Engine, Json
from clustercar.engine.connection import Connection
from clustercar.engine.scan import scan_all
from clustercar.names import PRODUCT_ID

SETS = ("abt-buy", "amazon-google", "polish-groceries", "pricerunner", "tvs", "wdc")
TIMES, VERDICTS, BATCH = 7, 120, 40


class Page:
    def __init__(self, sidecar: Engine, index: str) -> None:
        self._sidecar, self._index = sidecar, index

    def get(self, route: str, **query: object) -> Json:
        params = {"index": self._index} | {name: str(value) for name, value in query.items()}
        return self._sidecar.call("GET", f"/_clustercar/{route}", params=params)

    def post(self, route: str, **body: object) -> Json:
        return self._sidecar.call("POST", f"/_clustercar/{route}", {"index": self._index, **body})


def speed(page: Page) -> Figures:
    largest = page.get("products", size=10 * TIMES)["products"]
    products, reviewers = iter(each["id"] for each in largest), map(str, count())
    pairs = iter(page.post("review/claim", reviewer="a", count=2 * TIMES)["pairs"])
    offers = iter(
        [each["_id"] for each in page.get("offers", product=next(products))["offers"][:3]]
        for _ in count()
    )
    to_split = [next(offers) for _ in range(TIMES)]
    works = {
        "`fields`": lambda: page.get("fields"),
        "`setup`": lambda: page.get("setup"),
        "`products`, for `64 gb`": lambda: page.get("products", q="64 gb"),
        "`review/claim`, of pairs held": lambda: page.post("review/claim", reviewer="a", count=8),
        "`review/claim`, by a new reviewer": lambda: page.post(
            "review/claim", reviewer=next(reviewers), count=50
        ),
        "`review/progress`": lambda: page.get("review/progress"),
        "`merge` of three": lambda: page.post(
            "merge", id=next(products), other=[next(products), next(products)]
        ),
        "`split` of three, apart": lambda: page.post("split", offers=to_split.pop(), apart=True),
        "`mark`": lambda: page.post("mark", product=next(products)),
        "One verdict": lambda: page.post("review", verdicts=[next(pairs) | {"verdict": "same"}]),
        "`products`, weakest first": lambda: page.get("products", order="weakest"),
        "`corrections`, a page": lambda: page.get("corrections", size=20),
    }
    return {name: median(milliseconds(work) for _ in range(TIMES)) for name, work in works.items()}


def true_quality(engine: Engine, index: str, truth: dict[str, str]) -> tuple[float, float]:
    def pairs(labels: Iterable[object]) -> int:
        return sum(size * (size - 1) for size in Counter(labels).values())

    hits = scan_all(engine, index, {"_source": False, "fields": [PRODUCT_ID]})
    both = [(hit["fields"][PRODUCT_ID][0], truth[hit["_id"]]) for hit in hits]
    found, true = zip(*both, strict=True)
    return pairs(both) / pairs(found), pairs(both) / pairs(true)


def estimates(engine: Engine, sidecar: Engine, folder: Path, name: str) -> list[str]:
    """Before any verdict, and after some that are answered from the truth and a rebuild."""
    rows = catalogue.read_offers(folder, name)
    truth = {row["id"]: row["product"] or f"alone {row['id']}" for row in rows}
    with offers_index(engine, ({"id": x["id"], "title": x["title"]} for x in rows), 1) as index:
        page = Page(sidecar, index)

        def standing(*options: str) -> list[str]:
            cluster(engine, index, *options)
            guess, true = page.get("review/progress"), true_quality(engine, index, truth)
            both = zip((guess["precision"], guess["recall"]), true, strict=True)
            return [f"{estimated:.2f} ({real:.2f})" for estimated, real in both]

        before = standing()
        for _ in range(VERDICTS // BATCH):
            pairs = page.post("review/claim", reviewer="a", count=BATCH)["pairs"]
            for pair in pairs:
                is_same = truth[pair["id"]] == truth[pair["other_id"]]
                pair["verdict"] = "same" if is_same else "different"
            page.post("review", verdicts=pairs)
        return [name, *before, *standing("--rebuild")]


def main(folder: Path, url: str | None, offers: int, only: str | None) -> None:
    with engine_at(url) as engine, serving(engine.url, "--workers", "1") as (address, _):
        sidecar, sizes, found = Engine(Connection(address)), (offers // 10, offers), []
        for size in sizes if only != "estimates" else ():
            with offers_index(engine, catalogue.offers(folder, size), 1) as index:
                cluster(engine, index)
                found.append(speed(Page(sidecar, index)))
        if found:
            rows = ([name, *(f"{each[name]:.0f}" for each in found)] for name in found[0])
            print_table(["Route, ms", *(f"{size:,} offers" for size in sizes)], rows)
        if only != "speed":
            head = ["Set", "Precision", "Recall", f"Precision after {VERDICTS}", "Recall after"]
            print_table(head, [estimates(engine, sidecar, folder, name) for name in SETS])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--url")
    parser.add_argument("--offers", type=int, default=353_110)
    parser.add_argument("--only", choices=("speed", "estimates"))
    main(**vars(parser.parse_args()))
