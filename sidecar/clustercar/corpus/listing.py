"""An index's topics, as far as a caller may see its documents."""

from contextlib import suppress

from clustercar.corpus.state import view_of
from clustercar.corpus.summary import quote_typical, summarised
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.engine.samples import field_types
from clustercar.engine.scan import composite_buckets, search
from clustercar.jobs.access import is_restricted
from clustercar.names import NAMESPACE, TOPIC, TOPIC_ID
from clustercar.topics.collection.tree import Topic


def list_topics(engine: Engine, index: str) -> Json:
    """Sizes and labels are those on the documents now.

    Phrases and typical documents are only for a caller who sees every document and the summary.
    """
    is_mapped = TOPIC_ID in field_types(engine, index)
    counting = {"size": 0, "track_total_hits": True}
    documents = search(engine, index, counting)["hits"]["total"]["value"]
    sources = [
        {name: {"terms": {"field": f"{NAMESPACE}.{TOPIC}.{name}"}}} for name in Topic._fields
    ]
    buckets = composite_buckets(engine, index, sources, {}) if is_mapped else ()
    topics: dict[str, Json] = {}
    # While a new label is being written a topic has two, and the commoner is shown.
    for bucket in sorted(buckets, key=lambda each: -each["doc_count"]):
        topic = topics.setdefault(bucket["key"]["id"], bucket["key"] | {"size": 0})
        topic["size"] += bucket["doc_count"]
    settings, details = None, {}
    with suppress(RefusalError):
        indices = (view := view_of(engine, index)).indices
        if view.notes and view.whole and not is_restricted(engine, index, indices):
            settings = vars(view.notes.recipe)
            stored, names = summarised(engine, view.source), view.notes.recipe.fields or ()
            paths = {
                x.name: [x.fields[n].source_paths for n in names if n in x.fields] for x in indices
            }
            quote_typical(engine, index, paths, stored)
            details = {each["id"]: each for each in stored}
    nothing: Json = {"phrases": [], "merged": [], "typical": []}
    listed = [details.get(id_, nothing) | each for id_, each in topics.items()]
    return {
        "index": index,
        "documents": documents,
        "without_topic": documents - sum(each["size"] for each in listed),
        "settings": settings,
        "topics": sorted(listed, key=lambda each: (-each["size"], each["id"])),
    }
