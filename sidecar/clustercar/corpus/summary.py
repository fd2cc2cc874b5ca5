"""The summary index, with one document for each topic."""

from collections import defaultdict

import numpy as np

from clustercar.corpus.indices import summary_index
from clustercar.corpus.ledger import Ledger
from clustercar.corpus.scanner import Content, text_at
from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import refresh
from clustercar.engine.scan import hits_with_ids, scan_all
from clustercar.jobs.hidden_indices import create_hidden
from clustercar.text.markup import plain
from clustercar.topics.collection.tree import Tree

TYPICAL, _EXCERPT = 3, 300
_KEYWORD = {"type": "keyword"}
_MAPPINGS: Json = {
    "dynamic": False,
    "properties": dict.fromkeys(("id", "label", "parent_id", "parent_label", "merged"), _KEYWORD)
    | {
        "phrases": {"type": "text"},
        "size": {"type": "long"},
        "typical": {"properties": {"index": _KEYWORD, "id": _KEYWORD, "text": {"type": "text"}}},
    },
}


def described(
    engine: Engine, source: str, content: Content, tree: Tree, ledger: Ledger
) -> list[Json]:
    """The topics that have documents, largest first."""
    rows, branches = ledger.rows, defaultdict[str, list[int]](list)
    for number, topic in enumerate(tree.topics):
        branches[topic.id].append(number)
    by_branch = ledger.living[np.argsort(rows.branch[ledger.live], kind="stable")]
    bounds = rows.branch[by_branch].searchsorted(np.arange(len(tree.topics) + 1))
    topics, typical = list[Json](), {}
    for id_, own in branches.items():
        members = np.concatenate([by_branch[bounds[each] : bounds[each + 1]] for each in own])
        best = members[np.lexsort((rows.id_hash[members], -rows.fit[members]))[:100]]
        distinct = np.sort(np.unique(rows.fingerprint[best], return_index=True)[1])
        typical[id_] = rows.addresses(best[distinct[:TYPICAL]])
        if len(members):
            topics.append(tree.described(id_) | {"size": len(members)})
    for each in topics:
        each["typical"] = [{"index": one.index, "id": one.id} for one in typical[each["id"]]]
    quote_typical(
        engine, source, {x: [f.paths for f in own] for x, own in content.fields.items()}, topics
    )
    return sorted(topics, key=lambda each: (-each["size"], each["id"]))


def quote_typical(
    engine: Engine, source: str, paths: dict[str, list[tuple[str, ...]]], topics: list[Json]
) -> None:
    """As `source` shows them now. `paths` has those of each field, by index."""
    ids = (one["id"] for each in topics for one in each["typical"])
    wanted = sorted({path for own in paths.values() for field in own for path in field})
    texts = {
        (hit["_index"], hit["_id"]): [
            text_at(hit.get("_source", {}), x) for x in paths[hit["_index"]]
        ]
        for hit in hits_with_ids(engine, source, ids, _source=wanted)
        if hit["_index"] in paths
    }
    for each in topics:
        shown = [(one, texts.get((one["index"], one["id"]))) for one in each["typical"]]
        each["typical"] = [one | {"text": _excerpt(own)} for one, own in shown if own]


def _excerpt(texts: list[str]) -> str:
    whole = " — ".join(plain(text[: 10 * _EXCERPT]) for text in texts if text)
    return " ".join(whole.split())[:_EXCERPT]


def summarised(engine: Engine, source: str) -> list[Json]:
    found = (hit["_source"] for hit in scan_all(engine, summary_index(source), {}))
    return sorted(found, key=lambda each: (-each["size"], each["id"]))


def write_summary(engine: Engine, source: str, topics: list[Json]) -> None:
    create_hidden(engine, index := summary_index(source), _MAPPINGS)
    refresh(engine, index)
    before = {each["id"]: each for each in summarised(engine, source)}
    actions = [
        bulk.action("index", {"_index": index, "_id": each["id"]}, each)
        for each in topics
        if before.pop(each["id"], None) != each
    ]
    actions += [bulk.action("delete", {"_index": index, "_id": id_}) for id_ in before]
    for batch in bulk.batches(actions):
        bulk.checked(bulk.write(engine, batch, [index]))
    refresh(engine, index)
