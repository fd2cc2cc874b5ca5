"""Uses whichever official client is on the path, and prints what it saw."""

import json
import sys

import elasticsearch

url, index = sys.argv[1:]
ext = {"clusters": {"fields": ["title", "text"]}}
query = {"match": {"title": "jaguar"}}
seen = {"version": elasticsearch.__version__[0], "runs": []}
for compress in (False, True):
    client = elasticsearch.Elasticsearch(url, http_compress=compress)
    reply = client.search(index=index, query=query, ext=ext, size=3, source_includes=["topic"])
    several = client.msearch(index=index, searches=[{}, {"query": query, "ext": ext}, {}, {}])
    run = {
        "sources": [list(hit["_source"]) for hit in reply["hits"]["hits"]],
        "sizes": [group["size"] for group in reply["clusters"]["groups"]],
        "plain": client.search(index=index)["hits"]["total"]["value"],
        "several": ["clusters" in each for each in several["responses"]],
        "errors": [],
    }
    for arguments in ({"index": f"{index}-absent"}, {"ext": {"clusters": {"nope": 1}}}):
        try:
            client.search(**arguments)
        except elasticsearch.ApiError as error:
            run["errors"].append([type(error).__name__, error.error])
    seen["runs"].append(run)
print(json.dumps(seen))
