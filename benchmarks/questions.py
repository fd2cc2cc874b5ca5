"""`expand` and `rerank` on Cranfield: python -m benchmarks.questions DATA_FOLDER [--url URL]"""

import json
from pathlib import Path
from statistics import fmean

import click

from benchmarks.served import Served, served
from benchmarks.sidecar_stage import folder_argument, url_option

FIELDS = ["title", "text"]
DEPTH = 100
SETTINGS = {
    "The engine alone": {},
    "`expand`": {"expand": True},
    "`rerank`": {"rerank": True},
    "Both": {"expand": True, "rerank": True},
}


def average_precision(ranked: list[str], relevant: list[str]) -> float:
    ranks = [rank for rank, id_ in enumerate(ranked, 1) if id_ in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def ranking(stage: Served, index: str, question: str, options: dict) -> list[str]:
    query = {"multi_match": {"query": question, "fields": FIELDS, "type": "most_fields"}}
    body = {"query": query, "size": DEPTH, "_source": False}
    if options:
        body["ext"] = {"clusters": {"fields": FIELDS, "window": DEPTH, **options}}
    return [hit["_id"] for hit in stage.search(index, body)["hits"]["hits"]]


@click.command(help=__doc__)
@folder_argument
@url_option
def main(folder: Path, url: str | None) -> None:
    documents, questions = (
        list(map(json.loads, (folder / "questions" / name).read_text("utf-8").splitlines()))
        for name in ("cranfield-documents.jsonl", "cranfield-questions.jsonl")
    )
    print("| Analyzer | Ranking | MAP | × the engine's |\n| --- | --- | --- | --- |")
    with served(folder, url) as stage:
        for analyzer in ("standard", "english"):
            properties = {field: {"type": "text", "analyzer": analyzer} for field in FIELDS}
            index = stage.index({document["id"]: document for document in documents}, properties)
            means = {
                name: fmean(
                    average_precision(ranking(stage, index, q["query"], options), q["relevant"])
                    for q in questions
                )
                for name, options in SETTINGS.items()
            }
            for name, mean in means.items():
                gain = mean / means["The engine alone"]
                print(f"| `{analyzer}` | {name} | {mean:.3f} | {gain:.2f} |")


if __name__ == "__main__":
    main()
