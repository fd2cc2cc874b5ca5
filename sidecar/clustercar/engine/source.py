"""Values inside a hit's `_source`."""

from collections.abc import Iterator
from typing import Any


def values_at(source: Any, path: str) -> list[Any]:
    """Every non-null value that the engine indexes under `path`.

    The way there may lead through objects, arrays of objects and keys that hold dots.
    """
    if isinstance(source, list):
        return [value for item in _flattened(source) for value in values_at(item, path)]
    if not path:
        return [] if source is None or isinstance(source, dict) else [source]
    if not isinstance(source, dict):
        return []
    found = values_at(source[path], "") if path in source else []
    dot = path.find(".")
    while dot > 0:
        if path[:dot] in source:
            found += values_at(source[path[:dot]], path[dot + 1 :])
        dot = path.find(".", dot + 1)
    return found


def _flattened(items: list[Any]) -> Iterator[Any]:
    """Without recursion, since the engine takes arrays that are nested deeper than our stack."""
    waiting = items[::-1]
    while waiting:
        if isinstance(item := waiting.pop(), list):
            waiting += item[::-1]
        else:
            yield item
