"""Offers into products, and hits and documents into topics."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clustercar.library.artecm import ArteCM
    from clustercar.library.topic_model import TopicModel
    from clustercar.topics.osfc import OSFC

__all__ = ["OSFC", "ArteCM", "TopicModel"]

_HOMES = {
    "ArteCM": "clustercar.library.artecm",
    "OSFC": "clustercar.topics.osfc",
    "TopicModel": "clustercar.library.topic_model",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that a command pays only for the algorithm it runs.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
