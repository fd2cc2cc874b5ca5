"""Recognises an index whose product fields the engine cannot group by."""

import re
from collections.abc import Iterator
from typing import Any

from clustercar.errors import MappingError
from clustercar.names import PRODUCT_ID, PRODUCT_LABEL

# Engines word it differently, but each names the field after fielddata or collapse.
_UNGROUPABLE = re.compile(
    rf"(?:[Ff]ielddata|collapse)\b.*?[\[`]({re.escape(PRODUCT_ID)}|{re.escape(PRODUCT_LABEL)})[\]`]"
)


def refuse_mismapped(faults: Any, index: str | None) -> None:
    """Raise if `faults`, an error or a reply's `_shards`, come from such a mapping."""
    causes = [
        (failed, found[1])
        for failed, reason in _reasons(faults, None)
        if (found := _UNGROUPABLE.search(reason))
    ]
    if not causes:
        return
    # Behind an alias or a pattern, only the failed shard tells which index it is.
    failed, field = next((cause for cause in causes if cause[0]), causes[0])
    name = failed or index or "INDEX"
    raise MappingError(
        f"Cannot list the products of {name!r}: {field} is mapped as text, as a plain _reindex "
        "leaves it, or as another type without doc values. It must be a keyword, so make a copy "
        f"with a clustering job on {name!r} that names a new index in `into`."
    )


def _reasons(node: Any, index: str | None) -> Iterator[tuple[str | None, str]]:
    if isinstance(node, list):
        for item in node:
            yield from _reasons(item, index)
    elif isinstance(node, dict):
        index = node.get("index") or index
        if isinstance(node.get("reason"), str):
            yield index, node["reason"]
        yield from _reasons(list(node.values()), index)
