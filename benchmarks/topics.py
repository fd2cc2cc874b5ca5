"""The topics of a whole index: quality and speed beside BERTopic's recipe, and a large run.

python -m benchmarks.topics DATA_FOLDER [--url URL] [--only quality|scale] [--documents N]
"""

import argparse
import random
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from pathlib import Path

import numpy as np

from benchmarks.collections import PUBLISHED, Collection, read_collection
from benchmarks.embeddings import embeddings
from benchmarks.job_speed import SHARDS, bare_pass
from benchmarks.job_stage import Measured, add, clustercar, engine_at, offers_index
from benchmarks.offer_quality import print_table
from clustercar import TopicModel
from clustercar.engine.client import Engine, index_path

SUBJECTS, OWN_WORDS, COMMON_WORDS = 200, 60, 30_000


def bertopic_recipe(vectors: np.ndarray) -> np.ndarray:
    """UMAP and HDBSCAN with BERTopic's default settings. An outlier gets the nearest topic."""
    from sklearn.cluster import HDBSCAN
    from umap import UMAP

    with warnings.catch_warnings(action="ignore"):
        reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=0)
        found = HDBSCAN(min_cluster_size=10).fit_predict(reducer.fit_transform(vectors))
    centres = np.array([vectors[found == each].mean(axis=0) for each in range(found.max() + 1)])
    nearest = (vectors @ centres.T / np.linalg.norm(centres, axis=1)).argmax(axis=1)
    return np.where(found < 0, nearest, found)


def cpu_seconds(work: Callable, *arguments, **options) -> tuple[float, np.ndarray]:
    began, found = time.process_time(), work(*arguments, **options)
    return time.process_time() - began, found


def topics(engine: Engine, index: str, *options: str) -> Measured:
    return clustercar(engine, "topics", index, "--field", "title", "--in-place", *options)


def through_the_engine(
    engine: Engine, collection: Collection, vectors: np.ndarray
) -> Iterator[dict]:
    rows = enumerate(zip(*collection, vectors.astype(float).round(5).tolist(), strict=True))
    documents = ({"id": str(n), "title": x, "category": y, "vector": z} for n, (x, y, z) in rows)
    with offers_index(engine, [], shards=1) as index:
        unindexed = {"type": "float", "index": False, "doc_values": False}
        engine.call("PUT", index_path(index, "_mapping"), {"properties": {"vector": unindexed}})
        add(engine, index, documents)
        for options in ((), ("--vector-field", "vector", "--rebuild")):
            topics(engine, index, *options)
            yield clustercar(engine, "evaluate", index, "--truth-field", "category").summary


def quality(engine: Engine, folder: Path) -> None:
    """In the order of their sizes, so that the largest is timed warm."""
    table, means = [], []
    for name in PUBLISHED:
        collection = read_collection(folder, name)
        vectors, model = embeddings(collection.texts), TopicModel()
        theirs, found = cpu_seconds(bertopic_recipe, vectors)
        ours = [cpu_seconds(model.fit, collection.texts, vectors=x)[0] for x in (None, vectors)]
        runs = [collection.score(found) | {"topics": found.max() + 1}]
        runs += through_the_engine(engine, collection, vectors)
        means.append([each["ari"] for each in runs])
        cells = ("{nmi:.2f} / {ari:.2f} ({topics})".format(**each) for each in runs)
        table.append([name, len({*collection.truth}), *cells])
    table.append(["Mean ARI", "", *(f"{each:.3f}" for each in np.mean(means, axis=0))])
    print_table(["Set", "True topics", "BERTopic's recipe", "Text", "Text and vectors"], table)
    for given, seconds in zip(("text", "text and vectors"), ours, strict=True):
        print(
            f"{name}, {given}: {seconds:.1f} s beside {theirs:.1f} s, {theirs / seconds:.0f} times"
        )


def generated(count: int) -> Iterator[dict]:
    """Each has 6 words of its subject and 10 of any, both by Zipf's law."""
    chance = random.Random(0)
    syllables = [a + b for a in "bdfgklmnprtvz" for b in "aeiou"]
    words = [
        "".join(chance.choices(syllables, k=4)) for _ in range(COMMON_WORDS + SUBJECTS * OWN_WORDS)
    ]
    zipf = list(accumulate(1 / rank for rank in range(10, 10 + COMMON_WORDS)))
    common, own_zipf = words[:COMMON_WORDS], list(accumulate(1 / (1 + x) for x in range(OWN_WORDS)))
    for number in range(count):
        subject = chance.randrange(SUBJECTS)
        own = words[(first := COMMON_WORDS + subject * OWN_WORDS) : first + OWN_WORDS]
        text = chance.choices(own, cum_weights=own_zipf, k=6) + chance.choices(
            common, cum_weights=zipf, k=10
        )
        yield {"id": str(number), "title": " ".join(text), "category": str(subject)}


def scale(engine: Engine, count: int) -> None:
    with offers_index(engine, generated(count), SHARDS) as index:
        bare = bare_pass(engine, index)
    documents = generated(count + count // 100)
    with offers_index(engine, islice(documents, count), SHARDS) as index:
        runs = {"A full run": topics(engine, index), "After no change": topics(engine, index)}
        add(engine, index, documents)
        runs["After adding 1%"] = topics(engine, index)
        scored = clustercar(engine, "evaluate", index, "--truth-field", "category").summary
    print_table(
        ["Work", "Time", "Of the bare pass", "Peak memory"],
        [
            ["The bare pass", f"{bare:.1f} s", "", ""],
            *(
                [name, f"{x.seconds:.1f} s", f"{x.seconds / bare:.2f}", f"{x.megabytes:,.0f} MB"]
                for name, x in runs.items()
            ),
        ],
    )
    print("{topics} topics of {true_topics}, ARI {ari:.2f}".format(**scored))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--url")
    parser.add_argument("--only", choices=("quality", "scale"))
    parser.add_argument("--documents", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with engine_at(arguments.url) as engine:
        if arguments.only != "scale":
            quality(engine, arguments.folder)
        if arguments.only != "quality":
            scale(engine, arguments.documents)
