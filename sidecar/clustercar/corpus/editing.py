"""A person's renaming and merging of topics, stored and written at once."""

from collections.abc import Callable
from dataclasses import replace

from clustercar.corpus.request import Request, checked_request
from clustercar.corpus.rounds import Report, commit_and_write
from clustercar.corpus.state import Corpus, CorpusStore, StoredCorpus, view_of
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import refresh
from clustercar.errors import ClustercarError, NotFoundError
from clustercar.jobs.access import whole_source
from clustercar.jobs.executors.threads import ThreadExecutor
from clustercar.jobs.state.lease import PATIENCE_OF_A_PERSON, WRITER, Lease
from clustercar.topics.collection.tree import Tree


def edit(engine: Engine, index: str, change: Callable[[Tree], Tree]) -> Json:
    """Documents that no run has been allowed to update get it with the next copy."""
    view = view_of(engine, index)
    may_write = all(each.uuid in view.found.consented for each in view.indices)
    checked = checked_request(engine, Request(index, dry_run=not may_write))
    checked = replace(checked, request=Request(index))
    engine = whole_source(engine, view.indices)
    with Lease(CorpusStore(engine, view.source), WRITER, patience=PATIENCE_OF_A_PERSON):
        if not (corpus := (stored := StoredCorpus(engine, view.source)).load()):
            raise NotFoundError(f"The topics of {index!r} have just been deleted.")
        notes, model, ledger = corpus
        tree, skipped_before = change(model.tree), len(ledger.skipped)
        corpus = Corpus(replace(notes, tree=tree), replace(model, tree=tree), ledger)
        report = commit_and_write(ThreadExecutor(engine), checked, stored, corpus, Report())
    refresh(engine, view.source)
    if unwritten := report.waiting + max(0, report.failed - skipped_before):
        raise ClustercarError(
            f"The change is stored, but {unwritten} documents could not be written. "
            "`clustercar topics` lists or writes them."
        )
    return {"written": report.written, "deferred": not may_write, "topics": report.topics}
