"""Documents as flat columns: where each is, and at which revision."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from clustercar.engine.client import Json
from clustercar.engine.stored import Address
from clustercar.jobs.changes.audiences import Audiences
from clustercar.jobs.changes.keys import Keys, stable_hash
from clustercar.jobs.changes.ragged import Places, Ragged


@dataclass(frozen=True)
class Documents:
    """A job adds columns of its own in a subclass."""

    LOOKUPS: ClassVar[dict[str, str]] = {"indices": "index"}
    """Each list of names, and the column that holds places in it, or -1."""

    indices: list[str]
    index: NDArray[np.int32]
    id: Ragged
    routing: Ragged
    seq_no: Keys
    primary_term: NDArray[np.int32]
    id_hash: Keys
    key: Keys
    """A hash of index, routing and id, which together name a document."""
    audience: Keys
    written_id: Keys
    """The cluster that the document names, or 0."""

    def __len__(self) -> int:
        return len(self.key)

    @classmethod
    def column_names(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.name not in cls.LOOKUPS]

    @property
    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.column_names()}

    def arrays(self) -> dict[str, NDArray[Any]]:
        lists = (np.frombuffer(orjson.dumps(getattr(self, x)), np.uint8) for x in self.LOOKUPS)
        arrays: dict[str, NDArray[Any]] = dict(zip(self.LOOKUPS, lists, strict=True))
        for name, column in self.columns.items():
            if isinstance(column, Ragged):
                arrays |= {name: column.values, f"{name}_starts": column.starts}
            else:
                arrays[name] = column
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        own: Json = {name: orjson.loads(arrays[name].data) for name in cls.LOOKUPS}
        for name in cls.column_names():
            starts = arrays.get(f"{name}_starts")
            own[name] = arrays[name] if starts is None else Ragged(arrays[name], starts)
        return cls(**own)

    def take(self, rows: Places) -> Self:
        return replace(self, **{name: column.take(rows) for name, column in self.columns.items()})

    def documents(self, rows: Places) -> "Documents":
        """Some rows, without a subclass's columns."""
        columns = {name: getattr(self, name).take(rows) for name in Documents.column_names()}
        return Documents(self.indices, **columns)

    def addresses(self, rows: Places) -> list[Address]:
        indices = [self.indices[number] for number in self.index[rows].tolist()]
        return list(map(Address, indices, self.id.texts(rows), self.routing.texts(rows)))

    def in_hash_order(self, rows: Places) -> Places:
        """The order of clustering, which neither shards nor timing can change."""
        return rows[np.lexsort((self.key[rows], self.id_hash[rows]))]

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """One or more parts, one after the other; the first keeps its places in the lookups."""
        lookups: dict[str, dict[str, int]] = {name: {} for name in cls.LOOKUPS}
        columns: dict[str, list[Any]] = {name: [] for name in cls.column_names()}
        for part in parts:
            own = part.columns
            for lookup, name in cls.LOOKUPS.items():
                own[name] = _renumbered(own[name], getattr(part, lookup), lookups[lookup])
            for name, column in own.items():
                columns[name].append(column)
        whole: Json = {name: _concatenate(columns.pop(name)) for name in cls.column_names()}
        whole |= {name: list(known) for name, known in lookups.items()}
        return cls(**whole)


def address_columns(hits: list[Json], audiences: Audiences) -> Json:
    """The arguments of `Documents` that come from the engine's own fields."""
    names = [hit["_index"] for hit in hits]
    numbers = {name: number for number, name in enumerate(set(names))}
    ids, routings = [hit["_id"] for hit in hits], [hit.get("_routing", "") for hit in hits]
    return {
        "indices": list(numbers),
        "index": np.array([numbers[name] for name in names], np.int32),
        "id": Ragged.from_texts(ids),
        "routing": Ragged.from_texts(routings),
        "seq_no": np.array([hit["_seq_no"] for hit in hits], np.int64),
        "primary_term": np.array([hit["_primary_term"] for hit in hits], np.int32),
        "id_hash": np.array(list(map(stable_hash, ids)), np.int64),
        "key": np.array(list(map(stable_hash, names, routings, ids)), np.int64),
        "audience": audiences.column(hits),
    }


def _renumbered(column: Any, names: list[str], known: dict[str, int]) -> Any:
    # The last entry is what -1 looks up.
    numbers = np.array([*(known.setdefault(name, len(known)) for name in names), -1], np.int32)
    if isinstance(column, Ragged):
        return Ragged(numbers[column.values], column.starts)
    return numbers[column]


def _concatenate(parts: list[Any]) -> Any:
    return Ragged.joined(parts) if isinstance(parts[0], Ragged) else np.concatenate(parts)
