"""A ledger's segment as the arrays of a snapshot."""

import numpy as np
import orjson

from clustercar.catalogue.ledger.learnt import Learnt
from clustercar.catalogue.ledger.ledger import BLANKS, Ledger
from clustercar.catalogue.ledger.rows import Rows
from clustercar.catalogue.ledger.segments import Segment
from clustercar.engine.client import Json
from clustercar.jobs.state.migrations import Arrays
from clustercar.offers.score.fixed_statistics import Statistics
from clustercar.offers.versions import CURRENT_VERSIONS, Versions

_OWN_ARRAYS = (*BLANKS, "unsummarised", "departed")
_OWN_LISTS = ("labels", "reasons")
_COUNTED = "statistics_"


def segment_from(arrays: Arrays, read_by: Versions) -> Segment:
    own: Json = {name: orjson.loads(arrays[name].data) for name in _OWN_LISTS}
    own |= {name: arrays[name] for name in _OWN_ARRAYS}
    counted = {
        n.removeprefix(_COUNTED): each for n, each in arrays.items() if n.startswith(_COUNTED)
    }
    if counted and read_by == CURRENT_VERSIONS:
        own["statistics"] = Statistics.from_arrays(counted)
    # A model is of no use to code that gathers other evidence.
    has_learnt = "lessons" in arrays and read_by.model == CURRENT_VERSIONS.model
    learnt = Learnt.from_arrays(arrays) if has_learnt else None
    return Segment(
        Ledger(Rows.from_arrays(arrays), **own), learnt, arrays["replaced"], arrays["relisted"]
    )


def arrays_of(segment: Segment) -> Arrays:
    ledger = segment.ledger
    arrays = ledger.rows.arrays()
    for name in _OWN_LISTS:
        arrays[name] = np.frombuffer(orjson.dumps(getattr(ledger, name)), np.uint8)
    if segment.learnt:
        arrays |= segment.learnt.arrays()
    if ledger.statistics:
        arrays |= {_COUNTED + name: each for name, each in ledger.statistics.arrays().items()}
    arrays |= {"replaced": segment.replaced, "relisted": segment.relisted}
    return arrays | {name: getattr(ledger, name) for name in _OWN_ARRAYS}
