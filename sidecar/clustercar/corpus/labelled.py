"""Reading documents' topics beside their true ones. Nothing here writes."""

import numpy as np

from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import Index, refresh
from clustercar.engine.retry import retrying
from clustercar.engine.scan import scan
from clustercar.engine.source import values_at
from clustercar.errors import InputError
from clustercar.jobs.access import whole_source
from clustercar.jobs.changes.keys import Keys, stable_hash
from clustercar.jobs.fields import mapped_as, require_field
from clustercar.jobs.writing.checks import check_readable
from clustercar.names import TOPIC_ID


def truth_and_topics(
    engine: Engine, name: str, indices: list[Index], truth_field: str
) -> tuple[Keys, Keys]:
    """The true and the written topic of each labelled document; 0 where none is written."""
    check_readable(indices)
    require_field(indices, truth_field, "the truth")
    engine = whole_source(engine, indices)
    refresh(engine, name)
    paths = sorted({path for each in mapped_as(indices, truth_field) for path in each.source_paths})

    def key(hit: Json, *paths: str) -> int:
        values = (str(value) for path in paths for value in values_at(hit.get("_source"), path))
        return next((stable_hash(value) for value in values if value.strip()), 0)

    def read() -> list[tuple[int, int]]:
        pages = scan(engine, name, {"_source": [*paths, TOPIC_ID]})
        return [(key(hit, *paths), key(hit, TOPIC_ID)) for hits in pages for hit in hits]

    truth, found = np.array(retrying(read, engine.attempts), np.int64).reshape(-1, 2).T
    if not truth.any():
        raise InputError(f"No document of {name!r} has a value in {truth_field!r}.")
    return truth[truth != 0], found[truth != 0]
