"""A fitted `ArteCM` as a NumPy archive: arrays and JSON, so that opening one runs no code."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import orjson
from numpy.typing import NDArray

from clustercar.errors import InputError
from clustercar.library.growing import GrowingPartition
from clustercar.library.partition import Partition
from clustercar.offers.clustering import Models
from clustercar.offers.collection import Offers
from clustercar.offers.matcher import Clustering
from clustercar.offers.verdicts import Verdicts
from clustercar.offers.versions import CURRENT_VERSIONS

_FORMAT = 1
_OF_OFFERS = ("terms", "starts", "merchants", "identifiers", "prices")
Arrays = dict[str, NDArray[Any]]
Partitions = dict[object, GrowingPartition]


def write_archive(path: Path, params: dict[str, Any], results: Arrays, parts: Partitions) -> None:
    wholes = {key: part.whole for key, part in parts.items()}
    head = {
        "format": _FORMAT,
        "model": CURRENT_VERSIONS.model,
        "params": params,
        "results": list(results),
        "partitions": [(key, part.titles, part.offers.vocabulary) for key, part in wholes.items()],
    }
    try:
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATETIME
        text = orjson.dumps(head, option=options)
    except TypeError as error:
        raise InputError(f"Cannot save a title or a partition's name: {error}.") from error
    arrays: dict[str, Any] = results | {"head": np.frombuffer(text, np.uint8)}
    for number, (key, part) in enumerate(wholes.items()):
        own = {name: getattr(part.offers, name) for name in _OF_OFFERS}
        own |= {
            "labels": part.labels,
            "products": parts[key].products,
            "counted": parts[key].counted,
        }
        own |= vars(part.verdicts) | vars(part.clustering) | part.models.arrays()
        arrays |= {f"{number} {name}": array for name, array in own.items()}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def read_archive(path: Path) -> tuple[dict[str, Any], Arrays, Partitions]:
    try:
        with path.open("rb") as file:
            arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        head = orjson.loads(arrays["head"].data)
    except (BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} was not written by ArteCM.save, or is damaged.") from error
    if head["format"] > _FORMAT:
        raise InputError(f"{path} was saved by a later version of clustercar. Upgrade it.")
    parts: Partitions = {}
    for number, (key, titles, vocabulary) in enumerate(head["partitions"]):

        def own(name: str, number: int = number) -> NDArray[Any]:
            return np.asarray(arrays[f"{number} {name}"])

        # A model is of no use to code that gathers other evidence.
        stored = {name: own(name) for name in vars(Models())}
        whole = Partition(
            Offers(vocabulary, *map(own, _OF_OFFERS)),
            titles,
            own("labels"),
            Verdicts(own("pairs"), own("same")),
            Clustering(own("cluster"), own("score"), own("representative")),
            Models.from_arrays(stored) if head["model"] == CURRENT_VERSIONS.model else Models(),
        )
        growing = GrowingPartition((whole,), own("products"), int(own("counted")))
        parts[tuple(key) if isinstance(key, list) else key] = growing
    return head["params"], {name: arrays[name] for name in head["results"]}, parts
