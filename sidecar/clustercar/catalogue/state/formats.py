"""The formats in which a catalogue has been stored, and the step from each to the next."""

import numpy as np

from clustercar.catalogue.indices import settings_index
from clustercar.engine.client import Json
from clustercar.jobs.state.migrations import Arrays, Migration
from clustercar.jobs.state.snapshots import segment_of
from clustercar.jobs.state.store import Store

CATALOGUE = "catalogue"

_FIRST_VERSIONS = {"analyzer": 1, "parser": 1, "model": 1}


def _catalogue_1_to_2(body: Json) -> Json:
    return body | {"clustered_by": _FIRST_VERSIONS, "read_by": _FIRST_VERSIONS}


def _partition_1_to_2(head: Json) -> Json:
    census = head["notes"]["census"] | {"skipped": 0, "failures": [], "learning": {}}
    notes = head["notes"] | {"read_by": _FIRST_VERSIONS, "census": census, "reviewed": 0}
    notes |= {"uncounted": 0, "master": None}
    return {"notes": notes, "segments": [segment_of(head["columns"], 1)]}


def _ledger_1_to_2(arrays: Arrays) -> Arrays:
    written_id = arrays.pop("written_product")
    return arrays | {
        "written_id": written_id,
        # The next run reads every offer, and learns who sees it.
        "audience": np.zeros(len(written_id), np.int64),
        "currency": np.zeros(len(written_id), np.int64),
        "facts": np.zeros(0, np.uint8),
        "facts_starts": np.zeros(len(written_id) + 1, np.int64),
        "facts_hash": np.zeros(len(written_id), np.int64),
        "is_sealed": np.zeros(len(written_id), np.bool_),
        "master": np.zeros(len(written_id), np.int8),
        "replaced": np.zeros(0, np.int64),
        "relisted": np.zeros(0, np.int64),
        "skip_reason": np.full(len(written_id), -1, np.int32),
        "reasons": np.frombuffer(b"[]", np.uint8),
    }


class CatalogueStore(Store):
    MIGRATIONS = (
        Migration({"catalogue": _catalogue_1_to_2, "partition": _partition_1_to_2}, _ledger_1_to_2),
    )

    def raise_format(self) -> None:
        """Before any other write, so that an older clustercar refuses the state and leaves it."""
        while (record := self.get(CATALOGUE)) and record.format < self.format:
            self.swap(CATALOGUE, "", record.body, record)


class SettingsStore(CatalogueStore):
    """A copy of the catalogue's settings, for readers who may not see every offer."""

    @property
    def index(self) -> str:
        return settings_index(self.source)
