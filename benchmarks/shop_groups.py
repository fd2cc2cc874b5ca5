"""Groups for a shop's queries: python -m benchmarks.shop_groups DATA_FOLDER [--url URL]"""

import csv
import subprocess
import sys
from pathlib import Path

import click

from benchmarks.labelled_searches import beginnings
from benchmarks.served import Served, served
from benchmarks.sidecar_stage import folder_argument, url_option

QUERIES = (
    *("samsung", "bosch", "washing machine", "camera", "microwave", "tv", "128gb", "iphone"),
    *("fridge", "intel", "sony", "dishwasher", "freezer", "lg", "canon", "amd", "black"),
    *("smart tv", "siemens", "lens"),
)


def report(stage: Served, index: str) -> None:
    print("| Query | Window | Grouped | Have their label's words | Labels |\n|" + " --- |" * 5)
    for query in QUERIES:
        search = {"query": {"match": {"title": query}}, "size": 1000, "ext": {"products": {}}}
        words = {
            hit["_id"]: beginnings(f"{query} {hit['_source']['title']}")
            for hit in stage.search(index, search)["hits"]["hits"]
        }
        search |= {"size": 10, "ext": {"products": {}, "clusters": {"fields": ["title"]}}}
        clusters = stage.search(index, search)["clusters"]
        groups, window = clusters["groups"], clusters["window"]
        true = [beginnings(g["label"]) <= words[hit["_id"]] for g in groups for hit in g["hits"]]
        shares = f"{len(true) / window:.0%} | {sum(true) / max(len(true), 1):.0%}"
        labels = ", ".join(f"{group['label']} ({group['size']})" for group in groups)
        print(f"| {query} | {window} | {shares} | {labels} |")


@click.command(help=__doc__)
@folder_argument
@url_option
def main(folder: Path, url: str | None) -> None:
    with (folder / "offers" / "pricerunner.csv").open(encoding="utf-8", newline="") as file:
        offers = {row["id"]: row for row in csv.DictReader(file)}
    with served(folder, url) as stage:
        index = stage.index(offers, {"title": {"type": "text"}, "merchant": {"type": "keyword"}})
        fields = ["--field", "title", "--merchant-field", "merchant"]
        command = ["cluster", index, *fields, "--in-place", "--url", stage.engine_url]
        subprocess.run(
            [sys.executable, "-m", "clustercar", *command], check=True, stdout=sys.stderr
        )
        report(stage, index)


if __name__ == "__main__":
    main()
