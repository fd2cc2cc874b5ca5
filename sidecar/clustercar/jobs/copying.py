"""`--into`: a source copied into a new index, with a job's fields on the copies."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import EngineError
from clustercar.engine.mapping import Index, refresh
from clustercar.engine.overlap import overlapped
from clustercar.errors import ClustercarError, MappingError
from clustercar.jobs.carrying import carry_state
from clustercar.jobs.changes.documents import Documents
from clustercar.jobs.changes.partitions import source_digest
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.tally import Tally
from clustercar.jobs.writing import copy_target
from clustercar.jobs.writing.copies import copy_documents
from clustercar.jobs.writing.fetching import Portions
from clustercar.jobs.writing.targets import Target
from clustercar.jobs.writing.write_back import Fields, in_batches, updates_of


@dataclass(frozen=True)
class Copy:
    engine: Engine
    source: str
    indices: list[Index]
    name: str
    fields: Json
    id_field: str
    other_job: str
    """The purpose of its state."""

    def made(self, send: Callable[[dict[str, Target]], Iterable[Tally]]) -> Tally:
        engine, source, indices, name = self.engine, self.source, self.indices, self.name
        copy_target.create_target(engine, indices, name, self.fields)
        try:
            copy_target.prepare_target(engine, source, indices, name, self.fields)
            sent = Tally()
            for part in send({x.name: Target.of(engine, source, x, x.name) for x in indices}):
                sent += part
            refresh(engine, name)
            if _count(source_digest(engine, name, self.id_field)) < sent.written:
                raise _collision(source)
            copy_target.restore_pipelines(engine, indices, name)
        except BaseException:
            # This run created the index, and half a copy would only be mistaken for a whole one.
            with suppress(EngineError):
                engine.call("DELETE", index_path(name))
            raise
        return sent

    def concluded(self, before: Json, sent: Tally, alias: str | None) -> Json:
        """Switch the alias if the copy is whole. `before` is the source's first digest."""
        engine, source, name = self.engine, self.source, self.name
        refresh(engine, source)
        unchanged = source_digest(engine, source, self.id_field) == before
        copied = _count(source_digest(engine, name, self.id_field))
        if unchanged and (missing := _count(before) - copied - sent.failed) > 0:
            raise ClustercarError(
                f"{name!r} lacks {missing:,} documents that {source!r} counts but did not return. "
                "No alias was switched. Delete the copy, and run again with a new name."
            )
        if alias and not unchanged:
            raise ClustercarError(
                f"{source!r} changed during the copy, so {alias!r} was not switched and {name!r} "
                "lacks those changes. Pause the feed, and run again with a new name."
            )
        carry_state(engine, self.other_job, source, self.indices, name, alias)
        if alias:
            copy_target.switch_alias(engine, alias, name)
        return {"into": name, "copied": copied, "alias": alias, "source_changed": not unchanged}


def copy_rows(
    executor: Executor,
    source: str,
    targets: dict[str, Target],
    name: str,
    documents: Documents,
    rows: Places,
    fields_of: Callable[[Places], Fields],
) -> Tally:
    engine, fields, total = executor.engine, fields_of(rows), Tally()
    if len(np.unique(documents.id_hash[rows])) < len(rows):
        raise _collision(source)
    portions = Portions(engine)

    def copy(batch: Places) -> Tally:
        updates = updates_of(documents, rows[batch], fields(batch))
        outcomes = copy_documents(engine, source, targets, updates, name, portions)
        copied = Tally(written=outcomes.written)
        for place, reason in outcomes.skipped.items():
            copied.fail(updates[place].address, reason)
        return copied

    executor.advance("Copying", 0, len(rows))
    for copied in overlapped(copy, in_batches(len(rows))):
        executor.advance("Copying", copied.written)
        total += copied
    return total


def _collision(source: str) -> MappingError:
    return MappingError(
        f"Some documents of {source!r} share their _id, so they would overwrite each other in one "
        "index. No copy was kept. Give them distinct ids, or copy each index on its own."
    )


def _count(digest: Json) -> int:
    return sum(count for count, *_ in digest.values())
