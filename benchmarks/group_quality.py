"""Groups beside Carrot2's: python -m benchmarks.group_quality DATA_FOLDER [--url URL]"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks import carrot2
from benchmarks.labelled_searches import (
    LANGUAGES,
    Search,
    embedded,
    mean_scores,
    pooled,
    read_searches,
)
from benchmarks.served import Served, served
from benchmarks.sidecar_stage import folder_argument, url_option
from clustercar.text.markup import plain
from clustercar.topics.linkage import average_link
from clustercar.topics.osfc import Group

SAMPLE_QUERIES = ("Jaguar", "Zodiac", "judas")
MINILM_DISTANCE = 0.9
Grouper = Callable[[int, Search], list[Group]]


def load(stage: Served, searches: list[Search], vectors: list[np.ndarray] | None) -> str:
    documents = {
        f"{number}.{rank}": {"search": number, "rank": rank, "title": title, "snippet": snippet}
        | ({"vector": vectors[number][rank].astype(float).round(5).tolist()} if vectors else {})
        for number, search in enumerate(searches)
        for rank, (title, snippet) in enumerate(search.texts)
    }
    only_stored = {"type": "float", "index": False, "doc_values": False}
    numbers = {name: {"type": "integer"} for name in ("search", "rank")}
    return stage.index(documents, numbers | {"vector": only_stored})


def ours(stage: Served, index: str, more: dict, number: int, search: Search) -> list[Group]:
    """The engine hands the sidecar the search's hits in their recorded order."""
    fields, window = ["title", "snippet"], len(search.texts)
    options = {"fields": fields, "query": search.query, "window": window, **more}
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


def by_embeddings(vectors: list[np.ndarray], number: int, _: Search) -> list[Group]:
    """Average link on the embeddings less their mean. Its groups have no labels."""
    rows = vectors[number] - vectors[number].mean(axis=0)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    found = average_link(rows @ rows.T, 1 - MINILM_DISTANCE)
    groups = [tuple(np.flatnonzero(found == each).tolist()) for each in np.unique(found)]
    return [Group("", (), 0, hits) for hits in sorted(groups, key=len, reverse=True) if hits[1:]]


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
    sets["ambient, top 20"] = [search.of(range(20)) for search in sets["ambient"]]
    sets["ambient, 1,000 pooled"] = pooled(sets["ambient"])
    samples: dict[str, dict[str, list[Group]]] = {query: {} for query in SAMPLE_QUERIES}
    print("| Set | Algorithm | ARI | F | Coverage | Label fit | Groups |\n|" + " --- |" * 7)
    with served(folder, url) as stage, carrot2.running(version) as peer:
        for name, searches in sets.items():
            is_english = LANGUAGES.get(name) == "English"
            vectors = embedded(searches) if is_english else None
            through = partial(partial, ours, stage, load(stage, searches, vectors))
            groupers: dict[str, Grouper] = {
                "`osfc`": through({}),
                "`osfc-paper`": through({"algorithm": "osfc-paper"}),
            }
            if searches[0].language != "Chinese":  # Carrot2's core has no such language.
                groupers |= {each: partial(theirs, peer, each) for each in carrot2.ALGORITHMS}
            if vectors:
                groupers["MiniLM"] = partial(by_embeddings, vectors)
                groupers["`osfc` with MiniLM's vectors"] = through({"vector_field": "vector"})
            for algorithm, grouper in groupers.items():
                answers = [grouper(*numbered) for numbered in enumerate(searches)]
                *shares, count = mean_scores(searches, answers).values()
                cells = " | ".join(f"{share:.3f}" for share in shares)
                print(f"| {name} | {algorithm} | {cells} | {count:.1f} |")
                for search, groups in zip(searches, answers, strict=True):
                    if "MiniLM" not in algorithm:
                        samples.get(search.query, {}).setdefault(algorithm, groups)
    for query, answers in samples.items():
        print_labels(query, answers)
    print(f"\nLingo and STC are those of Carrot2 {version}.")


if __name__ == "__main__":
    main()
