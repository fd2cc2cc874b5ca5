"""Groups beside Carrot2's: python -m benchmarks.group_quality DATA_FOLDER [--url URL]"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from benchmarks import carrot2
from benchmarks.labelled_searches import LANGUAGES, Search, mean_scores, pooled, read_searches
from benchmarks.served import Served, served
from benchmarks.sidecar_stage import folder_argument, url_option
from clustercar.text.markup import plain
from clustercar.topics.osfc import ALGORITHMS, Group

SAMPLE_QUERIES = ("Jaguar", "Zodiac", "judas")
Grouper = Callable[[int, Search], list[Group]]


def load(stage: Served, searches: list[Search]) -> str:
    documents = {
        f"{number}.{rank}": {"search": number, "rank": rank, "title": title, "snippet": snippet}
        for number, search in enumerate(searches)
        for rank, (title, snippet) in enumerate(search.texts)
    }
    return stage.index(documents, {"search": {"type": "integer"}, "rank": {"type": "integer"}})


def ours(stage: Served, index: str, algorithm: str, number: int, search: Search) -> list[Group]:
    """The engine hands the sidecar the search's hits in their recorded order."""
    options = {
        "fields": ["title", "snippet"],
        "query": search.query,
        "window": len(search.texts),
        "language": search.language,
        "algorithm": algorithm,
    }
    body = {"query": {"term": {"search": number}}, "sort": "rank", "ext": {"clusters": options}}
    return [
        Group(
            group["label"],
            tuple(group["phrases"]),
            group["score"],
            tuple(int(hit["_id"].partition(".")[2]) for hit in group["hits"]),
        )
        for group in stage.search(index, body)["clusters"]["groups"]
    ]


def theirs(peer: carrot2.Carrot2, algorithm: str, _: int, search: Search) -> list[Group]:
    """Carrot2 expects plain text and words with spaces between them, so it is given those."""
    texts = [[plain(field) for field in text] for text in search.texts]
    return peer.cluster(algorithm, texts, search.query.replace("_", " "), search.language)[0]


def print_labels(query: str, answers: dict[str, list[Group]]) -> None:
    print(f"\n| {query}: {' | '.join(answers)} |\n|{' --- |' * len(answers)}")
    for row in zip(*(groups[:7] for groups in answers.values()), strict=False):
        print(f"| {' | '.join(f'{group.label} ({len(group.hits)})' for group in row)} |")


@click.command(help=__doc__)
@folder_argument
@url_option
@click.option("--carrot2", "version", default=carrot2.VERSION, show_default=True)
def main(folder: Path, url: str | None, version: str) -> None:
    sets = {name: read_searches(folder, name) for name in LANGUAGES}
    sets["ambient, top 20"] = [search.top(20) for search in sets["ambient"]]
    sets["ambient, 1,000 pooled"] = pooled(sets["ambient"])
    samples: dict[str, dict[str, list[Group]]] = {query: {} for query in SAMPLE_QUERIES}
    print("| Set | Algorithm | ARI | F | Coverage | Label fit | Groups |\n|" + " --- |" * 7)
    with served(folder, url) as stage, carrot2.running(version) as peer:
        for name, searches in sets.items():
            index = load(stage, searches)
            groupers: dict[str, Grouper] = {
                **{f"`{each}`": partial(ours, stage, index, each) for each in ALGORITHMS},
                **{each: partial(theirs, peer, each) for each in carrot2.ALGORITHMS},
            }
            for algorithm, grouper in groupers.items():
                answers = [grouper(*numbered) for numbered in enumerate(searches)]
                *shares, count = mean_scores(searches, answers).values()
                cells = " | ".join(f"{share:.3f}" for share in shares)
                print(f"| {name} | {algorithm} | {cells} | {count:.1f} |")
                for search, groups in zip(searches, answers, strict=True):
                    samples.get(search.query, {}).setdefault(algorithm, groups)
    for query, answers in samples.items():
        print_labels(query, answers)
    print(f"\nLingo and STC are those of Carrot2 {version}.")


if __name__ == "__main__":
    main()
