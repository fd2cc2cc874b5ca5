"""One round over a source: read and place, commit, write.

The ledger is committed before any document is written. A round that dies earlier has changed
nothing, and one that dies later leaves the next the same writes to finish.
"""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from clustercar.corpus.indices import summary_index
from clustercar.corpus.ledger import Ledger
from clustercar.corpus.request import CheckedRequest
from clustercar.corpus.sampling import Sampler, lowest_ids
from clustercar.corpus.scanner import Content, TopicScanner
from clustercar.corpus.state import Corpus, Notes, StoredCorpus
from clustercar.corpus.summary import described, summarised, write_summary
from clustercar.engine.client import Json
from clustercar.engine.mapping import exists, refresh
from clustercar.errors import InputError
from clustercar.heap import return_freed_memory
from clustercar.jobs.changes.finding import Known, read_again, read_changes, read_everything
from clustercar.jobs.changes.keys import find, stable_hash
from clustercar.jobs.changes.partitions import Partition, partitions_of
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.executors.threads import collect_rarely
from clustercar.jobs.tally import Tally
from clustercar.jobs.writing.updates import map_our_fields
from clustercar.jobs.writing.write_back import Fields, write_back
from clustercar.names import TOPIC, TOPIC_FIELDS, TOPIC_ID
from clustercar.text.tokens import Integers
from clustercar.topics.collection.model import MOST_POOLED, POOR_FIT, Model, most_sampled
from clustercar.topics.collection.tree import Topic, Tree

_ALL = Partition(None)
# Those that wait are read again only once this share of them is new.
_NEW_SHARE = 0.1


@dataclass
class Report(Tally):
    documents: int = 0
    without_topic: int = 0
    founded: int = 0
    """Topics that new documents have founded."""
    found_afresh: bool = False
    lost_names: list[str] = field(default_factory=list)
    """Those that people gave to topics which were not found again."""
    topics: list[Json] = field(default_factory=list)


def run_round(executor: Executor, checked: CheckedRequest) -> Report:
    engine, source, notes = executor.engine, checked.view.source, checked.view.notes
    (digest,) = partitions_of(engine, source, None, TOPIC_ID).values()
    is_idle = notes and (notes.context, notes.digest, notes.recipe) == (
        _context(checked),
        digest,
        checked.recipe,
    )
    if notes and is_idle and not checked.request.rebuild and exists(engine, summary_index(source)):
        return Report(**notes.census, topics=summarised(engine, source))
    (report,) = executor.among(digest[0]).spread(partial(_round, count=digest[0]), [checked])
    if checked.request.writes and not checked.request.watch:
        refresh(engine, source)
    return report


def _round(executor: Executor, checked: CheckedRequest, count: int) -> Report:
    collect_rarely()
    stored, request = StoredCorpus(executor.engine, checked.view.source), checked.request
    earlier, filters = stored.load(), _alias_filters(checked)
    commit = earlier.notes.commit + 1 if earlier else 1
    if earlier and not request.rebuild and _still_serves(earlier, checked, count):
        model, ledger, report, untried = _updated(executor, checked, *earlier, count)
        analyzers, filters = earlier.notes.analyzers, filters and earlier.notes.alias_filters
    else:
        model, untried = _found(executor, checked, earlier, str(commit), count), 0
        return_freed_memory()
        ledger, report = _placed_afresh(executor, checked, model, earlier, count)
        analyzers = tuple(sorted(_analyzers(checked)))
    consented = earlier.notes.consented if earlier else ()
    if request.writes:
        consented = tuple(index.uuid for index in checked.view.indices)
    reader, context = model.reader, _context(checked)
    notes = Notes(
        checked.recipe,
        model.tree,
        reader.languages,
        reader.stems,
        reader.analysed,
        analyzers,
        filters,
        commit,
        consented,
        context,
        untried,
    )
    corpus = Corpus(notes, model, ledger.compacted())
    return commit_and_write(executor, checked, stored, corpus, report)


def _still_serves(earlier: Corpus, checked: CheckedRequest, count: int) -> bool:
    """If not, the topics are found afresh. An empty index may be about to be loaded again."""
    notes, model, _ = earlier
    is_outdated = (
        not _analyzers(checked) <= {*notes.analyzers}
        or checked.content.dimensions not in (0, len(model.space.centre))
        or model.is_outgrown_by(count)
        or _alias_filters(checked) not in ("", notes.alias_filters)
    )
    return not (checked.recipe.changes_from(notes.recipe) or (is_outdated and count))


def _analyzers(checked: CheckedRequest) -> set[str]:
    return {each.probed for each in checked.content.every_field}


def _alias_filters(checked: CheckedRequest) -> str:
    """Under another filter, a label could quote a document that is now hidden."""
    aliases = (index.aliases.get(checked.view.source, {}) for index in checked.view.indices)
    filters = {repr(alias["filter"]) for alias in aliases if "filter" in alias}
    hides = filters and not checked.recipe.shared_labels
    return str(stable_hash(*sorted(filters))) if hides else ""


def _placed_afresh(
    executor: Executor, checked: CheckedRequest, model: Model, earlier: Corpus | None, count: int
) -> tuple[Ledger, Report]:
    seen = read_everything(executor, _scanner(checked, model), _ALL, Known([]), count).seen
    report = Report(added=len(seen), found_afresh=True)
    if earlier:
        known = earlier.ledger.rows.id_hash[earlier.ledger.live]
        report.added -= int(np.isin(seen.id_hash, known).sum())
        report.lost_names = sorted(earlier.model.tree.names_in_use - model.tree.names_in_use)
    return Ledger.of(seen.take(seen.in_hash_order(np.arange(len(seen))))), report


def _found(
    executor: Executor,
    checked: CheckedRequest,
    earlier: Corpus | None,
    occasion: str,
    count: int,
) -> Model:
    source, content = checked.view.source, checked.content
    if earlier and earlier.model.tree.branches and not count:
        raise InputError(f"{source!r} is empty, so a rebuild would lose its topics. Load it first.")
    ids = lowest_ids(executor, source, most_sampled(content.dimensions), count)
    sampler = Sampler(executor, source, content)
    reader = sampler.reader(ids, checked.recipe.settings)
    sample, id_hashes, former = sampler.sample(ids, reader)
    if earlier is None:  # Without its state, a run takes over the ids that stand on the documents.
        return Model.found_on(sample, reader, occasion, former=former)
    tree, ledger = earlier.model.tree, earlier.ledger
    branch = np.append(ledger.rows.branch, -1)[find(ledger.rows.id_hash, id_hashes, ledger.living)]
    former = [tree.branches[each].id if each >= 0 else "" for each in branch.tolist()]
    return Model.found_on(sample, reader, occasion, tree, former)


def _updated(
    executor: Executor,
    checked: CheckedRequest,
    notes: Notes,
    model: Model,
    ledger: Ledger,
    count: int,
) -> tuple[Model, Ledger, Report, int]:
    scanner = _scanner(checked, model)
    if notes.context == _context(checked):
        changes = read_changes(executor, scanner, _ALL, ledger.known)
    else:
        changes, ledger.skipped = read_everything(executor, scanner, _ALL, ledger.known, count), {}
    arrivals, counts = ledger.absorb(changes)
    rows, report = ledger.rows, Report(**counts)
    poor = arrivals[rows.fit[arrivals] < POOR_FIT]
    open_rows, untried = (
        np.union1d(np.flatnonzero(ledger.waits & ledger.live), poor),
        notes.untried + len(poor),
    )
    pool = open_rows[-MOST_POOLED:]
    if len(poor) and len(pool) >= model.fewest_founders and untried >= _NEW_SHARE * len(pool):
        sampler = Sampler(executor, checked.view.source, scanner.content)
        sample = sampler.sample(sorted({*rows.id.texts(pool)}), model.reader)[0]
        known, untried = len(model.centroids), 0
        model = model.with_topics_among(sample, str(notes.commit + 1))
        if founded := len(model.centroids) - known:
            report.founded = founded
            _place_again(executor, _scanner(checked, model), ledger, open_rows, known)
    ledger.waits[open_rows] = rows.branch[open_rows] < 0
    return model, ledger, report, untried


def _place_again(
    executor: Executor, scanner: TopicScanner, ledger: Ledger, open_rows: Places, first_new: int
) -> None:
    rows = ledger.rows
    seen = read_again(executor, scanner, _ALL, Known([(rows, open_rows)])).seen
    places = find(rows.identity, seen.identity, open_rows)
    joins = (places >= 0) & (seen.branch >= first_new)
    rows.branch[places[joins]], rows.fit[places[joins]] = seen.branch[joins], seen.fit[joins]


def commit_and_write(
    executor: Executor,
    checked: CheckedRequest,
    stored: StoredCorpus,
    corpus: Corpus,
    report: Report,
) -> Report:
    (notes, model, ledger), engine, source = corpus, executor.engine, checked.view.source
    tree, rows, scanner = model.tree, ledger.rows, _scanner(checked, model)
    report.topics = described(engine, source, scanner.content, tree, ledger)
    unwritten = ledger.unwritten(tree)
    if checked.request.dry_run:
        report.written = len(unwritten)
        report += _census(ledger)
        return report

    stored.commit(replace(notes, digest=None), model, ledger)
    if checked.targets and len(unwritten):
        for target in checked.targets.values():
            map_our_fields(engine, target.index, target.address, TOPIC_FIELDS)
        fields = partial(fields_of, tree, rows.branch)
        written = write_back(
            executor, scanner, checked.targets, rows, rows.fingerprint, unwritten, fields
        )
        ids, stamps = ledger.due(tree)
        rows.written_id[written.rows], rows.written_stamp[written.rows] = (
            ids[written.rows],
            stamps[written.rows],
        )
        ledger.skipped |= written.skipped
        report += written.tally
    write_summary(engine, source, report.topics)
    report += (census := _census(ledger))
    counts = {name: value for name, value in vars(census).items() if name != "topics"}
    is_done = not (checked.targets and len(ledger.unwritten(tree)))
    digest = ledger.known.digest if is_done else None
    stored.commit(replace(notes, digest=digest, census=counts), model, ledger)
    return report


def fields_of(tree: Tree, branch: Integers, rows: Places) -> Fields:
    return partial(_fields, tree.topics, branch[rows])


def _fields(topics: list[Topic], branch: Integers, places: Places) -> list[Json]:
    options = [*({TOPIC: each._asdict()} for each in topics), {TOPIC: None}]
    return [options[each] for each in branch[places].tolist()]


def _census(ledger: Ledger) -> Report:
    without = int((ledger.rows.branch[ledger.live] < 0).sum())
    census = Report(
        documents=len(ledger.living), without_topic=without, skipped=len(ledger.skipped)
    )
    rows = ledger.rows.in_hash_order(np.array(list(ledger.skipped), np.intp))
    for row, address in zip(rows.tolist(), ledger.rows.addresses(rows), strict=True):
        census.fail(address, ledger.skipped[row])
    return census


def _scanner(checked: CheckedRequest, model: Model) -> TopicScanner:
    content: Content = replace(checked.content, dimensions=len(model.space.centre))
    return TopicScanner(checked.view.source, content, model)


def _context(checked: CheckedRequest) -> str:
    obstacles = [target.obstacle_to_indexing for target in checked.targets.values()]
    return str(stable_hash(repr(([index.uuid for index in checked.view.indices], obstacles))))
